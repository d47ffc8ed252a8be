//! Pairwise judgments of several contestants: who wins, and whether the order of showing decides it.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use gradus_core::listed;

use super::Measured;
use crate::error::{Error, ErrorKind};
use crate::rubric::{Pick, Preference};
use crate::sorting::{Sorting, grouped};
use crate::stats::ranking::{Game, Unfit, strengths};
use crate::stats::{Interval, mean_bounds};

/// Pairwise judgments, with each call paired with its opposite order.
///
/// Every interval is clustered by case, and each end is one-sided at the given confidence. There is none with
/// fewer than two cases, or a confidence that is not strictly between 0.5 and 1.
#[derive(Clone, Debug, Default)]
pub struct Tournament {
    /// By case and by the two contestants, in the order of their names.
    meetings: BTreeMap<(String, [String; 2]), Meeting>,
}

#[derive(Clone, Debug, Default)]
struct Meeting {
    /// The picks with the contestants shown in the order of their names, and swapped.
    calls: [Vec<Option<Pick>>; 2],
    combined: Vec<Option<Preference>>,
}

/// How a contestant's pairs of calls came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// It won in both orders.
    pub wins: usize,
    /// It lost in both orders.
    pub losses: usize,
    /// It tied in both orders.
    pub ties: usize,
    /// The judge's answer changed with the order.
    pub inconsistent: usize,
    /// One order, or both, is unscored or missing.
    pub incomplete: usize,
}

/// A contestant's place by the Bradley-Terry model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strength {
    /// Its name.
    pub contestant: String,
    /// Its strength, about a mean of zero. The difference between two is the log-odds of a win.
    pub strength: f64,
    /// The strength's standard error, clustered by case.
    pub standard_error: Option<f64>,
    /// Bounds on the strength. Its incomplete pairs are losses for the lower, and wins for the upper.
    pub interval: Option<Interval>,
    /// Its rank, from 1. Equal strengths share one.
    pub rank: usize,
    /// The best and the worst rank that the evidence allows.
    pub ranks: RangeInclusive<usize>,
}

/// Why a tournament has no finite strengths.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unranked {
    /// These contestants have no complete pair with any of the rest.
    #[error("no pair judged in both orders links {} with the rest; compare them", listed(.0, "or"))]
    Disconnected(Vec<String>),
    /// These contestants won every complete pair against the rest.
    #[error("{} won every pair against the rest, so the lead has no finite size; use win shares", listed(.0, "and"))]
    Separated(Vec<String>),
}

impl Tournament {
    /// A tournament with no judgments.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one call, which showed `first` and then `second`. `None` is an unscored call.
    ///
    /// If a pair is judged several times on a case, the nth call in one order goes with the nth in the other.
    ///
    /// # Errors
    /// If the two contestants are the same.
    pub fn add(&mut self, case: &str, first: &str, second: &str, pick: Option<Pick>) -> Result<(), Error> {
        self.meeting(case, first, second)?.calls[usize::from(first > second)].push(pick);
        Ok(())
    }

    /// Adds a judgment of both orders, as a pairwise rubric gives. `None` is an incomplete one.
    ///
    /// # Errors
    /// If the two contestants are the same.
    pub fn add_preference(
        &mut self,
        case: &str,
        first: &str,
        second: &str,
        preference: Option<Preference>,
    ) -> Result<(), Error> {
        let preference = if first > second { preference.map(reversed) } else { preference };
        self.meeting(case, first, second)?.combined.push(preference);
        Ok(())
    }

    fn meeting(&mut self, case: &str, first: &str, second: &str) -> Result<&mut Meeting, Error> {
        if first == second {
            let message =
                format!("case `{case}` compares `{first}` with itself; give each side its own name");
            return Err(Error::new(ErrorKind::Data, message));
        }
        let names = [first.min(second).to_owned(), first.max(second).to_owned()];
        Ok(self.meetings.entry((case.to_owned(), names)).or_default())
    }

