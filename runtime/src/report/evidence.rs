//! The trials that a reader should look at first, with the judge's reasons.

use std::fmt::{self, Write};

use super::text::{brief, safe};
use crate::gate::{Hold, HoldReason, Results};
use crate::rubric::Criterion;
use crate::run::{Outline, Run, Score, TrialRecord};

const MOST_HOLDS: usize = 10;
const MOST_WORST: usize = 5;
/// So that an outage does not crowd out the bad answers.
const MOST_WITHOUT_GRADES: usize = 2;

pub(super) fn holds(out: &mut impl Write, results: &Results) -> fmt::Result {
    if results.holds.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nCritical failures")?;
    for hold in results.holds.iter().take(MOST_HOLDS) {
        writeln!(out, "  {}", hold_line(&results.run, hold))?;
        details(out, &results.run, &results.run.record(hold.trial), hold.criterion)?;
    }
    match results.holds.len().saturating_sub(MOST_HOLDS) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more"),
    }
}

pub(super) fn hold_line(run: &Run, hold: &Hold) -> String {
    let name = hold.criterion.map(|index| run.criteria[index].name.as_str());
    let what = name.map_or("a critical case".to_owned(), |name| format!("`{name}`"));
    let why = match hold.reason {
        HoldReason::Failed => format!("{what} failed"),
        HoldReason::FailedAgain => format!("{what} passed, but failed when it was judged again"),
        HoldReason::Marked => format!("{what} was failed by the people who marked this answer"),
        HoldReason::SystemFailed => format!("the system failed, so {what} did not pass"),
        HoldReason::Unscored => format!("{what} is unscored, which is not a pass"),
        HoldReason::NotApplicable => format!(
            "{what} was judged not applicable; to allow that, limit it, as in `observed(share({} == NotApplicable) <= 0.2)`",
            name.unwrap_or_default()
        ),
    };
    format!("{}: {why}", safe(&run.label(&run.record(hold.trial))))
}

pub(super) fn worst(out: &mut impl Write, results: &Results) -> fmt::Result {
    let run = &results.run;
    let held = |index| results.holds.iter().take(MOST_HOLDS).any(|hold| hold.trial == index);
    let trials = || run.outlines().filter(|trial| !held(trial.position));
    let merit = |trial: &Outline<'_>| {
        let merits = run
            .criteria
            .iter()
            .enumerate()
            .filter_map(|(index, criterion)| criterion.merit(trial.grade(index)?));
        merits.fold(1.0, f64::min)
    };
    let mut graded: Vec<(bool, f64, usize)> = trials()
        .filter(|trial| trial.failure().is_none() && trial.causes().next().is_none())
        .map(|trial| (trial.card.passed(&run.criteria) == Some(true), merit(&trial), trial.position))
        .filter(|(passed, merit, _)| !passed || *merit < 1.0)
        .collect();
    // Among equals, later configurations come first, since the new one is usually declared last.
    graded.sort_by(|left, right| {
        left.0
            .cmp(&right.0)
            .then(left.1.total_cmp(&right.1))
            .then_with(|| run.outline(right.2).configuration.cmp(&run.outline(left.2).configuration))
    });
    graded.dedup_by_key(|(_, _, position)| *position / run.repeats as usize);
    let shown: Vec<_> = (trials().filter(|trial| trial.failure().is_some()).take(MOST_WITHOUT_GRADES))
        .chain(trials().filter(|trial| trial.causes().next().is_some()).take(MOST_WITHOUT_GRADES))
        .map(|trial| trial.position)
        .chain(graded.iter().take(MOST_WORST).map(|(_, _, position)| *position))
        .map(|position| run.record(position))
        .collect();
    if !shown.is_empty() {
        writeln!(out, "\nWorst cases")?;
    }
    for trial in &shown {
        writeln!(out, "  {}", safe(&run.label(trial)))?;
        details(out, run, trial, None)?;
    }
    Ok(())
}

/// The graded text, and what the judge said of one criterion, or of each that fell short.
fn details(out: &mut impl Write, run: &Run, trial: &TrialRecord, only: Option<usize>) -> fmt::Result {
    if let Err(failure) = &trial.judgments {
        return writeln!(out, "    the system {}: {}", failure.kind, brief(&failure.message));
    }
    writeln!(out, "    text: {}", brief(&run.graded_texts(trial).collect::<Vec<_>>().join(" | ")))?;
    let mut last_unscored = None;
    for (index, criterion) in
        run.criteria.iter().enumerate().filter(|(index, _)| only.is_none_or(|only| only == *index))
    {
        let Criterion { name, scale, .. } = criterion;
        match trial.score(index) {
            Some(Score::Graded(graded)) if only.is_some() || criterion.merit(&graded.grade) != Some(1.0) => {
                let is_bare = criterion.check && graded.explanation.is_empty();
                let reason =
                    if is_bare { String::new() } else { format!(": {}", brief(&graded.explanation)) };
                writeln!(out, "    {name} = {}{reason}", scale.name(&graded.grade))?;
            }
            Some(Score::Unscored(unscored)) if last_unscored.replace(unscored) != Some(unscored) => {
                writeln!(out, "    {}", brief(&unscored.to_string()))?;
                if !unscored.raw().is_empty() {
                    writeln!(out, "    reply: {}", brief(unscored.raw()))?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The system's output, without its JSON quoting if it is a text.
pub(super) fn output(trial: &TrialRecord) -> Option<String> {
    trial.output.as_ref().map(|json| serde_json::from_str(json).unwrap_or_else(|_| json.to_string()))
}
