//! `gradus rank`: the contestants of a table of pairwise judgments, from strongest to weakest.

mod ranked;

use std::collections::BTreeSet;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::column::Column;
use super::figure::Confidence;
use super::grades::{list, position};
use super::source::Source;
use crate::audit::Tournament;
use crate::cli::output::Answer;
use crate::error::{Error, ErrorKind};
use crate::report::text::{brief, counted};
use crate::rubric::{Pick, Preference};
use ranked::Ranked;

/// The strengths' covariance takes time as the cube of this.
const MOST_CONTESTANTS: usize = 1000;

/// Rank contestants from a table of pairwise judgments
///
/// Each row is one judgment of two contestants, in the order that they were shown. The winner is `first`, `second`
/// or `tie`, and an empty one is unscored. A win counts when it holds in both orders.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus rank pairs.csv --case question --first shown_first --second shown_second --winner pick
  gradus rank votes.csv --case prompt --first model_a --second model_b --winner winner --picks model_a,model_b,tie")]
pub(in crate::cli) struct Command {
    /// The column that says what the two contestants answered
    #[arg(long, value_name = "COL")]
    case: String,
    /// The column of the contestant that was shown first
    #[arg(long, value_name = "COL")]
    first: String,
    /// The column of the contestant that was shown second
    #[arg(long, value_name = "COL")]
    second: String,
    /// The column that says which won
    #[arg(long, value_name = "COL")]
    winner: String,
    /// How the table writes that the first won, that the second won, and then each kind of tie
    #[arg(
        long,
        value_name = "FIRST,SECOND,TIE",
        default_value = "first,second,tie",
        allow_hyphen_values = true
    )]
    picks: Vec<String>,
    /// The winner is written as the contestant's name, or as a tie
    #[arg(long)]
    by_name: bool,
    /// What makes one result [default: orders, if any pair was judged in both]
    #[arg(long, value_name = "HOW")]
    pairing: Option<Pairing>,
    #[command(flatten)]
    confidence: Confidence,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum Pairing {
    /// A row and the one with the opposite order
    Orders,
    /// Each row by itself, as when the order was drawn at random
    Rows,
}

/// One row.
struct Call<'a> {
    case: &'a str,
    first: &'a str,
    second: &'a str,
    pick: Option<Pick>,
}

impl Call<'_> {
    fn enter(&self, tournament: &mut Tournament, pairing: Pairing) -> Result<(), Error> {
        let Self { case, first, second, pick } = *self;
        let preference = |pick| match pick {
            Pick::ShownFirst => Preference::First,
            Pick::ShownSecond => Preference::Second,
            Pick::Tie => Preference::Tie,
        };
        match pairing {
            Pairing::Orders => tournament.add(case, first, second, pick),
            Pairing::Rows => tournament.add_preference(case, first, second, pick.map(preference)),
        }
    }
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let picks = list("--picks", &self.picks)?;
        if picks.len() < 2 {
            return Err(Error::new(
                ErrorKind::Setting,
                "`--picks` takes at least two names, as in `a,b,tie`",
            ));
        }
        let mut columns = self.source.read(&[&self.case, &self.first, &self.second, &self.winner])?;
        columns[0].check_names(&[])?;
        Column::check_names_together(&mut columns[1..3])?;
        columns[3].drop_na(&picks);
        columns[3].drop_codes();
        let calls = (0..columns[0].cells.len()).map(|row| self.call(&columns, row, &picks));
        let calls: Vec<Call> = calls.collect::<Result<_, _>>()?;
        let count = calls.iter().flat_map(|call| [call.first, call.second]).collect::<BTreeSet<_>>().len();
        if count > MOST_CONTESTANTS {
            return Err(self.source.error(format!(
                "there are {count} contestants, and at most {MOST_CONTESTANTS} can be ranked; check that `--first` and \
                 `--second` hold names, or narrow the table with `--where`"
            )));
        }

        let mut notes = Vec::from_iter(columns[3].gaps().map(|gaps| {
            format!("There is {gaps}. Those rows are unscored, and the figures allow for any winner.")
        }));
        let pairing = self.pairing(&calls, &mut notes);
        let mut tournament = Tournament::new();
        for call in &calls {
            call.enter(&mut tournament, pairing)?;
        }
        Ok(Ranked::new(&calls, &tournament, pairing, self.confidence, notes))
    }

    fn call<'a>(&self, columns: &'a [Column], row: usize, picks: &[String]) -> Result<Call<'a>, Error> {
        let (case, first, second) =
            (columns[0].required(row)?, columns[1].required(row)?, columns[2].required(row)?);
        if first == second {
            let message =
                format!("`{}` is compared with itself; correct the row, or remove it", brief(first));
            return Err(columns[2].error(row, message));
        }
        let mut spellings = picks.to_vec();
        if self.by_name {
            spellings.splice(..2, [first, second].map(str::to_owned));
        }
        let pick = |cell: &str| {
            let known = position(cell, &spellings)
                .map(|index| [Pick::ShownFirst, Pick::ShownSecond, Pick::Tie][index.min(2)]);
            known.ok_or_else(|| {
                let (cell, known) =
                    (brief(cell), gradus_core::listed(spellings.iter().map(|it| brief(it)), "or"));
                let flag = if cell == first || cell == second {
                    "`--by-name` if it is the winner's name, `--picks FIRST,SECOND,TIE` if it is a position,"
                } else {
                    "`--picks FIRST,SECOND,TIE` to spell those otherwise,"
                };
                columns[3].error(
                    row,
                    format!(
                        "`{cell}` is not {known}; pass {flag} or `--missing '{cell}'` if it means unscored"
                    ),
                )
            })
        };
        Ok(Call { case, first, second, pick: columns[3].cells[row].as_deref().map(pick).transpose()? })
    }

    fn pairing(&self, calls: &[Call], notes: &mut Vec<String>) -> Pairing {
        let shown: BTreeSet<[&str; 3]> =
            calls.iter().map(|call| [call.case, call.first, call.second]).collect();
        let lone = calls.iter().filter(|call| !shown.contains(&[call.case, call.second, call.first])).count();
        if let repeats @ 1.. = calls.len() - shown.len() {
            notes.push(format!(
                "With the case and order of an earlier row, and counted as repeats: {}. If they come from \
                 different judges or criteria, choose one with `--where`.",
                counted(repeats, "row")
            ));
        }
        let pairing =
            self.pairing.unwrap_or(if lone == calls.len() { Pairing::Rows } else { Pairing::Orders });
        if pairing == Pairing::Orders && lone > 0 {
            notes.push(format!(
                "Without the opposite order, and so incomplete: {}. To count each row by itself, pass `--pairing rows`.",
                counted(lone, "row")
            ));
        } else if self.pairing.is_none() && pairing == Pairing::Rows {
            notes.push(
                "No pair was judged in both orders, so each row counts by itself. Unless the order was drawn at \
                 random, a judge that favours a position tilts this ranking."
                    .to_owned(),
            );
        }
        pairing
    }
}
