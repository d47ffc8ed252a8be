//! Each claim, with its figures and what would settle it.

use std::fmt::{self, Write};

use super::advice;
use super::text::{counted, figure, safe};
use crate::gate::{ClaimOutcome, ClaimResult, Finding, Remedy, Results};
use crate::run::Run;

pub(super) fn write(out: &mut impl Write, results: &Results) -> fmt::Result {
    let findings = || results.claims.iter().flat_map(|claim| &claim.findings);
    write!(out, "\nClaims")?;
    if findings().any(|finding| finding.interval.is_some()) {
        write!(
            out,
            " (each end of an interval holds with {}% confidence)",
            (results.confidence * 1e6).round() / 1e4
        )?;
    }
    writeln!(out)?;
    for claim in &results.claims {
        writeln!(out, "  {:<14}{}", word(claim.outcome), safe(&claim.claim))?;
        for finding in &claim.findings {
            let own = if finding.outcome == claim.outcome {
                String::new()
            } else {
                format!(" ({})", word(finding.outcome))
            };
            writeln!(out, "{:16}{}{own}", "", figures(claim, finding, &results.run))?;
            for note in finding.notes.iter().cloned().chain(advice::remedy(finding, results)) {
                writeln!(out, "{:18}{}", "", safe(&note))?;
            }
        }
    }
    Ok(())
}

pub(super) fn word(outcome: ClaimOutcome) -> &'static str {
    match outcome {
        ClaimOutcome::Shown => "shown",
        ClaimOutcome::Inconclusive => "inconclusive",
        ClaimOutcome::Refuted => "refuted",
    }
}

pub(super) fn unit(finding: &Finding, run: &Run) -> &'static str {
    let clustered = run.cases.iter().any(|case| case.cluster.is_some());
    if clustered && (finding.interval.is_some() || matches!(finding.remedy, Some(Remedy::MoreCases(_)))) {
        "cluster"
    } else {
        "case"
    }
}

pub(super) fn figures(claim: &ClaimResult, finding: &Finding, run: &Run) -> String {
    let number = |value: f64| figure(value, claim.threshold);
    let mut line = if finding.configuration.is_empty() {
        String::new()
    } else {
        format!("{}: ", safe(&finding.configuration))
    };
    line += &match &finding.estimate {
        None => "no figure".to_owned(),
        Some(range) if range.start() == range.end() => number(*range.start()),
        Some(range) => format!("between {} and {}", number(*range.start()), number(*range.end())),
    };
    if let Some(interval) = finding.interval {
        line += &format!(", interval {} to {}", number(interval.lower), number(interval.upper));
    }
    line += &format!(", on {}", counted(finding.units, unit(finding, run)));
    if finding.unknown > 0 {
        line += &format!(", with {} unknown", counted(finding.unknown, "value"));
    }
    line
}
