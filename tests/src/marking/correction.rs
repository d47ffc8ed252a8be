//! A judge that values every unit, and people who mark a few.

use std::ops::RangeInclusive;

use gradus::stats::{corrected_bounds, mean_bounds};

use super::{Misses, draw};

const UNITS: usize = 300;

/// The chance of each pair of a judge's value and people's.
#[derive(Clone, Debug)]
pub struct Population {
    /// What reports call it.
    pub name: &'static str,
    /// The values that a unit can have.
    pub range: RangeInclusive<f64>,
    /// The judge's value and people's, and their chance.
    pub chances: Vec<((f64, f64), f64)>,
}

impl Population {
    /// Passes and failures. The `weights` are of: both pass, only the judge does, only people do, neither does.
    pub fn share(name: &'static str, weights: [f64; 4]) -> Self {
        let pairs = [(1.0, 1.0), (1.0, 0.0), (0.0, 1.0), (0.0, 0.0)];
        Self::new(name, 0.0..=1.0, pairs.into_iter().zip(weights))
    }

    fn new(
        name: &'static str,
        range: RangeInclusive<f64>,
        weights: impl IntoIterator<Item = ((f64, f64), f64)>,
    ) -> Self {
        let weights = Vec::from_iter(weights);
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        Self { name, range, chances: weights.iter().map(|&(pair, weight)| (pair, weight / total)).collect() }
    }

    /// Shares, means and paired differences, with judges from useless to nearly perfect.
    pub fn all() -> Vec<Self> {
        let noisy = (2..=8)
            .flat_map(|mark| (0..=2).map(move |bias| ((f64::from(mark + bias), f64::from(mark)), 1.0)));
        let seen_changes = [((0.0, 0.0), 70.0), ((1.0, 1.0), 12.0), ((-1.0, -1.0), 8.0)];
        let with = |errors: &[((f64, f64), f64)]| [&seen_changes, errors].concat();
        vec![
            Self::share("share, 10% errors each way", [45.0, 5.0, 5.0, 45.0]),
            Self::share("share, useless judge", [35.0, 15.0, 35.0, 15.0]),
            Self::share("share, 4% false accepts", [60.0, 4.0, 0.0, 36.0]),
            Self::share("share, 8% false accepts", [60.0, 8.0, 0.0, 32.0]),
            Self::share("share of 0.9, 3% false accepts", [90.0, 3.0, 0.0, 7.0]),
            Self::share("share of 0.9, errors each way", [84.0, 4.0, 6.0, 6.0]),
            Self::share("share of 0.97, blind judge", [97.0, 3.0, 0.0, 0.0]),
            Self::share("share of 0.92, nearly blind judge", [90.0, 7.5, 2.0, 0.5]),
            Self::share("share of 0.97, good judge", [96.0, 1.0, 1.0, 2.0]),
            Self::new("mean, kind judge", 0.0..=10.0, noisy),
            Self::new(
                "mean, 3% unseen collapses",
                0.0..=10.0,
                [((10.0, 10.0), 77.0), ((5.0, 5.0), 20.0), ((10.0, 0.0), 3.0)],
            ),
            Self::new(
                "mean, 10% unseen collapses",
                0.0..=10.0,
                [((10.0, 10.0), 60.0), ((2.0, 2.0), 30.0), ((10.0, 0.0), 10.0)],
            ),
            Self::new("mean, 8% collapses, all seen", 0.0..=10.0, [((10.0, 10.0), 92.0), ((0.0, 0.0), 8.0)]),
            Self::new(
                "change, errors each way",
                -1.0..=1.0,
                with(&[((0.0, 1.0), 3.0), ((0.0, -1.0), 3.0), ((1.0, 0.0), 4.0)]),
            ),
            Self::new("change, 5% unseen losses", -1.0..=1.0, with(&[((0.0, -1.0), 4.5)])),
            Self::new("change, 3% losses seen as gains", -1.0..=1.0, with(&[((1.0, -1.0), 3.0)])),
            Self::new("change, only unseen losses", -1.0..=1.0, [((0.0, 0.0), 95.0), ((0.0, -1.0), 5.0)]),
        ]
    }

    /// How the bounds fare on 300 units, `marks` of them marked: corrected, and from the marks alone.
    pub fn correct(&self, marks: usize, confidence: f64, runs: usize) -> (Misses, Misses) {
        let truth = self.chances.iter().map(|((_, mark), chance)| mark * chance).sum();
        let mut random = fastrand::Rng::with_seed(6);
        let (mut corrected, mut alone) = (Misses::default(), Misses::default());
        for _ in 0..runs {
            let (predicted, people): (Vec<f64>, Vec<f64>) =
                (0..UNITS).map(|_| draw(&self.chances, &mut random)).unzip();
            let marked = Vec::from_iter(people[..marks].iter().copied().enumerate());
            let found = corrected_bounds(&predicted, &marked, self.range.clone(), confidence)
                .expect("the values are valid");
            corrected.count(Some(found.interval), truth, runs);
            alone.count(mean_bounds(&people[..marks], self.range.clone(), confidence), truth, runs);
        }
        (corrected, alone)
    }
}
