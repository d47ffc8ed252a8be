//! Comparing numbers, with a tolerance.

use serde::Serialize;

use super::Checked;
use super::decimal::Decimal;
use super::shown::short;
use super::tree::Tree;

/// The no-break, figure, thin and narrow spaces, which typesetters put between thousands.
const TYPOGRAPHIC_SPACES: [char; 4] = ['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}'];

/// Compares numbers by their exact decimal value, unless given a tolerance: `1.50` is `1.5`.
pub fn number() -> Number {
    Number { absolute: 0.0, relative: 0.0, thousands: None, decimal_mark: '.' }
}

/// How numbers are read and compared. See [`number`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Number {
    absolute: f64,
    relative: f64,
    thousands: Option<char>,
    decimal_mark: char,
}

impl Number {
    /// Accepts an answer up to and including this far from the reference.
    pub fn within(self, distance: f64) -> Self {
        Self { absolute: distance, ..self }
    }

    /// Accepts an answer that is off by up to this share of the reference: `0.05` is 5%. Together with
    /// [`within`](Self::within), either is enough.
    pub fn within_share(self, share: f64) -> Self {
        Self { relative: share, ..self }
    }

    /// Allows this separator between groups of exactly three digits. No-break and thin spaces always are.
    pub fn thousands(self, separator: char) -> Self {
        Self { thousands: Some(separator), ..self }
    }

    /// Reads a comma, and no longer a point, as the decimal mark of a text.
    pub fn decimal_comma(self) -> Self {
        Self { decimal_mark: ',', ..self }
    }

    /// Each side is a Rust number, or a text that holds one number and at most white space around it.
    ///
    /// Anything else, NaN and infinity included, fails as the answer and is broken as the reference.
    pub fn compare(&self, answer: impl Serialize, reference: impl Serialize) -> Checked {
        let sides = self.validate().and_then(|()| Ok((Tree::of(&answer)?, Tree::of(&reference)?)));
        sides.map_or_else(Checked::broken, |(answer, reference)| self.compare_valid(&answer, &reference))
    }

    pub(super) fn compare_valid(&self, answer: &Tree, reference: &Tree) -> Checked {
        let Some(expected) = self.read(reference) else {
            return Checked::broken(format!("the reference {reference} {}", self.refusal()));
        };
        let shown = |number: &Decimal| short(&number.to_string());
        let Some(got) = self.read(answer) else {
            return Checked::fail(format!("expected {}, but {answer} {}", shown(&expected), self.refusal()));
        };
        let decimal = |value: f64| Decimal::parse(&value.to_string()).unwrap_or_default();
        let near = got.is_near(&expected, &decimal(self.absolute), &decimal(1.0))
            || got.is_near(&expected, &decimal(self.relative), &expected);
        let margin = match (self.absolute > 0.0, self.relative > 0.0) {
            (false, false) => String::new(),
            (true, false) => format!(" ± {}", self.absolute),
            (false, true) => format!(" ± {} of it", self.relative),
            (true, true) => format!(" ± {} or {} of it", self.absolute, self.relative),
        };
        Checked::graded(near, format!("got {}, expected {}{margin}", shown(&got), shown(&expected)))
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        if !(0.0..f64::INFINITY).contains(&self.absolute) {
            return Err(format!("`within({})` needs a finite distance of 0 or more", self.absolute));
        }
        if !(0.0..1.0).contains(&self.relative) {
            return Err(format!(
                "`within_share({})` needs a share from 0 to below 1; 5% is 0.05",
                self.relative
            ));
        }
        match self.thousands {
            Some(mark)
                if plain(mark) == self.decimal_mark
                    || mark.is_alphanumeric()
                    || "+-".contains(plain(mark)) =>
            {
                Err(format!(
                    "`{mark}` cannot separate thousands where the decimal mark is `{}`",
                    self.decimal_mark
                ))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read(&self, value: &Tree) -> Option<Decimal> {
        match value {
            Tree::Number(number) => Decimal::parse(number),
            Tree::Text(text) => self.read_text(text.trim()),
            _ => None,
        }
    }

    fn read_text(&self, text: &str) -> Option<Decimal> {
        let typeset = text.contains(TYPOGRAPHIC_SPACES).then_some(' ');
        let text: String = text.chars().map(plain).collect();
        let (whole, fraction) = text.split_at(text.find(self.decimal_mark).unwrap_or(text.len()));
        let mut separators = [self.thousands.map(plain), typeset].into_iter().flatten();
        let whole = match separators.find(|separator| whole.contains(*separator)) {
            Some(separator) => is_grouped(whole, separator).then(|| whole.replace(separator, ""))?,
            None => whole.to_owned(),
        };
        if whole.contains('.') {
            return None;
        }
        Decimal::parse(&(whole + &fraction.replacen(self.decimal_mark, ".", 1)))
    }

    fn refusal(&self) -> String {
        let separator = self.thousands.map(String::from).unwrap_or_default();
        format!("is not a finite number written like 1{separator}234{}5", self.decimal_mark)
    }
}

/// The keyboard's character for a typeset or full-width one.
fn plain(character: char) -> char {
    match character {
        '−' | '–' | '‐' | '‑' | '‒' | '﹣' => '-',
        '’' => '\'',
        '！'..='～' => char::from_u32(u32::from(character) - 0xfee0).unwrap_or(character),
        _ if TYPOGRAPHIC_SPACES.contains(&character) => ' ',
        _ => character,
    }
}

/// `1,5` and `0,125` have decimal commas, and must not be read as 15 and 125.
fn is_grouped(whole: &str, separator: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.trim_start_matches(['-', '+']).split(separator);
    groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first))
        && groups.all(|group| group.len() == 3 && digits(group))
}
