//! The top and the bottom of a report, and a failing test's message.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use super::text::{counted, safe};
use super::{claims, evidence};
use crate::gate::{ClaimOutcome, Outcome, Results};
use crate::model::{Role, Spent};
use crate::rubric::Cause;
use crate::run::Run;

const HOLDS_IN_A_FAILURE: usize = 3;

pub(super) fn heading(out: &mut impl Write, results: &Results) -> fmt::Result {
    let run = &results.run;
    let mut size = counted(run.cases.len(), "case");
    for (count, noun) in [(run.configurations.len(), "configuration"), (run.repeats as usize, "repeat")] {
        if count > 1 {
            write!(size, " x {}", counted(count, noun))?;
        }
    }
    writeln!(out, "Study {}: {size}", run.study)?;
    for (role, heading) in [(Role::System, "system"), (Role::Judge, "judge")] {
        let names: Vec<String> =
            run.models.iter().filter(|(other, _)| *other == role).map(|(_, name)| safe(name)).collect();
        let mut spent = Spent::default();
        for trial in &run.trials {
            spent += if role == Role::System { trial.system_spent } else { trial.judge_spent };
        }
        if !names.is_empty() {
            writeln!(out, "  {heading:<8}{}{}", names.join(", "), tokens(spent))?;
        }
    }
    writeln!(out, "  calls   {}", sources(run))?;
    writeln!(out, "  trials  {}", counts(run))
}

fn tokens(spent: Spent) -> String {
    match (spent.usage.input.saturating_add(spent.usage.cached_input), spent.usage.output) {
        (0, 0) => String::new(),
        (input, output) => format!(" ({input} tokens in, {output} out)"),
    }
}

fn sources(run: &Run) -> String {
    let sources = run.sources;
    let parts = [
        (sources.replayed, "replayed from the recording"),
        (sources.cached, "from the cache"),
        (sources.called, "live"),
        (sources.local, "answered by a script or a closure"),
        (sources.failed, "failed"),
    ];
    let parts: Vec<String> =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

fn counts(run: &Run) -> String {
    fn by_kind(kinds: &BTreeMap<impl Display, usize>) -> (usize, String) {
        let parts: Vec<String> = kinds.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        (
            kinds.values().sum(),
            if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) },
        )
    }
    let counts = run.counts();
    let ((unscored, causes), (failures, kinds)) =
        (by_kind(&counts.unscored), by_kind(&counts.system_failures));
    let mut line = format!(
        "{} planned, {} scored, {unscored} unscored{causes}, {}{kinds}",
        counts.planned,
        counts.scored,
        counted(failures, "system error")
    );
    let extras = [
        (counts.repairs, "repair request"),
        (counts.clamped, "clamped grade"),
        (counts.not_applicable, "not-applicable grade"),
    ];
    for (count, noun) in extras.into_iter().filter(|(count, _)| *count > 0) {
        line += &format!("; {}", counted(count, noun));
    }
    line
}

pub(super) fn outcome(results: &Results) -> String {
    let with = |outcome| results.claims.iter().filter(|claim| claim.outcome == outcome).count();
    let of_all = |outcome| format!("{} of {}", with(outcome), counted(results.claims.len(), "claim"));
    match results.outcome {
        Outcome::Pass if with(ClaimOutcome::Inconclusive) > 0 => {
            format!(
                "PASS: nothing refuted, but {} inconclusive, which this study allows.",
                of_all(ClaimOutcome::Inconclusive)
            )
        }
        Outcome::Pass => format!("PASS: {} shown.", of_all(ClaimOutcome::Shown)),
        Outcome::Inconclusive => {
            format!("INCONCLUSIVE: {} neither shown nor refuted.", of_all(ClaimOutcome::Inconclusive))
        }
        Outcome::Fail => format!("FAIL: {} refuted.", of_all(ClaimOutcome::Refuted)),
        Outcome::Hold => {
            format!("HOLD: {}, whatever the averages say.", counted(results.holds.len(), "critical failure"))
        }
    }
}

pub(super) fn failure(results: &Results) -> String {
    let run = &results.run;
    let mut lines = vec![format!("{} {}", run.study, outcome(results))];
    lines.extend(
        results
            .holds
            .iter()
            .take(HOLDS_IN_A_FAILURE)
            .map(|hold| format!("  {}", evidence::hold_line(run, hold))),
    );
    for claim in &results.claims {
        for finding in claim.findings.iter().filter(|finding| finding.outcome != ClaimOutcome::Shown) {
            lines.push(format!("  {}: {}", claims::word(finding.outcome), safe(&claim.claim)));
            lines.push(format!("    {}", claims::figures(claim, finding, run)));
            lines.extend(claims::remedy(finding, run).map(|remedy| format!("    {remedy}")));
        }
    }
    lines.push(format!("  trials: {}", counts(run)));
    let test = test_command(&run.study);
    let counts = run.counts();
    lines.push(if counts.unscored.contains_key(&Cause::Failed) {
        format!("next: run `{test}` again; only the calls that failed are made anew")
    } else {
        format!("next: read the worst cases in the report, change what is at fault, and run `{test}`")
    });
    if run.sources.replayed > 0 {
        lines.push(format!("      after changing a prompt or a case, run `GRADUS_MODE=record {test}`"));
    }
    lines.join("\n")
}

/// The command that runs a study's test. The study's name starts with its module's.
pub(crate) fn test_command(study: &str) -> String {
    format!("cargo test {}", study.rsplit('.').next().unwrap_or(study))
}
