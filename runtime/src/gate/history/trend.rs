//! The history as data for reports.

use serde::{Deserialize, Serialize};

use super::{Entry, History, MICROSECONDS, Reading, measures};
use crate::gate::BaselineName;
use crate::run::Run;
use crate::sorting::distinct;

/// How a study stood in a run. Its serialised form is part of the summary, and of the command's JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// In seconds since 1970. `None` for a baseline older than its history.
    pub time: Option<u64>,
    pub commit: Option<String>,
    pub fingerprint: String,
    pub regraded: bool,
    pub cases: usize,
    pub measures: Vec<Reading>,
}

/// The accepts of one baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trend {
    pub baseline: BaselineName,
    /// Oldest first.
    pub accepts: Vec<Snapshot>,
    /// The run in hand, unless it is the last of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<Snapshot>,
}

impl Snapshot {
    pub fn of(run: &Run) -> Self {
        Self {
            time: Some(run.started),
            commit: run.commit.clone(),
            fingerprint: run.fingerprint.to_string(),
            regraded: run.regraded,
            cases: run.cases.len(),
            measures: measures::of_run(run),
        }
    }
}

impl History {
    pub fn trends(&self) -> Vec<Trend> {
        let snapshot = |Entry { head, .. }: &Entry| Snapshot {
            time: (head.time > 0).then_some(head.time / MICROSECONDS),
            commit: head.commit.clone(),
            fingerprint: head.judge.clone(),
            regraded: head.regraded,
            cases: head.cases,
            measures: head.measures.clone(),
        };
        let names = distinct(self.0.iter().map(|entry| &entry.head.baseline).collect());
        let trend = |name: &BaselineName| Trend {
            baseline: name.clone(),
            accepts: self.entries_of(name).map(snapshot).collect(),
            now: None,
        };
        names.into_iter().map(trend).collect()
    }

    /// The trends, each going on to `run` if that is whole, and is not the accept that it ends with.
    pub fn trends_up_to(&self, run: &Run, accepted: Option<&BaselineName>) -> Vec<Trend> {
        let mut trends = self.trends();
        let now =
            (!trends.is_empty() && run.partial.is_none() && run.skipped == 0).then(|| Snapshot::of(run));
        for trend in trends.iter_mut().filter(|trend| Some(&trend.baseline) != accepted) {
            trend.now.clone_from(&now);
        }
        trends
    }
}
