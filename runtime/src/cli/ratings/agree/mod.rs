//! `gradus agree`: how well the raters of a table agree.

mod agreed;
mod items;

use std::ops::RangeInclusive;

use clap::Args;

use super::column::Column;
use super::figure::Confidence;
use super::grades::{Grades, Kind};
use super::source::Source;
use crate::audit::{Agreement, Marked};
use crate::cli::output::Answer;
use crate::error::{Error, ErrorKind};
use crate::report::text::counted;
use crate::rubric::{Criterion, Grade, Scale};
use agreed::Agreed;
use items::{Duplicates, Item, Items};

/// Measure how well the raters of a table agree
///
/// The table has one rating in each row. There can be any number of raters, and none need rate every item.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus agree ratings.csv --item answer --rater person --grade stars --scale ordinal
  gradus agree ratings.csv --item answer --rater person --grade verdict --scale ordinal --levels bad,fair,good
  gradus agree ratings.csv --item case --item system --cluster case --rater by --grade ok --scale binary --judge model")]
pub(in crate::cli) struct Command {
    /// The column that says what was rated; repeat it if that takes several
    #[arg(long, value_name = "COL", required = true)]
    item: Vec<String>,
    /// The column that says who rated it
    #[arg(long, value_name = "COL")]
    rater: String,
    /// The column of grades
    #[arg(long, value_name = "COL")]
    grade: String,
    /// The kind of grade
    #[arg(long)]
    scale: Kind,
    /// The grades from worst to best [default: the numbers that occur]
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    levels: Vec<String>,
    /// The ends of a numeric scale, which the intervals allow for [default: the grades that occur]
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true, value_parser = range)]
    range: Option<RangeInclusive<f64>>,
    /// Compare this rater with the others, in place of everyone with each other
    #[arg(long, value_name = "RATER")]
    judge: Option<String>,
    /// A column whose items belong together, and count as one unit of evidence
    #[arg(long, value_name = "COL")]
    cluster: Option<String>,
    /// Which rating counts when a rater rated an item twice [default: stop and ask]
    #[arg(long, value_name = "WHICH")]
    duplicates: Option<Duplicates>,
    #[command(flatten)]
    confidence: Confidence,
    #[command(flatten)]
    source: Source,
}

fn range(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let end = |text: &str| text.trim_start_matches('=').parse::<f64>().ok().filter(|end| end.abs() < 1e100);
    let range = text.split_once("..").and_then(|(low, high)| Some(end(low)?..=end(high)?));
    range
        .filter(|range| range.start() < range.end())
        .ok_or("write the lowest and highest grade, as in `0..10`")
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let mut names = vec![self.grade.as_str(), &self.rater];
        names.extend(self.item.iter().map(String::as_str));
        let cluster = self.cluster.as_deref().map(|cluster| {
            self.item.iter().position(|item| item == cluster).unwrap_or_else(|| {
                names.push(cluster);
                self.item.len()
            })
        });
        let mut columns = self.source.read(&names)?;
        let mut grade = columns.remove(0);
        let grades = Grades::read(&mut grade, self.scale, &self.levels)?;
        let criterion = Criterion::new(&self.grade, "", self.scale(&grade, &grades)?);
        columns.iter_mut().try_for_each(|column| column.check_names(&[]))?;
        let (rater, keys) = (&columns[0], &columns[1..]);
        let items = Items::gather(
            rater,
            &keys[..self.item.len()],
            cluster.map(|it| &keys[it]),
            &grades,
            self.duplicates,
        )?;

        let judge = self.judge.as_deref().map(|judge| items.rater(judge, rater)).transpose()?;
        let as_grade = |value: f64| match self.scale {
            Kind::Binary => Grade::from(value == 1.0),
            Kind::Nominal => Grade::from(grades.levels[value as usize].as_str()),
            Kind::Ordinal | Kind::Numeric => Grade::from(value),
        };
        let is_compared = |item: &&Item| match judge {
            Some(judge) => item.ratings.keys().any(|rater| *rater != judge),
            None => item.ratings.len() >= 2,
        };
        let compared: Vec<&Item> = items.items.iter().filter(is_compared).collect();
        if compared.is_empty() {
            let message = "no item has ratings from two raters; check `--item` and `--rater`";
            return Err(self.source.error(message));
        }
        let raters = items.raters_of(&compared, judge);
        let rated = |item: &&Item| {
            let marks = item.ratings.iter().filter(|(rater, _)| Some(**rater) != judge);
            let marks = marks.map(|(_, rating)| Some(as_grade(rating.value)));
            let judged =
                judge.and_then(|judge| item.ratings.get(&judge)).map(|rating| as_grade(rating.value));
            Marked::new(&item.cluster, judged, marks)
        };
        let rated: Vec<Marked> = compared.iter().map(rated).collect();
        let agreement = match judge {
            Some(_) => Agreement::with_judge(&criterion, &rated, self.confidence.one_sided())?,
            None => Agreement::among_raters(&criterion, &rated, raters.len(), self.confidence.one_sided())?,
        };

        let mut notes = [&grades.notes[..], &items.notes].concat();
        if let lone @ 1.. = items.items.len() - compared.len() {
            notes.push(format!("Left out, with no other rating to compare: {}.", counted(lone, "item")));
        }
        if let unscored @ 1.. = agreement.unscored() {
            let unscored = counted(unscored, "item");
            notes.push(format!("The judge gave no grade for {unscored}, so the figures allow for any."));
        }
        let ratings = compared.iter().map(|item| item.ratings.len()).sum();
        Ok(Agreed::new(self, &agreement, raters, ratings, grades, notes))
    }

    fn scale(&self, column: &Column, grades: &Grades) -> Result<Scale, Error> {
        if self.range.is_some() && self.scale != Kind::Numeric {
            return Err(Error::new(ErrorKind::Setting, "`--range` is for a numeric scale; use `--levels`"));
        }
        // Where every grade is the same, the intervals must still allow for another.
        let levels = || grades.levels.iter().cloned().chain((grades.levels.len() < 2).then(String::new));
        Ok(match self.scale {
            Kind::Binary => Scale::Binary,
            Kind::Nominal => Scale::nominal(levels().map(|label| (label, String::new()))),
            Kind::Ordinal => {
                Scale::ordinal(levels().zip(0..).map(|(name, value)| (name, value, String::new())))
            }
            Kind::Numeric => self.numeric(column, &grades.values)?,
        })
    }

    fn numeric(&self, column: &Column, values: &[Option<f64>]) -> Result<Scale, Error> {
        let given = || values.iter().flatten().copied();
        let (low, high) = self.range.clone().map(RangeInclusive::into_inner).unwrap_or_else(|| {
            let (low, high) = (given().fold(f64::MAX, f64::min), given().fold(f64::MIN, f64::max));
            (low, if high > low { high } else { low + low.abs().max(1.0) })
        });
        if let Some(row) =
            values.iter().position(|value| value.is_some_and(|value| value < low || high < value))
        {
            let cell = column.required(row)?;
            let fix = format!("correct it, or pass `--missing '{cell}'` if it means no grade");
            return Err(column.error(row, format!("`{cell}` is outside `--range {low}..{high}`; {fix}")));
        }
        let is_whole = given().chain([low, high]).all(|value| f64::from(value as i32) == value);
        Ok(if is_whole { Scale::Integer(low as i32..=high as i32) } else { Scale::Float(low..=high) })
    }
}
