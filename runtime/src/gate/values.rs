//! From a trial's grades to its value, which is a span where grades are missing.

use std::ops::RangeInclusive;

use gradus_core::claim::{Claim, Comparison, Event, Filter, Quantifier, Statistic};

use crate::rubric::{Criterion, Grade, passed};
use crate::run::{Case, Outline, Run};
use crate::stats::all_pass;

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

    /// The end that is least favourable to the claim.
    pub fn worst(self, claim: &Claim) -> f64 {
        if claim.comparison.wants_high() { self.low } else { self.high }
    }

    pub fn best(self, claim: &Claim) -> f64 {
        if claim.comparison.wants_high() { self.high } else { self.low }
    }

    pub fn minus(self, old: Self) -> Self {
        Self { low: self.low - old.high, high: self.high - old.low }
    }

    /// pass^k or pass@k of a case, from whether the event happened in each repeat. `None` with fewer repeats than tries.
    pub fn over_tries(repeats: &[Self], quantifier: Quantifier, tries: u32) -> Option<Self> {
        let count = repeats.len() as u32;
        let chance = |end: fn(&Self) -> f64| {
            let happened = repeats.iter().map(end).sum::<f64>() as u32;
            match quantifier {
                Quantifier::Always => all_pass(happened, count, tries),
                Quantifier::Ever => Some(1.0 - all_pass(count - happened, count, tries)?),
            }
        };
        Some(Self { low: chance(|span| span.low)?, high: chance(|span| span.high)? })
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
    OldSystemFailed,
    /// See [`Outline::is_unknown`].
    Outage,
    /// A case of the baseline that was removed or edited.
    Lost,
}

impl Worth {
    /// That of each repeat.
    pub fn of_case(run: &Run, case: usize, configuration: usize, statistic: &Statistic) -> Vec<Self> {
        run.outlines_of(case, configuration).map(|trial| Self::of(&trial, statistic, &run.criteria)).collect()
    }

    pub fn of(trial: &Outline<'_>, statistic: &Statistic, criteria: &[Criterion]) -> Self {
        if trial.is_unknown() {
            Self::Outage
        } else if trial.card.fails_critical_item && matches!(statistic.event(), Some(Event::Passed)) {
            Self::Known(0.0)
        } else {
            worth(statistic, criteria, trial.card.plain_grades())
        }
    }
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
        Statistic::Share(_) | Statistic::Repeated { .. } => 0.0..=1.0,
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
    let value = match statistic.event() {
        Some(Event::Grade(_, comparison, other)) => counted(compares(criterion, grade, *comparison, other)),
        Some(Event::Passed | Event::Passes(_)) => counted(criterion.passes(grade)),
        None => criterion.scale.value(grade),
    };
    value.map_or(
        if *grade == Grade::NotApplicable { Worth::NotApplicable } else { Worth::Unscored },
        Worth::Known,
    )
}

pub(super) fn compares(
    criterion: &Criterion,
    grade: &Grade,
    comparison: Comparison,
    other: &Grade,
) -> Option<bool> {
    // `!= Wrong` must not count "not applicable" as a success.
    if *grade == Grade::NotApplicable && *other != Grade::NotApplicable {
        return None;
    }
    if !comparison.is_ordered() {
        return Some((grade == other) == (comparison == Comparison::Equal));
    }
    Some(comparison.holds(criterion.scale.value(grade)?, criterion.scale.value(other)?))
}
