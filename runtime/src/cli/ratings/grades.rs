//! A column's cells as grades on a scale.

use clap::ValueEnum;
use gradus_core::suggestion;
use serde::Serialize;

use super::column::{Column, number};
use crate::error::{Error, ErrorKind};
use crate::report::text::brief;

const MOST_LEVELS: usize = 101;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    /// Categories with an order, such as 1 to 5 stars
    Ordinal,
    /// Categories with no order
    Nominal,
    /// true or false, yes or no, pass or fail, 1 or 0
    Binary,
    /// Numbers that can be averaged
    Numeric,
}

pub(super) struct Grades {
    /// The name of each level, in order. A numeric scale has none.
    pub levels: Vec<String>,
    /// Each row's number on a numeric scale, and otherwise its position in `levels`.
    pub values: Vec<Option<f64>>,
    pub notes: Vec<String>,
}

/// The names in one flag with commas, or in several flags, each of which may then hold a comma.
pub(super) fn list(flag: &str, given: &[String]) -> Result<Vec<String>, Error> {
    let names: Vec<String> = match given {
        [one] => one.split(',').map(|name| name.trim().to_owned()).collect(),
        several => several.iter().map(|name| name.trim().to_owned()).collect(),
    };
    let cause = match (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
        Some(index) => format!("has `{}` twice", names[index]),
        None if names.iter().any(String::is_empty) => "has an empty name".to_owned(),
        None => return Ok(names),
    };
    Err(Error::new(ErrorKind::Setting, format!("`{flag}` {cause}; name each once, with commas between")))
}

/// Where `cell` is among `names`: as spelt, or else as the only one with those letters or that number.
pub(super) fn position(cell: &str, names: &[String]) -> Option<usize> {
    names.iter().position(|name| name == cell).or_else(|| {
        let is_alike = |name: &String| {
            name.to_lowercase() == cell.to_lowercase()
                || number(name).is_some_and(|it| Some(it) == number(cell))
        };
        let mut alike = (0..names.len()).filter(|&index| is_alike(&names[index]));
        alike.next().filter(|_| alike.next().is_none())
    })
}

fn truth(text: &str) -> Option<f64> {
    match (text.to_lowercase().as_str(), number(text)) {
        ("true" | "yes" | "y" | "pass", _) | (_, Some(1.0)) => Some(1.0),
        ("false" | "no" | "n" | "fail", _) | (_, Some(0.0)) => Some(0.0),
        _ => None,
    }
}

impl Grades {
    pub fn read(column: &mut Column, kind: Kind, levels: &[String]) -> Result<Self, Error> {
        let levels = list("--levels", levels)?;
        check_levels(kind, &levels)?;
        column.drop_na(&levels);
        column.drop_codes();
        column.check_filled()?;
        let mut grades = match kind {
            _ if !levels.is_empty() => Self::declared(column, levels)?,
            Kind::Numeric => Self::new(Vec::new(), values(column, number, |_| "is not a number".into())?),
            Kind::Binary => {
                let cause = "is neither true nor false; name the two grades with `--levels FAILING,PASSING`";
                Self::new(vec!["false".into(), "true".into()], values(column, truth, |_| cause.into())?)
            }
            Kind::Nominal if column.filled().any(|(_, cell)| number(cell).is_none()) => Self::labels(column)?,
            Kind::Ordinal | Kind::Nominal => Self::numbered(column, kind)?,
        };
        grades.notes.extend(column.gaps().map(|gaps| format!("There is {gaps}.")));
        Ok(grades)
    }

    fn new(levels: Vec<String>, values: Vec<Option<f64>>) -> Self {
        Self { levels, values, notes: Vec::new() }
    }

    fn declared(column: &Column, levels: Vec<String>) -> Result<Self, Error> {
        let place = |cell: &str| position(cell, &levels).map(|position| position as f64);
        let values =
            values(column, place, |cell| format!("is not among `--levels` ({})", suggestion(cell, &levels)))?;
        Ok(Self::new(levels, values))
    }

    fn labels(column: &mut Column) -> Result<Self, Error> {
        column.check_names(&[])?;
        let mut labels: Vec<&str> = column.filled().map(|(_, cell)| cell).collect();
        labels.sort_unstable();
        labels.dedup();
        check_count(column, labels.len())?;
        Self::declared(column, labels.into_iter().map(str::to_owned).collect())
    }

    fn numbered(column: &Column, kind: Kind) -> Result<Self, Error> {
        let cause = "is not a number; give the order of named grades with `--levels WORST,…,BEST`";
        let numbers = values(column, number, |_| cause.into())?;
        let mut seen: Vec<f64> = numbers.iter().flatten().copied().collect();
        seen.sort_by(f64::total_cmp);
        seen.dedup();
        check_count(column, seen.len())?;
        let place = |number: f64| seen.partition_point(|other| *other < number) as f64;
        let values = numbers.into_iter().map(|number| number.map(place)).collect();
        let mut grades = Self::new(seen.iter().map(f64::to_string).collect(), values);
        let is_uneven =
            |three: &[f64]| (three[2] - 2.0 * three[1] + three[0]).abs() > 1e-6 * (three[2] - three[0]);
        if kind == Kind::Ordinal && seen.windows(3).any(is_uneven) {
            grades.notes.push(format!(
                "The grades ({}) are unevenly spaced, and each counts as one step from the next. \
                 Name unused levels with `--levels`, and a code for no grade with `--missing`.",
                brief(&grades.levels.join(", "))
            ));
        }
        Ok(grades)
    }
}

fn values(
    column: &Column,
    read: impl Fn(&str) -> Option<f64>,
    cause: impl Fn(&str) -> String,
) -> Result<Vec<Option<f64>>, Error> {
    let mut values = vec![None; column.cells.len()];
    for (row, cell) in column.filled() {
        let refuse = || {
            let cell = brief(cell);
            let cause = match number(&cell.replacen(',', ".", 1)) {
                Some(_) if cell.contains(',') => {
                    "has a comma; write a decimal point and no other mark".to_owned()
                }
                _ => cause(&cell),
            };
            column.error(row, format!("`{cell}` {cause}. If it means no grade, pass `--missing '{cell}'`"))
        };
        values[row] = Some(read(cell).ok_or_else(refuse)?);
    }
    Ok(values)
}

fn check_levels(kind: Kind, levels: &[String]) -> Result<(), Error> {
    let message = match (kind, levels.len()) {
        (_, 0) | (Kind::Binary, 2) | (Kind::Ordinal | Kind::Nominal, 2..=MOST_LEVELS) => return Ok(()),
        (Kind::Numeric, _) => "a numeric scale has no `--levels`; drop them, or use `--scale ordinal`".into(),
        (Kind::Binary, _) => {
            "a binary scale has two `--levels`; name the failing one, then the passing".into()
        }
        _ => format!("`--levels` takes from 2 to {MOST_LEVELS} names, with commas between"),
    };
    Err(Error::new(ErrorKind::Setting, message))
}

fn check_count(column: &Column, levels: usize) -> Result<(), Error> {
    if levels <= MOST_LEVELS {
        return Ok(());
    }
    Err(column.source.error(format!(
        "column `{}` has {levels} different grades, and a scale of categories has at most {MOST_LEVELS}; \
         check the column, or use `--scale numeric`",
        column.name
    )))
}
