//! Makes records of rows under a header, for CSV and workbooks alike.

use std::rc::Rc;

use super::fault::{Fault, excerpt};
use super::record::{Cell, Record, Table, Title, first_repeated};

pub(super) const MAX_TITLE_ROWS: usize = 5;

impl Table {
    /// A table with a header and no rows yet.
    pub(super) fn under(title: Option<Title>, line: u64, names: &[String]) -> Result<Self, Fault> {
        let names = || names.iter().map(|name| name.trim());
        if let Some(title) = &title
            && names().any(|name| name.parse::<f64>().is_ok_and(f64::is_finite))
        {
            return Err(title.doubt());
        }
        match first_repeated(names().filter(|name| !name.is_empty())) {
            Some(name) => Err(Fault::in_field(line, name, "the header has it twice; rename or remove one")),
            None => Ok(Self { title, header: names().map(Rc::from).collect(), ..Self::default() }),
        }
    }

    /// The record of a row that has a cell for every column.
    pub(super) fn record(&self, line: u64, cells: Vec<Cell>) -> Result<Record, Fault> {
        let is_name =
            |(cell, name): (&Cell, &Rc<str>)| cell.source.trim_start_matches('\u{feff}').trim() == &**name;
        if cells.iter().zip(&self.header).all(is_name) && cells.len() == self.header.len() {
            return Err(Fault::new(line, "this row repeats the header; remove it"));
        }
        let mut fields = Vec::with_capacity(cells.len());
        for (index, cell) in cells.into_iter().enumerate() {
            if let Some(name) = self.header.get(index).filter(|name| !name.is_empty()) {
                fields.push((Rc::clone(name), cell));
            } else if !cell.source.trim().is_empty() {
                let cause = format!("column {} holds `{}` but has no name", index + 1, excerpt(&cell.source));
                return Err(Fault::new(line, format!("{cause}; name it in the header, or remove it")));
            }
        }
        Ok(Record { line, fields })
    }

    pub(super) fn add(&mut self, record: Result<Record, Fault>) {
        match record {
            Ok(record) => self.records.push(record),
            Err(fault) => self.malformed.push(fault),
        }
    }

    /// Refuses a title with one row under it, as that may be a header and its only record.
    pub(super) fn finish(self) -> Result<Self, Fault> {
        match &self.title {
            Some(title) if self.records.is_empty() && self.malformed.is_empty() => Err(title.doubt()),
            _ => Ok(self),
        }
    }
}
