//! Which cases changed between two sets of grades.

use std::collections::BTreeSet;

use super::baseline::{Baseline, Missing, StoredScore};
use crate::rubric::Criterion;
use crate::run::{Outline, Run};
use crate::sorting::Sorting;

/// How a run's cases and grades differ from earlier ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// What the run is compared with.
    pub with: Earlier,
    /// The ids of the cases that only this run has.
    pub added: Vec<String>,
    /// The ids of the cases that it no longer has.
    pub removed: Vec<String>,
    /// The ids of the cases whose content changed.
    pub edited: Vec<String>,
    /// The grades that differ: flips first, and the worse before the better.
    pub moves: Vec<Move>,
}

/// The earlier side of a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Earlier {
    /// The committed baseline.
    Baseline,
    /// The grades that these same outputs had before they were regraded.
    SavedRun,
    /// Another level of a factor, in this run.
    Level {
        /// The factor's name.
        factor: String,
        /// The old level.
        from: String,
        /// The new level.
        to: String,
    },
    /// A committed baseline with a name.
    NamedBaseline {
        /// Its name.
        name: String,
    },
}

/// One case's grades on one criterion, before and after.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The case's id.
    pub case: String,
    /// The configuration. Empty if there is only one.
    pub configuration: String,
    /// The criterion's name.
    pub criterion: String,
    /// The earlier grade of each repeat, by name.
    pub before: Vec<String>,
    /// The later ones.
    pub after: Vec<String>,
    /// Whether the share of repeats that pass changed.
    pub flipped: bool,
    /// The change in merit, from -1 (best to worst) to 1. `None` where a grade is missing or has no order.
    pub shift: Option<f64>,
}

/// One side of a move.
struct Side<'a> {
    criterion: &'a Criterion,
    kept: &'a [StoredScore],
}

impl Side<'_> {
    fn names(&self) -> Vec<String> {
        let name = |kept: &StoredScore| match kept {
            StoredScore::Grade(grade) => self.criterion.scale.name(grade),
            StoredScore::Missing { missing: Missing::Unscored } => "unscored".to_owned(),
            StoredScore::Missing { missing: Missing::SystemFailed } => "system error".to_owned(),
        };
        self.kept.iter().map(name).collect()
    }

    fn mean(&self, value: impl Fn(&crate::rubric::Grade) -> Option<f64>) -> Option<f64> {
        let value = |kept: &StoredScore| match kept {
            StoredScore::Grade(grade) => value(grade),
            StoredScore::Missing { missing } => (*missing == Missing::SystemFailed).then_some(0.0),
        };
        Some(self.kept.iter().map(value).sum::<Option<f64>>()? / self.kept.len() as f64)
    }

    fn passing(&self) -> Option<f64> {
        self.mean(|grade| self.criterion.passes(grade).map(|passes| u8::from(passes).into()))
    }

    fn merit(&self) -> Option<f64> {
        self.mean(|grade| self.criterion.merit(grade))
    }
}

fn moved(case: &str, configuration: &str, old: &Side<'_>, new: &Side<'_>) -> Option<Move> {
    let (before, after) = (old.names(), new.names());
    // Repeats have no order, and there may now be more of them.
    let share = |names: &[String], name: &String, of: &[String]| {
        names.iter().filter(|other| *other == name).count() * of.len()
    };
    let flipped = old.passing().zip(new.passing()).is_some_and(|(old, new)| old != new);
    let same =
        before.iter().chain(&after).all(|name| share(&before, name, &after) == share(&after, name, &before));
    (flipped || !same).then(|| Move {
        case: case.to_owned(),
        configuration: configuration.to_owned(),
        criterion: new.criterion.name.clone(),
        flipped,
        shift: old.merit().zip(new.merit()).map(|(old, new)| new - old),
        before,
        after,
    })
}

fn kept(run: &Run, case: usize, configuration: usize, criterion: usize) -> Vec<StoredScore> {
    // A system that failed in an outage has not been seen to fail.
    let score = |trial: Outline<'_>| match trial.is_unknown() {
        true => StoredScore::Missing { missing: Missing::Unscored },
        false => StoredScore::of(&trial, criterion),
    };
    run.outlines_of(case, configuration).map(score).collect()
}

fn sorted(mut moves: Vec<Move>) -> Vec<Move> {
    moves.order_by(|left, right| {
        right
            .flipped
            .cmp(&left.flipped)
            .then(left.shift.unwrap_or(0.0).total_cmp(&right.shift.unwrap_or(0.0)))
    });
    moves
}

impl Comparison {
    /// `criteria` are those that the baseline was graded by.
    pub(crate) fn with_baseline(run: &Run, baseline: &Baseline, criteria: &[Criterion]) -> Self {
        let (mut removed, mut edited, mut moves) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (position, configuration) in run.configurations.iter().enumerate() {
            for (line, case) in baseline.matched(&configuration.to_string(), &run.cases) {
                let Some(case) = case.filter(|&case| run.cases[case].digest == line.digest) else {
                    if case.is_some() { &mut edited } else { &mut removed }.insert(line.case.clone());
                    continue;
                };
                moves.extend(criteria.iter().filter_map(|criterion| {
                    let (index, old) = (
                        run.criterion(&criterion.name)?,
                        Side { criterion, kept: line.grades.get(&criterion.name)? },
                    );
                    let new =
                        Side { criterion: &run.criteria[index], kept: &kept(run, case, position, index) };
                    moved(&line.case, &line.configuration, &old, &new)
                }));
            }
        }
        let known: BTreeSet<&String> = baseline.lines.iter().map(|line| &line.case).collect();
        let added = run.cases.iter().map(|case| &case.id).filter(|id| !known.contains(id)).cloned().collect();
        Self {
            with: Earlier::Baseline,
            added,
            removed: Vec::from_iter(removed),
            edited: Vec::from_iter(edited),
            moves: sorted(moves),
        }
    }

    pub(super) fn between_levels(run: &Run, factor: usize, from: usize, to: usize) -> Self {
        let mut moves = Vec::new();
        for (old, new) in crate::run::pairs(&run.configurations, factor, from, to) {
            let configuration = run.configurations[new].label_without(Some(factor));
            for (case, described) in run.cases.iter().enumerate() {
                moves.extend(run.criteria.iter().enumerate().filter_map(|(index, criterion)| {
                    let [old, new] = [old, new].map(|configuration| kept(run, case, configuration, index));
                    moved(
                        &described.id,
                        &configuration,
                        &Side { criterion, kept: &old },
                        &Side { criterion, kept: &new },
                    )
                }));
            }
        }
        let factor = &run.factors[factor];
        let with = Earlier::Level {
            factor: factor.name.clone(),
            from: factor.levels[from].clone(),
            to: factor.levels[to].clone(),
        };
        Self { with, added: Vec::new(), removed: Vec::new(), edited: Vec::new(), moves: sorted(moves) }
    }
}
