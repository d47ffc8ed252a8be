//! Grades as the numbers that each metric needs.

use gradus_core::metric::{Metric, has_points};

use crate::rubric::{Criterion, Grade, Scale};
use crate::stats::agreement::{Chance, Distance, Likeness, Statistic, within_one};

/// A longer scale is described by its ends and the grades that were given.
const MOST_GRADES: usize = 256;

/// "Not applicable" as a category: equal to itself, and near no other grade.
const APART: f64 = f64::NEG_INFINITY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coding {
    /// Neighbouring levels are one apart, and "not applicable" is a category.
    Categories,
    /// Points where there are any, and otherwise the level's position. "Not applicable" is unknown.
    Order,
    /// A pass is 1 and a failure 0. "Not applicable" is unknown.
    Passes,
}

/// What `metric` asks of two people's grades.
pub(super) fn likeness(metric: Metric, criterion: &Criterion) -> Likeness {
    match (metric, &criterion.scale) {
        (Metric::WithinOne, _) => Likeness::WithinOne,
        (Metric::Exact | Metric::Kappa, _) | (_, Scale::Binary | Scale::Nominal(_)) => Likeness::Equal,
        (Metric::Spearman | Metric::Kendall | Metric::Alpha, Scale::Ordinal(_)) => Likeness::LevelRanks,
        (Metric::Spearman | Metric::Kendall, _) => Likeness::PointRanks,
        _ => Likeness::SquaredDistance,
    }
}

impl Coding {
    /// How `metric` is computed on `criterion`.
    pub fn of(metric: Metric, criterion: &Criterion) -> (Self, Statistic) {
        let is_ordered = !matches!(criterion.scale, Scale::Binary | Scale::Nominal(_));
        let pooled = |distance| Statistic::BeyondChance(distance, Chance::Pooled);
        let higher = |judge: f64, person: f64| f64::from(judge > person) - f64::from(judge < person);
        match metric {
            Metric::WithinOne => (Self::Categories, Statistic::Mean(within_one)),
            Metric::Kappa => (Self::Categories, Statistic::BeyondChance(Distance::Nominal, Chance::Apart)),
            Metric::WeightedKappa => (Self::Order, Statistic::BeyondChance(Distance::Squared, Chance::Apart)),
            Metric::Alpha | Metric::Icc if has_points(criterion) => (Self::Order, pooled(Distance::Squared)),
            Metric::Alpha | Metric::Icc if is_ordered => (Self::Order, pooled(Distance::SquaredRanks)),
            Metric::Alpha | Metric::Icc => (Self::Categories, pooled(Distance::Nominal)),
            Metric::Spearman => (Self::Order, Statistic::Spearman),
            Metric::Kendall => (Self::Order, Statistic::Kendall),
            Metric::Leniency if has_points(criterion) => {
                (Self::Order, Statistic::Mean(|judge, person| judge - person))
            }
            Metric::Leniency => {
                (if is_ordered { Self::Order } else { Self::Passes }, Statistic::Mean(higher))
            }
            Metric::FalseAccept => (Self::Passes, Statistic::Missed(0.0)),
            Metric::FalseReject => (Self::Passes, Statistic::Missed(1.0)),
            _ => (Self::Categories, Statistic::Mean(|left, right| f64::from(left == right))),
        }
    }

    /// The number for a grade that is on the scale. `None` if it is unknown in this coding.
    pub fn code(self, criterion: &Criterion, grade: &Grade) -> Option<f64> {
        let position = match (self, &criterion.scale, grade) {
            (Self::Passes, ..) => return criterion.passes(grade).map(f64::from),
            (_, _, Grade::NotApplicable) => return (self == Self::Categories).then_some(APART),
            (_, Scale::Ordinal(levels), _) if self == Self::Categories || !criterion.equal_steps => {
                levels.iter().position(|level| Grade::from(level.value) == *grade)
            }
            (_, Scale::Nominal(labels), Grade::Label(given)) => {
                labels.iter().position(|(label, _)| label == given)
            }
            (_, scale, _) => return scale.value(grade),
        };
        position.map(|position| position as f64)
    }

    /// The numbers that an unknown grade could be.
    pub fn possible(self, criterion: &Criterion) -> Vec<f64> {
        let ends =
            || criterion.scale.range().map(|range| vec![(*range.start()).into(), (*range.end()).into()]);
        let mut grades = criterion.scale.grades(MOST_GRADES).or_else(ends).unwrap_or_default();
        grades.extend(criterion.not_applicable.as_ref().map(|_| Grade::NotApplicable));
        grades.iter().filter_map(|grade| self.code(criterion, grade)).collect()
    }
}
