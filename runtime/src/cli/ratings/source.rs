//! The file that a command reads, and the flags that say how.

use std::path::PathBuf;
use std::rc::Rc;

use clap::{Args, ValueEnum};
use gradus_core::{listed, suggestion};

use super::column::Column;
use crate::error::{Error, ErrorKind};
use crate::names::{composed, folded};
use crate::report::print;
use crate::report::text::safe;
use crate::table::read_text;

const READING: &str = "Reading the table";

#[derive(Args)]
pub(super) struct Source {
    /// A table with a header: CSV, TSV, Excel, JSON, JSON Lines, YAML or Parquet
    pub file: PathBuf,
    /// Keep only the rows with this value; repeat it for other values or columns
    #[arg(long = "where", value_name = "COL=VALUE", value_parser = assignment, help_heading = READING)]
    filters: Vec<(String, String)>,
    /// A cell that stands for no value, such as N/A, or for no grade, such as -99; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = READING)]
    pub missing: Vec<String>,
    /// A cell that looks like no value, such as N/A, but is a name; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = READING)]
    pub literal: Vec<String>,
    /// What to do with names that differ only in capitals [default: stop and ask]
    #[arg(long, value_name = "HOW", help_heading = READING)]
    pub capitals: Option<Capitals>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Capitals {
    /// `Ann` and `ann` are one name
    Ignore,
    /// `Ann` and `ann` are two
    Keep,
}

pub(super) fn assignment(text: &str) -> Result<(String, String), String> {
    let (column, value) =
        text.split_once('=').ok_or("write a column, `=` and a value, as in `judge=small`")?;
    Ok((column.trim().to_owned(), composed(value.trim()).into_owned()))
}

impl Source {
    /// The columns with these names, in that order, of the rows that `--where` keeps.
    pub fn read(&self, names: &[&str]) -> Result<Vec<Column<'_>>, Error> {
        self.check_distinct(names)?;
        let wanted: Vec<&str> =
            names.iter().copied().chain(self.filters.iter().map(|(column, _)| column.as_str())).collect();
        let (lines, mut cells) = self.cells(&wanted)?;
        let kept = self.kept(&lines, &cells.split_off(names.len()))?;
        fn only<T>(all: Vec<T>, kept: &[bool]) -> impl Iterator<Item = T> {
            all.into_iter().zip(kept).filter_map(|(value, kept)| kept.then_some(value))
        }
        let lines: Rc<[u64]> = only(lines, &kept).collect();
        let column =
            |(name, cells): (&&str, _)| Column::new(self, name, Rc::clone(&lines), only(cells, &kept));
        Ok(names.iter().zip(cells).map(column).collect())
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::in_file(ErrorKind::Data, &self.file, message)
    }

    fn check_distinct(&self, names: &[&str]) -> Result<(), Error> {
        match (1..names.len()).find(|&index| names[..index].contains(&names[index])) {
            Some(index) => {
                let message = format!("column `{}` is named twice; give each flag its own", names[index]);
                Err(Error::new(ErrorKind::Setting, message))
            }
            None => Ok(()),
        }
    }

