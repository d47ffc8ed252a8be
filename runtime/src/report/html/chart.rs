//! Intervals on an axis. Positions are percentages, so a chart fits any width and its text keeps its size.

use std::borrow::Borrow;

use askama::Template;

use super::Tone;
use crate::report::plain::Quantity;
use crate::report::saved::SavedRange;

pub(super) struct Axis {
    pub quantity: Quantity,
    low: f64,
    step: f64,
    steps: usize,
}

impl Axis {
    /// One with round ends that holds every finite value.
    pub fn over(quantity: Quantity, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.abs() < 1e100);
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (low, high) = match high - low {
            _ if low > high => (0.0, 1.0),
            width if width <= 1e-9 * high.abs().max(1e-9) => (low.min(0.0), high.max(1.0)),
            _ => (low, high),
        };
        let power = 10_f64.powf(((high - low) / 4.0).log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * power);
        let step = steps.into_iter().find(|step| (high - low) / step <= 5.0).unwrap_or(10.0 * power);
        let (first, last) = ((low / step + 1e-9).floor(), (high / step - 1e-9).ceil());
        Self { quantity, low: first * step, step, steps: ((last - first) as usize).clamp(1, 10) }
    }

    fn make_room_around(&mut self, value: f64) {
        let place = self.place(value);
        self.low -= if place < 1.0 { self.step } else { 0.0 };
        self.steps += usize::from(!(1.0..=99.0).contains(&place));
    }

    /// From 0 to 100, to two decimals. An open end lies at the edge.
    pub fn place(&self, value: impl Borrow<f64>) -> f64 {
        let share = (value.borrow() - self.low) / (self.step * self.steps as f64);
        (1e4 * share.clamp(0.0, 1.0)).round() / 100.0
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let scale = self.quantity.scale();
        let decimals = (-(self.step * scale).log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
        (0..=self.steps).map(move |index| {
            let value = ((self.low / self.step).round() + index as f64) * self.step;
            (self.place(value), self.quantity.label(value, format!("{:.decimals$}", value * scale + 0.0)))
        })
    }
}

/// Rows of intervals over one axis.
#[derive(Default, Template)]
#[template(path = "report/chart.html")]
pub(super) struct Chart {
    pub rows: Vec<ChartRow>,
    /// A value to draw a line at.
    pub line: Option<f64>,
    /// Whether the side of the line to shade is the upper one.
    pub wanted_above: Option<bool>,
    pub quantity: Quantity,
}

pub(super) struct ChartRow {
    pub label: String,
    /// Its figures, in words.
    pub caption: String,
    pub tone: Tone,
    pub estimate: Option<SavedRange>,
    pub interval: Option<SavedRange>,
}

impl askama::filters::HtmlSafe for Chart {}

impl Chart {
    fn axis(&self) -> Axis {
        let spans = self.rows.iter().flat_map(|row| [row.estimate, row.interval]).flatten();
        let has_intervals = self.rows.iter().any(|row| row.interval.is_some());
        // An axis that fitted bare points would make any gap look wide, and a change is read against zero.
        let landmarks: &[f64] = match self.quantity {
            Quantity::Share | Quantity::Number if has_intervals => &[],
            Quantity::Share => &[0.0, 1.0],
            _ => &[0.0],
        };
        let values = spans.flat_map(|span| [span.low, span.high]).chain([self.line]).flatten();
        let mut axis = Axis::over(self.quantity, values.chain(landmarks.iter().copied()));
        // Intervals are read against both sides of the line, so neither side may vanish.
        if let Some(line) = self.line.filter(|_| has_intervals || self.quantity.is_change()) {
            axis.make_room_around(line);
        }
        axis
    }
}

#[cfg(test)]
mod tests {
    use super::{Axis, Quantity};

    fn labels(values: &[f64]) -> Vec<String> {
        Axis::over(Quantity::Number, values.iter().copied()).ticks().map(|(_, label)| label).collect()
    }

    #[test]
    fn an_axis_has_round_ends_whatever_it_is_given() {
        assert_eq!(labels(&[-0.05, 0.31]), ["-0.1", "0.0", "0.1", "0.2", "0.3", "0.4"]);
        assert_eq!(labels(&[120.0, f64::INFINITY, 400.0]), ["100", "200", "300", "400"]);
        for degenerate in [&[][..], &[1.0], &[0.0], &[f64::NAN]] {
            assert_eq!(labels(degenerate), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        }
    }
}
