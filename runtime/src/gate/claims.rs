//! Judges one claim in every configuration that it covers.

use std::ops::RangeInclusive;

use gradus_core::claim::{Against, Claim, Measure, Statistic, covers};

use super::decide::Test;
use super::values::{self, Evidence, Span, Worth, selects};
use super::{ClaimOutcome, ClaimResult, Finding};
use crate::rubric::Criterion;
use crate::run::{Case, Run};

pub(super) fn judge(claim: &Claim, run: &Run, confidence: f64) -> ClaimResult {
    let covered = (0..run.configurations.len())
        .filter(|&index| covers(&claim.filters, run.configurations[index].levels()));
    let findings: Vec<Finding> = match claim.measure.statistic() {
        Some(statistic) => {
            let test = Test { claim, range: unit_range(claim, statistic, &run.criteria), confidence };
            covered.filter_map(|configuration| finding(&test, statistic, run, configuration)).collect()
        }
        None => Vec::new(),
    };
    let outcome = findings.iter().map(|finding| finding.outcome).max().unwrap_or(ClaimOutcome::Inconclusive);
    ClaimResult { claim: claim.text.clone(), outcome, threshold: claim.threshold, findings }
}

fn unit_range(claim: &Claim, statistic: &Statistic, criteria: &[Criterion]) -> RangeInclusive<f64> {
    let (low, high) = values::range(statistic, criteria).into_inner();
    if matches!(claim.measure, Measure::Change(..)) { low - high..=high - low } else { low..=high }
}

/// The finding in one configuration. A change between levels has one only where it ends.
fn finding(test: &Test<'_>, statistic: &Statistic, run: &Run, configuration: usize) -> Option<Finding> {
    let claim = test.claim;
    let (changed, old) = match claim.measure {
        Measure::Change(_, Against::Level { factor, from, to }) => {
            let mut levels = run.configurations[configuration].levels().to_vec();
            (std::mem::replace(&mut levels[factor], from) == to).then_some(())?;
            (Some(factor), Some(run.configurations.iter().position(|other| other.levels() == levels)?))
        }
        _ => (None, None),
    };
    let label = run.configurations[configuration].label_without(changed);
    let worths = |case, configuration| -> Vec<Worth> {
        let trials = run.trials_of(case, configuration).iter();
        trials.map(|trial| values::worth(statistic, &run.criteria, trial.plain_grades())).collect()
    };
    let mut evidence = Evidence::new(claim, values::range(statistic, &run.criteria));
    for (index, case) in run.cases.iter().enumerate().filter(|(_, case)| selects(&claim.filters, case)) {
        match old {
            Some(old) => evidence.add_change(case, &worths(index, old), &worths(index, configuration)),
            None => evidence.add_level(case, &worths(index, configuration)),
        }
    }
    let units = evidence.units();
    let mut finding =
        test.finding(label, &units, Span::mean(&units), evidence.unscored + evidence.not_applicable);
    finding.notes = notes(&evidence);
    finding.notes.extend(unseen_failures(test, statistic, &units));
    Some(finding)
}

fn notes(evidence: &Evidence<'_>) -> Vec<String> {
    let counted = [
        (
            evidence.not_applicable,
            "not applicable, and so counted at both extremes; `where applicable` leaves them out",
        ),
        (evidence.left_out, "not applicable, and left out"),
        (
            evidence.old_failures,
            "failed in the old system and took the worst grade, which flatters the change",
        ),
    ];
    counted
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, note)| format!("{count} {note}"))
        .collect()
}

/// A clean sheet is not a rate of zero, so it is reported with the rate that it still allows.
fn unseen_failures(test: &Test<'_>, statistic: &Statistic, units: &[Span]) -> Option<String> {
    let clean = Span::exactly(if test.claim.comparison.wants_high() { 1.0 } else { 0.0 });
    let is_share = matches!((&test.claim.measure, statistic), (Measure::Level(_), Statistic::Share(_)));
    let allowed = crate::stats::clopper_pearson(0, units.len() as u64, test.confidence)?.upper;
    (is_share && units.iter().all(|unit| *unit == clean)).then(|| {
        format!("no failure in {} still allows a failure rate of {:.1}%", units.len(), 100.0 * allowed)
    })
}

/// A warning, if even a perfect run, or for a change identical results, would not show the claim.
pub(super) fn forecast(
    claim: &Claim,
    cases: &[Case],
    criteria: &[Criterion],
    confidence: f64,
) -> Option<String> {
    let statistic = claim.measure.statistic().filter(|_| !claim.observed)?;
    let test = Test { claim, range: unit_range(claim, statistic, criteria), confidence };
    let (best, results) = match claim.measure {
        Measure::Change(..) => (0.0, "identical results"),
        _ => (
            if claim.comparison.wants_high() { *test.range.end() } else { *test.range.start() },
            "a perfect run",
        ),
    };
    let mut evidence = Evidence::new(claim, test.range.clone());
    for case in cases.iter().filter(|case| selects(&claim.filters, case)) {
        evidence.add_level(case, &[Worth::Known(best)]);
    }
    let units = evidence.units();
    // A claim of improvement is not meant to be shown by identical results.
    let meant = !matches!(claim.measure, Measure::Change(..))
        || test.outcome(Span::exactly(0.0)) == ClaimOutcome::Shown;
    if !meant || test.inferred(&units) == ClaimOutcome::Shown {
        return None;
    }
    let unit = if cases.iter().any(|case| case.cluster.is_some()) { "clusters" } else { "cases" };
    let needed = match test.units_needed(&units) {
        Some(count) => format!("that takes at least {count} {unit}"),
        None => "no practical number would".to_owned(),
    };
    Some(format!(
        "with {} {unit}, {results} would not show `{}`: {needed}. Add {unit}, ease the threshold, or use `observed(…)`",
        units.len(),
        claim.text
    ))
}