    /// The contestants, in the order of their names.
    pub fn contestants(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.meetings.keys().flat_map(|(_, names)| names).map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// How `contestant` did against one `rival`, or against all.
    pub fn tally(&self, contestant: &str, rival: Option<&str>) -> Tally {
        self.scoresheet(contestant, rival).tally()
    }

    /// The share of its pairs that `contestant` won in both orders, against one `rival` or against all.
    ///
    /// Each case weighs the same, and an incomplete pair could be a win or not. `None` if it has no pairs.
    pub fn win_share(&self, contestant: &str, rival: Option<&str>, confidence: f64) -> Option<Measured> {
        self.scoresheet(contestant, rival).win_share(confidence)
    }

    /// The share of calls that picked the text shown first, less the share that picked the one shown second.
    ///
    /// It is 0 for a judge that ignores the order. An unscored or missing call could be either. Only calls
    /// given to [`add`](Self::add) count, and without any this is `None`.
    pub fn position_bias(&self, confidence: f64) -> Option<Measured> {
        let lean = |pick| f64::from(pick == Pick::ShownFirst) - f64::from(pick == Pick::ShownSecond);
        let leans = self.meetings.iter().flat_map(|((case, _), meeting)| {
            meeting.paired_calls().flatten().map(move |pick| (case.as_str(), pick.map(lean)))
        });
        mean_by_case(leans, -1.0..=1.0, confidence)
    }

    /// The contestants from strongest to weakest. A tie or an inconsistent pair is half a win for each.
    ///
    /// # Errors
    /// If some contestants never met the rest, or never dropped a pair to them.
    pub fn ranking(&self, confidence: f64) -> Result<Vec<Strength>, Unranked> {
        let names = self.contestants();
        let position = |name: &String| names.partition_point(|other| *other < name.as_str());
        let (mut games, mut cases) = (Vec::new(), HashMap::new());
        for ((case, [first, second]), meeting) in &self.meetings {
            let next = cases.len();
            let (case, first, second) =
                (*cases.entry(case).or_insert(next), position(first), position(second));
            let score = |preference| match preference {
                Preference::First => 1.0,
                Preference::Second => 0.0,
                Preference::Tie | Preference::Inconsistent => 0.5,
            };
            games.extend(meeting.preferences().map(|result| Game {
                case,
                first,
                second,
                score: result.map(score),
            }));
        }
        let named = |group: Vec<usize>| group.into_iter().map(|member| names[member].to_owned()).collect();
        let fitted = strengths(names.len(), &games, confidence).map_err(|unfit| match unfit {
            Unfit::Disconnected(group) => Unranked::Disconnected(named(group)),
            Unfit::Separated(group) => Unranked::Separated(named(group)),
        })?;
        let standings = names.iter().zip(fitted).map(|(name, fitted)| Strength {
            contestant: (*name).to_owned(),
            strength: fitted.estimate,
            standard_error: fitted.standard_error,
            interval: fitted.interval,
            rank: fitted.rank,
            ranks: fitted.ranks,
        });
        let mut standings: Vec<Strength> = standings.collect();
        standings.order_by_key(|standing| standing.rank);
        Ok(standings)
    }

    fn scoresheet(&self, contestant: &str, rival: Option<&str>) -> Scoresheet<'_> {
        let mut sheet = Scoresheet::default();
        for ((case, names), meeting) in &self.meetings {
            if let Some(side) = names.iter().position(|name| name == contestant)
                && rival.is_none_or(|rival| names[1 - side] == rival)
            {
                sheet.add(case, meeting, side);
            }
        }
        sheet
    }

    /// Each contestant's sheet against all, and against each rival whose name is later, in one pass.
    #[cfg(feature = "cli")]
    pub(crate) fn scoresheets(&self) -> BTreeMap<(&str, Option<&str>), Scoresheet<'_>> {
        let mut sheets: BTreeMap<(&str, Option<&str>), Scoresheet> = BTreeMap::new();
        for ((case, [first, second]), meeting) in &self.meetings {
            sheets.entry((first, None)).or_default().add(case, meeting, 0);
            sheets.entry((second, None)).or_default().add(case, meeting, 1);
            sheets.entry((first, Some(second))).or_default().add(case, meeting, 0);
        }
        sheets
    }
}

/// One contestant's pairs, each with its case, as if the contestant were the first.
#[derive(Default)]
pub(crate) struct Scoresheet<'a>(Vec<(&'a str, Option<Preference>)>);

impl<'a> Scoresheet<'a> {
    fn add(&mut self, case: &'a str, meeting: &Meeting, side: usize) {
        for result in meeting.preferences() {
            self.0.push((case, if side == 0 { result } else { result.map(reversed) }));
        }
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for (_, preference) in &self.0 {
            match preference {
                Some(Preference::First) => tally.wins += 1,
                Some(Preference::Second) => tally.losses += 1,
                Some(Preference::Tie) => tally.ties += 1,
                Some(Preference::Inconsistent) => tally.inconsistent += 1,
                None => tally.incomplete += 1,
            }
        }
        tally
    }

    pub fn win_share(&self, confidence: f64) -> Option<Measured> {
        let won = |preference| f64::from(preference == Preference::First);
        mean_by_case(
            self.0.iter().map(|&(case, preference)| (case, preference.map(won))),
            0.0..=1.0,
            confidence,
        )
    }
}

impl Meeting {
    fn paired_calls(&self) -> impl Iterator<Item = [Option<Pick>; 2]> {
        let pairs = self.calls[0].len().max(self.calls[1].len());
        (0..pairs).map(|nth| self.calls.each_ref().map(|calls| calls.get(nth).copied().flatten()))
    }

    fn preferences(&self) -> impl Iterator<Item = Option<Preference>> {
        let paired = self.paired_calls().map(|[in_order, swapped]| Some(Preference::of(in_order?, swapped?)));
        paired.chain(self.combined.iter().copied())
    }
}

fn reversed(preference: Preference) -> Preference {
    match preference {
        Preference::First => Preference::Second,
        Preference::Second => Preference::First,
        Preference::Tie | Preference::Inconsistent => preference,
    }
}

/// The mean over cases of each case's mean, with unknown values at each end of `range` in turn.
fn mean_by_case<'a>(
    values: impl Iterator<Item = (&'a str, Option<f64>)>,
    range: RangeInclusive<f64>,
    confidence: f64,
) -> Option<Measured> {
    let cases = grouped(values.collect());
    let with = |unknown: f64| {
        let mean = |values: &Vec<Option<f64>>| {
            values.iter().map(|value| value.unwrap_or(unknown)).sum::<f64>() / values.len() as f64
        };
        let means: Vec<f64> = cases.iter().map(|(_, values)| mean(values)).collect();
        (means.iter().sum::<f64>() / means.len() as f64, mean_bounds(&means, range.clone(), confidence))
    };
    let ((least, low), (most, high)) = (with(*range.start()), with(*range.end()));
    let interval = low.zip(high).map(|(low, high)| Interval { lower: low.lower, upper: high.upper });
    (!cases.is_empty()).then_some(Measured { estimate: least..=most, interval })
}
