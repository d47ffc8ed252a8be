//! A table of text that gradus writes, people fill in, and gradus reads back.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::csv::{CsvWriter, needs_quotes};
use super::digest;
use super::fault::Fault;
use super::file::{Format, with_table};
use super::header::Header;
use super::record::{Cell, Kind};
use crate::names::same_name;
use crate::{Error, ErrorKind, files};

/// Every cell as text. A cell that a row lacks is empty.
#[derive(Debug)]
pub(crate) struct Sheet {
    pub path: PathBuf,
    pub columns: Vec<String>,
    /// Each row's line in the file, and its cells in the columns' order.
    rows: Vec<(u64, Vec<Cell>)>,
    /// Kept when the file is rewritten, since it says what a comma in a number means.
    delimiter: Option<char>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct SheetRow<'a> {
    pub sheet: &'a Sheet,
    pub line: u64,
    cells: &'a [Cell],
}

impl<'a> SheetRow<'a> {
    fn find(&self, column: &str) -> Option<&'a Cell> {
        self.cells.get(self.sheet.column(column)?)
    }

    pub fn cell(&self, column: &str) -> &'a str {
        self.find(column).map_or("", |cell| &cell.source)
    }

    /// A cell whose exact text matters. A workbook's formatted number is refused.
    pub fn text(&self, column: &str) -> Result<&'a str, Error> {
        self.find(column).map_or(Ok(()), Cell::check_text).map_err(|message| self.error(column, message))?;
        Ok(self.cell(column))
    }

    /// A cell without the spaces around it, and with a point for a decimal comma.
    pub fn number(&self, column: &str) -> Result<Cow<'a, str>, Error> {
        self.find(column).map_or(Ok("".into()), Cell::number).map_err(|message| self.error(column, message))
    }

    pub fn error(&self, column: &str, message: impl std::fmt::Display) -> Error {
        self.sheet.error(format!("line {}, column `{column}`: {message}", self.line))
    }
}

impl Sheet {
    /// An empty sheet if there is no such file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut sheet = Self::empty(path);
        if !path.exists() {
            return Ok(sheet);
        }
        let ((), warnings) = with_table(path, |table| {
            sheet.delimiter = table.header.delimiter;
            let names = table.header.names.iter().filter(|name| !name.is_empty());
            sheet.columns = names.map(|name| name.to_string()).collect();
            let has_header = !sheet.columns.is_empty();
            for record in table {
                let record = record?;
                if has_header {
                    sheet.rows.push((record.line, record.fields.into_iter().map(|(_, cell)| cell).collect()));
                    continue;
                }
                // Hashing refuses JSON that has no one meaning.
                digest::of(&record)?;
                let cells = record.fields.iter().map(|(name, cell)| (name.to_string(), cell.text()));
                sheet.insert(record.line, cells.collect());
            }
            Ok(())
        })?;
        Ok(Self { warnings, ..sheet })
    }

    pub fn empty(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            columns: Vec::new(),
            rows: Vec::new(),
            delimiter: None,
            warnings: Vec::new(),
        }
    }

    /// The position of a column, whatever its case and spacing.
    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| same_name(column, name)))
    }

    pub fn rows(&self) -> impl Iterator<Item = SheetRow<'_>> {
        self.rows.iter().map(|(line, cells)| SheetRow { sheet: self, line: *line, cells })
    }

    pub fn push(&mut self, cells: Vec<(String, String)>) {
        self.insert(0, cells);
    }

    fn insert(&mut self, line: u64, cells: Vec<(String, String)>) {
        let mut row = Vec::new();
        let mut filled = Vec::new();
        for (name, text) in cells {
            // Two columns of one row may differ only in case, and must not be merged.
            let index =
                self.column(&name).filter(|index| !filled.contains(index)).unwrap_or(self.columns.len());
            if index == self.columns.len() {
                self.columns.push(name);
            }
            row.resize(row.len().max(index + 1), Cell::new(Kind::Text, String::new()));
            row[index].source = text;
            filled.push(index);
        }
        self.rows.push((line, row));
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::in_file(ErrorKind::Data, &self.path, message)
    }

    pub fn write(&self) -> Result<(), Error> {
        let format = Format::of(&self.path)?;
        let delimiter = match (format, self.delimiter) {
            (Format::Xlsx, _) => {
                let fix = "draw into a `.csv` file of the same name, and save that as `.xlsx` if you wish";
                return Err(self.error(format!("gradus reads workbooks but does not write them; {fix}")));
            }
            (Format::Yaml | Format::Parquet, _) => {
                return Err(self.error("gradus reads this format but does not write it; use a `.csv` file"));
            }
            (Format::Tsv, _) | (_, Some('\t' | '|')) => '\t',
            (_, Some(';')) => ';',
            _ => ',',
        };
        if self.path.exists() {
            with_table(&self.path, |old| check_rewritable(&old.header))?;
        }
        files::replace(&self.path, |out| match format {
            Format::Json => writeln!(out, "[\n{}\n]", self.objects().collect::<Vec<_>>().join(",\n")),
            Format::JsonLines => self.objects().try_for_each(|object| writeln!(out, "{object}")),
            _ => self.write_delimited(CsvWriter::new(out, delimiter)?),
        })
        .map_err(|cause| {
            Error::in_file(
                ErrorKind::Storage,
                &self.path,
                format!("cannot be written: {cause}; check its folder"),
            )
        })
    }

    fn full_rows(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.rows.iter().map(|(_, cells)| {
            cells
                .iter()
                .map(|cell| cell.source.as_str())
                .chain(std::iter::repeat(""))
                .take(self.columns.len())
        })
    }

    fn write_delimited(&self, mut writer: CsvWriter<impl Write>) -> io::Result<()> {
        // Another delimiter would fit `a;"b,c"` too, but not `"a";"b,c"`. And between tabs, quotes around what
        // look like whole rows are believed only under a quoted header.
        let holds_tabs =
            writer.delimiter == '\t' && self.full_rows().flatten().any(|cell| cell.contains('\t'));
        if holds_tabs || self.columns.iter().any(|name| needs_quotes(name)) {
            writer.quoted_row(&self.columns)?;
        } else {
            writer.row(&self.columns)?;
        }
        self.full_rows().try_for_each(|cells| writer.row(cells))
    }

    fn objects(&self) -> impl Iterator<Item = String> {
        let field = |(name, cell): (&String, &str)| {
            format!("{}:{}", serde_json::Value::from(name.as_str()), serde_json::Value::from(cell))
        };
        self.full_rows().map(move |cells| {
            format!("{{{}}}", self.columns.iter().zip(cells).map(field).collect::<Vec<_>>().join(","))
        })
    }
}

fn check_rewritable(header: &Header) -> Result<(), Fault> {
    if let Some(title) = &header.title {
        let message = "rewriting the file would lose this title; remove the rows above the header";
        return Err(Fault::new(title.line, message));
    }
    if header.is_wrapped {
        return Err(Fault::of_file(
            "rewriting the file would lose the object around its records; make it one array",
        ));
    }
    Ok(())
}
