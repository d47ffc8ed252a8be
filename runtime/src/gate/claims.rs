//! Judges one claim in every configuration that it covers.

use std::ops::RangeInclusive;

use gradus_core::claim::{Against, Aggregate, Claim, Measure, Resource, Statistic, covers};

use super::baseline::{Baseline, BaselineName, Baselines, Line};
use super::decide::Test;
use super::evidence::{Evidence, Unit};
use super::values::{self, Span, Worth, selects};
use super::{ClaimOutcome, ClaimResult, Finding, Remedy, audited, spending};
use crate::audit::Audit;
use crate::rubric::Criterion;
use crate::run::{Configuration, Order, Rank, Run, pairs};

/// Where a claim is judged: a configuration, and for a change between levels, the one that it is compared with.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub configuration: usize,
    pub old: Option<usize>,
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

pub(super) fn baseline_of(claim: &Claim) -> Option<BaselineName> {
    matches!(claim.measure, Measure::Change(_, Against::Baseline))
        .then(|| BaselineName(claim.baseline_name.clone()))
}

/// `None` if the claim needs none, or its own cannot be used.
pub(super) fn own_baseline<'a>(claim: &Claim, baselines: &'a Baselines) -> Option<&'a Baseline> {
    baselines.get(&baseline_of(claim)?)
}

/// Whether it says how well the judge must agree with people.
pub(super) fn is_on_agreement(claim: &Claim, criteria: &[Criterion]) -> bool {
    matches!(claim.measure, Measure::Agreement { among_people: false, .. }) && !claim.audits_a_check(criteria)
}

/// The start of a random order, on which a claim is judged before the other cases have run.
#[derive(Clone, Copy)]
pub(super) struct Prefix<'a> {
    pub order: &'a Order,
    pub last: Rank,
}

pub(super) fn judge(
    claim: &Claim,
    run: &Run,
    audit: &Audit,
    baseline: Option<&Baseline>,
    confidence: f64,
) -> ClaimResult {
    if claim.measure.is_about_the_judge() {
        return result(claim, Vec::from_iter(audited::finding(claim, run, audit, confidence)));
    }
    result(
        claim,
        Assessment::new(claim, run, baseline, confidence).map(|it| it.findings(audit)).unwrap_or_default(),
    )
}

/// For a claim that can stop early. Without a prefix, it takes every case that the claim covers.
pub(super) fn judge_prefix(
    claim: &Claim,
    run: &Run,
    baseline: Option<&Baseline>,
    confidence: f64,
    prefix: Option<Prefix<'_>>,
) -> ClaimResult {
    let assessment =
        Assessment::new(claim, run, baseline, confidence).map(|whole| Assessment { prefix, ..whole });
    result(claim, assessment.map(|it| it.findings(&Audit::default())).unwrap_or_default())
}

pub(super) fn unjudged(claim: &Claim, reason: &str) -> ClaimResult {
    result(claim, vec![Finding { notes: vec![reason.to_owned()], ..Finding::empty(String::new()) }])
}

pub(super) fn worst_outcome(findings: &[Finding]) -> ClaimOutcome {
    findings.iter().map(|finding| finding.outcome).max().unwrap_or(ClaimOutcome::Inconclusive)
}

fn result(claim: &Claim, findings: Vec<Finding>) -> ClaimResult {
    ClaimResult {
        claim: claim.text.clone(),
        outcome: worst_outcome(&findings),
        threshold: claim.threshold,
        floor: claim.comparison.wants_high(),
        findings,
        baseline: baseline_of(claim),
        is_about_the_judge: claim.measure.is_about_the_judge(),
        is_on_a_share: claim.measure.statistic().and_then(Statistic::event).is_some(),
    }
}

/// The baseline's lines that the claim covers in a configuration, each with its case's position if that is still there.
/// Those that are gone stay in the denominator, or removing a case that got worse would hide it.
pub(super) fn paired_lines<'a>(
    claim: &Claim,
    run: &Run,
    baseline: &'a Baseline,
    configuration: usize,
) -> Vec<(&'a Line, Option<usize>)> {
    let mut lines = baseline.matched(&run.configurations[configuration].to_string(), &run.cases);
    lines.retain(|(line, case)| {
        selects(&claim.filters, &line.as_case())
            || case.is_some_and(|case| selects(&claim.filters, &run.cases[case]))
    });
    lines
}

/// The values that a unit of evidence can have.
pub(super) fn unit_range(claim: &Claim, criteria: &[Criterion]) -> RangeInclusive<f64> {
    let range = match (claim.measure.agreement(), claim.measure.statistic()) {
        (_, Some(statistic)) => values::range(statistic, criteria),
        (Some((metric, criterion)), None) => metric.range(&criteria[criterion]),
        (None, None) => 0.0..=1.0,
    };
    let (low, high) = range.into_inner();
    if claim.measure.is_paired() { low - high..=high - low } else { low..=high }
}

pub(super) struct Assessment<'a> {
    pub test: Test<'a>,
    pub statistic: &'a Statistic,
    pub run: &'a Run,
    baseline: Option<&'a Baseline>,
    prefix: Option<Prefix<'a>>,
}

impl<'a> Assessment<'a> {
    /// `None` if the claim lacks its baseline.
    fn new(claim: &'a Claim, run: &'a Run, baseline: Option<&'a Baseline>, confidence: f64) -> Option<Self> {
        Some(Self {
            test: Test { claim, range: unit_range(claim, &run.criteria), confidence },
            statistic: claim.measure.statistic()?,
            run,
            baseline: if baseline_of(claim).is_some() { Some(baseline?) } else { None },
            prefix: None,
        })
    }

