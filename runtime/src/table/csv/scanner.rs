//! Splits CSV and TSV into cells. The `csv` crate never refuses a file: it would drop a stray quote from graded
//! text, and let an unclosed one swallow the rows after it.

use std::rc::Rc;

use memchr::memchr3;

use super::needs_quotes;
use crate::table::decode::{Text, line_breaks, split_line};
use crate::table::fault::Fault;
use crate::table::record::{MAX_FIELDS, check_size};

pub(super) const QUOTING: &str = "put the whole cell in quotes, and write each quote inside it twice (\"\")";

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: char,
    /// Some writers of TSV never quote, so quotes that a cell does not need may be part of its text.
    pub doubts_quotes: bool,
}

#[derive(Default)]
pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<String>,
    pub starts_with_quote: bool,
    pub spans_lines: bool,
}

impl Dialect {
    pub fn new(delimiter: char) -> Self {
        Self { delimiter, doubts_quotes: false }
    }

    /// The next row that is not blank. A fault names its column from `names`.
    pub fn next_row(self, text: &mut Text, names: &[Rc<str>]) -> Result<Option<Row>, Fault> {
        loop {
            let line = text.line;
            let row = text.scan(|ahead| {
                let mut scanner = Scanner { rest: ahead, line, dialect: self };
                let row = (!ahead.is_empty()).then(|| scanner.row(names));
                (row, ahead.len() - split_line(scanner.rest).1.len())
            })?;
            let Some(row) = row.transpose()? else { return Ok(None) };
            // `""` is the only way to write an empty value in a file of one column.
            let is_empty_value = names.len() == 1 && row.starts_with_quote;
            if is_empty_value || row.cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(Some(row));
            }
        }
    }
}

struct Scanner<'a> {
    rest: &'a str,
    line: u64,
    dialect: Dialect,
}

impl Scanner<'_> {
    fn row(&mut self, names: &[Rc<str>]) -> Result<Row, Fault> {
        let (line, starts_with_quote) = (self.line, self.rest.starts_with('"'));
        let mut cells = Vec::with_capacity(names.len());
        loop {
            cells.push(self.cell(names.get(cells.len()).map_or("", |name| name))?);
            if cells.len() > MAX_FIELDS || !self.skip(self.dialect.delimiter) {
                check_size(line, 0, cells.len())?;
                return Ok(Row { line, cells, starts_with_quote, spans_lines: self.line > line });
            }
        }
    }

    fn cell(&mut self, column: &str) -> Result<String, Fault> {
        if self.skip('"') {
            return self.quoted(column);
        }
        let end = memchr3(self.dialect.delimiter as u8, b'\r', b'\n', self.rest.as_bytes());
        let (cell, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if cell.trim_start().starts_with('"') {
            let message = "there is a space before the opening quote; remove it";
            return Err(Fault::in_field(self.line, column, message));
        }
        self.rest = rest;
        Ok(cell.to_owned())
    }

    fn quoted(&mut self, column: &str) -> Result<String, Fault> {
        let opened = self.line;
        let refuse = |cause: &str| Fault::in_field(opened, column, format!("{cause}; {QUOTING}"));
        let mut cell = String::new();
        loop {
            let Some((text, rest)) = self.rest.split_once('"') else {
                self.rest = "";
                return Err(refuse("the quote opened here is never closed").fatal());
            };
            cell.push_str(text);
            self.rest = rest;
            if !self.skip('"') {
                break;
            }
            cell.push('"');
        }
        self.line += line_breaks(&cell);
        let ends_cell = self.rest.is_empty() || self.rest.starts_with([self.dialect.delimiter, '\r', '\n']);
        if !ends_cell && self.line == opened {
            Err(refuse("there is text after the closing quote"))
        } else if !ends_cell {
            Err(refuse(&format!(
                "the quote opened here runs on to line {}, and ends inside a cell",
                self.line
            )))
        } else if self.dialect.doubts_quotes && !cell.is_empty() && !needs_quotes(&cell) {
            Err(refuse("cannot tell whether the quotes are part of the text (if they are not, remove them)"))
        } else {
            Ok(cell)
        }
    }

    fn skip(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }
}
