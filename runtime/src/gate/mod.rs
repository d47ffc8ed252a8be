//! Judges a run: its claims, and its critical criteria and cases.

mod audited;
mod baseline;
mod claims;
mod comparison;
mod corrected;
mod critical_items;
mod decide;
mod evidence;
mod forecast;
mod history;
mod hold;
mod marks;
mod no_worse;
mod outcome;
mod results;
mod ruling;
mod sequence;
mod shortfall;
mod spending;
mod stratified;
mod swap;
mod tag_rule;
mod tags;
mod values;
mod warnings;
mod weigh;

use std::collections::BTreeSet;

use gradus_core::claim::{self, Against, Claim, Event, Filter, Measure, Statistic, covers};
use gradus_core::design::{Stop, check_stop};
use gradus_core::suggestion;

pub(crate) use baseline::{AcceptedOutputs, Baseline, BaselineName, BaselinePlace, Baselines};
pub use comparison::{Comparison, Earlier, Move};
pub(crate) use history::{History, Reading, Snapshot, Trend};
pub use hold::{Hold, HoldReason};
pub(crate) use results::Outlook;
pub use results::{ClaimOutcome, ClaimResult, DropTest, Finding, Outcome, Remedy, Results};
pub(crate) use ruling::Acceptance;
pub(crate) use sequence::{Decisions, Sequence};
pub use swap::Swap;
pub(crate) use tags::{TagCell, TagTable};

use crate::analysis::ClaimIntervals;
use crate::names::same_name;
use crate::rubric::Criterion;
use crate::run::{Case, Configuration};
use crate::sorting::distinct;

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
        let known: BTreeSet<&String> = cases.iter().flat_map(|case| &case.tags).collect();
        for claim in &self.claims {
            for filter in &claim.filters {
                if let Filter::Tag { tag, .. } = filter {
                    check_tag(tag, &known).map_err(|cause| format!("in `{}`, {cause}", claim.text))?;
                }
            }
            if !cases.iter().any(|case| values::selects(&claim.filters, case)) {
                return Err(format!("no case meets every condition of `{}`; remove one", claim.text));
            }
        }
        if let Some(case) =
            cases.iter().find(|case| case.cluster.as_ref().is_some_and(|cluster| cluster.trim().is_empty()))
        {
            return Err(format!(
                "the cluster of case `{}` is blank; give it one, or its own id if it stands alone",
                case.id
            ));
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

    /// Refuses a design in which a claim or `ship` would cover nothing.
    pub fn check_design(&self, configurations: &[Configuration]) -> Result<(), String> {
        if !configurations.iter().any(|configuration| covers(&self.ship, configuration.levels())) {
            return Err(
                "no configuration that is run could ship; change `exclude`, `fraction` or `ship`".to_owned()
            );
        }
        match self.claims.iter().find(|claim| claims::sites(claim, configurations).is_empty()) {
            Some(Claim { text, measure: Measure::Change(_, Against::Level { .. }), .. }) => Err(format!(
                "`{text}` needs two configurations that differ in that factor alone, and no such pair is run; \
                 change `exclude` or `fraction`, or read the factor's effect in the report"
            )),
            Some(Claim { text, .. }) => Err(format!(
                "`{text}` covers no configuration that is run; change its `where`, or the design"
            )),
            None => Ok(()),
        }
    }

    pub fn check_stop(&self, stop: Stop) -> Result<(), String> {
        check_stop(stop, &self.claims)
    }

    /// The first claim that no random part of the cases can settle.
    pub fn claim_on_every_case(&self) -> Option<&str> {
        self.claims.iter().find(|claim| !claim.can_stop_early()).map(|claim| claim.text.as_str())
    }

    /// Those that the claims compare with.
    pub fn baselines(&self) -> Vec<BaselineName> {
        distinct(self.claims.iter().filter_map(claims::baseline_of).collect())
    }

    /// The configurations that claims compare with this baseline, by position.
    pub fn needs_baseline(&self, name: &BaselineName, configurations: &[Configuration]) -> Vec<usize> {
        let against = self.claims.iter().filter(|claim| claims::baseline_of(claim).as_ref() == Some(name));
        against
            .flat_map(|claim| claims::sites(claim, configurations))
            .map(|site| site.configuration)
            .collect()
    }

    /// The intervals that the claims found, which the effects must not contradict.
    pub fn intervals<'a>(&'a self, results: &'a [ClaimResult]) -> Vec<ClaimIntervals<'a>> {
        let of = |result: &'a ClaimResult| {
            let claim = self.claims.iter().find(|claim| claim.text == result.claim)?;
            // The effects are about single trials, which can move one way while `always` moves the other.
            if matches!(claim.measure.statistic(), Some(Statistic::Repeated { .. })) {
                return None;
            }
            let findings = result.findings.iter();
            let intervals =
                findings.filter_map(|it| Some((it.configuration.as_str(), it.interval?))).collect();
            Some(ClaimIntervals { claim, intervals })
        };
        results.iter().filter_map(of).collect()
    }

    /// The claims that this many cases cannot show, to be said before any call is paid for.
    pub fn forecast(&self, cases: &[Case], criteria: &[Criterion]) -> Vec<String> {
        self.claims
            .iter()
            .filter_map(|claim| forecast::forecast(claim, cases, criteria, self.confidence))
            .collect()
    }
}

fn check_tag(tag: &String, known: &BTreeSet<&String>) -> Result<(), String> {
    if !known.contains(tag) {
        return Err(format!("no case has the tag `{tag}`; {}", suggestion(tag, known)));
    }
    match known.iter().find(|other| **other != tag && same_name(other, tag)) {
        Some(twin) => Err(format!(
            "the tag `{tag}` is also spelt `{twin}`, so the claim would miss those cases; spell it one way"
        )),
        None => Ok(()),
    }
}

/// The texts of the claim that a study has if it states none.
pub(crate) const ALL_PASSING: &str = "every case is scored and passes";
pub(crate) const ALL_SCORED: &str = "every case is scored";

fn default_claim(criteria: &[Criterion]) -> Claim {
    let text = if criteria.iter().any(Criterion::can_fail) { ALL_PASSING } else { ALL_SCORED };
    Claim {
        text: text.to_owned(),
        observed: true,
        corrected: false,
        no_worse: false,
        baseline_name: None,
        measure: Measure::Level(Statistic::Share(Event::Passed)),
        comparison: claim::Comparison::AtLeast,
        threshold: 1.0,
        filters: Vec::new(),
    }
}
