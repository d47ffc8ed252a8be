//! `gradus fit`: a mixed model of a table.

mod fitted;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gradus_core::suggestion;

use super::column::Column;
use super::grades::{Grades, Kind, list, position};
use super::source::{Source, assignment};
use crate::analysis::{Family, FitOptions, Ratings};
use crate::cli::output::Answer;
use crate::error::{Error, ErrorKind};
use crate::names::folded;
use crate::report::text::brief;
use fitted::Fitted;

/// Fit a mixed model to a table of ratings
///
/// The formula is written as in R, with factors and random intercepts. Every column on its right is read as
/// categories. The table has one rating in each row.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus fit ratings.csv 'rating ~ system + (1|prompt)' --scale ordinal
  gradus fit ratings.csv 'verdict ~ model * style + (1|case)' --scale binary --levels wrong,right
  gradus fit ratings.csv 'score ~ system + (1|case)' --scale numeric --order system=old,new --json")]
pub(in crate::cli) struct Command {
    #[command(flatten)]
    source: Source,
    /// The model, such as 'rating ~ system + (1|prompt)'
    formula: String,
    /// The kind of grade
    #[arg(long, value_parser = scales())]
    scale: Kind,
    /// The grades from worst to best, if they are names
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    levels: Vec<String>,
    /// A factor's levels, with the reference first [default: in byte order]
    #[arg(long, value_name = "COL=A,B,…", value_parser = assignment)]
    order: Vec<(String, String)>,
    /// Predict the share of ordinal grades that are this one or better [default: the evenest split]
    #[arg(long, value_name = "GRADE", allow_hyphen_values = true)]
    at_least: Option<String>,
    /// Integrate the one random term by adaptive quadrature [default: the Laplace approximation]
    #[arg(long, value_name = "NODES")]
    quadrature: Option<usize>,
}

fn scales() -> impl TypedValueParser<Value = Kind> {
    let kinds = [Kind::Ordinal, Kind::Binary, Kind::Numeric];
    PossibleValuesParser::new(kinds.iter().filter_map(Kind::to_possible_value))
        .try_map(|name| Kind::from_str(&name, false))
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let names = Ratings::columns_of(&self.formula)?;
        let mut columns = self.source.read(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
        let mut grade = columns.remove(0);
        let Grades { levels, values, mut notes } = Grades::read(&mut grade, self.scale, &self.levels)?;
        let (table, options) = (Ratings::of_file(self.source.file.clone()), self.options(&levels));
        let mut table = match self.scale {
            Kind::Numeric => table.column(
                &grade.name,
                values.iter().map(|it| it.map(|it| it.to_string()).unwrap_or_default()),
            )?,
            _ => table.coded(
                &grade.name,
                self.names(levels),
                values.iter().map(|it| it.map(|it| it as usize)),
            )?,
        };
        let mut orders = self.orders(&columns)?;
        for (column, order) in columns.iter_mut().zip(&mut orders) {
            column.drop_na(order);
            column.check_filled()?;
            column.check_names(order)?;
            let codes = codes(column, order)?;
            notes.extend(column.gaps().map(|gaps| format!("There is {gaps}.")));
            table = table.coded(&column.name, std::mem::take(order), codes)?;
        }
        notes.extend(self.pooled(&names));
        Ok(Fitted { fit: table.fit(&self.formula, options)?, notes })
    }

    /// A study's CSV export holds all its criteria, whose grades are not on one scale.
    fn pooled(&self, in_formula: &[String]) -> Option<String> {
        let column = self
            .source
            .read(&["criterion"])
            .ok()
            .filter(|_| in_formula.iter().all(|name| folded(name) != "criterion"))?
            .pop()?;
        let criteria: std::collections::BTreeSet<&str> = column.filled().map(|(_, cell)| cell).collect();
        (criteria.len() > 1).then(|| {
            format!(
                "The grades of {} criteria are pooled; to fit one, pass `--where criterion=NAME`.",
                criteria.len()
            )
        })
    }

    /// The model reads a binary grade from its name, and `--levels no,yes` may mean that `no` passes.
    fn names(&self, levels: Vec<String>) -> Vec<String> {
        if self.scale == Kind::Binary { vec!["false".to_owned(), "true".to_owned()] } else { levels }
    }

    fn options(&self, levels: &[String]) -> FitOptions {
        let mut options = FitOptions::new(match self.scale {
            Kind::Ordinal | Kind::Nominal => Family::Ordinal,
            Kind::Binary => Family::Binary,
            Kind::Numeric => Family::Numeric,
        });
        if let Some(nodes) = self.quadrature {
            options = options.quadrature(nodes);
        }
        match &self.at_least {
            Some(grade) => options.at_least(position(grade, levels).map_or(grade, |index| &levels[index])),
            None => options,
        }
    }

    /// The levels that `--order` gives each column. They are empty where it gives none.
    fn orders(&self, columns: &[Column]) -> Result<Vec<Vec<String>>, Error> {
        let mut orders = vec![Vec::new(); columns.len()];
        for (name, levels) in &self.order {
            let index =
                columns.iter().position(|column| folded(&column.name) == folded(name)).ok_or_else(|| {
                    let repair = suggestion(name, columns.iter().map(|column| &column.name));
                    let cause = format!("`--order` names `{name}`, which is not on the formula's right");
                    Error::new(
                        ErrorKind::Setting,
                        format!("{cause} (`--levels` orders the grades); {repair}"),
                    )
                })?;
            orders[index] = list("--order", std::slice::from_ref(levels))?;
        }
        Ok(orders)
    }
}

/// Each cell's position in `levels`, which are filled in byte order if there are none.
fn codes(column: &Column, levels: &mut Vec<String>) -> Result<Vec<Option<usize>>, Error> {
    let is_given = !levels.is_empty();
    if !is_given {
        let distinct: std::collections::BTreeSet<&str> = column.filled().map(|(_, cell)| cell).collect();
        levels.extend(distinct.into_iter().map(str::to_owned));
    }
    let mut codes = vec![None; column.cells.len()];
    for (row, cell) in column.filled() {
        let code = if is_given {
            position(cell, levels)
        } else {
            levels.binary_search_by(|it| (**it).cmp(cell)).ok()
        };
        let unknown =
            || format!("`{}` is not in `--order`; add it, or leave it out with `--where`", brief(cell));
        codes[row] = Some(code.ok_or_else(|| column.error(row, unknown()))?);
    }
    Ok(codes)
}
