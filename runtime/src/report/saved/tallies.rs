//! Counts, costs and the distribution of grades, as they are saved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::gate::Results;
use crate::model::{Role, Spent};
use crate::report::distribution;
use crate::rubric::Cause;
use crate::run::{FailureKind, Run};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counted {
    pub cases: usize,
    pub configurations: usize,
    pub repeats: u32,
    /// Trials, as are the next three.
    pub planned: usize,
    pub scored: usize,
    pub unscored: BTreeMap<Cause, usize>,
    pub system_failures: BTreeMap<FailureKind, usize>,
    pub repairs: usize,
    pub clamped: usize,
    pub not_applicable: usize,
    pub holds: usize,
}

impl Counted {
    pub(super) fn of(Results { run, holds, .. }: &Results) -> Self {
        let counts = run.counts();
        Self {
            cases: run.cases.len(),
            configurations: run.configurations.len(),
            repeats: run.repeats,
            planned: counts.planned,
            scored: counts.scored,
            unscored: counts.unscored,
            system_failures: counts.system_failures,
            repairs: counts.repairs,
            clamped: counts.clamped,
            not_applicable: counts.not_applicable,
            holds: holds.len(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spending {
    pub system: Spent,
    pub judge: Spent,
    /// The judge's further calls, for marks, stability and probes.
    pub audit: Spent,
}

impl Spending {
    pub(super) fn of(Results { run, audit, .. }: &Results) -> Self {
        let [system, judge, audit] = [run.spent(Role::System), run.spent(Role::Judge), audit.spent];
        Self { system, judge, audit }
    }

    pub fn total(mut self) -> Spent {
        self.system += self.judge;
        self.system += self.audit;
        self.system
    }
}

/// One criterion's grades in each configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Distribution {
    pub criterion: String,
    /// The grades in the scale's order, or bands of them.
    pub grades: Vec<String>,
    pub configurations: Vec<Tally>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Tally {
    pub configuration: String,
    /// One for each of the distribution's grades.
    pub counts: Vec<usize>,
    pub not_applicable: usize,
    pub unscored: usize,
    pub system_failures: usize,
}

impl Distribution {
    pub fn of(run: &Run, criterion: usize) -> Self {
        let (grades, tallies) = distribution::tallies(run, criterion);
        let tally = |(configuration, row): (&crate::run::Configuration, Vec<usize>)| Tally {
            configuration: configuration.to_string(),
            counts: row[..grades.len()].to_vec(),
            not_applicable: row[grades.len()],
            unscored: row[grades.len() + 1],
            system_failures: row[grades.len() + 2],
        };
        let configurations = run.configurations.iter().zip(tallies).map(tally).collect();
        Self { criterion: run.criteria[criterion].name.clone(), grades, configurations }
    }
}
