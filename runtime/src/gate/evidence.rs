//! The evidence for one finding: a value for each case, and a tally of what is not known.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use gradus_core::claim::{Claim, Filter, Statistic};

use super::decide::Test;
use super::values::{Span, Worth};
use crate::run::Case;
use crate::sorting::grouped;

/// A unit of evidence: a cluster, or a case that has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit<'a> {
    Case(usize),
    Cluster(&'a str),
}

impl<'a> Unit<'a> {
    pub fn of(cases: &'a [Case], position: usize) -> Self {
        cases[position].cluster.as_deref().map_or(Self::Case(position), Self::Cluster)
    }
}

/// The mean of a unit's cases, and how many it has.
#[derive(Clone, Copy)]
pub(super) struct UnitValue {
    pub mean: Span,
    pub cases: usize,
}

/// How many trials gave no value, by the reason.
#[derive(Clone, Copy, Default)]
pub(super) struct Gaps {
    pub unscored: usize,
    pub outages: usize,
    pub not_applicable: usize,
    /// Not applicable, under `where applicable`.
    pub left_out: usize,
    /// The system's failures, which take the worst grade.
    pub failures: usize,
    /// The system's failures on the old side of a change, which are unknown.
    pub old_failures: usize,
    /// The baseline's cases that were removed or edited.
    pub lost: usize,
    /// The repeats that `always` or `ever` needs, and that a case lacks.
    pub missing_repeats: usize,
    /// How many of the unscored are the baseline's.
    pub unscored_in_baseline: usize,
}

impl Gaps {
    /// How many values count at both extremes.
    pub fn unknown(self) -> usize {
        self.unscored
            + self.outages
            + self.not_applicable
            + self.old_failures
            + self.lost
            + self.missing_repeats
    }
}

