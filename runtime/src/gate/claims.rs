//! Judges one claim in every configuration that it covers.

use std::ops::RangeInclusive;

use gradus_core::claim::{Against, Aggregate, Claim, Measure, Resource, Statistic, covers};

use super::baseline::Baseline;
use super::decide::Test;
use super::values::{self, Evidence, Span, Worth, selects};
use super::{ClaimOutcome, ClaimResult, Finding, Remedy, spending};
use crate::rubric::Criterion;
use crate::run::{Case, Configuration, Run, TrialRecord, pairs};

/// Where a claim is judged: a configuration, and for a change between levels, the one that it is compared with.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub configuration: usize,
    old: Option<usize>,
}

pub(super) fn sites(claim: &Claim, configurations: &[Configuration]) -> Vec<Site> {
    let all: Vec<Site> = match claim.measure {
        Measure::Change(_, Against::Level { factor, from, to }) => pairs(configurations, factor, from, to)
            .map(|(old, configuration)| Site { configuration, old: Some(old) })
            .collect(),
        _ => (0..configurations.len()).map(|configuration| Site { configuration, old: None }).collect(),
    };
    all.into_iter()
        .filter(|site| covers(&claim.filters, configurations[site.configuration].levels()))
        .collect()
}

pub(super) fn is_against_baseline(claim: &Claim) -> bool {
    matches!(claim.measure, Measure::Change(_, Against::Baseline))
}

pub(super) fn judge(claim: &Claim, run: &Run, baseline: Option<&Baseline>, confidence: f64) -> ClaimResult {
    let findings: Vec<Finding> = match claim.measure.statistic() {
        Some(statistic) if baseline.is_some() || !is_against_baseline(claim) => {
            let test = Test { claim, range: unit_range(claim, statistic, &run.criteria), confidence };
            let judging =
                Judging { test, statistic, run, baseline: baseline.filter(|_| is_against_baseline(claim)) };
            sites(claim, &run.configurations).into_iter().map(|site| judging.finding(site)).collect()
        }
        _ => Vec::new(),
    };
    let outcome = findings.iter().map(|finding| finding.outcome).max().unwrap_or(ClaimOutcome::Inconclusive);
    ClaimResult { claim: claim.text.clone(), outcome, threshold: claim.threshold, findings }
}

pub(super) fn unit_range(
    claim: &Claim,
    statistic: &Statistic,
    criteria: &[Criterion],
) -> RangeInclusive<f64> {
    let (low, high) = values::range(statistic, criteria).into_inner();
    if matches!(claim.measure, Measure::Change(..)) { low - high..=high - low } else { low..=high }
}

struct Judging<'a> {
    test: Test<'a>,
    statistic: &'a Statistic,
    run: &'a Run,
    baseline: Option<&'a Baseline>,
}

