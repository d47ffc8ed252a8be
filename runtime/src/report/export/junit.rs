//! JUnit XML that is never greener than the study.

use std::io::{self, Write};

use askama::Template;

use crate::gate::{ClaimOutcome, Outcome};
use crate::printable::for_log;
use crate::report::Summary;
use crate::report::saved::ClaimSummary;
use crate::report::text::{counted, safe, timestamp};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    summary: &'a Summary,
    started: String,
    failures: usize,
    skipped: usize,
    tests: Vec<TestCase<'a>>,
}

struct TestCase<'a> {
    name: String,
    result: TestResult,
    message: String,
    details: Vec<&'a String>,
}

#[derive(Clone, Copy, PartialEq)]
enum TestResult {
    Passed,
    Skipped,
    Failed,
}

pub(super) fn write(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let mut tests = vec![of_outcome(summary)];
    if summary.counts.holds > 0 {
        tests.push(TestCase {
            name: "nothing critical fails".to_owned(),
            result: TestResult::Failed,
            message: counted(summary.counts.holds, "critical failure"),
            details: summary.holds.iter().map(|hold| &hold.sentence).collect(),
        });
    }
    tests.extend(summary.claims.iter().map(|claim| of_claim(claim, summary)));
    let count = |result| tests.iter().filter(|test| test.result == result).count();
    let (failures, skipped) = (count(TestResult::Failed), count(TestResult::Skipped));
    let suite = Suite { summary, started: timestamp(summary.started), failures, skipped, tests };
    writeln!(out, "{}", for_log(&suite.render().map_err(io::Error::other)?))
}

/// Whether the run covers the study, with today's system and a judge that can be relied on.
fn is_evidence(summary: &Summary) -> bool {
    let judged = [Outcome::Pass, Outcome::Accepted, Outcome::Inconclusive, Outcome::Fail, Outcome::Hold];
    judged.contains(&summary.outcome) && summary.caveat().is_none()
}

fn of_outcome(summary: &Summary) -> TestCase<'_> {
    let result = match summary.passed {
        false => TestResult::Failed,
        true if summary.is_only_unrefuted() => TestResult::Skipped,
        true if summary.outcome == Outcome::Pass && is_evidence(summary) => TestResult::Passed,
        true => TestResult::Skipped,
    };
    TestCase { name: "outcome".to_owned(), result, message: summary.sentence.clone(), details: Vec::new() }
}

fn of_claim<'a>(claim: &'a ClaimSummary, summary: &Summary) -> TestCase<'a> {
    let word = claim.word();
    let (result, message) = match claim.outcome {
        ClaimOutcome::Shown if is_evidence(summary) => (TestResult::Passed, word),
        ClaimOutcome::Shown => (TestResult::Skipped, summary.sentence.as_str()),
        ClaimOutcome::Inconclusive if summary.passed || claim.saw_no_drop() => (TestResult::Skipped, word),
        ClaimOutcome::Inconclusive | ClaimOutcome::Refuted => (TestResult::Failed, word),
    };
    let lines = claim.findings.iter().flat_map(|found| [&found.sentence].into_iter().chain(found.remarks()));
    TestCase { name: safe(&claim.claim), result, message: message.to_owned(), details: lines.collect() }
}