pub(super) struct Evidence<'a> {
    claim: &'a Claim,
    /// The values that one trial can have.
    range: RangeInclusive<f64>,
    values: Vec<Span>,
    units: Vec<Unit<'a>>,
    pub gaps: Gaps,
    /// Whether a gap could hide a case that counts against the claim.
    pub has_obstacle: bool,
    /// In a change, the sum over the cases of how far each could have fallen.
    room_to_fall: f64,
    /// In a change, how many cases have no value that was measured on the new side.
    pub unmeasured: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(claim: &'a Claim, range: RangeInclusive<f64>) -> Self {
        Self {
            claim,
            range,
            values: Vec::new(),
            units: Vec::new(),
            gaps: Gaps::default(),
            has_obstacle: false,
            room_to_fall: 0.0,
            unmeasured: 0,
        }
    }

    fn applicable_only(&self) -> bool {
        self.claim.filters.contains(&Filter::Applicable)
    }

    fn add(&mut self, unit: Unit<'a>, value: Span) {
        self.units.push(unit);
        self.values.push(value);
    }

    pub fn add_level(&mut self, unit: Unit<'a>, trials: &[Worth]) {
        if let Some(value) = self.case_value(trials, self.applicable_only()) {
            self.add(unit, value);
        }
    }

    pub fn add_change(&mut self, unit: Unit<'a>, old: &[Worth], new: &[Worth]) {
        // The worst grade on the old side would hide a regression, and a crash may be a bad day like any other.
        let unknown_if_failed =
            |worth: &Worth| if *worth == Worth::SystemFailed { Worth::OldSystemFailed } else { *worth };
        let old: Vec<Worth> = old.iter().map(unknown_if_failed).collect();
        let had_obstacle = self.has_obstacle;
        // Only the old side decides whether a case applies, or the new one could drop its bad cases.
        let Some(before) = self.case_value(&old, self.applicable_only()) else { return };
        let skip_new = self.applicable_only() && old.contains(&Worth::NotApplicable);
        let Some(after) = self.case_value(new, skip_new).or_else(|| self.case_value(new, false)) else {
            return;
        };
        // Whatever the old side was, it was no better.
        if after == Span::exactly(Span::over(&self.range).best(self.claim)) {
            self.has_obstacle = had_obstacle;
        }
        let change = after.minus(before);
        let may_not_apply =
            self.applicable_only() && !old.iter().any(|worth| matches!(worth, Worth::Known(_)));
        if may_not_apply && Test::meets(self.claim, change.worst(self.claim)) {
            return;
        }
        self.unmeasured += usize::from(!new.iter().any(|worth| matches!(worth, Worth::Known(_))));
        self.room_to_fall += (before.best(self.claim) - Span::over(&self.range).worst(self.claim)).abs();
        self.add(unit, change);
    }

    /// The largest mean drop that the old side allows.
    pub fn largest_drop(&self) -> f64 {
        self.room_to_fall / self.values.len() as f64
    }

    /// A case's value: the mean of its repeats, or their pass^k or pass@k.
    fn case_value(&mut self, trials: &[Worth], skip_not_applicable: bool) -> Option<Span> {
        let anything = Span::over(&self.range);
        let mut spans = Vec::with_capacity(trials.len());
        for worth in trials {
            let (count, span) = match worth {
                Worth::Known(value) => {
                    spans.push(Span::exactly(*value));
                    continue;
                }
                Worth::NotApplicable if skip_not_applicable => {
                    self.gaps.left_out += 1;
                    continue;
                }
                // The worst grade is the one that counts against the claim, so a crash never helps a ceiling.
                Worth::SystemFailed => (&mut self.gaps.failures, Span::exactly(anything.worst(self.claim))),
                Worth::OldSystemFailed => (&mut self.gaps.old_failures, anything),
                Worth::NotApplicable => (&mut self.gaps.not_applicable, anything),
                Worth::Unscored => (&mut self.gaps.unscored, anything),
                Worth::Outage => (&mut self.gaps.outages, anything),
                Worth::Lost => (&mut self.gaps.lost, anything),
            };
            *count += 1;
            self.has_obstacle = true;
            spans.push(span);
        }
        let Some(&Statistic::Repeated { quantifier, tries, .. }) = self.claim.measure.statistic() else {
            return Span::mean(&spans);
        };
        if spans.is_empty() {
            return None;
        }
        // Too few of the repeats apply, or a baseline has too few. A lost case has been counted already.
        if let missing @ 1.. = (tries as usize).saturating_sub(spans.len()) {
            self.gaps.missing_repeats += if trials == [Worth::Lost] { 0 } else { missing };
            self.has_obstacle = true;
            spans.resize(tries as usize, anything);
        }
        Span::over_tries(&spans, quantifier, tries)
    }

    /// One value for each case.
    pub fn cases(&self) -> &[Span] {
        &self.values
    }

    fn is_clustered(&self) -> bool {
        self.units.iter().any(|unit| matches!(unit, Unit::Cluster(_)))
    }

    pub fn by_unit(&self) -> BTreeMap<Unit<'a>, UnitValue> {
        let groups = grouped(self.units.iter().copied().zip(self.values.iter().copied()).collect());
        let value = |(unit, cases): (Unit<'a>, Vec<Span>)| {
            Some((unit, UnitValue { mean: Span::mean(&cases)?, cases: cases.len() }))
        };
        groups.into_iter().filter_map(value).collect()
    }

    /// One value for each unit.
    pub fn unit_values(&self) -> Cow<'_, [Span]> {
        if self.is_clustered() {
            self.by_unit().values().map(|unit| unit.mean).collect()
        } else {
            Cow::Borrowed(&self.values)
        }
    }

    /// The values that the claim is judged on. `observed` makes no inference, so it keeps the cases.
    pub fn judged_values(&self) -> Cow<'_, [Span]> {
        if self.claim.observed { Cow::Borrowed(&self.values) } else { self.unit_values() }
    }

    /// Whether the mean of the units can differ from that of the cases.
    pub fn has_unequal_units(&self) -> bool {
        let sizes = || self.by_unit().into_values().map(|unit| unit.cases);
        self.is_clustered() && sizes().min() != sizes().max()
    }
}
