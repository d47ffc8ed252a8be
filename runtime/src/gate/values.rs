//! From grades to one value for each unit of evidence, bounded where grades are missing.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use gradus_core::claim::{Claim, Comparison, Event, Filter, Statistic};

use crate::rubric::{Criterion, Grade, passed};
use crate::run::Case;

/// The least and the most that a value can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn exactly(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub fn over(range: &RangeInclusive<f64>) -> Self {
        Self { low: *range.start(), high: *range.end() }
    }

    pub fn minus(self, old: Self) -> Self {
        Self { low: self.low - old.high, high: self.high - old.low }
    }

    pub fn mean(spans: &[Self]) -> Option<Self> {
        let mean = |end: fn(&Self) -> f64| spans.iter().map(end).sum::<f64>() / spans.len() as f64;
        (!spans.is_empty()).then(|| Self { low: mean(|span| span.low), high: mean(|span| span.high) })
    }
}

/// What one trial contributes to a statistic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Worth {
    Known(f64),
    Unscored,
    NotApplicable,
    SystemFailed,
    /// The old side of a change failed, in a way that says nothing of how good it is.
    Unavailable,
}

pub(super) fn selects(filters: &[Filter], case: &Case) -> bool {
    filters.iter().all(|filter| match filter {
        Filter::Tag { tag, equal } => case.tags.contains(tag) == *equal,
        Filter::Level { .. } | Filter::Applicable => true,
    })
}

/// The values that one trial can have.
pub(super) fn range(statistic: &Statistic, criteria: &[Criterion]) -> RangeInclusive<f64> {
    match statistic {
        Statistic::Mean(criterion) => criteria[*criterion].scale.range().unwrap_or(0.0..=1.0),
        Statistic::Share(_) => 0.0..=1.0,
        Statistic::Spent(..) => 0.0..=f64::INFINITY,
    }
}

/// `grades` has an entry for each criterion, or is `None` if the system failed.
pub(super) fn worth(
    statistic: &Statistic,
    criteria: &[Criterion],
    grades: Option<Vec<Option<&Grade>>>,
) -> Worth {
    let Some(grades) = grades else {
        return Worth::SystemFailed;
    };
    let counted = |happened: Option<bool>| happened.map(|happened| f64::from(u8::from(happened)));
    let Some(index) = statistic.criterion() else {
        return counted(passed(criteria.iter().zip(grades))).map_or(Worth::Unscored, Worth::Known);
    };
    let (criterion, Some(grade)) = (&criteria[index], grades.get(index).copied().flatten()) else {
        return Worth::Unscored;
    };
    let value = match statistic {
        Statistic::Share(Event::Grade(_, comparison, other)) => {
            counted(compares(criterion, grade, *comparison, other))
        }
        Statistic::Share(_) => counted(criterion.passes(grade)),
        Statistic::Mean(_) | Statistic::Spent(..) => criterion.scale.value(grade),
    };
    value.map_or(
        if *grade == Grade::NotApplicable { Worth::NotApplicable } else { Worth::Unscored },
        Worth::Known,
    )
}

fn compares(criterion: &Criterion, grade: &Grade, comparison: Comparison, other: &Grade) -> Option<bool> {
    // `!= Wrong` must not count "not applicable" as a success.
    if *grade == Grade::NotApplicable && *other != Grade::NotApplicable {
        return None;
    }
    if !comparison.is_ordered() {
        return Some((grade == other) == (comparison == Comparison::Equal));
    }
    Some(comparison.holds(criterion.scale.value(grade)?, criterion.scale.value(other)?))
}

