//! Splits CSV and TSV into records. The `csv` crate never refuses a file: it would drop a stray quote from graded
//! text, and let an unclosed one swallow the rows after it.

use std::rc::Rc;

use super::conventions::Conventions;
use super::decode::line_breaks;
use super::dwindling::Dwindling;
use super::fault::{Fault, excerpt};
use super::grid::MAX_TITLE_ROWS;
use super::record::{Cell, Each, Kind, MAX_FIELDS, Record, Table, Title, check_size};

pub(super) const DELIMITERS: [char; 3] = [',', ';', '\t'];
const QUOTING: &str = "put the whole cell in quotes, and write each quote inside it twice (\"\")";

/// Reads `text` with whichever of `delimiters` fits it. The first is that of a file of one column.
pub(super) fn table(text: &str, delimiters: &[char]) -> Result<Table, Fault> {
    let start = |delimiter| Scanner { rest: text, line: 1, delimiter, doubts_quotes: false };
    let scanners: Vec<_> = match declared(text) {
        Some((delimiter, rest)) => vec![Scanner { rest, line: 2, ..start(delimiter) }],
        None => delimiters.iter().copied().map(start).collect(),
    };
    let mut layouts: Vec<_> = scanners.iter().copied().filter_map(Layout::find).collect();
    layouts.sort_by_key(|layout| layout.scanner.line);
    // Where a title is in doubt, the file may as well be one column of texts that hold a delimiter.
    let maybe_one_column = layouts.iter().all(|layout| layout.title.is_some() && !layout.padded);
    let mut chosen: Option<(u64, Table)> = None;
    let mut first_failure = None;
    for Layout { scanner, title, .. } in layouts {
        if chosen.as_ref().is_some_and(|(line, _)| *line < scanner.line) {
            break;
        }
        match (read(scanner, title), &chosen) {
            (Ok(table), None) if table.malformed.is_empty() => chosen = Some((scanner.line, table)),
            (Ok(table), Some((line, _))) if table.malformed.is_empty() => {
                let cause = "more than one of comma, semicolon and tab could separate the columns";
                return Err(Fault::new(*line, format!("{cause}; add a first line such as `sep=;`")));
            }
            (failure, _) => first_failure = first_failure.or(Some(failure)),
        }
    }
    match (chosen, first_failure) {
        (Some((_, table)), _) => Ok(table),
        (None, Some(failure)) if !maybe_one_column => failure,
        (None, failure) => {
            let plain = read(scanners[0], None);
            failure.filter(|_| !is_sound(&plain)).unwrap_or(plain)
        }
    }
}

/// Hands on each record as it is read, for a file that starts with a header that only one delimiter fits.
/// `None` for any other, and for one with a fault, which [`table`] then explains.
pub(super) fn stream(text: String, delimiters: &[char], each: Each<'_>) -> Option<Table> {
    let start = |&delimiter| Layout::find(Scanner { rest: &text, line: 1, delimiter, doubts_quotes: false });
    let layouts: Vec<Layout<'_>> =
        delimiters.iter().filter_map(start).filter(|layout| layout.title.is_none()).collect();
    let [Layout { scanner: mut ahead, .. }] = layouts[..] else { return None };
    let mut reading = Reading::default();
    reading.step(&mut ahead).ok().filter(|_| declared(&text).is_none())?;
    let mut conventions = Conventions::under(&reading.names, ahead.delimiter);
    let (mut scanner, left) = (Scanner { rest: "", ..ahead }, ahead.rest.len());
    while conventions.depend_on_records() && reading.step(&mut ahead).ok()? {
        conventions.learn(&reading.table.records.pop()?);
    }
    let mut text = Dwindling::new(text);
    text.leave(left);
    loop {
        let mut moved = Scanner { rest: text.rest(), ..scanner };
        if !reading.step(&mut moved).ok()? {
            return Some(reading.table);
        }
        let mut record = reading.table.records.pop()?;
        conventions.apply(&mut record);
        each(record)?;
        let left = moved.rest.len();
        scanner = Scanner { rest: "", ..moved };
        text.leave(left);
    }
}

fn is_sound(table: &Result<Table, Fault>) -> bool {
    table.as_ref().is_ok_and(|table| table.malformed.is_empty())
}

/// The delimiter of a first line such as `sep=;`, and the text after that line.
fn declared(text: &str) -> Option<(char, &str)> {
    let (line, rest) = text.split_once('\n')?;
    let (key, value) = line.trim_end_matches('\r').trim_matches('"').split_once('=')?;
    let delimiter = value.chars().next().filter(|char| DELIMITERS.contains(char) || *char == '|')?;
    (key.eq_ignore_ascii_case("sep") && value.chars().all(|char| char == delimiter))
        .then_some((delimiter, rest))
}

/// Where a header of several columns starts, under one delimiter.
struct Layout<'a> {
    scanner: Scanner<'a>,
    title: Option<Title>,
    /// Whether empty cells follow the title, as a spreadsheet saves it.
    padded: bool,
}

impl<'a> Layout<'a> {
    fn find(mut scanner: Scanner<'a>) -> Option<Self> {
        let (mut title, mut padded) = (None, false);
        for _ in 0..=MAX_TITLE_ROWS {
            let (start, cells) = scanner.row(&[]).ok()??;
            let mut filled = cells.iter().filter(|cell| !cell.trim().is_empty());
            let text = filled.next()?.clone();
            if filled.next().is_some() {
                return Some(Self { scanner: start, title, padded });
            }
            padded |= cells.len() > 1;
            title.get_or_insert(Title { line: start.line, text });
        }
        None
    }
}

