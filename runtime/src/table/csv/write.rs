//! Writes CSV and TSV for spreadsheets. The `csv` crate quotes a cell only for its own delimiter, and a spreadsheet
//! that splits on another would start a cell, and perhaps a formula, inside it.

use std::io::{self, Write};

use super::needs_quotes;

const SIGNS: [char; 12] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '﹦', '﹢', '﹣', '﹫'];

pub(crate) struct CsvWriter<W> {
    out: W,
    pub delimiter: char,
}

impl<W: Write> CsvWriter<W> {
    pub fn new(mut out: W, delimiter: char) -> io::Result<Self> {
        // Without the byte-order mark, Excel reads the file in a legacy encoding.
        write!(out, "\u{feff}")?;
        Ok(Self { out, delimiter })
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        self.write(cells, false)
    }

    pub fn quoted_row(&mut self, cells: &[String]) -> io::Result<()> {
        self.write(cells, true)
    }

    fn write(
        &mut self,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
        quotes_all: bool,
    ) -> io::Result<()> {
        for (index, cell) in cells.into_iter().enumerate() {
            let cell = cell.as_ref();
            if index > 0 {
                write!(self.out, "{}", self.delimiter)?;
            }
            // Between tabs, quotes around a bar alone could be taken for part of the text.
            if quotes_all || needs_quotes(cell) || (self.delimiter != '\t' && cell.contains('|')) {
                write!(self.out, "\"{}\"", cell.replace('"', "\"\""))?;
            } else {
                self.out.write_all(cell.as_bytes())?;
            }
        }
        writeln!(self.out)
    }
}

/// Spreadsheets skip what cannot be seen, and those set to Chinese or Japanese take the full-width signs too.
fn could_be_a_formula(text: &str) -> bool {
    let is_skipped = |char: char| {
        char.is_whitespace()
            || char.is_control()
            || matches!(char, '\'' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    starts_as_a_formula(text) || text.trim_start_matches(is_skipped).starts_with(SIGNS)
}

fn starts_as_a_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// A model's text as a cell that a spreadsheet will not run.
pub(crate) fn guarded(text: &str) -> String {
    if could_be_a_formula(text) { format!("'{text}") } else { text.to_owned() }
}

/// Undoes [`guarded`].
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| could_be_a_formula(text)).unwrap_or(cell)
}

/// Undoes the guard of gradus 0.1, which covered fewer spellings.
pub(crate) fn unguarded_as_at_first(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| starts_as_a_formula(text)).unwrap_or(cell)
}
