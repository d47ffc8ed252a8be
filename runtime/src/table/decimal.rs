//! Tells decimal commas from separators of thousands. No cell is rewritten: it may be an id or graded text.

use std::borrow::Cow;

use super::fault::excerpt;
use super::record::{Cell, Kind, Record};

/// The one comma or point in a number.
#[derive(Clone, Copy, PartialEq)]
struct Mark {
    comma: bool,
    could_group: bool,
}

fn mark(text: &str) -> Option<Mark> {
    let text = text.trim();
    let (whole, fraction) = text.trim_start_matches(['+', '-']).split_once([',', '.'])?;
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_number = digits(whole) && text.replace(',', ".").parse::<f64>().is_ok();
    let could_group =
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3 && digits(fraction);
    is_number.then(|| Mark { comma: text.contains(','), could_group })
}

/// The decimal marks that a file plainly uses.
pub(super) struct DecimalMarks {
    /// For each column, whether it has commas, and whether it has points.
    shown: Vec<(bool, bool)>,
    semicolons: bool,
    commas_expected: bool,
}

impl DecimalMarks {
    pub fn new(columns: usize, delimiter: char) -> Self {
        let semicolons = delimiter == ';';
        Self { shown: vec![(false, false); columns], semicolons, commas_expected: semicolons }
    }

    pub fn learn(&mut self, record: &Record) {
        for ((_, cell), (commas, points)) in record.fields.iter().zip(&mut self.shown) {
            if let Some(Mark { comma, could_group: false }) = mark(&cell.source) {
                *commas |= comma;
                *points |= !comma;
                self.commas_expected |= comma;
            }
        }
    }

    /// Sets the kind of each cell.
    pub fn classify(&self, record: &mut Record) {
        for ((_, cell), &(commas, points)) in record.fields.iter_mut().zip(&self.shown) {
            let Some(Mark { comma, could_group }) = mark(&cell.source) else { continue };
            let settled = if comma {
                !points && (commas || self.semicolons)
            } else {
                !commas && (points || !self.commas_expected)
            };
            if could_group && !settled {
                cell.kind = Kind::AmbiguousNumber;
            } else if comma {
                cell.kind = Kind::DecimalComma;
            }
        }
    }
}

impl Cell {
    /// The cell with a point for its decimal mark, or the cause and the fix.
    pub(super) fn number(&self) -> Result<Cow<'_, str>, String> {
        let text = self.source.trim();
        match self.kind {
            Kind::DecimalComma => Ok(text.replace(',', ".").into()),
            Kind::AmbiguousNumber => {
                let (shown, whole) = (excerpt(text), text.replace([',', '.'], ""));
                Err(format!(
                    "`{shown}` could be a decimal or {whole}; write {shown}0 or {whole}, or save the file with commas between columns"
                ))
            }
            _ => Ok(text.into()),
        }
    }
}
