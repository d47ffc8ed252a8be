//! One column of a table, and the doubts that its cells can raise.

use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use super::source::{Capitals, Source};
use crate::error::Error;
use crate::report::text::{brief, counted};

/// What tools and people write for a value that is not there, besides nothing and R's `NA`.
const STAND_INS: [&str; 14] =
    ["n/a", "n.a.", "na", "<na>", "#n/a", "null", "nan", "#value!", "#div/0!", "#ref!", "-", "–", "—", "?"];

/// What starts a row that sums up those above it.
const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "average", "avg", "mean"];

pub(super) struct Column<'a> {
    pub source: &'a Source,
    pub name: String,
    pub lines: Rc<[u64]>,
    /// `None` where there is no value.
    pub cells: Vec<Option<String>>,
}

impl<'a> Column<'a> {
    pub fn new(
        source: &'a Source,
        name: &str,
        lines: Rc<[u64]>,
        cells: impl Iterator<Item = String>,
    ) -> Self {
        let is_missing = |cell: &str| {
            let mut texts = source.missing.iter().filter(|missing| number(missing).is_none());
            cell.is_empty() || texts.any(|missing| missing.trim().eq_ignore_ascii_case(cell))
        };
        let cells = cells.map(|cell| (!is_missing(&cell)).then_some(cell)).collect();
        Self { source, name: name.to_owned(), lines, cells }
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, cell.as_deref()?)))
    }

    pub fn error(&self, row: usize, message: impl Display) -> Error {
        self.source.error(format!("line {}, column `{}`: {message}", self.lines[row], self.name))
    }

    /// The cell of a row that cannot do without it.
    pub fn required(&self, row: usize) -> Result<&str, Error> {
        let message =
            "there is no value; fill it in (unmerge the cells and fill them down), or remove the row";
        self.cells[row].as_deref().ok_or_else(|| self.error(row, message))
    }

    /// Reads the numbers of `--missing` as no value. They are for grades alone, since a rater may be called 0.
    pub fn drop_codes(&mut self) {
        let codes: Vec<f64> = self.source.missing.iter().filter_map(|missing| number(missing)).collect();
        let is_code = |cell: &mut String| number(cell).is_some_and(|number| codes.contains(&number));
        self.cells.iter_mut().for_each(|cell| _ = cell.take_if(is_code));
    }

    pub fn check_filled(&self) -> Result<(), Error> {
        let empty =
            || self.source.error(format!("column `{}` has no value in any row; fill it in", self.name));
        self.filled().next().map(drop).ok_or_else(empty)
    }

    /// Reads `NA` as no value, unless it is among `known`.
    pub fn drop_na(&mut self, known: &[String]) {
        if !self.source.literal.iter().chain(known).any(|text| text == "NA") {
            self.cells.iter_mut().for_each(|cell| _ = cell.take_if(|cell| cell == "NA"));
        }
    }

    /// How many cells have no value, and where the first is.
    pub fn gaps(&self) -> Option<String> {
        let first = self.cells.iter().position(Option::is_none)?;
        let count = self.cells.iter().filter(|cell| cell.is_none()).count();
        Some(format!("no `{}` in {}, first at line {}", self.name, counted(count, "row"), self.lines[first]))
    }

    /// Checks that the cells can serve as names. Those in `known` can, whatever they look like.
    pub fn check_names(&mut self, known: &[String]) -> Result<(), Error> {
        self.check_stand_ins(known)?;
        self.settle_capitals(&mut HashMap::new())
    }

    /// As `check_names`, for columns that hold the same names.
    pub fn check_names_together(columns: &mut [Self]) -> Result<(), Error> {
        let mut spellings = HashMap::new();
        columns
            .iter_mut()
            .try_for_each(|it| it.check_stand_ins(&[]).and_then(|()| it.settle_capitals(&mut spellings)))
    }

    fn check_stand_ins(&self, known: &[String]) -> Result<(), Error> {
        let is_declared = |cell: &str| self.source.literal.iter().chain(known).any(|text| text == cell);
        let is_stand_in = |cell: &str| STAND_INS.iter().any(|text| text.eq_ignore_ascii_case(cell));
        if let Some((row, cell)) = self.filled().find(|(_, cell)| is_stand_in(cell) && !is_declared(cell)) {
            let fix =
                format!("pass `--missing '{cell}'` if it means no value, or `--literal '{cell}'` if not");
            return Err(self.error(row, format!("`{cell}` could be a name or a gap; {fix}")));
        }
        let is_total =
            |cell: &str| TOTALS.iter().any(|text| text.eq_ignore_ascii_case(cell.trim_end_matches(':')));
        if let Some((row, cell)) = self.filled().find(|(_, cell)| is_total(cell) && !is_declared(cell))
            && self.filled().filter(|(_, other)| *other == cell).count() <= (self.cells.len() / 5).max(1)
        {
            let fix = format!("remove the row, or pass `--literal '{cell}'` if it is a name");
            return Err(self.error(row, format!("`{cell}` could sum up the other rows; {fix}")));
        }
        Ok(())
    }

    /// `spellings` has the first spelling of each name, and its line.
    fn settle_capitals(&mut self, spellings: &mut HashMap<String, (String, u64)>) -> Result<(), Error> {
        for row in 0..self.cells.len() {
            let Some(cell) = &self.cells[row] else { continue };
            let (spelling, line) = spellings
                .entry(cell.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" "))
                .or_insert_with(|| (cell.clone(), self.lines[row]));
            match self.source.capitals {
                _ if spelling == cell => {}
                Some(Capitals::Keep) => {}
                Some(Capitals::Ignore) => self.cells[row] = Some(spelling.clone()),
                None => {
                    let (cell, spelling) = (brief(cell), brief(spelling));
                    let cause = format!(
                        "`{cell}` differs from `{spelling}` at line {line} only in capitals or spacing"
                    );
                    let fix = "pass `--capitals ignore` if they are one name, or `--capitals keep` if two";
                    return Err(self.error(row, format!("{cause}; {fix}")));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    // Squares of grades, and sums of those, must stay finite.
    const LARGEST: f64 = 1e100;
    // Adding zero makes one grade of -0 and 0.
    text.replace('−', "-").parse::<f64>().ok().filter(|number| number.abs() < LARGEST).map(|it| it + 0.0)
}
