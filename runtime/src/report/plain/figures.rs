//! Numbers as a sentence gives them.

use std::fmt::Display;

use crate::report::saved::SavedRange;

/// Means of thirds and tenths miss their decimal by less than this.
pub(super) const NOISE: f64 = 1e-9;
const MOST_DECIMALS: i32 = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::report) enum Quantity {
    Share,
    ChangeOfShare,
    #[default]
    Number,
    ChangeOfNumber,
}

impl Quantity {
    pub fn is_change(self) -> bool {
        matches!(self, Self::ChangeOfShare | Self::ChangeOfNumber)
    }

    /// What a value is multiplied by for a reader.
    pub fn scale(self) -> f64 {
        if matches!(self, Self::Share | Self::ChangeOfShare) { 100.0 } else { 1.0 }
    }

    /// A value that is scaled and rounded already, as a table or an axis gives it.
    pub fn label(self, value: f64, digits: impl Display) -> String {
        let sign = if self.is_change() && value > 0.0 { "+" } else { "" };
        format!("{sign}{digits}{}", if self == Self::Share { "%" } else { "" })
    }

    /// A span as a table gives it, rounded outwards.
    pub fn cell(self, span: SavedRange) -> String {
        let label = |value, rounding| {
            let value = Figures { quantity: self, threshold: 0.0 }.rounded(value, rounding);
            self.label(value, value)
        };
        match span.ends().into_inner() {
            (low, high) if low == high => label(low, Rounding::Nearest),
            (low, high) => format!("{} to {}", label(low, Rounding::Down), label(high, Rounding::Up)),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Rounding {
    Down,
    Nearest,
    Up,
}

#[derive(Clone, Copy)]
pub(super) struct Figures {
    pub quantity: Quantity,
    pub threshold: f64,
}

impl Figures {
    /// Whether it is a change, and nothing changed.
    pub fn is_no_change(self, span: SavedRange) -> bool {
        let is_zero = |end: Option<f64>| end.is_some_and(|end| self.rounded(end, Rounding::Nearest) == 0.0);
        self.quantity.is_change() && is_zero(span.low) && is_zero(span.high)
    }

    /// `None` if an end is open.
    pub fn span(self, span: SavedRange) -> Option<String> {
        let (low, high) = (span.low?, span.high?);
        if low == high {
            return Some(self.one(low, Rounding::Nearest));
        }
        let (least, most) = (self.one(low, Rounding::Down), self.one(high, Rounding::Up));
        Some(match self.quantity {
            Quantity::ChangeOfShare if low >= 0.0 => {
                format!("{} to {most}", self.rounded(low, Rounding::Down))
            }
            Quantity::ChangeOfShare if high < 0.0 => {
                format!("{} to {least}", -self.rounded(high, Rounding::Up))
            }
            _ => format!("between {least} and {most}"),
        })
    }

    pub fn one(self, value: f64, rounding: Rounding) -> String {
        let value = self.rounded(value, rounding);
        let size = value.abs();
        let points = format!("{size} point{}", if size == 1.0 { "" } else { "s" });
        match self.quantity {
            Quantity::Share => format!("{value}%"),
            Quantity::Number => value.to_string(),
            Quantity::ChangeOfShare if value < 0.0 => format!("{points} less often"),
            Quantity::ChangeOfShare => format!("{points} more often"),
            Quantity::ChangeOfNumber if value < 0.0 => format!("{size} lower"),
            Quantity::ChangeOfNumber => format!("{size} higher"),
        }
    }

    /// With the fewest decimals that keep it on its own side of the threshold, of zero and of 100%.
    fn rounded(self, value: f64, rounding: Rounding) -> f64 {
        let scale = self.quantity.scale();
        let fewest = if scale > 1.0 { 0 } else { 2 };
        let value = value * scale;
        let side = |value: f64, mark: f64| ((value - mark).abs() > NOISE).then_some(value > mark);
        let to = |decimals: i32| {
            let power = 10_f64.powi(decimals);
            let whole = match rounding {
                Rounding::Down => ((value + NOISE / 10.0) * power).floor(),
                Rounding::Nearest => (value * power).round(),
                Rounding::Up => ((value - NOISE / 10.0) * power).ceil(),
            };
            whole / power + 0.0
        };
        let marks = [self.threshold * scale, 0.0, scale];
        let is_faithful =
            |rounded: &f64| marks.iter().all(|mark| side(*rounded, *mark) == side(value, *mark));
        (fewest..MOST_DECIMALS).map(to).find(is_faithful).unwrap_or_else(|| to(MOST_DECIMALS))
    }
}

#[cfg(test)]
mod tests {
    use super::{Figures, Quantity, Rounding, SavedRange};

    #[test]
    fn a_cell_is_rounded_outwards_and_a_change_has_its_sign() {
        assert_eq!(Quantity::Share.cell(SavedRange::new(0.996, 0.996)), "99.6%");
        assert_eq!(Quantity::Share.cell(SavedRange::new(0.218, 0.601)), "21% to 61%");
        assert_eq!(Quantity::ChangeOfShare.cell(SavedRange::new(-0.001, 0.101)), "-1 to +11");
    }

    #[test]
    fn rounding_never_moves_a_figure_onto_or_across_a_line_that_matters() {
        let share =
            |value, rounding| Figures { quantity: Quantity::Share, threshold: 0.8 }.one(value, rounding);
        assert_eq!(share(0.668, Rounding::Down), "66%");
        assert_eq!(share(0.891, Rounding::Up), "90%");
        assert_eq!(share(0.29, Rounding::Down), "29%");
        assert_eq!(share(0.7996, Rounding::Nearest), "79.96%");
        assert_eq!(share(0.8004, Rounding::Down), "80.04%");
        assert_eq!(share(0.999, Rounding::Nearest), "99.9%");
        let change = Figures { quantity: Quantity::ChangeOfShare, threshold: -0.025 };
        assert_eq!(change.one(-0.025, Rounding::Nearest), "2.5 points less often");
        assert_eq!(change.one(-0.001, Rounding::Nearest), "0.1 points less often");
        assert_eq!(change.one(-0.061, Rounding::Down), "7 points less often");
    }
}
