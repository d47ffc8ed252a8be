//! Each configuration's quality, against what it costs and how long it takes.

use std::time::Duration;

use serde::Serialize;

use super::claimed::ClaimedChange;
use super::grades::Grades;
use super::{Estimate, Fit};
use crate::model::Spent;
use crate::run::Configuration;

/// Predictions closer than this, for their size, differ only by rounding.
const TIE: f64 = 1e-5;

/// How one configuration stands among the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The configuration.
    pub configuration: Configuration,
    /// Its share or mean.
    pub quality: Estimate,
    /// Whether it cannot be told from the best.
    pub could_be_best: bool,
    /// How many of its trials have no grade, and were left out.
    pub left_out: usize,
    /// The mean cost of the system's calls in a trial. `None` if it made none, or one has no known cost or failed.
    pub cost: Option<f64>,
    /// The mean of a trial's summed call latencies. `None` if the system made no call, or one failed.
    pub latency: Option<Duration>,
    /// Whether no other configuration is estimated to be as good, as cheap and as fast, and better in one.
    /// `None` if neither its cost nor its latency is known.
    pub on_frontier: Option<bool>,
}

impl Standing {
    fn beats(&self, other: &Self) -> bool {
        // What is known of only one of the two leaves them unranked.
        let saving = |own: Option<f64>, others: Option<f64>| match (own, others) {
            (Some(own), Some(others)) => Some(gain(others, own)),
            (None, None) => Some(0.0),
            _ => None,
        };
        let seconds = |standing: &Self| standing.latency.as_ref().map(Duration::as_secs_f64);
        let gains = [
            Some(gain(self.quality.value, other.quality.value)),
            saving(self.cost, other.cost),
            saving(seconds(self), seconds(other)),
        ];
        gains.iter().all(|gain| *gain >= Some(0.0)) && gains.iter().any(|gain| *gain > Some(0.0))
    }
}

fn gain(higher: f64, lower: f64) -> f64 {
    if (higher - lower).abs() <= TIE * higher.abs() { 0.0 } else { higher - lower }
}

#[derive(Clone, Copy, Default)]
struct Totals {
    spent: Spent,
    trials: u32,
    left_out: usize,
    outage: bool,
}

pub(super) fn standings(grades: &Grades, fit: &Fit) -> Vec<Standing> {
    let spending = grades.run.spending();
    let mut totals: Vec<Totals> =
        spending.iter().map(|own| Totals { spent: own.system, ..Totals::default() }).collect();
    for (trial, value) in grades.run.outlines().zip(&grades.values) {
        let total = &mut totals[trial.configuration];
        total.trials += 1;
        total.left_out += usize::from(value.is_none());
        total.outage |= trial.is_unknown();
    }
    let standing = |(configuration, total): (&Configuration, Totals)| {
        let is_level = |(factor, level): &(String, String)| configuration.level(factor) == Some(level);
        let prediction = fit.predictions.iter().find(|prediction| prediction.levels.iter().all(is_level))?;
        let known = total.spent.calls > 0 && !total.outage;
        Some(Standing {
            configuration: configuration.clone(),
            quality: prediction.estimate,
            could_be_best: prediction.could_be_best,
            left_out: total.left_out,
            cost: (known && total.spent.unpriced == 0).then(|| total.spent.cost / f64::from(total.trials)),
            latency: known.then(|| total.spent.latency / total.trials),
            on_frontier: None,
        })
    };
    let all: Vec<Standing> = grades.run.configurations.iter().zip(totals).filter_map(standing).collect();
    let placed = |standing: &Standing| Standing {
        on_frontier: standing.latency.map(|_| !all.iter().any(|other| other.beats(standing))),
        ..standing.clone()
    };
    all.iter().map(placed).collect()
}

/// Where a claim compares two configurations on the fit's measure, its bounds say whether they can be told apart.
pub(super) fn defer_to_claims(
    standings: &mut [Standing],
    grades: &Grades,
    fit: &Fit,
    claimed: &[&ClaimedChange],
) {
    let top = standings.iter().map(|standing| standing.quality.value).fold(f64::NEG_INFINITY, f64::max);
    let mut beaten = Vec::new();
    for change in claimed.iter().filter(|change| change.takes_every_case()) {
        let position = |configuration: usize| {
            standings
                .iter()
                .position(|standing| standing.configuration == grades.run.configurations[configuration])
        };
        let (Some(earlier), Some(later)) = (position(change.earlier), position(change.later)) else {
            continue;
        };
        let Some(direction) = change.direction_of(&fit.measure, grades) else { continue };
        let rise = gain(standings[later].quality.value, standings[earlier].quality.value);
        let (lower, higher) = if rise > 0.0 { (earlier, later) } else { (later, earlier) };
        if direction * rise > 0.0 {
            beaten.push(lower);
        } else if standings[higher].quality.value == top {
            standings[lower].could_be_best = true;
        }
    }
    for position in beaten {
        standings[position].could_be_best = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing(value: f64, cost: Option<f64>, seconds: u64) -> Standing {
        Standing {
            configuration: crate::run::Design::new(&[], &[], None).configurations.remove(0),
            quality: Estimate { value, lower: 0.0, upper: 1.0 },
            could_be_best: true,
            left_out: 0,
            cost,
            latency: Some(Duration::from_secs(seconds)),
            on_frontier: None,
        }
    }

    #[test]
    fn to_beat_another_is_to_be_no_worse_in_anything() {
        let good = standing(0.9, Some(2.0), 2);
        assert!(good.beats(&standing(0.8, Some(2.0), 2)) && good.beats(&standing(0.9, Some(2.0), 3)));
        assert!(!good.beats(&good) && !good.beats(&standing(0.5, Some(1.0), 9)));
        assert!(!good.beats(&standing(0.5, Some(9.0), 1)));
    }

    #[test]
    fn an_unknown_cost_is_not_a_low_one() {
        let (unpriced, priced) = (standing(0.9, None, 1), standing(0.8, Some(2.0), 2));
        assert!(!unpriced.beats(&priced) && !standing(1.0, Some(0.0), 0).beats(&unpriced));
        assert!(unpriced.beats(&standing(0.8, None, 2)));
    }
}
