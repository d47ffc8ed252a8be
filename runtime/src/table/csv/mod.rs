//! Splits CSV and TSV into records.

mod conventions;
mod layout;
mod scanner;
mod write;

use super::decode::Text;
use super::fault::{Fault, excerpt};
use super::header::Header;
use super::record::{Cell, Content, Kind, Record};
use conventions::Conventions;
use layout::Layout;
use scanner::{Dialect, QUOTING, Row};
pub(crate) use write::{CsvWriter, guarded, unguarded, unguarded_as_at_first};

pub(super) const DELIMITERS: [char; 3] = [',', ';', '\t'];

/// Reads `text` with whichever of `delimiters` fits it.
pub(super) fn content(mut text: Text, delimiters: &[char]) -> Result<Content, Fault> {
    let layout = Layout::choose(&mut text, delimiters)?;
    let mut grid = Grid::open(&layout, &mut text)?;
    // The last row can settle what a comma means in the first. A plain CSV file needs no such pass.
    while grid.conventions.depend_on_records() {
        match grid.next_record(&mut text) {
            Ok(Some(record)) => grid.conventions.learn(&record),
            Ok(None) => break,
            Err(fault) if fault.is_fatal => break,
            Err(_) => {}
        }
    }
    Grid::open(&layout, &mut text)?;
    let header = grid.header.clone();
    Ok(Content::new(header, move || {
        Ok(grid.next_record(&mut text)?.map(|record| grid.conventions.apply(record)))
    }))
}

pub(super) fn needs_quotes(cell: &str) -> bool {
    cell.contains(DELIMITERS) || cell.contains(['"', '\r', '\n'])
}

/// How the rows under a header are read.
struct Grid {
    header: Header,
    dialect: Dialect,
    conventions: Conventions,
}

impl Grid {
    /// Reads the header, and leaves `text` at the row after it.
    fn open(layout: &Layout, text: &mut Text) -> Result<Self, Fault> {
        layout.seek(text)?;
        let mut dialect = Dialect::new(layout.delimiter);
        let Row { line, cells: names, starts_with_quote, .. } =
            dialect.next_row(text, &[])?.unwrap_or_default();
        let is_other_delimiter =
            |char| char != layout.delimiter && (DELIMITERS.contains(&char) || char == '|');
        if let [only] = &names[..]
            && only.contains(is_other_delimiter)
        {
            let (only, noun) = (excerpt(only), noun(layout.delimiter));
            let message = format!("the header `{only}` has no {noun}s; separate columns with {noun}s");
            return Err(Fault::new(line, message));
        }
        let mut header = Header::new(layout.title.clone(), line, &names)?;
        header.delimiter = Some(layout.delimiter);
        dialect.doubts_quotes = layout.delimiter == '\t' && !starts_with_quote;
        Ok(Self { header, dialect, conventions: Conventions::under(&names, layout.delimiter) })
    }

    fn next_record(&self, text: &mut Text) -> Result<Option<Record>, Fault> {
        let names = &self.header.names;
        let Some(row) = self.dialect.next_row(text, names)? else { return Ok(None) };
        let doubt = match self.swallowing(&row) {
            Some(fault) if self.dialect.doubts_quotes => return Err(fault),
            doubt => doubt,
        };
        let Row { line, cells, .. } = row;
        let counts = || format!("the header has {} columns and this row has {}", names.len(), cells.len());
        if let Some(unfilled) = names.get(cells.len()) {
            let fix = "add the missing cells, or quote the cell that holds a line break";
            return Err(Fault::in_field(line, unfilled, format!("{}; {fix}", counts())));
        }
        if cells.len() > names.len() {
            let noun = noun(self.dialect.delimiter);
            let fix =
                format!("quote any cell that holds a {noun}, and check that the header is the first row");
            return Err(Fault::new(line, format!("{}; {fix}", counts())));
        }
        let cells = cells.into_iter().map(|cell| Cell::new(Kind::Text, cell)).collect();
        Ok(Some(Record { doubt, ..self.header.record(line, cells)? }))
    }

    /// Notices a row that would be whole rows if its quotes were text, such as inches or ditto marks.
    fn swallowing(&self, row: &Row) -> Option<Fault> {
        let (names, delimiter) = (&self.header.names, self.dialect.delimiter);
        if !row.spans_lines && row.cells.len() >= names.len() {
            return None;
        }
        let column = names.get(row.cells.iter().position(|cell| cell.contains(delimiter))?)?;
        let unquoted = row.cells.join(&delimiter.to_string());
        let mut lines = unquoted.split(['\r', '\n']).filter(|line| !line.is_empty());
        if !lines.all(|line| line.split(delimiter).count() == names.len()) {
            return None;
        }
        let cause = "the quote that opens this cell takes in what look like other cells or whole rows";
        let mut fix = format!("if the quote is part of the text, {QUOTING}");
        if self.dialect.doubts_quotes {
            fix += "; if not, put the header's names in quotes too";
        }
        Some(Fault::in_field(row.line, column, format!("{cause}; {fix}")))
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
