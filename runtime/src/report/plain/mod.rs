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
use crate::gate::{ALL_PASSING, ALL_SCORED};
use crate::run::Run;
pub(super) use figures::Quantity;
use figures::{Figures, NOISE, Rounding};
use subject::Subject;

pub(super) struct Wording {
    /// Names stand between backticks.
    pub sentence: String,
    pub quantity: Quantity,
}

/// `None` if the claim has no figure, or no wording.
pub(super) fn wording(judged: &ClaimSummary, summary: &Summary, run: &Run) -> Option<Wording> {
    let finding = worst_finding(judged)?;
    let (claim, subject) = read(&judged.claim, summary, run)?;
    let figures = Figures { quantity: subject.quantity, threshold: judged.threshold };
    let mut clauses = scope(claim.as_ref(), judged, finding);
    clauses.push(subject.with(finding.estimate?, figures)?);
    let mut sentence = clauses.join(", ");
    if finding.unknown > 0 {
        sentence += &format!(" ({} unknown)", counted(finding.unknown, "value"));
    }
    sentence += &match claim {
        None => ". The claim needs all of them.".to_owned(),
        Some(claim) if claim.no_worse => format!(". {}", drop_test(finding)),
        Some(claim) => {
            let bound =
                summary.stated_confidence().and_then(|percent| bound(judged, finding, figures, percent));
            let caution = unproved_gain(judged, finding).filter(|_| figures.quantity.is_change());
            format!("{}. {}{}", bound.unwrap_or_default(), need(&claim, figures), caution.unwrap_or_default())
        }
    };
    Some(Wording { sentence: safe(&capitalised(&sentence)), quantity: subject.quantity })
}

/// A study that states no claim has one in words, which has a subject and cannot be parsed.
fn read(text: &str, summary: &Summary, run: &Run) -> Option<(Option<Claim>, Subject)> {
    match text {
        ALL_SCORED => return Some((None, Subject::of_every_case("were scored"))),
        ALL_PASSING => {
            return Some((None, Subject::of_every_case("were scored and passed")));
        }
        _ => {}
    }
    let probes: Vec<String> = summary.audit.probes.iter().map(|probe| probe.name.clone()).collect();
    let judges = summary.audit.rivalry.iter().flat_map(|rivalry| &rivalry.judges);
    let judges: Vec<String> = judges.map(|judge| judge.name.clone()).collect();
    let context = Context { stability: true, probes: &probes, judges: &judges, ..run.claim_context() };
    let claim = claim::parse(text, context).ok()?;
    let subject = Subject::of(&claim, context)?;
    Some((Some(claim), subject))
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
fn scope(claim: Option<&Claim>, judged: &ClaimSummary, finding: &FindingSummary) -> Vec<String> {
    let mut scope = Vec::new();
    if claim.is_none_or(|claim| claim.observed) {
        scope.push("in this run alone".to_owned());
    }
    match (judged.findings.len(), finding.configuration.as_str()) {
        (_, "") => {}
        (1, name) => scope.push(format!("with {name}")),
        (count, name) => scope.push(format!("with {name} (the worst of {count} configurations)")),
    }
    for filter in claim.iter().flat_map(|claim| &claim.filters) {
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
    if claim.is_some_and(|claim| claim.corrected) {
        scope.push("as estimated from human labels".to_owned());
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
    // The words for a level, for a change against zero, for a gain that is required, and for a loss that is allowed.
    let (level, against_zero, gain, loss) = match claim.comparison {
        Comparison::Above => ("more than", "an increase", "more than", "less than"),
        Comparison::Below => ("less than", "a decrease", "more than", "less than"),
        Comparison::AtMost => ("at most", "no increase", "at least", "at most"),
        _ => ("at least", "no decrease", "at least", "at most"),
    };
    let is_ceiling = matches!(claim.comparison, Comparison::Below | Comparison::AtMost);
    if !figures.quantity.is_change() {
        format!("The claim needs {level} {threshold}.")
    } else if claim.threshold == 0.0 {
        format!("The claim needs {against_zero}.")
    } else if is_ceiling == (claim.threshold < 0.0) {
        format!("The claim needs {gain} {threshold}.")
    } else {
        format!("The claim allows {loss} {threshold}.")
    }
}

/// A change that is shown to be within its margin, and that looks like a gain, would be taken for a gain that is shown.
fn unproved_gain(claim: &ClaimSummary, finding: &FindingSummary) -> Option<&'static str> {
    let (estimate, interval) = (finding.estimate?.ends(), finding.interval?.ends());
    let (looks_better, caution) = if claim.floor {
        (*estimate.end() > NOISE, " This does not show an increase.")
    } else {
        (*estimate.start() < -NOISE, " This does not show a decrease.")
    };
    (finding.outcome == ClaimOutcome::Shown && looks_better && interval.contains(&0.0)).then_some(caution)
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
