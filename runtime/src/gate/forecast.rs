//! Which claims this many cases cannot show.

use gradus_core::claim::Claim;

use super::ClaimOutcome;
use super::claims::unit_range;
use super::decide::Test;
use super::evidence::Unit;
use super::values::{Span, selects};
use crate::rubric::Criterion;
use crate::run::Case;
use crate::sorting::distinct;

/// A warning, if even a perfect run, or for a change identical results, would not show the claim.
pub(super) fn forecast(
    claim: &Claim,
    cases: &[Case],
    criteria: &[Criterion],
    confidence: f64,
) -> Option<String> {
    // How many marks an agreement needs depends on how they are spread, which is not known yet.
    if claim.observed || claim.no_worse || claim.measure.agreement().is_some() {
        return None;
    }
    let test = Test { claim, range: unit_range(claim, criteria), confidence };
    let (best, results) = match claim.measure {
        _ if claim.measure.is_paired() => (0.0, "identical results"),
        _ => (
            if claim.comparison.wants_high() { *test.range.end() } else { *test.range.start() },
            "a perfect run",
        ),
    };
    let covered = (0..cases.len()).filter(|case| selects(&claim.filters, &cases[*case]));
    let units = distinct(covered.map(|case| Unit::of(cases, case)).collect());
    let units = vec![Span::exactly(best); units.len()];
    // A claim of improvement is not meant to be shown by identical results.
    let meant = !claim.measure.is_paired() || test.outcome(Span::exactly(0.0)) == ClaimOutcome::Shown;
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
