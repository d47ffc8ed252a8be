//! Critical failures, and each claim's intervals against its threshold.

use std::io::{self, Write};

use super::chart::{Chart, Row};
use super::{Prose, case_link, list, more};
use crate::gate::ClaimOutcome;
use crate::report::Summary;
use crate::report::claims::word;
use crate::report::saved::{Claimed, Found};
use crate::report::text::{Markup, safe};
use crate::run::Run;

const MOST_HOLDS: usize = 10;

pub(super) fn holds(out: &mut Vec<u8>, summary: &Summary, run: &Run) -> io::Result<()> {
    for hold in summary.holds.iter().take(MOST_HOLDS) {
        let id = run.outlines().nth(hold.trial).map_or("", |trial| &run.cases[trial.case].id);
        let rest = hold.sentence.strip_prefix(&safe(id)).unwrap_or(&hold.sentence);
        writeln!(out, r#"<p class="notice bad">{}{}</p>"#, case_link(id), Prose(rest))?;
    }
    more(out, summary.counts.holds, MOST_HOLDS)
}

fn tone(outcome: ClaimOutcome) -> &'static str {
    match outcome {
        ClaimOutcome::Shown => "good",
        ClaimOutcome::Inconclusive => "doubt",
        ClaimOutcome::Refuted => "bad",
    }
}

pub(super) fn write(out: &mut Vec<u8>, summary: &Summary, _: &Run) -> io::Result<()> {
    let findings = || summary.claims.iter().flat_map(|claim| &claim.findings);
    if findings().any(|found| found.interval.is_some()) {
        writeln!(
            out,
            r#"<p class="quiet">A claim is shown when its whole interval lies on the shaded side of the threshold. Each end holds with {}% confidence.{}</p>"#,
            (summary.confidence * 1e6).round() / 1e4,
            if findings().any(|found| found.unknown > 0) {
                " A thick bar is the range that missing grades leave."
            } else {
                ""
            }
        )?;
    }
    for claim in &summary.claims {
        let (tone, word, text) = (tone(claim.outcome), word(claim.outcome), Markup(&claim.claim));
        write!(out, r#"<article><h3><span class="pill {tone}">{word}</span> <code>{text}</code></h3>"#)?;
        let rows = claim.findings.iter().map(|found| row(found, claim)).collect();
        Chart { rows, line: Some(claim.threshold), wanted_above: Some(claim.floor), shares: false }
            .write(out)?;
        list(out, &remarks(claim))?;
        writeln!(out, "</article>")?;
    }
    Ok(())
}

/// What holds for every finding is said once, and the rest with its configuration.
fn remarks(claim: &Claimed) -> Vec<String> {
    let mut remarks = Vec::new();
    for (index, found) in claim.findings.iter().enumerate() {
        for remark in found.remarks() {
            if !claim.findings.iter().all(|other| other.remarks().any(|own| own == remark)) {
                remarks.push(format!("{}: {remark}", found.configuration));
            } else if index == 0 {
                remarks.push(remark.clone());
            }
        }
    }
    remarks
}

fn row(found: &Found, claim: &Claimed) -> Row {
    let figures = found.sentence.strip_prefix(&format!("{}: ", safe(&found.configuration)));
    let own =
        if found.outcome == claim.outcome { String::new() } else { format!(" ({})", word(found.outcome)) };
    Row {
        label: found.configuration.clone(),
        caption: format!("{}{own}", figures.unwrap_or(&found.sentence)),
        tone: tone(found.outcome),
        estimate: found.estimate,
        interval: found.interval,
    }
}
