//! A claim's evidence as a sentence, for a reader who does not know the language of claims.
//!
//! A sentence gives what was measured, the bound that decided the claim, and what the claim needs. It speaks of the
//! worst finding, and rounds each bound away from the estimate, so it says no more than the evidence does.

mod figures;
mod subject;

use gradus_core::claim::{self, Claim, Comparison, Context, Filter};

use super::Summary;
use super::saved::{ClaimSummary, FindingSummary, Unit};
use super::text::{counted, safe};
use crate::gate::ClaimOutcome;
use crate::run::Run;
use figures::{Figures, Rounding};
use subject::Subject;

/// Names stand between backticks. `None` if the claim has no figure, or no wording.
pub(super) fn sentence(judged: &ClaimSummary, summary: &Summary, run: &Run) -> Option<String> {
    let probes: Vec<String> = summary.audit.probes.iter().map(|probe| probe.name.clone()).collect();
    let judges = summary.audit.rivalry.iter().flat_map(|rivalry| &rivalry.judges);
    let judges: Vec<String> = judges.map(|judge| judge.name.clone()).collect();
    let context = Context { stability: true, probes: &probes, judges: &judges, ..run.claim_context() };
    let claim = claim::parse(&judged.claim, context).ok()?;
    let (finding, subject) = (worst_finding(judged)?, Subject::of(&claim, context)?);
    let figures = Figures { quantity: subject.quantity, threshold: claim.threshold };
    let measured = subject.with(&figures.span(finding.estimate?)?);
    let mut sentence = match scope(&claim, judged, finding).as_slice() {
        [] => measured,
        scope => format!("{}, {measured}", scope.join(", ")),
    };
    if finding.unknown > 0 {
        sentence += &format!(" ({} unknown)", counted(finding.unknown, "value"));
    }
    sentence += &if claim.no_worse {
        format!(". {}", drop_test(finding))
    } else {
        let bound = summary.stated_confidence().and_then(|percent| bound(judged, finding, figures, percent));
        format!("{}. The claim needs {}.", bound.unwrap_or_default(), need(&claim, figures))
    };
    Some(safe(&capitalised(&sentence)))
}

fn worst_finding(claim: &ClaimSummary) -> Option<&FindingSummary> {
    let badness = |finding: &FindingSummary| {
        let Some(ends) = finding.interval.or(finding.estimate).map(|span| span.ends()) else {
            return f64::INFINITY;
        };
        if claim.floor { -ends.start() } else { *ends.end() }
    };
    let rank = |finding: &FindingSummary| (finding.outcome, !finding.saw_no_drop());
    let findings = claim.findings.iter();
    findings.max_by(|one, other| rank(one).cmp(&rank(other)).then(badness(one).total_cmp(&badness(other))))
}

/// What the figure is limited to, and how it was made.
fn scope(claim: &Claim, judged: &ClaimSummary, finding: &FindingSummary) -> Vec<String> {
    let mut scope = Vec::new();
    if claim.observed {
        scope.push("in this run alone".to_owned());
    }
    match (judged.findings.len(), finding.configuration.as_str()) {
        (_, "") => {}
        (1, name) => scope.push(format!("with {name}")),
        (count, name) => scope.push(format!("with {name} (the worst of {count} configurations)")),
    }
    for filter in &claim.filters {
        match filter {
            Filter::Tag { tag, equal: true } => scope.push(format!("on cases with the tag `{tag}`")),
            Filter::Tag { tag, equal: false } => scope.push(format!("on cases without the tag `{tag}`")),
            Filter::Applicable => scope.push("where the criterion applies".to_owned()),
            Filter::Level { .. } => {}
        }
    }
    if finding.unit == Some(Unit::Cluster) {
        scope.push("averaged by cluster".to_owned());
    }
    if claim.corrected {
        scope.push("as estimated from people's marks".to_owned());
    }
    scope
}

/// The end of the interval that decided the claim, or both if neither did.
fn bound(claim: &ClaimSummary, finding: &FindingSummary, figures: Figures, percent: f64) -> Option<String> {
    let interval = finding.interval?;
    let low = || Some(figures.one(interval.low?, Rounding::Down));
    let high = || Some(figures.one(interval.high?, Rounding::Up));
    let (worst, best) = if claim.floor { (low(), high()) } else { (high(), low()) };
    Some(match finding.outcome {
        ClaimOutcome::Shown => format!("; at worst {}, with {percent}% confidence", worst?),
        ClaimOutcome::Refuted => format!("; at best {}, with {percent}% confidence", best?),
        ClaimOutcome::Inconclusive => {
            format!("; at worst {} and at best {}, each with {percent}% confidence", worst?, best?)
        }
    })
}

fn need(claim: &Claim, figures: Figures) -> String {
    let threshold = figures.one(claim.threshold, Rounding::Nearest);
    let is_strict = matches!(claim.comparison, Comparison::Above | Comparison::Below);
    match (claim.measure.is_paired(), claim.comparison) {
        (true, _) if is_strict => format!("better than {threshold}"),
        (true, _) => format!("no worse than {threshold}"),
        (false, Comparison::Above) => format!("more than {threshold}"),
        (false, Comparison::Below) => format!("less than {threshold}"),
        (false, Comparison::AtMost) => format!("at most {threshold}"),
        (false, _) => format!("at least {threshold}"),
    }
}

fn drop_test(finding: &FindingSummary) -> &'static str {
    match finding.outcome {
        ClaimOutcome::Refuted => "That is evidence that it got worse.",
        _ if finding.saw_no_drop() => "That is no evidence that it got worse, and no proof that it did not.",
        _ => "The test could not tell whether it got worse.",
    }
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
