//! What a passing test prints: the outcome, the claims, the warnings and the report's path.

use std::cmp::Reverse;
use std::path::Path;

use super::excerpt::Excerpt;
use crate::gate::Outcome;
use crate::printable::for_log;
use crate::report::saved::{ClaimSummary, FindingSummary};
use crate::report::text::safe;
use crate::report::{Summary, facts};
use crate::rubric::Criterion;
use crate::run::Run;
use crate::sorting::Sorting;

/// With the outcome, the study, the path, an empty line and one warning from before the run, that makes 12.
const LINES_FOR_CLAIMS_AND_WARNINGS: usize = 7;
/// However many claims there are.
const LINES_KEPT_FOR_WARNINGS: usize = 4;

pub(super) fn text(summary: &Summary, run: &Run, page: Option<&Path>) -> String {
    let (claims, warnings) = (claims(summary), super::warnings::excerpt(summary));
    let room = LINES_FOR_CLAIMS_AND_WARNINGS.saturating_sub(claims.total).max(LINES_KEPT_FOR_WARNINGS);
    let warnings = warnings.lines(room);

    let mut lines = vec![summary.sentence.clone(), study(summary, run)];
    lines.extend(claims.lines(LINES_FOR_CLAIMS_AND_WARNINGS - warnings.len()));
    lines.extend(warnings);
    lines.extend(page.map(super::path_line));
    for_log(&lines.join("\n"))
}

fn study(summary: &Summary, run: &Run) -> String {
    let (dimensions, calls) = (facts::dimensions(run).join(" x "), facts::calls(&summary.sources));
    let mut line = format!("  {}: {dimensions}; calls: {calls}", summary.study);
    // No claim says how good a new baseline is, and every later run is held against it.
    if summary.outcome == Outcome::Accepted && run.criteria.iter().any(Criterion::can_fail) {
        let passed = run.outlines().filter(|trial| trial.card.passed(&run.criteria) == Some(true)).count();
        line += &format!("; {passed} of {} passed", run.trial_count());
    }
    if summary.counts.scored == summary.counts.planned {
        return line;
    }
    format!("{line}; trials: {}", summary.counts)
}

/// Those that passed without being shown come first.
fn claims(summary: &Summary) -> Excerpt {
    let mut claims: Vec<&ClaimSummary> = summary.claims.iter().collect();
    claims.order_by_key(|claim| Reverse(claim.outcome));
    Excerpt::of_all("claim", claims.into_iter().map(claim_line).collect())
}

fn claim_line(claim: &ClaimSummary) -> String {
    let mut line = format!("  {}: {}", claim.word(), safe(&claim.claim));
    let weakest = claim.findings.iter().min_by(|one, other| {
        other.outcome.cmp(&one.outcome).then(clearance(claim, one).total_cmp(&clearance(claim, other)))
    });
    let Some(finding) = weakest else { return line };
    line += &match claim.findings.len() {
        1 => format!(" ({}", finding.sentence),
        count => format!(" (the weakest of {count} is {}", finding.sentence),
    };
    // The outcome's sentence has said what a `no_worse` could miss.
    for note in finding.notes.iter().filter(|_| finding.drop_test.is_none()) {
        line += &format!("; {}", safe(note));
    }
    line + ")"
}

/// How far the finding's less favourable end lies on the right side of the threshold.
fn clearance(claim: &ClaimSummary, finding: &FindingSummary) -> f64 {
    match finding.interval.or(finding.estimate).map(|range| range.ends()) {
        Some(ends) if claim.floor => ends.start() - claim.threshold,
        Some(ends) => claim.threshold - ends.end(),
        None => f64::NEG_INFINITY,
    }
}
