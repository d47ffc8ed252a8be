//! Finds a file's delimiter and its header, from its first rows.

use super::scanner::Dialect;
use super::{DELIMITERS, Grid};
use crate::sorting::Sorting;
use crate::table::decode::Text;
use crate::table::fault::Fault;
use crate::table::header::{MAX_TITLE_ROWS, Title};

/// How many rows a delimiter must fit.
const SAMPLE_ROWS: usize = 1000;

#[derive(Clone)]
pub(super) struct Layout {
    pub delimiter: char,
    /// The header is the first row that is not blank from here on.
    pub line: u64,
    pub title: Option<Title>,
}

impl Layout {
    /// If none fits, it gives the likeliest, whose faults are then the file's. The first of `delimiters` is that of
    /// a file of one column.
    pub fn choose(text: &mut Text, delimiters: &[char]) -> Result<Self, Fault> {
        let untitled = |delimiter, line| Self { delimiter, line, title: None };
        let starts: Vec<Self> = match text.next_line()?.as_deref().and_then(declared) {
            Some(delimiter) => vec![untitled(delimiter, 2)],
            None => delimiters.iter().map(|&delimiter| untitled(delimiter, 1)).collect(),
        };
        let mut layouts: Vec<Self> = starts.iter().filter_map(|start| start.below_title(text)).collect();
        layouts.order_by_key(|layout| layout.line);
        let fitting: Vec<&Self> = layouts.iter().filter(|layout| layout.fits(text)).collect();
        let chosen = match fitting[..] {
            [one, other, ..] if one.line == other.line => {
                let cause = "more than one of comma, semicolon and tab could separate the columns";
                return Err(Fault::new(one.line, format!("{cause}; add a first line such as `sep=;`")));
            }
            [highest, ..] => highest,
            // What looked like a title may be the header of one column, whose texts hold a delimiter.
            [] if layouts.iter().all(|layout| layout.title.is_some()) && starts[0].fits(text) => &starts[0],
            [] => layouts.first().unwrap_or(&starts[0]),
        };
        Ok(chosen.clone())
    }

    pub fn seek(&self, text: &mut Text) -> Result<(), Fault> {
        text.rewind()?;
        while text.line < self.line && text.next_line()?.is_some() {}
        Ok(())
    }

    /// The layout whose header is the first row with several filled cells.
    fn below_title(&self, text: &mut Text) -> Option<Self> {
        self.seek(text).ok()?;
        let mut title = None;
        for _ in 0..=MAX_TITLE_ROWS {
            let row = Dialect::new(self.delimiter).next_row(text, &[]).ok()??;
            let mut filled = row.cells.into_iter().filter(|cell| !cell.trim().is_empty());
            let first = filled.next()?;
            if filled.next().is_some() {
                return Some(Self { delimiter: self.delimiter, line: row.line, title });
            }
            title.get_or_insert(Title { line: row.line, text: first });
        }
        None
    }

    fn fits(&self, text: &mut Text) -> bool {
        let Ok(grid) = Grid::open(self, text) else { return false };
        let mut sample =
            std::iter::from_fn(|| grid.next_record(text).transpose()).take(SAMPLE_ROWS).peekable();
        (self.title.is_none() || sample.peek().is_some()) && sample.all(|record| record.is_ok())
    }
}

/// The delimiter of a first line such as `sep=;`.
fn declared(line: &str) -> Option<char> {
    let (key, value) = line.trim_matches('"').split_once('=')?;
    let delimiter = value.chars().next().filter(|char| DELIMITERS.contains(char) || *char == '|')?;
    (key.eq_ignore_ascii_case("sep") && value.chars().all(|char| char == delimiter)).then_some(delimiter)
}
