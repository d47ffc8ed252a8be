//! Where and why a study fails: the links from tags and kinds to their cases.

use std::borrow::Borrow;

use super::encoded;
use crate::report::plain::Quantity;
use crate::report::saved::{KindSummary, SavedRange, TagRow, TagsSummary};
use crate::report::trial::TrialView;
use crate::run::Run;
use crate::sorting::Sorting;

/// How many of a kind's failures stand in the page beside their counterparts.
const MOST_SAMPLES: usize = 3;

pub(super) fn has_unknown(tags: &TagsSummary) -> bool {
    tags.rows.iter().any(|row| row.unknown > 0)
}

pub(super) fn has_changes(tags: &TagsSummary) -> bool {
    tags.rows.iter().any(|row| row.change.is_some())
}

pub(super) fn cell(span: &SavedRange, quantity: impl Borrow<Quantity>) -> String {
    quantity.borrow().cell(*span)
}

/// What narrows a row's address to its failures. `None` if no filter has the table's rule.
pub(super) fn failure_filter(tags: &TagsSummary) -> Option<String> {
    match (&tags.rule, &tags.criterion) {
        (_, Some(criterion)) => Some(format!("criterion={}", encoded(criterion))),
        (None, None) => Some("result=failing".to_owned()),
        (Some(_), None) => None,
    }
}

/// The address of a row's trials in the table of cases.
pub(super) fn tag_address(row: &TagRow, run: &Run) -> String {
    let position = run.configurations.iter().position(|it| it.to_string() == row.configuration);
    let configuration =
        position.filter(|_| run.configurations.len() > 1).map(|it| format!("&configuration={it}"));
    format!("#cases?tag={}{}", encoded(&row.tag), configuration.unwrap_or_default())
}

/// The address of every trial of a kind's cases, in this section.
pub(super) fn kind_address(kind: &KindSummary, section: &str) -> String {
    format!(
        "#{section}?{}",
        Vec::from_iter(kind.cases.iter().map(|id| format!("case={}", encoded(id)))).join("&")
    )
}

/// A few of a kind's failures, each with the same case in the first configuration, or in the last if it is that.
pub(super) fn samples<'a>(kind: &KindSummary, run: &'a Run) -> Vec<Vec<TrialView<'a>>> {
    let mut trials: Vec<_> =
        kind.trials.iter().filter(|it| **it < run.trial_count()).map(|it| run.outline(*it)).collect();
    trials.order_by_key(|trial| std::cmp::Reverse(trial.configuration));
    let sides = trials.into_iter().take(MOST_SAMPLES).map(|trial| {
        let other = if trial.configuration == 0 { run.configurations.len() - 1 } else { 0 };
        let mut positions = vec![trial.position];
        positions.extend((other != trial.configuration).then(|| run.positions_of(trial.case, other).start));
        positions.sort_unstable();
        positions.into_iter().map(|position| TrialView::at(run, position)).collect()
    });
    sides.collect()
}

/// The grader's reasons for the criteria that a trial failed, or else for them all.
pub(super) fn reasons(trial: &TrialView<'_>) -> String {
    let has_failed = trial.grades().any(|grade| grade.passed == Some(false));
    let grades = trial.grades().filter(|grade| !has_failed || grade.passed == Some(false));
    Vec::from_iter(grades.map(|grade| format!("{}: {}", grade.criterion, grade.explanation))).join("\n")
}