    /// Each row's line, and each wanted column's cells. A JSON record that lacks a field has an empty cell.
    fn cells(&self, wanted: &[&str]) -> Result<(Vec<u64>, Vec<Vec<String>>), Error> {
        let (mut lines, mut cells) = (Vec::new(), vec![Vec::new(); wanted.len()]);
        let (mut header, mut places) = (Vec::<String>::new(), Vec::new());
        let (mut first_header, mut found, mut unclear) = (None, vec![false; wanted.len()], None);
        let warnings = read_text(&self.file, |line, fields| {
            if lines.is_empty() || !header.iter().eq(fields.iter().map(|(name, _)| name)) {
                header = fields.iter().map(|(name, _)| (*name).to_owned()).collect();
                first_header.get_or_insert_with(|| header.clone());
                let mut place = |name: &&str| {
                    place(&header, name).unwrap_or_else(|cause| {
                        unclear.get_or_insert(format!("line {line}: {cause}"));
                        None
                    })
                };
                places = wanted.iter().map(&mut place).collect();
            }
            lines.push(line);
            for ((place, cells), found) in places.iter().zip(&mut cells).zip(&mut found) {
                *found |= place.is_some();
                cells.push(composed(place.map_or("", |place| trimmed(&fields[place].1))).into_owned());
            }
        })?;
        for warning in warnings {
            print(&format!("warning: {}", safe(&warning)));
        }
        let header =
            first_header.ok_or_else(|| self.error("there are no rows under the header; add some"))?;
        if let Some(cause) = unclear {
            return Err(self.error(cause));
        }
        match wanted.iter().zip(found).find(|(_, found)| !found) {
            Some((name, _)) => {
                Err(self.error(format!("there is no column `{name}`; {}", suggestion(name, &header))))
            }
            None => Ok((lines, cells)),
        }
    }

    /// Whether each row has one of the values given for every column of `--where`.
    fn kept(&self, lines: &[u64], cells: &[Vec<String>]) -> Result<Vec<bool>, Error> {
        const MOST_SUGGESTED: usize = 20;
        let ignores = self.capitals == Some(Capitals::Ignore);
        let is_alike = |cell: &str, value: &str| cell.to_lowercase() == value.to_lowercase();
        let has = |cell: &str, value: &str| cell == value || (ignores && is_alike(cell, value));
        for ((column, value), cells) in self.filters.iter().zip(cells) {
            let respelt = cells.iter().find(|cell| *cell != value && is_alike(cell, value));
            if let (Some(cell), None) = (respelt, self.capitals) {
                return Err(self.error(format!(
                    "column `{column}` has `{cell}`, which is `{value}` but for its capitals; \
                     pass `--capitals ignore` to keep those rows, or `--capitals keep` to drop them"
                )));
            }
            let is_settled = self.missing.iter().any(String::is_empty)
                || self.filters.iter().any(|(other, value)| other == column && value.is_empty());
            if let Some(row) = cells.iter().position(String::is_empty).filter(|_| !is_settled) {
                return Err(self.error(format!(
                    "line {}, column `{column}`: there is no value for `--where` to go by; fill it in, \
                     or pass `--missing ''` to drop such rows",
                    lines[row]
                )));
            }
            if !cells.iter().any(|cell| has(cell, value)) {
                let values: std::collections::BTreeSet<&String> = cells.iter().collect();
                let repair = suggestion(value, values.into_iter().take(MOST_SUGGESTED));
                return Err(self.error(format!("no row has `{value}` in column `{column}`; {repair}")));
            }
        }
        let filters = || self.filters.iter().zip(cells);
        let keeps = |row: usize| {
            filters().all(|((column, _), _)| {
                filters().any(|((other, value), cells)| other == column && has(&cells[row], value))
            })
        };
        let kept: Vec<bool> = (0..lines.len()).map(keeps).collect();
        if kept.contains(&true) {
            Ok(kept)
        } else {
            Err(self.error("no row meets every `--where`; drop one"))
        }
    }
}

fn place(header: &[String], name: &str) -> Result<Option<usize>, String> {
    if let Some(exact) = header.iter().position(|column| column == name) {
        return Ok(Some(exact));
    }
    let alike: Vec<usize> =
        (0..header.len()).filter(|&index| folded(&header[index]) == folded(name)).collect();
    match alike[..] {
        [] | [_] => Ok(alike.first().copied()),
        _ => Err(format!(
            "`{name}` could be {}; spell it as the file does",
            listed(alike.iter().map(|&index| &header[index]), "or")
        )),
    }
}

/// Nobody sees the spaces around a cell, so they must not make a second name of it.
fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|character: char| character.is_whitespace() || "\u{200b}\u{feff}".contains(character))
}