fn read(mut scanner: Scanner<'_>, title: Option<Title>) -> Result<Table, Fault> {
    let mut reading = Reading { title, ..Reading::default() };
    while reading.step(&mut scanner)? {}
    reading.finish(scanner.delimiter)
}

#[derive(Default)]
struct Reading {
    title: Option<Title>,
    /// The header's cells as they were written. Empty until it is read.
    names: Vec<String>,
    table: Table,
}

impl Reading {
    /// Reads the header or the next row. False if there is none.
    fn step(&mut self, scanner: &mut Scanner<'_>) -> Result<bool, Fault> {
        if self.names.is_empty() {
            let Some((start, names)) = scanner.row(&[])? else { return Ok(false) };
            check_delimiter(start, &names)?;
            self.table = Table {
                delimiter: Some(scanner.delimiter),
                ..Table::under(self.title.take(), start.line, &names)?
            };
            scanner.doubts_quotes = scanner.delimiter == '\t' && !start.rest.starts_with('"');
            self.names = names;
            return Ok(true);
        }
        let Some(row) = scanner.row(&self.table.header).transpose() else { return Ok(false) };
        if row.is_err() {
            scanner.skip_line();
        }
        let record = row.and_then(|(start, cells)| record(&self.table, start, cells));
        self.table.add(record);
        Ok(true)
    }

    fn finish(mut self, delimiter: char) -> Result<Table, Fault> {
        if self.names.is_empty() {
            return Ok(Table::default());
        }
        let mut conventions = Conventions::under(&self.names, delimiter);
        self.table.records.iter().for_each(|record| conventions.learn(record));
        self.table.records.iter_mut().for_each(|record| conventions.apply(record));
        self.table.finish()
    }
}

fn noun(delimiter: char) -> &'static str {
    match delimiter {
        ',' => "comma",
        ';' => "semicolon",
        '\t' => "tab",
        _ => "bar",
    }
}

fn check_delimiter(Scanner { line, delimiter, .. }: Scanner<'_>, names: &[String]) -> Result<(), Fault> {
    match names {
        [only] if only.contains(|char| char != delimiter && (DELIMITERS.contains(&char) || char == '|')) => {
            let (only, noun) = (excerpt(only), noun(delimiter));
            Err(Fault::new(
                line,
                format!("the header `{only}` has no {noun}s; separate columns with {noun}s"),
            ))
        }
        _ => Ok(()),
    }
}

fn record(table: &Table, start: Scanner<'_>, cells: Vec<String>) -> Result<Record, Fault> {
    let (line, header) = (start.line, &table.header);
    let counts = || format!("the header has {} columns and this row has {}", header.len(), cells.len());
    if let Some(unfilled) = header.get(cells.len()) {
        let fix = "add the missing cells, or quote the cell that holds a line break";
        return Err(Fault::in_field(line, unfilled, format!("{}; {fix}", counts())));
    }
    if cells.len() > header.len() {
        let noun = noun(start.delimiter);
        let fix = format!("quote any cell that holds a {noun}, and check that the header is the first row");
        return Err(Fault::new(line, format!("{}; {fix}", counts())));
    }
    table.record(line, cells.into_iter().map(|cell| Cell::new(Kind::Text, cell)).collect())
}

pub(super) fn needs_quotes(cell: &str) -> bool {
    cell.contains(DELIMITERS) || cell.contains(['"', '\r', '\n'])
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    rest: &'a str,
    line: u64,
    delimiter: char,
    /// Some writers of TSV never quote, so quotes that a cell does not need may be part of its text.
    doubts_quotes: bool,
}

impl Scanner<'_> {
    /// The next row that is not blank, and the scanner as it was at its start.
    fn row(&mut self, header: &[Rc<str>]) -> Result<Option<(Self, Vec<String>)>, Fault> {
        while !self.rest.is_empty() {
            let start = *self;
            // `""` is the only way to write an empty value in a file of one column.
            let lone_quoted = header.len() == 1 && self.rest.starts_with('"');
            let mut cells = Vec::with_capacity(header.len());
            loop {
                cells.push(self.cell(header.get(cells.len()).map_or("", |name| name))?);
                if cells.len() > MAX_FIELDS || !self.skip(self.delimiter) {
                    break;
                }
            }
            check_size(start.line, start.rest.len() - self.rest.len(), cells.len())?;
            self.skip_line();
            if lone_quoted || cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(Some((start, cells)));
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
        let (cell, rest) = self.rest.split_at(self.rest.find(self.cell_ends()).unwrap_or(self.rest.len()));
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
        if self.rest.is_empty() || self.rest.starts_with(self.cell_ends()) {
            if self.doubts_quotes && !cell.is_empty() && !needs_quotes(&cell) {
                return Err(
                    "cannot tell whether the quotes are part of the text (if they are not, remove them)"
                        .to_owned(),
                );
            }
            Ok(cell)
        } else if self.line == opened {
            Err("there is text after the closing quote".to_owned())
        } else {
            Err(format!("the quote opened here runs on to line {}, and ends inside a cell", self.line))
        }
    }

    fn skip_line(&mut self) {
        self.rest = self.rest.trim_start_matches(|char| !matches!(char, '\r' | '\n'));
        self.skip('\r');
        self.skip('\n');
        self.line += 1;
    }

    fn cell_ends(&self) -> [char; 3] {
        [self.delimiter, '\r', '\n']
    }

    fn skip(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }
}
