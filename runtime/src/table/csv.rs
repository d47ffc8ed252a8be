//! Splits CSV into records. The `csv` crate never refuses a file: it would drop a stray quote from graded
//! text, and let an unclosed one swallow the rows after it.

use std::rc::Rc;

use super::decode::line_breaks;
use super::fault::{Fault, excerpt};
use super::record::{Cell, Record, first_repeated};

const DELIMITER: char = ',';
const CELL_ENDS: [char; 3] = [DELIMITER, '\r', '\n'];
const QUOTING: &str = "put the whole cell in quotes, and write each quote inside it twice (\"\")";

pub(super) fn records(text: &str) -> Result<Vec<Record>, Fault> {
    let mut scanner = Scanner { rest: text, line: 1 };
    let Some((line, names)) = scanner.row(&[])? else { return Ok(Vec::new()) };
    let header = header(line, names)?;
    let mut records = Vec::new();
    while let Some((line, cells)) = scanner.row(&header)? {
        records.push(record(line, cells, &header)?);
    }
    Ok(records)
}

fn header(line: u64, names: Vec<String>) -> Result<Vec<Rc<str>>, Fault> {
    if let [only] = &names[..]
        && only.contains([';', '\t', '|'])
    {
        let message = format!("the header `{}` has no commas; separate columns with commas", excerpt(only));
        return Err(Fault::new(line, message));
    }
    let named = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
    match first_repeated(named) {
        Some(name) => Err(Fault::in_field(line, name, "the header has it twice; rename or remove one")),
        None => Ok(names.into_iter().map(Rc::from).collect()),
    }
}

fn record(line: u64, cells: Vec<String>, header: &[Rc<str>]) -> Result<Record, Fault> {
    let counts = || format!("the header has {} columns and this row has {}", header.len(), cells.len());
    if let Some(unfilled) = header.get(cells.len()) {
        let fix = "add the missing cells, or quote the cell that holds a line break";
        return Err(Fault::in_field(line, unfilled, format!("{}; {fix}", counts())));
    }
    if cells.len() > header.len() {
        let fix = "quote any cell that holds a comma, and check that the header is the first row";
        return Err(Fault::new(line, format!("{}; {fix}", counts())));
    }
    if cells.iter().zip(header).all(|(cell, name)| cell.trim_start_matches('\u{feff}') == &**name) {
        return Err(Fault::new(line, "this row repeats the header; remove it"));
    }
    let mut fields = Vec::with_capacity(cells.len());
    for (index, (name, cell)) in header.iter().zip(cells).enumerate() {
        if !name.trim().is_empty() {
            fields.push((Rc::clone(name), Cell::Text(cell)));
        } else if !cell.trim().is_empty() {
            let cause = format!("column {} holds `{}` but has no name", index + 1, excerpt(&cell));
            return Err(Fault::new(line, format!("{cause}; name it in the header, or remove it")));
        }
    }
    Ok(Record { line, fields })
}

struct Scanner<'a> {
    rest: &'a str,
    line: u64,
}

impl Scanner<'_> {
    /// The next row that is not blank, and the line on which it starts.
    fn row(&mut self, header: &[Rc<str>]) -> Result<Option<(u64, Vec<String>)>, Fault> {
        while !self.rest.is_empty() {
            let line = self.line;
            // `""` is the only way to write an empty value in a file of one column.
            let lone_quoted = header.len() == 1 && self.rest.starts_with('"');
            let mut cells = Vec::new();
            loop {
                cells.push(self.cell(header.get(cells.len()).map_or("", |name| name))?);
                if !self.skip(DELIMITER) {
                    break;
                }
            }
            self.skip('\r');
            self.skip('\n');
            self.line += 1;
            if lone_quoted || cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(Some((line, cells)));
            }
        }
        Ok(None)
    }

    fn cell(&mut self, column: &str) -> Result<String, Fault> {
        if self.skip('"') {
            let line = self.line;
            return self
                .quoted()
                .map_err(|cause| Fault::in_field(line, column, format!("{cause}; {QUOTING}")));
        }
        let (cell, rest) = self.rest.split_at(self.rest.find(CELL_ENDS).unwrap_or(self.rest.len()));
        if cell.trim_start().starts_with('"') {
            let message = "there is a space before the opening quote; remove it";
            return Err(Fault::in_field(self.line, column, message));
        }
        self.rest = rest;
        Ok(cell.to_owned())
    }

    fn quoted(&mut self) -> Result<String, String> {
        let opened = self.line;
        let mut cell = String::new();
        loop {
            let (text, rest) = self.rest.split_once('"').ok_or("the quote opened here is never closed")?;
            cell.push_str(text);
            self.line += line_breaks(text);
            self.rest = rest;
            if !self.skip('"') {
                break;
            }
            cell.push('"');
        }
        if self.rest.is_empty() || self.rest.starts_with(CELL_ENDS) {
            Ok(cell)
        } else if self.line == opened {
            Err("there is text after the closing quote".to_owned())
        } else {
            Err(format!("the quote opened here runs on to line {}, and ends inside a cell", self.line))
        }
    }

    fn skip(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }
}
