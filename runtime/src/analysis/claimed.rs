//! What the claims' bounds say of the changes that the effects also speak of.

use gradus_core::claim::{self, Against, Claim, Event, Filter, Statistic};

use super::Measure;
use super::grades::Grades;
use crate::run::{Run, pairs};
use crate::stats::Interval;

/// A claim, with its interval in each configuration, or each pair of them, under the label that its finding has.
pub(crate) struct ClaimIntervals<'a> {
    pub claim: &'a Claim,
    pub intervals: Vec<(&'a str, Interval)>,
}

/// What a claim's bounds say of two configurations that differ in one factor.
pub(super) struct ClaimedChange<'a> {
    pub claim: &'a Claim,
    statistic: &'a Statistic,
    pub factor: usize,
    /// The configuration with the factor's earlier level.
    pub earlier: usize,
    pub later: usize,
    /// 1 if they show that the claim's statistic is higher in the later one, -1 if lower, and 0 if they allow no change.
    pub direction: f64,
}

impl<'a> ClaimedChange<'a> {
    pub fn all(run: &Run, claims: &[ClaimIntervals<'a>]) -> Vec<Self> {
        let mut changes = Vec::new();
        for ClaimIntervals { claim, intervals } in claims {
            let Some(statistic) = claim.measure.statistic() else { continue };
            let interval = |configuration: usize, without: Option<usize>| {
                let label = run.configurations[configuration].label_without(without);
                intervals.iter().find(|(other, _)| *other == label).map(|(_, interval)| *interval)
            };
            let mut add = |factor: usize, old: usize, new: usize, direction: f64| {
                let level = |configuration: usize| run.configurations[configuration].levels()[factor];
                let (earlier, later, direction) =
                    if level(old) < level(new) { (old, new, direction) } else { (new, old, -direction) };
                changes.push(Self { claim, statistic, factor, earlier, later, direction });
            };
            match claim.measure {
                claim::Measure::Change(_, Against::Level { factor, from, to }) => {
                    for (old, new) in pairs(&run.configurations, factor, from, to) {
                        if let Some(Interval { lower, upper }) = interval(new, Some(factor)) {
                            add(factor, old, new, f64::from(lower > 0.0) - f64::from(upper < 0.0));
                        }
                    }
                }
                // Intervals that do not meet show a change. Those that meet say nothing, since they are not paired.
                claim::Measure::Level(_) => {
                    let found: Vec<(usize, Interval)> = (0..run.configurations.len())
                        .filter_map(|it| Some((it, interval(it, None)?)))
                        .collect();
                    for &(low, below) in &found {
                        for &(high, _) in found.iter().filter(|(_, above)| above.lower > below.upper) {
                            if let [factor] = differing_factors(run, low, high)[..] {
                                add(factor, low, high, 1.0);
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        changes
    }

    /// Whether the claim reads this criterion, alone or among others.
    pub fn reads(&self, grades: &Grades) -> bool {
        match self.statistic {
            Statistic::Share(Event::Passed) => grades.criterion.can_fail(),
            statistic => statistic.criterion() == Some(grades.index),
        }
    }

    /// Whether the claim is on passing several criteria at once.
    pub fn is_overall(&self, run: &Run) -> bool {
        *self.statistic == Statistic::Share(Event::Passed)
            && run.criteria.iter().filter(|criterion| criterion.can_fail()).nth(1).is_some()
    }

    /// Whether the claim rests on the judge's grades of every case, as the effects do.
    pub fn takes_every_case(&self) -> bool {
        !self.claim.corrected && !self.claim.filters.iter().any(|filter| matches!(filter, Filter::Tag { .. }))
    }

    /// The direction in terms of `measure`. `None` unless the claim is on that measure, or on its complement.
    pub fn direction_of(&self, measure: &Measure, grades: &Grades) -> Option<f64> {
        let (criterion, scale) = (grades.criterion, &grades.criterion.scale);
        let event = match (self.statistic, measure) {
            (Statistic::Mean(_), Measure::Mean) => return Some(self.direction),
            (Statistic::Share(event), _) if *measure != Measure::Mean && !self.is_overall(grades.run) => {
                event
            }
            _ => return None,
        };
        let mut alike = Vec::new();
        for (grade, is_counted) in grades.counted_by(measure) {
            let happens = match event {
                Event::Grade(_, comparison, other) if comparison.is_ordered() => {
                    comparison.holds(scale.value(grade)?, scale.value(other)?)
                }
                Event::Grade(_, comparison, other) => {
                    (grade == other) == (*comparison == claim::Comparison::Equal)
                }
                Event::Passed | Event::Passes(_) => criterion.passes(grade)?,
            };
            alike.push(happens == is_counted);
        }
        alike.dedup();
        match alike[..] {
            [true] => Some(self.direction),
            [false] => Some(-self.direction),
            _ => None,
        }
    }
}

/// The factors in which two configurations differ.
pub(super) fn differing_factors(run: &Run, one: usize, other: usize) -> Vec<usize> {
    let (one, other) = (run.configurations[one].levels(), run.configurations[other].levels());
    (0..one.len()).filter(|&factor| one[factor] != other[factor]).collect()
}
