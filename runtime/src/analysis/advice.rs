//! Whether more cases or more repeats would help.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::Family;
use super::grades::Grades;
use crate::sorting::grouped;

/// How much narrower the comparisons' intervals would be with twice the trials, as a share of their width.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// With twice the cases, or the clusters.
    pub twice_the_cases: f64,
    /// With twice the repeats. `None` unless some case was graded twice in one configuration.
    pub twice_the_repeats: Option<f64>,
}

/// It uses moments of the grades, so that it holds whether or not the model does.
pub(super) fn of(grades: &Grades) -> Advice {
    let narrowing = |halved: f64| 1.0 - (1.0 - halved / 2.0).sqrt();
    Advice { twice_the_cases: narrowing(1.0), twice_the_repeats: share_of_repeats(grades).map(narrowing) }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sum of squares about each group's mean, and its degrees of freedom.
fn scatter<'a>(groups: impl Iterator<Item = &'a Vec<f64>>) -> (f64, f64) {
    groups.fold((0.0, 0.0), |(squares, freedom), group| {
        let centre = mean(group);
        let own: f64 = group.iter().map(|value| (value - centre).powi(2)).sum();
        (squares + own, freedom + group.len() as f64 - 1.0)
    })
}

/// How much of the variance of a difference between configurations comes from repeats that disagree.
fn share_of_repeats(grades: &Grades) -> Option<f64> {
    let mut sorted: Vec<f64> = grades.values.iter().flatten().copied().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank =
        |value: f64| sorted.partition_point(|it| *it < value) + sorted.partition_point(|it| *it <= value);
    let (mut by_case, mut by_unit) = (BTreeMap::<_, Vec<f64>>::new(), BTreeMap::<_, Vec<f64>>::new());
    for (trial, value) in grades.run.outlines().zip(&grades.values) {
        let Some(value) = *value else { continue };
        let score = if grades.family == Family::Ordinal { rank(value) as f64 } else { value };
        by_case.entry((trial.case, trial.configuration)).or_default().push(score);
        by_unit.entry((grades.units[trial.case], trial.configuration)).or_default().push(score);
    }
    let (squares, freedom) = Some(scatter(by_case.values())).filter(|(_, freedom)| *freedom > 0.0)?;
    let noise =
        squares / freedom * mean(&by_unit.values().map(|it| 1.0 / it.len() as f64).collect::<Vec<_>>());

    let by_configuration = grouped(by_unit.iter().map(|((_, it), scores)| (*it, mean(scores))).collect());
    let centres: HashMap<usize, f64> =
        by_configuration.iter().map(|(it, means)| (*it, mean(means))).collect();
    let centred =
        by_unit.iter().map(|((unit, configuration), scores)| (*unit, mean(scores) - centres[configuration]));
    let (squares, freedom) = scatter(grouped(centred.collect()).iter().map(|(_, means)| means));
    let whole = squares / (freedom - (centres.len() - 1) as f64).max(1.0);
    Some(if noise > 1e-12 * whole { (noise / whole).min(1.0) } else { 0.0 })
}
