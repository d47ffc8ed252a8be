//! Each claim, with its figures and what would settle it.

use std::fmt::{self, Write};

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
            for note in finding.notes.iter().cloned().chain(remedy(finding, &results.run)) {
                writeln!(out, "{:18}{}", "", safe(&note))?;
            }
        }
    }
    if findings().any(|finding| matches!(finding.remedy, Some(Remedy::MoreCases(_) | Remedy::MoreMarks))) {
        writeln!(
            out,
            "  Choose the number of cases once: adding cases until a claim passes voids its error rate."
        )?;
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

fn unit(finding: &Finding, run: &Run) -> &'static str {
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

pub(super) fn remedy(finding: &Finding, run: &Run) -> Option<String> {
    let unit = unit(finding, run);
    Some(match finding.remedy? {
        Remedy::MoreCases(Some(count)) => {
            format!("about {} with results like these would settle it", counted(count, unit))
        }
        Remedy::MoreCases(None) => {
            format!("the figure is so near the threshold that no practical number of {unit}s would settle it")
        }
        Remedy::FewerSystemErrors => {
            "the system's errors keep it from being shown: fix those first".to_owned()
        }
        Remedy::MoreMarks => "more marks would settle it; draw them with GRADUS_MARK".to_owned(),
        Remedy::UsableMarks => format!(
            "have every drawn answer marked; if none of these answers is drawn yet, `GRADUS_MARK=30 {}` draws those of 30 cases",
            super::test_command(&run.study)
        ),
        Remedy::KnownSpending => "what some trials spent is not known".to_owned(),
        Remedy::FewerUnscored if finding.units == 0 => "no case is left to judge it on".to_owned(),
        Remedy::FewerUnscored => {
            "the unknown values decide it, and no number of cases cures that: get fewer values unknown"
                .to_owned()
        }
    })
}
