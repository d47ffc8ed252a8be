//! A table of ratings.

use std::collections::HashMap;
use std::path::PathBuf;

use gradus_core::suggestion;

use crate::{Error, ErrorKind, names};

/// A table with one rating in each row, to which a mixed model can be fitted.
///
/// Cells are text. One that is empty or `NA` is missing.
#[derive(Clone, Debug, Default)]
pub struct Ratings {
    columns: Vec<Column>,
    /// Each row's line in the file, or else its position from 1.
    places: Vec<u64>,
    file: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub name: String,
    pub labels: Vec<String>,
    /// Each row's position in `labels`.
    pub codes: Vec<Option<u32>>,
    /// Whether the user gave the labels their order.
    pub declared: bool,
    positions: HashMap<String, u32>,
}

impl Column {
    fn new(name: &str) -> Self {
        let (labels, codes, positions) = Default::default();
        Self { name: name.to_owned(), labels, codes, declared: false, positions }
    }

    fn code(&mut self, label: &str) -> u32 {
        self.positions.get(label).copied().unwrap_or_else(|| {
            let code = self.labels.len() as u32;
            self.positions.insert(label.to_owned(), code);
            self.labels.push(label.to_owned());
            code
        })
    }

    fn push(&mut self, cell: &str) {
        let code = (!matches!(cell.trim(), "" | "NA")).then(|| self.code(cell));
        self.codes.push(code);
    }

    fn label(&self, code: Option<u32>) -> &str {
        code.map_or("", |code| &self.labels[code as usize])
    }
}

impl Ratings {
    /// A table with no columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column. Its levels are in byte order, and the first is the reference.
    pub fn column(self, name: &str, cells: impl IntoIterator<Item = impl ToString>) -> Result<Self, Error> {
        let mut column = Column::new(name);
        cells.into_iter().for_each(|cell| column.push(&cell.to_string()));
        self.with(column)
    }

    /// Gives a column's levels an order: a factor's reference first, or ordinal grades from worst to best.
    pub fn order(
        mut self,
        name: &str,
        levels: impl IntoIterator<Item = impl ToString>,
    ) -> Result<Self, Error> {
        let (position, mut ordered) = (self.position(name)?, Column::new(name));
        for level in levels {
            ordered.code(&level.to_string());
        }
        let column = &self.columns[position];
        let alike =
            |label| names::position(label, ordered.labels.iter().map(String::as_str)).map(|code| code as u32);
        let codes: Vec<_> = column
            .labels
            .iter()
            .map(|label| ordered.positions.get(label).copied().or_else(|| alike(label)))
            .collect();
        for (row, &code) in column.codes.iter().enumerate() {
            let unknown = || {
                let (label, repair) = (column.label(code), suggestion(column.label(code), &ordered.labels));
                self.refuse_cell(row, name, &format!("`{label}` is not among the levels given; {repair}"))
            };
            let code = code.map(|code| codes[code as usize].ok_or_else(unknown)).transpose()?;
            ordered.codes.push(code);
        }
        self.columns[position] = Column { declared: true, ..ordered };
        Ok(self)
    }

    /// Keeps the rows whose cell in this column passes `keep`. A missing cell is shown to it as empty.
    pub fn filter(mut self, name: &str, keep: impl Fn(&str) -> bool) -> Result<Self, Error> {
        let column = self.get(name)?;
        let rows: Vec<usize> = (0..self.len()).filter(|&row| keep(column.label(column.codes[row]))).collect();
        self.places = rows.iter().map(|&row| self.places[row]).collect();
        for column in &mut self.columns {
            column.codes = rows.iter().map(|&row| column.codes[row]).collect();
        }
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Adds a column whose cells are positions in `levels`, which are in their declared order.
    pub(crate) fn coded(
        self,
        name: &str,
        levels: Vec<String>,
        codes: impl IntoIterator<Item = Option<usize>>,
    ) -> Result<Self, Error> {
        let codes = codes.into_iter().map(|code| code.map(|code| code as u32)).collect();
        self.with(Column { labels: levels, codes, declared: true, ..Column::new(name) })
    }

    /// A table whose rows will come from this file.
    pub(crate) fn of_file(file: PathBuf) -> Self {
        Self { file: Some(file), ..Self::default() }
    }

    /// Adds a row of named cells. A column that it lacks is missing there.
    pub(crate) fn push_row<'a>(&mut self, line: u64, cells: impl IntoIterator<Item = (&'a str, &'a str)>) {
        for (name, cell) in cells {
            let position = self.columns.iter().position(|column| column.name == name).unwrap_or_else(|| {
                self.columns.push(Column { codes: vec![None; self.places.len()], ..Column::new(name) });
                self.columns.len() - 1
            });
            self.columns[position].push(cell);
        }
        self.places.push(line);
        self.columns.iter_mut().for_each(|column| column.codes.resize(self.places.len(), None));
    }

    fn with(mut self, column: Column) -> Result<Self, Error> {
        let (name, cells) = (&column.name, column.codes.len());
        if self.columns.is_empty() {
            self.places = (1..=cells as u64).collect();
        } else if self.columns.iter().any(|other| other.name == *name) {
            return Err(self.refuse(&format!("there is already a column `{name}`; rename one")));
        } else if cells != self.len() {
            let rows = self.len();
            return Err(self.refuse(&format!(
                "column `{name}` has {cells} cells and the table has {rows} rows; give it one for each row"
            )));
        }
        self.columns.push(column);
        Ok(self)
    }

    fn position(&self, name: &str) -> Result<usize, Error> {
        names::position(name, self.columns.iter().map(|column| column.name.as_str())).ok_or_else(|| {
            if self.columns.is_empty() {
                return self.refuse("the table is empty; give it a row for each rating");
            }
            let repair = suggestion(name, self.columns.iter().map(|column| &column.name));
            self.refuse(&format!("there is no column `{name}`; {repair}"))
        })
    }

    pub(super) fn get(&self, name: &str) -> Result<&Column, Error> {
        Ok(&self.columns[self.position(name)?])
    }

    pub(super) fn refuse(&self, message: &str) -> Error {
        match &self.file {
            Some(file) => Error::in_file(ErrorKind::Data, file, message),
            None => Error::new(ErrorKind::Data, message),
        }
    }

    pub(super) fn refuse_cell(&self, row: usize, column: &str, message: &str) -> Error {
        let noun = if self.file.is_some() { "line" } else { "row" };
        self.refuse(&format!("{noun} {}, column `{column}`: {message}", self.places[row]))
    }
}
