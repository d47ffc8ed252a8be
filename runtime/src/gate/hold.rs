//! Critical criteria, items and cases, which no average makes up for.

use std::collections::HashSet;

use gradus_core::claim::{Claim, Comparison, Event, Filter, Measure, Statistic, covers};

use super::critical_items;
use crate::audit::Audit;
use crate::rubric::Grade;
use crate::run::{Outline, PlainScore, Run};
use crate::sorting::Sorting;

/// A critical failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hold {
    /// The position of its trial in [`Run::trials`], where the evidence is.
    pub trial: usize,
    /// The position of the critical criterion in [`Run::criteria`]. `None` if it is the case that is critical.
    pub criterion: Option<usize>,
    /// Why it is not a pass.
    pub reason: HoldReason,
    /// Whether what is critical is an item of the criterion's checklist.
    pub is_on_an_item: bool,
}

/// Why something critical did not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HoldReason {
    /// The judge failed it.
    Failed,
    /// The judge passed it, and failed it when `stability` asked again.
    FailedAgain,
    /// The judge did not fail it, but everyone who marked this very answer did.
    Marked,
    /// The system gave no output.
    SystemFailed,
    /// There is no grade: the judge gave none, or the trial met an outage.
    Unscored,
    /// The judge said "not applicable", and no claim that was shown limits how often it may.
    NotApplicable,
    /// Only a person can pass it, and nobody has marked this answer in review.
    NeedsReview,
}

/// `claims` are those that were shown.
pub(super) fn find(run: &Run, audit: &Audit, ship: &[Filter], claims: &[&Claim]) -> Vec<Hold> {
    let mut holds = among(run.outlines(), run, audit, ship, claims);
    add_marked(&mut holds, run, audit, ship);
    holds.order_by_key(|hold| hold.reason);
    holds
}

/// Whether one of these cases holds the study, whatever the other cases and the claims come to.
pub(super) fn is_certain(run: &Run, cases: &[usize], ship: &[Filter]) -> bool {
    let configurations = 0..run.configurations.len();
    let trials =
        cases.iter().flat_map(|case| configurations.clone().flat_map(|it| run.outlines_of(*case, it)));
    among(trials, run, &Audit::default(), ship, &[])
        .iter()
        .any(|hold| hold.reason != HoldReason::NotApplicable)
}

fn among<'a>(
    trials: impl Iterator<Item = Outline<'a>>,
    run: &Run,
    audit: &Audit,
    ship: &[Filter],
    claims: &[&Claim],
) -> Vec<Hold> {
    let failed_again = |criterion: usize, trial: usize| {
        let answers =
            audit.stability.get(criterion).map(|found| found.answers.as_slice()).unwrap_or_default();
        let grades = answers
            .binary_search_by_key(&trial, |(trial, _)| *trial)
            .map(|at| answers[at].1.as_slice())
            .unwrap_or_default();
        grades.iter().flatten().any(|grade| run.criteria[criterion].passes(grade) == Some(false))
    };
    let mut holds = Vec::new();
    for trial in trials {
        let index = trial.position;
        let levels = run.configurations[trial.configuration].levels();
        if !covers(ship, levels) {
            continue;
        }
        let before = holds.len();
        for (position, criterion) in
            run.criteria.iter().enumerate().filter(|(_, criterion)| criterion.critical)
        {
            let reason = match trial.score(position) {
                PlainScore::Graded(grade) => match criterion.passes(grade) {
                    Some(true) if failed_again(position, index) => HoldReason::FailedAgain,
                    Some(true) => continue,
                    Some(false) => HoldReason::Failed,
                    None if claims.iter().any(|claim| limits_not_applicable(claim, position, levels)) => {
                        continue;
                    }
                    None => HoldReason::NotApplicable,
                },
                PlainScore::SystemFailed => HoldReason::SystemFailed,
                PlainScore::Unscored(_) => HoldReason::Unscored,
            };
            holds.push(Hold { trial: index, criterion: Some(position), reason, is_on_an_item: false });
        }
        for (position, reason) in critical_items::failures(run, audit, &trial) {
            if holds[before..].iter().all(|hold| hold.criterion != Some(position)) {
                holds.push(Hold { trial: index, criterion: Some(position), reason, is_on_an_item: true });
            }
        }
        for position in (0..run.criteria.len()).filter(|position| run.criteria[*position].needs_review) {
            if let PlainScore::Unscored(cause) = trial.score(position) {
                let reason =
                    if cause.is_a_failed_call() { HoldReason::Unscored } else { HoldReason::NeedsReview };
                match holds[before..].iter_mut().find(|hold| hold.criterion == Some(position)) {
                    Some(as_critical) => as_critical.reason = reason,
                    None => holds.push(Hold {
                        trial: index,
                        criterion: Some(position),
                        reason,
                        is_on_an_item: false,
                    }),
                }
            }
        }
        if holds.len() == before && run.cases[trial.case].critical {
            holds.extend(case_failure(run, &trial).map(|reason| Hold {
                trial: index,
                criterion: None,
                reason,
                is_on_an_item: false,
            }));
        }
    }
    holds
}

fn add_marked(holds: &mut Vec<Hold>, run: &Run, audit: &Audit, ship: &[Filter]) {
    if !audit.condemnations.is_empty() {
        let known: HashSet<_> = holds.iter().map(|hold| (hold.trial, hold.criterion)).collect();
        for trial in
            run.outlines().filter(|trial| covers(ship, run.configurations[trial.configuration].levels()))
        {
            for criterion in audit.condemnations.against(run, &run.record(trial.position)) {
                if !known.contains(&(trial.position, Some(criterion))) {
                    holds.push(Hold {
                        trial: trial.position,
                        criterion: Some(criterion),
                        reason: HoldReason::Marked,
                        is_on_an_item: false,
                    });
                }
            }
        }
    }
}

fn case_failure(run: &Run, trial: &Outline<'_>) -> Option<HoldReason> {
    match trial.card.passed(&run.criteria) {
        Some(true) => None,
        Some(false) if trial.failure().is_some() => Some(HoldReason::SystemFailed),
        Some(false) => Some(HoldReason::Failed),
        None => Some(HoldReason::Unscored),
    }
}

/// Whether `claim` is a ceiling on how often the criterion does not apply, over all the cases of a configuration.
fn limits_not_applicable(claim: &Claim, criterion: usize, levels: &[usize]) -> bool {
    let counted =
        Measure::Level(Statistic::Share(Event::Grade(criterion, Comparison::Equal, Grade::NotApplicable)));
    claim.measure == counted
        && !claim.comparison.wants_high()
        && !claim.comparison.holds(1.0, claim.threshold)
        && covers(&claim.filters, levels)
        && claim.filters.iter().all(|filter| matches!(filter, Filter::Level { .. }))
}
