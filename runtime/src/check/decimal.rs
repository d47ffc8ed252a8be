//! Numbers as they were written. Floats would equate long identifiers, and put 1.01 more than 0.01 from 1.

use std::fmt;

/// `digits` × 10^`exponent`, with no zero at either end of the digits, so that equal numbers are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Decimal {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Reads `-12.5e3` and the like, and never NaN or infinity.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let power: i32 = power.parse().ok()?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = [whole, fraction].concat();
        if written.is_empty() || mantissa.ends_with('.') || !written.bytes().all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        let significant = written.trim_end_matches('0');
        let exponent = i64::from(power) + whole.len() as i64 - significant.len() as i64;
        Some(match significant.trim_start_matches('0') {
            "" => Self::default(),
            digits => Self { negative: text.starts_with('-'), digits: digits.to_owned(), exponent },
        })
    }

    /// Whether it is no further from `reference` than `share` of `unit`'s size.
    pub(super) fn is_near(&self, reference: &Self, share: &Self, unit: &Self) -> bool {
        let exactly = || {
            let margin = share.mantissa()?.checked_mul(unit.mantissa()?)?.checked_abs()?;
            let margin_exponent = share.exponent + unit.exponent;
            let lowest = self.exponent.min(reference.exponent).min(margin_exponent);
            let scaled = |mantissa: i128, exponent: i64| {
                mantissa.checked_mul(10_i128.checked_pow(u32::try_from(exponent - lowest).ok()?)?)
            };
            let ours = scaled(self.mantissa()?, self.exponent)?;
            let theirs = scaled(reference.mantissa()?, reference.exponent)?;
            Some(ours.abs_diff(theirs) <= scaled(margin, margin_exponent)?.unsigned_abs())
        };
        // Beyond 38 digits, floats decide, with their rounding counted against the answer.
        let roughly = || {
            let (ours, theirs) = (self.float(), reference.float());
            let rounding = 4.0 * f64::EPSILON * (ours.abs() + theirs.abs()) + f64::MIN_POSITIVE;
            (ours - theirs).abs() + rounding < share.float() * unit.float().abs()
        };
        self == reference || exactly().unwrap_or_else(roughly)
    }

    fn mantissa(&self) -> Option<i128> {
        let size: i128 = if self.digits.is_empty() { 0 } else { self.digits.parse().ok()? };
        Some(if self.negative { -size } else { size })
    }

    fn float(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { negative, digits, exponent } = self;
        let sign = if *negative { "-" } else { "" };
        let places = exponent.unsigned_abs() as usize;
        match exponent {
            _ if digits.is_empty() => f.write_str("0"),
            0..=20 => write!(f, "{sign}{digits}{}", "0".repeat(places)),
            -20..0 => {
                let padded = format!("{digits:0>width$}", width = places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                write!(f, "{sign}{whole}.{fraction}")
            }
            _ => write!(f, "{sign}{digits}e{exponent}"),
        }
    }
}
