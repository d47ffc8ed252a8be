//! Judges a run: its claims, and its critical criteria and cases.

mod claims;
mod decide;
mod hold;
mod results;
mod values;
mod warnings;

use gradus_core::claim::{Claim, Comparison, Event, Filter, Measure, Statistic};
use gradus_core::suggestion;

pub use hold::{Hold, HoldReason};
pub use results::{ClaimOutcome, ClaimResult, Finding, Outcome, Remedy, Results};

use crate::rubric::Criterion;
use crate::run::{Case, Run};

/// What a study requires of its run.
pub(crate) struct Gate {
    claims: Vec<Claim>,
    ship: Vec<Filter>,
    confidence: f64,
    allow_inconclusive: bool,
}

impl Gate {
    pub fn new(
        mut claims: Vec<Claim>,
        ship: Vec<Filter>,
        criteria: &[Criterion],
        confidence: f64,
        allow_inconclusive: bool,
    ) -> Self {
        if claims.is_empty() {
            claims.push(default_claim(criteria));
        }
        Self { claims, ship, confidence, allow_inconclusive }
    }

    /// Refuses cases on which a claim would test nothing, or less than it seems to.
    pub fn check_cases<'a>(&self, cases: &'a [Case]) -> Result<(), String> {
        for claim in &self.claims {
            for filter in &claim.filters {
                if let Filter::Tag { tag, .. } = filter
                    && !cases.iter().any(|case| case.tags.contains(tag))
                {
                    let known: std::collections::BTreeSet<&String> =
                        cases.iter().flat_map(|case| &case.tags).collect();
                    return Err(format!(
                        "in `{}`, no case has the tag `{tag}`; {}",
                        claim.text,
                        suggestion(tag, known)
                    ));
                }
            }
            if !cases.iter().any(|case| values::selects(&claim.filters, case)) {
                return Err(format!("no case meets every condition of `{}`; remove one", claim.text));
            }
        }
        let joined =
            |case: &'a Case| Some((case, case.tags.iter().find(|tag| tag.contains([',', ';', '|']))?));
        match cases.iter().find_map(joined) {
            Some((case, tag)) => Err(format!(
                "case `{}` has the one tag `{tag}`, which looks like several; split it in the study's `tags`",
                case.id
            )),
            None => Ok(()),
        }
    }

    pub fn judge(&self, run: Run) -> Results {
        let claims: Vec<ClaimResult> =
            self.claims.iter().map(|claim| claims::judge(claim, &run, self.confidence)).collect();
        let holds = hold::find(&run, &self.ship, &self.claims);
        let warnings = warnings::about(&run, &self.claims);
        let blocks = |finding: &Finding| match finding.outcome {
            ClaimOutcome::Shown => false,
            ClaimOutcome::Refuted => true,
            // Opting out excuses a small study. It must not turn a judge's outage into a pass.
            ClaimOutcome::Inconclusive => {
                !(self.allow_inconclusive && matches!(finding.remedy, Some(Remedy::MoreCases(_))))
            }
        };
        let outcome = if !holds.is_empty() {
            Outcome::Hold
        } else if claims.iter().any(|claim| claim.outcome == ClaimOutcome::Refuted) {
            Outcome::Fail
        } else if claims.iter().any(|claim| claim.findings.is_empty() || claim.findings.iter().any(blocks)) {
            Outcome::Inconclusive
        } else {
            Outcome::Pass
        };
        Results { outcome, claims, holds, warnings, confidence: self.confidence, run }
    }

    /// The claims that this many cases cannot show, to be said before any call is paid for.
    pub fn forecast(&self, cases: &[Case], criteria: &[Criterion]) -> Vec<String> {
        self.claims
            .iter()
            .filter_map(|claim| claims::forecast(claim, cases, criteria, self.confidence))
            .collect()
    }
}

fn default_claim(criteria: &[Criterion]) -> Claim {
    let text = if criteria.iter().any(Criterion::can_fail) {
        "every case is scored and passes"
    } else {
        "every case is scored"
    };
    Claim {
        text: text.to_owned(),
        observed: true,
        measure: Measure::Level(Statistic::Share(Event::Passed)),
        comparison: Comparison::AtLeast,
        threshold: 1.0,
        filters: Vec::new(),
    }
}
