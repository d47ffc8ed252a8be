//! Makes records of rows under a header, for CSV and workbooks alike.

use std::rc::Rc;

use super::fault::{Fault, excerpt};
use super::record::{Cell, Record, first_repeated};

pub(super) const MAX_TITLE_ROWS: usize = 5;

#[derive(Clone, Default)]
pub(super) struct Header {
    /// The first of the rows above it.
    pub title: Option<Title>,
    /// Empty in JSON, where each record has its own names.
    pub names: Vec<Rc<str>>,
    pub delimiter: Option<char>,
    /// Whether the records are inside a JSON object.
    pub is_wrapped: bool,
}

#[derive(Clone)]
pub(super) struct Title {
    pub line: u64,
    pub text: String,
}

impl Title {
    pub fn doubt(&self) -> Fault {
        let cause = format!("cannot tell whether `{}` is a title or the header", excerpt(&self.text));
        let fix = "remove a title; under a header, name every column and quote cells that hold , or ;";
        Fault::new(self.line, format!("{cause}; {fix}"))
    }
}

impl Header {
    pub fn new(title: Option<Title>, line: u64, names: &[String]) -> Result<Self, Fault> {
        let names = || names.iter().map(|name| name.trim());
        if let Some(title) = &title
            && names().any(|name| name.parse::<f64>().is_ok_and(f64::is_finite))
        {
            return Err(title.doubt());
        }
        match first_repeated(names().filter(|name| !name.is_empty())) {
            Some(name) => Err(Fault::in_field(line, name, "the header has it twice; rename or remove one")),
            None => Ok(Self { title, names: names().map(Rc::from).collect(), ..Self::default() }),
        }
    }

    /// The record of a row that has a cell for every column.
    pub fn record(&self, line: u64, cells: Vec<Cell>) -> Result<Record, Fault> {
        let is_name =
            |(cell, name): (&Cell, &Rc<str>)| cell.source.trim_start_matches('\u{feff}').trim() == &**name;
        if cells.iter().zip(&self.names).all(is_name) && cells.len() == self.names.len() {
            return Err(Fault::new(line, "this row repeats the header; remove it"));
        }
        let mut fields = Vec::with_capacity(cells.len());
        for (index, cell) in cells.into_iter().enumerate() {
            if let Some(name) = self.names.get(index).filter(|name| !name.is_empty()) {
                fields.push((Rc::clone(name), cell));
            } else if !cell.source.trim().is_empty() && !is_row_number(index, &cell) {
                let cause = format!("column {} holds `{}` but has no name", index + 1, excerpt(&cell.source));
                return Err(Fault::new(line, format!("{cause}; name it in the header, or remove it")));
            }
        }
        Ok(Record::new(line, fields))
    }
}

/// pandas and R write one in a first column without a name.
fn is_row_number(column: usize, cell: &Cell) -> bool {
    column == 0 && cell.source.parse::<u64>().is_ok()
}
