//! Grouping a run's units by what the judge and the checks said, before any is marked.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::sorting::distinct;
use crate::stats::allocate_marks;

/// With fewer for each, the two that every stratum needs would take up the sample.
const MARKS_FOR_EACH_STRATUM: usize = 5;

/// The strata of one set of answers. They are stored, since the verdicts behind them change with the judge.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Strata {
    /// The position of each unit's stratum, with the units in the order in which they are drawn.
    of_units: Vec<usize>,
    strata: Vec<StratumRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StratumRecord {
    /// Whether every configuration gave the same answers.
    identical: bool,
    passed: bool,
    /// How many of its first units are in the sample.
    drawn: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    AllPass,
    AllFail,
    /// Some pass and some fail, or a grade is missing.
    Mixed,
}

/// What is known of a unit without people.
struct Signals {
    identical: bool,
    /// By configuration.
    verdicts: Vec<Standing>,
    checks: Vec<Standing>,
}

impl Strata {
    /// The finest strata that a sample of this size can fill. Each of `units` is the positions of its cases.
    pub fn new(run: &Run, units: &[Vec<usize>], criteria: &BTreeSet<usize>, size: usize) -> Self {
        let signals: Vec<Signals> = units.iter().map(|cases| Signals::of(run, cases, criteria)).collect();
        let keys = |detail: fn(&Signals) -> Vec<Standing>| -> Vec<(bool, Vec<Standing>)> {
            signals.iter().map(|unit| (unit.identical, detail(unit))).collect()
        };
        let fits = |keys: &Vec<(bool, Vec<Standing>)>| {
            let kinds = distinct(keys.iter().map(|(_, standings)| standings).collect());
            kinds.len() * MARKS_FOR_EACH_STRATUM <= size
        };
        let details: [fn(&Signals) -> Vec<Standing>; 2] =
            [|unit| [&unit.verdicts[..], &unit.checks].concat(), |unit| unit.verdicts.clone()];
        let keys = (details.into_iter().map(keys).find(fits))
            .unwrap_or_else(|| keys(|unit| vec![Standing::together(unit.verdicts.iter().copied())]));

        let strata = distinct(keys.iter().collect());
        let record = |(identical, standings): &(bool, Vec<Standing>)| StratumRecord {
            identical: *identical,
            passed: standings.iter().all(|standing| *standing == Standing::AllPass),
            drawn: 0,
        };
        Self {
            of_units: keys.iter().map(|key| strata.partition_point(|stratum| *stratum < key)).collect(),
            strata: strata.into_iter().map(record).collect(),
        }
    }

    /// Whether it can be of a run with this many units.
    pub fn fits(&self, units: usize) -> bool {
        self.of_units.len() == units && self.of_units.iter().all(|stratum| *stratum < self.strata.len())
    }

    /// Grows the sample to about `size` units. No unit leaves it.
    pub fn extend(&mut self, size: usize, skips_identical: bool) {
        let mut sizes: Vec<(usize, bool)> = self.strata.iter().map(|stratum| (0, stratum.passed)).collect();
        for stratum in &self.of_units {
            sizes[*stratum].0 += usize::from(!(skips_identical && self.strata[*stratum].identical));
        }
        for (stratum, count) in self.strata.iter_mut().zip(allocate_marks(&sizes, size)) {
            stratum.drawn = stratum.drawn.max(count);
        }
    }

    /// For each unit, its stratum unless nothing was drawn from that, and whether it is in the sample.
    pub fn units(&self) -> impl Iterator<Item = (Option<usize>, bool)> {
        let mut seen = vec![0; self.strata.len()];
        self.of_units.iter().map(move |&stratum| {
            let drawn = self.strata[stratum].drawn;
            seen[stratum] += 1;
            ((drawn > 0).then_some(stratum), seen[stratum] <= drawn)
        })
    }
}

impl Signals {
    fn of(run: &Run, cases: &[usize], criteria: &BTreeSet<usize>) -> Self {
        let is_identical = |case: &usize| {
            let items = run.first_items(*case);
            items.len() > 1 && items.iter().all(|item| item.is_some() && *item == items[0])
        };
        let standings = |criteria: &[usize]| -> Vec<Standing> {
            let in_configuration = |configuration| {
                let grades =
                    cases.iter().flat_map(|case| criteria.iter().map(move |criterion| (case, criterion)));
                Standing::together(grades.map(|(case, criterion)| {
                    Standing::of(run, run.positions_of(*case, configuration).start, *criterion)
                }))
            };
            (0..run.configurations.len()).map(in_configuration).collect()
        };
        let other_checks = (run.judged().len()..run.criteria.len()).filter(|check| !criteria.contains(check));
        Self {
            identical: cases.iter().all(is_identical),
            verdicts: standings(&Vec::from_iter(criteria.iter().copied())),
            checks: standings(&Vec::from_iter(other_checks)),
        }
    }
}

impl Standing {
    fn of(run: &Run, trial: usize, position: usize) -> Self {
        let (trial, criterion) = (run.outline(trial), run.criteria.get(position));
        let passes = trial.grade(position).zip(criterion).and_then(|(grade, criterion)| {
            criterion.passes(grade).or_else(|| Some(criterion.merit(grade)? >= 0.5))
        });
        match passes {
            Some(true) => Self::AllPass,
            Some(false) => Self::AllFail,
            None => Self::Mixed,
        }
    }

    fn together(all: impl Iterator<Item = Self>) -> Self {
        all.reduce(|one, other| if one == other { one } else { Self::Mixed }).unwrap_or(Self::AllPass)
    }
}
