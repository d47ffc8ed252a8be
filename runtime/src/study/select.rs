//! Which of a study's cases a run takes: all, those that a filter lets through, or a shard.

use std::collections::HashSet;
use std::path::Path;

use gradus_core::suggestion;
use serde::Serialize;

use crate::error::{Error, ErrorKind};
use crate::run::{Case, Part, Run, SavedRuns, checkout};
use crate::settings::{Settings, Shard};

/// A list of ids in a message must stay readable.
const MOST_SUGGESTED: usize = 20;

pub(super) struct Selection {
    /// For each case, whether it is run.
    pub taken: Vec<bool>,
    /// Why the run is not the whole study.
    pub partial: Option<String>,
    /// For a merge, it is the whole study as one shard, which the shards' hashes must match.
    pub part: Option<Part>,
}

impl Selection {
    pub fn new(
        settings: &Settings,
        root: &Path,
        cases: &[Case],
        answers: &[String],
        runs: &SavedRuns,
    ) -> Result<Self, Error> {
        let refuse = |message: String| Err(Error::new(ErrorKind::Setting, message));
        if let Some(id) = settings.cases.iter().find(|id| !cases.iter().any(|case| case.id == **id)) {
            let known = cases.iter().map(|case| &case.id).take(MOST_SUGGESTED);
            return refuse(format!("GRADUS_CASES: no case has the id `{id}`; {}", suggestion(id, known)));
        }
        let failed = settings.failed.then(|| failed(runs)).transpose()?;
        let mut room = settings.limit.unwrap_or(usize::MAX);
        let mut takes = |(position, case): (usize, &Case)| {
            let taken = room > 0
                && (settings.cases.is_empty() || settings.cases.contains(&case.id))
                && failed.as_ref().is_none_or(|failed| failed.contains(&case.id))
                && settings.shard.is_none_or(|shard| shard.holds(position));
            room -= usize::from(taken);
            taken
        };
        let taken: Vec<bool> = cases.iter().enumerate().map(&mut takes).collect();
        let count = taken.iter().filter(|taken| **taken).count();
        let by = match (settings.filter(), settings.shard) {
            (Some(variable), _) if count == 0 => {
                return refuse(format!("{variable} leaves no case to run; unset it"));
            }
            (Some(variable), _) => Some(variable.to_owned()),
            (None, shard) => shard.map(|shard| format!("shard {shard}")),
        };
        let shard = settings.shard.or(settings.merge.as_ref().map(|_| Shard { number: 1, count: 1 }));
        Ok(Self {
            partial: by.map(|by| format!("{by} ran {count} of {} cases", cases.len())),
            part: shard.map(|shard| Part {
                shard,
                cases: cases.len(),
                digest: digest(cases),
                answers: (!answers.is_empty()).then(|| digest(answers)),
                uncommitted: checkout::uncommitted(root),
            }),
            taken,
        })
    }

    /// Drops the items, one for each case, whose case is not run.
    pub fn narrow<T>(&self, items: &mut Vec<T>) {
        let mut taken = self.taken.iter();
        items.retain(|_| taken.next() == Some(&true));
    }
}

/// The ids of the cases that did not pass when they were last run.
fn failed(runs: &SavedRuns) -> Result<HashSet<String>, Error> {
    let (mut failed, mut seen) = (HashSet::new(), HashSet::new());
    for path in [runs.last()].into_iter().chain(runs.history().into_iter().rev().skip(1)) {
        let run = Run::open_compact(&path)?;
        let trials = run.outlines().filter(|trial| trial.card.passed(&run.criteria) != Some(true));
        failed
            .extend(trials.map(|trial| &run.cases[trial.case].id).filter(|id| !seen.contains(*id)).cloned());
        seen.extend(run.cases.into_iter().map(|case| case.id));
        if run.partial.is_none() {
            break;
        }
    }
    Ok(failed)
}

fn digest(items: &[impl Serialize]) -> String {
    let mut hasher = blake3::Hasher::new();
    for item in items {
        hasher.update(&serde_json::to_vec(item).unwrap_or_default());
    }
    crate::hash::short(hasher.finalize())
}
