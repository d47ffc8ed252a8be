//! Claims about what people would say, from a sample that was stratified by the judge's verdicts.

use std::collections::BTreeMap;

use super::claims::{Assessment, Site};
use super::evidence::{Evidence, Unit};
use super::shortfall::Shortfall;
use super::values::Span;
use super::{ClaimOutcome, Finding, Remedy};
use crate::audit::{Marking, MarkingStep};
use crate::sorting::grouped;
use crate::stats::{Interval, Stratum, stratified_bounds, stratified_mean};

/// The units that a claim covers.
#[derive(Default)]
struct Population {
    /// By stratum, how many cases each unit has, and people's value for it if it was drawn.
    strata: BTreeMap<Option<usize>, Vec<(usize, Option<Span>)>>,
    /// In a change, how many cases each unit has whose old and new answers are the same.
    identical: Vec<usize>,
}

impl Assessment<'_> {
    /// `strata` has each case's, and `people` is their evidence on the sample.
    pub(super) fn stratified(
        &self,
        label: String,
        site: Site,
        [judged, people]: [&Evidence<'_>; 2],
        strata: &[Option<usize>],
        shortfall: Shortfall,
        marking: &Marking,
    ) -> Finding {
        let population = self.population(site, people, strata);
        if population.strata.contains_key(&None) {
            let reason =
                "not corrected: identical answers were left unmarked, and this claim needs some of them";
            return Finding::refused(label, reason.to_owned(), marking.next_step);
        }
        let (range, zeros) = (&self.test.range, population.identical.len());
        let (lows, highs) = (population.values(|span| span.low), population.values(|span| span.high));
        let bounds = |strata| stratified_bounds(strata, zeros, range.clone(), self.test.confidence);
        let (marked, units) = (population.marked().count(), population.strata.values().flatten().count());
        let Some((low, high)) = bounds(&lows).zip(bounds(&highs)) else {
            return Finding::refused(
                label,
                format!("{marked} marked cases are too few to correct by"),
                marking.next_step,
            );
        };
        let estimate = Span {
            low: stratified_mean(&lows, zeros, *range.start()),
            high: stratified_mean(&highs, zeros, *range.end()),
        };
        let (estimate, interval) =
            shortfall.widen(estimate, Interval { lower: low.lower, upper: high.upper }, range);
        let estimate = Some(estimate);
        let mut finding = self.test.finding(label, estimate, Some(interval));
        (finding.units, finding.unknown) = (units + zeros, people.gaps.unknown().max(judged.gaps.outages));
        // The judge's grades play no part but through the strata, so an outage outside the sample would go unseen.
        if judged.gaps.outages > 0 {
            finding.outcome = ClaimOutcome::Inconclusive;
        }
        if finding.outcome == ClaimOutcome::Inconclusive {
            finding.excusable = self.test.may_excuse(estimate, people) && !judged.has_obstacle;
            finding.outlook.marking =
                Some(if marked == units { MarkingStep::AddCases } else { marking.next_step });
            finding.remedy = judged.gaps.first_remedy().or(Some(Remedy::MoreMarks));
        }
        if judged.has_unequal_units() {
            self.test.guard_clusters(&mut finding, estimate, Some(population.over_cases(Span::over(range))));
        }
        let alone = Span::mean(&judged.unit_values()).map_or(0.0, |mean| mean.worst(self.test.claim));
        finding.notes.push(format!(
            "corrected by {marked} marked at random within the judge's verdicts; the judge alone gives {alone:.3}"
        ));
        finding
            .notes
            .extend((zeros > 0).then(|| format!("{zeros} have identical answers, and need no mark")));
        finding
    }

    fn population(&self, site: Site, people: &Evidence<'_>, strata: &[Option<usize>]) -> Population {
        let run = self.run;
        let units = grouped(self.selected().map(|case| (Unit::of(&run.cases, case), case)).collect());
        let is_identical = |case: &usize| {
            site.old.is_some_and(|old| {
                let items = run.first_items(*case);
                items[old].is_some() && items[old] == items[site.configuration]
            })
        };
        let (marked, mut population) = (people.by_unit(), Population::default());
        for (unit, cases) in units {
            if cases.iter().all(is_identical) {
                population.identical.push(cases.len());
            } else {
                let value = marked.get(&unit).map(|value| value.mean);
                population.strata.entry(strata[cases[0]]).or_default().push((cases.len(), value));
            }
        }
        population
    }
}

impl Population {
    fn marked(&self) -> impl Iterator<Item = Span> {
        self.strata.values().flatten().filter_map(|(_, value)| *value)
    }

    fn values(&self, end: fn(Span) -> f64) -> Vec<Stratum> {
        let stratum = |units: &Vec<(usize, Option<Span>)>| {
            Stratum::new(units.len(), units.iter().filter_map(|(_, value)| value.map(end)))
        };
        self.strata.values().map(stratum).collect()
    }

    /// The mean with every case weighing the same. A stratum without marks counts as `anything`.
    fn over_cases(&self, anything: Span) -> Span {
        let mut values = vec![Span::exactly(0.0); self.identical.iter().sum()];
        for units in self.strata.values() {
            let of_cases = |(cases, value): &(usize, Option<Span>)| value.map(|value| vec![value; *cases]);
            let mean = Span::mean(&units.iter().filter_map(of_cases).flatten().collect::<Vec<_>>());
            values.extend(vec![mean.unwrap_or(anything); units.iter().map(|(cases, _)| cases).sum()]);
        }
        Span::mean(&values).unwrap_or(anything)
    }
}