/// The evidence for one finding, gathered case by case.
pub(super) struct Evidence<'a> {
    claim: &'a Claim,
    range: RangeInclusive<f64>,
    /// Each case's unit of evidence, and its value.
    cases: Vec<(String, Span)>,
    pub unscored: usize,
    pub not_applicable: usize,
    pub left_out: usize,
    pub old_failures: usize,
    pub unavailable: usize,
    /// The system's failures, on either side.
    pub failures: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(claim: &'a Claim, range: RangeInclusive<f64>) -> Self {
        Self {
            claim,
            range,
            cases: Vec::new(),
            unscored: 0,
            not_applicable: 0,
            left_out: 0,
            old_failures: 0,
            unavailable: 0,
            failures: 0,
        }
    }

    fn applicable_only(&self) -> bool {
        self.claim.filters.contains(&Filter::Applicable)
    }

    pub fn add_level(&mut self, case: &Case, trials: &[Worth]) {
        if let Some(value) = self.mean(trials, self.applicable_only()) {
            self.cases.push((case.unit(), value));
        }
    }

    pub fn add_change(&mut self, case: &Case, old: &[Worth], new: &[Worth]) {
        // When both sides fail, the fault may be one that they share, and "no worse" would say nothing.
        let both_failed = new.contains(&Worth::SystemFailed);
        let old: Vec<Worth> = old
            .iter()
            .map(
                |&worth| if both_failed && worth == Worth::SystemFailed { Worth::Unavailable } else { worth },
            )
            .collect();
        self.old_failures += old.iter().filter(|worth| **worth == Worth::SystemFailed).count();
        // Only the old side decides whether a case applies, or the new one could drop its bad cases.
        let skip_new = self.applicable_only() && old.contains(&Worth::NotApplicable);
        if let Some(old) = self.mean(&old, self.applicable_only()) {
            let new = self.mean(new, skip_new).or_else(|| self.mean(new, false));
            self.cases.extend(new.map(|new| (case.unit(), new.minus(old))));
        }
    }

    /// A case's value: the mean of its repeats.
    fn mean(&mut self, trials: &[Worth], skip_not_applicable: bool) -> Option<Span> {
        let anything = Span::over(&self.range);
        let mut spans = Vec::with_capacity(trials.len());
        for worth in trials {
            match worth {
                Worth::Known(value) => spans.push(Span::exactly(*value)),
                // The worst grade is the one that counts against the claim, so a crash never helps a ceiling.
                Worth::SystemFailed => {
                    self.failures += 1;
                    spans.push(Span::exactly(if self.claim.comparison.wants_high() {
                        anything.low
                    } else {
                        anything.high
                    }));
                }
                Worth::NotApplicable if skip_not_applicable => self.left_out += 1,
                Worth::NotApplicable => {
                    self.not_applicable += 1;
                    spans.push(anything);
                }
                Worth::Unavailable => {
                    self.unavailable += 1;
                    spans.push(anything);
                }
                Worth::Unscored => {
                    self.unscored += 1;
                    spans.push(anything);
                }
            }
        }
        Span::mean(&spans)
    }

    /// How many values count at both extremes.
    pub fn unknown(&self) -> usize {
        self.unscored + self.not_applicable + self.unavailable
    }

    /// One value for each case.
    pub fn cases(&self) -> Vec<Span> {
        self.cases.iter().map(|(_, span)| *span).collect()
    }

    /// One value for each cluster, or for each case that has none.
    pub fn keyed_units(&self) -> BTreeMap<&str, Span> {
        let mut cases: Vec<(&str, Span)> =
            self.cases.iter().map(|(unit, span)| (unit.as_str(), *span)).collect();
        cases.sort_by_key(|(unit, _)| *unit);
        let mean =
            |unit: &[(&str, Span)]| Span::mean(&unit.iter().map(|(_, span)| *span).collect::<Vec<_>>());
        cases
            .chunk_by(|one, other| one.0 == other.0)
            .filter_map(|unit| Some((unit[0].0, mean(unit)?)))
            .collect()
    }

    /// The values that the claim is judged on. `observed` makes no inference, so it keeps the cases.
    pub fn units(&self) -> Vec<Span> {
        if self.claim.observed { self.cases() } else { self.keyed_units().into_values().collect() }
    }
}