impl Judging<'_> {
    fn selected(&self) -> impl Iterator<Item = (usize, &Case)> {
        self.run.cases.iter().enumerate().filter(|(_, case)| selects(&self.test.claim.filters, case))
    }

    fn worths(&self, case: usize, configuration: usize) -> Vec<Worth> {
        let trials = self.run.trials_of(case, configuration).iter();
        trials.map(|trial| values::worth(self.statistic, &self.run.criteria, trial.plain_grades())).collect()
    }

    /// The old side of a change. A trial that met an outage says nothing of the old system, and taking its poor
    /// grade would hide a regression. Nor does an old system that never ran.
    fn old_worths(&self, case: usize, configuration: usize, never_ran: bool) -> Vec<Worth> {
        let trials = self.run.trials_of(case, configuration).iter().zip(self.worths(case, configuration));
        trials
            .map(|(trial, worth)| if trial.outage || never_ran { Worth::Unavailable } else { worth })
            .collect()
    }

    fn finding(&self, site: Site) -> Finding {
        let changed = match self.test.claim.measure {
            Measure::Change(_, Against::Level { factor, .. }) => Some(factor),
            _ => None,
        };
        let label = self.run.configurations[site.configuration].label_without(changed);
        if let Statistic::Spent(aggregate, resource) = self.statistic {
            return self.spending(label, site, *aggregate, *resource);
        }
        let mut evidence = Evidence::new(self.test.claim, values::range(self.statistic, &self.run.criteria));
        let mut lost = 0;
        match (self.baseline, site.old) {
            (Some(baseline), _) => lost = self.add_baseline(&mut evidence, baseline, site.configuration),
            (None, Some(old)) => {
                let mut trials = self.selected().flat_map(|(case, _)| self.run.trials_of(case, old));
                let never_ran = trials.all(|trial| trial.judgments.is_err());
                for (index, case) in self.selected() {
                    evidence.add_change(
                        case,
                        &self.old_worths(index, old, never_ran),
                        &self.worths(index, site.configuration),
                    );
                }
            }
            (None, None) => self
                .selected()
                .for_each(|(index, case)| evidence.add_level(case, &self.worths(index, site.configuration))),
        }
        let units = evidence.units();
        let mut finding = self.test.finding(
            label,
            &units,
            Span::mean(&units),
            evidence.unscored + evidence.not_applicable + evidence.unavailable,
        );
        let falls_short =
            Span::mean(&units).is_none_or(|estimate| self.test.outcome(estimate) != ClaimOutcome::Shown);
        if falls_short && evidence.failures + evidence.unavailable > evidence.unscored {
            finding.remedy = finding.remedy.map(|_| Remedy::FewerSystemErrors);
        }
        let counted = [
            (
                evidence.not_applicable,
                "not applicable, and so counted at both extremes; see `where applicable`",
            ),
            (evidence.left_out, "not applicable, and left out"),
            (
                evidence.old_failures,
                "failed in the old system and took the worst grade, which flatters the change",
            ),
            (
                evidence.unavailable,
                "old trials count as unknown: the fault may be an outage, or one that both sides share",
            ),
            (
                lost,
                "of the baseline's cases were removed or edited, and count as unknown until a new baseline is accepted",
            ),
        ];
        finding.notes.extend(
            counted
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, note)| format!("{count} {note}")),
        );
        finding.notes.extend(self.unseen_failures(&units));
        finding
    }

    /// Pairs on the baseline's cases, and gives how many of them are gone. Those stay in the denominator,
    /// or removing a case that got worse would hide it.
    fn add_baseline(&self, evidence: &mut Evidence<'_>, baseline: &Baseline, configuration: usize) -> usize {
        let Self { run, statistic, test, .. } = self;
        let mut lost = 0;
        for (line, index) in baseline.matched(&run.configurations[configuration].to_string(), &run.cases) {
            let (was, is) = (line.as_case(), index.map(|index| &run.cases[index]));
            if !std::iter::once(&was).chain(is).any(|case| selects(&test.claim.filters, case)) {
                continue;
            }
            let old: Vec<Worth> = line
                .plain_grades(&run.criteria)
                .map(|grades| values::worth(statistic, &run.criteria, grades))
                .collect();
            let unchanged = index.filter(|&index| run.cases[index].digest == line.digest);
            lost += usize::from(unchanged.is_none());
            let new = unchanged.map_or(vec![Worth::Unscored], |index| self.worths(index, configuration));
            evidence.add_change(is.unwrap_or(&was), &old, &new);
        }
        lost
    }

    fn spending(&self, label: String, site: Site, aggregate: Aggregate, resource: Resource) -> Finding {
        let figure = |configuration| {
            let trials: Vec<&TrialRecord> =
                self.selected().flat_map(|(case, _)| self.run.trials_of(case, configuration)).collect();
            spending::figure(aggregate, resource, &trials)
        };
        let (new, unknown) = figure(site.configuration);
        let (estimate, unknown) = match site.old.map(figure) {
            Some((old, also)) => (new.zip(old).map(|(new, old)| new.minus(old)), unknown + also),
            None => (new, unknown),
        };
        let mut finding =
            Finding { units: self.selected().count(), ..self.test.finding(label, &[], estimate, unknown) };
        finding.remedy = finding.remedy.map(|_| Remedy::KnownSpending);
        finding.notes.extend((unknown > 0).then(|| spending::unknown_because(resource).to_owned()));
        finding
    }

    /// A clean sheet is not a rate of zero, so it is reported with the rate that it still allows.
    fn unseen_failures(&self, units: &[Span]) -> Option<String> {
        let claim = self.test.claim;
        let clean = Span::exactly(if claim.comparison.wants_high() { 1.0 } else { 0.0 });
        if !matches!(claim.measure, Measure::Level(Statistic::Share(_)))
            || units.iter().any(|unit| *unit != clean)
        {
            return None;
        }
        let clusters: std::collections::HashSet<_> =
            self.selected().filter_map(|(_, case)| case.cluster.as_ref()).collect();
        let count = if clusters.is_empty() { units.len() } else { clusters.len().min(units.len()) };
        let allowed = crate::stats::clopper_pearson(0, count as u64, self.test.confidence)?.upper;
        Some(format!("no failure in {count} still allows a failure rate of {:.1}%", 100.0 * allowed))
    }
}