    fn findings(&self, audit: &Audit) -> Vec<Finding> {
        let sites = sites(self.test.claim, &self.run.configurations);
        sites.into_iter().filter_map(|site| self.finding(site, audit)).collect()
    }

    fn is_reached(&self, rank: impl FnOnce(&Order) -> Rank) -> bool {
        self.prefix.is_none_or(|prefix| rank(prefix.order) <= prefix.last)
    }

    /// The positions of the cases that the claim covers.
    pub(super) fn selected(&self) -> impl Iterator<Item = usize> {
        let reached = (0..self.run.cases.len()).filter(|case| self.is_reached(|order| order.rank(*case)));
        reached.filter(|case| selects(&self.test.claim.filters, &self.run.cases[*case]))
    }

    fn finding(&self, site: Site, audit: &Audit) -> Option<Finding> {
        let changed = match self.test.claim.measure {
            Measure::Change(_, Against::Level { factor, .. }) => Some(factor),
            _ => None,
        };
        let label = self.run.configurations[site.configuration].label_without(changed);
        if let Statistic::Spent(aggregate, resource) = self.statistic {
            return Some(self.spending(label, site, *aggregate, *resource));
        }
        if self.test.claim.corrected {
            return Some(self.corrected(label, site, audit.marking.as_ref()?));
        }
        let evidence = match self.baseline {
            Some(baseline) => self.against_baseline(baseline, site.configuration),
            None => self.evidence(site, self.selected(), |trials| trials),
        };
        if self.test.claim.no_worse {
            return Some(self.test.no_worse(label, &evidence));
        }
        if self.prefix.is_some() {
            return Some(self.test.weigh_so_far(label, &evidence));
        }
        let mut finding = self.test.weigh(label, &evidence);
        finding.notes.extend(self.unseen_failures(&evidence));
        Some(finding)
    }

    /// The evidence of these cases, from the trials that `take` leaves of each.
    pub(super) fn evidence(
        &self,
        site: Site,
        cases: impl Iterator<Item = usize>,
        take: fn(Vec<Worth>) -> Vec<Worth>,
    ) -> Evidence<'a> {
        let mut evidence = Evidence::new(self.test.claim, values::range(self.statistic, &self.run.criteria));
        for case in cases {
            let worths = |configuration| take(Worth::of_case(self.run, case, configuration, self.statistic));
            let (unit, new) = (Unit::of(&self.run.cases, case), worths(site.configuration));
            match site.old {
                Some(old) => evidence.add_change(unit, &worths(old), &new),
                None => evidence.add_level(unit, &new),
            }
        }
        evidence
    }

    fn against_baseline(&self, baseline: &'a Baseline, configuration: usize) -> Evidence<'a> {
        let Self { run, statistic, test, .. } = self;
        let mut evidence = Evidence::new(test.claim, values::range(statistic, &run.criteria));
        for (number, (line, index)) in
            paired_lines(test.claim, run, baseline, configuration).into_iter().enumerate()
        {
            if !self.is_reached(|order| {
                index.map_or_else(|| order.rank_of(&line.as_case()), |case| order.rank(case))
            }) {
                continue;
            }
            let old: Vec<Worth> = line
                .plain_grades(&run.criteria)
                .map(|grades| values::worth(statistic, &run.criteria, grades))
                .collect();
            evidence.gaps.unscored_in_baseline +=
                old.iter().filter(|worth| **worth == Worth::Unscored).count();
            let unchanged = index.filter(|&index| run.cases[index].digest == line.digest);
            let new = unchanged
                .map_or(vec![Worth::Lost], |index| Worth::of_case(run, index, configuration, statistic));
            let unit = match index {
                Some(index) => Unit::of(&run.cases, index),
                None => line.cluster.as_deref().map_or(Unit::Case(run.cases.len() + number), Unit::Cluster),
            };
            evidence.add_change(unit, &old, &new);
        }
        evidence
    }

    fn spending(&self, label: String, site: Site, aggregate: Aggregate, resource: Resource) -> Finding {
        let figure = |configuration| {
            let trials = self.selected().flat_map(|case| self.run.records_of(case, configuration));
            spending::figure(aggregate, resource, trials)
        };
        let (new, unknown) = figure(site.configuration);
        let (estimate, unknown) = match site.old.map(figure) {
            Some((old, also)) => (new.zip(old).map(|(new, old)| new.minus(old)), unknown + also),
            None => (new, unknown),
        };
        let mut finding = self.test.finding(label, estimate, None);
        (finding.units, finding.unknown) = (self.selected().count(), unknown);
        if finding.outcome == ClaimOutcome::Inconclusive {
            finding.remedy = Some(Remedy::KnownSpending);
        }
        if unknown > 0 {
            finding.notes.push(spending::unknown_because(resource).to_owned());
        }
        finding
    }

    /// A clean sheet is not a rate of zero, so it is reported with the rate that it still allows.
    fn unseen_failures(&self, evidence: &Evidence<'_>) -> Option<String> {
        let (claim, units) = (self.test.claim, evidence.unit_values());
        let clean = Span::exactly(if claim.comparison.wants_high() { 1.0 } else { 0.0 });
        if !matches!(claim.measure, Measure::Level(Statistic::Share(_) | Statistic::Repeated { .. }))
            || units.iter().any(|unit| *unit != clean)
        {
            return None;
        }
        let count = units.len();
        let allowed = crate::stats::clopper_pearson(0, count as u64, self.test.confidence)?.upper;
        Some(format!("no failure in {count} still allows a failure rate of {:.1}%", 100.0 * allowed))
    }
}
