//! JUnit XML that is never greener than the study.

use std::io::{self, Write};

use crate::gate::{ClaimOutcome, Outcome};
use crate::report::Summary;
use crate::report::claims::word;
use crate::report::saved::Claimed;
use crate::report::text::{Markup, counted, safe, timestamp};

struct Test {
    name: String,
    result: Ended,
    message: String,
    details: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Ended {
    Passed,
    Skipped,
    Failed,
}

pub(super) fn write(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let claims = summary.claims.iter().map(|claim| of_claim(claim, summary));
    let tests: Vec<Test> = [of_outcome(summary)].into_iter().chain(of_holds(summary)).chain(claims).collect();
    let count = |result| tests.iter().filter(|test| test.result == result).count();
    let study = safe(&summary.study);
    let study = Markup(&study);
    let totals = format!(
        r#"name="{study}" tests="{}" failures="{}" errors="0" skipped="{}""#,
        tests.len(),
        count(Ended::Failed),
        count(Ended::Skipped)
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>")?;
    writeln!(out, r#"  <testsuite {totals} timestamp="{}">"#, timestamp(summary.started))?;
    for Test { name, result, message, details } in &tests {
        let details = details.join("\n");
        let (message, details) = (Markup(message), Markup(&details));
        write!(out, r#"    <testcase classname="{study}" name="{}">"#, Markup(name))?;
        match result {
            Ended::Passed => {}
            Ended::Skipped => write!(out, r#"<skipped message="{message}"/>"#)?,
            Ended::Failed => write!(out, r#"<failure message="{message}">{details}</failure>"#)?,
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "    <system-out>{}</system-out>", Markup(&summary.text))?;
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// Whether the run covers the study, with today's system and a judge that can be relied on.
fn is_evidence(summary: &Summary) -> bool {
    let judged = [Outcome::Pass, Outcome::Accepted, Outcome::Inconclusive, Outcome::Fail, Outcome::Hold];
    judged.contains(&summary.outcome)
        && summary.partial.is_none()
        && !summary.regraded
        && summary.audit.suspension.is_none()
}

fn of_outcome(summary: &Summary) -> Test {
    let result = match summary.passed {
        false => Ended::Failed,
        true if summary.outcome == Outcome::Pass && is_evidence(summary) => Ended::Passed,
        true => Ended::Skipped,
    };
    Test { name: "outcome".to_owned(), result, message: summary.sentence.clone(), details: Vec::new() }
}

fn of_holds(summary: &Summary) -> Option<Test> {
    (summary.counts.holds > 0).then(|| Test {
        name: "nothing critical fails".to_owned(),
        result: Ended::Failed,
        message: counted(summary.counts.holds, "critical failure"),
        details: summary.holds.iter().map(|hold| hold.sentence.clone()).collect(),
    })
}

fn of_claim(claim: &Claimed, summary: &Summary) -> Test {
    let said = || word(claim.outcome).to_owned();
    let (result, message) = match claim.outcome {
        ClaimOutcome::Shown if is_evidence(summary) => (Ended::Passed, said()),
        ClaimOutcome::Shown => (Ended::Skipped, summary.sentence.clone()),
        ClaimOutcome::Inconclusive if summary.passed => (Ended::Skipped, said()),
        ClaimOutcome::Inconclusive | ClaimOutcome::Refuted => (Ended::Failed, said()),
    };
    let lines = claim.findings.iter().flat_map(|found| [&found.sentence].into_iter().chain(found.remarks()));
    Test { name: safe(&claim.claim), result, message, details: lines.cloned().collect() }
}
