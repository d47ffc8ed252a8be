//! How often a true claim of "no worse" is shown, at the margin where the paired t interval shows 80%.

use super::methods::meets;
use super::population::Population;
use super::{Claim, Layout, Methods, Sample, Scale, seeded};

/// The target: our power is at least this part of the t interval's.
pub const LEAST_POWER_RATIO: f64 = 0.9;

const CASES: usize = 200;
const MOST_SPREAD: f64 = 0.9;

/// Two equally good systems, compared on 200 cases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerCell {
    /// The scale of the grades.
    pub scale: Scale,
    /// The repeats of each case.
    pub layout: Layout,
    /// Both systems' mean, as a part of the scale.
    pub level: f64,
    /// The standard deviation of the cases' differences, as a part of the scale.
    pub deviation: f64,
}

/// How often each method showed `change >= -margin`.
#[derive(Clone, Copy, Debug)]
pub struct Power {
    /// The setting.
    pub cell: PowerCell,
    /// The least margin at which the t interval showed the claim in 80% of the runs, as a part of the scale.
    pub margin: f64,
    /// Our power.
    pub gradus: f64,
    /// The t interval's power. It is above 80% where runs tie.
    pub t: f64,
}

impl Power {
    /// Our power as a part of the t interval's.
    pub fn ratio(&self) -> f64 {
        self.gradus / self.t
    }
}

impl PowerCell {
    /// The cells that [`LEAST_POWER_RATIO`] applies to. Grades near the ceiling cannot differ as widely.
    pub fn targeted() -> Vec<Self> {
        let deviations = [0.15, 0.16, 0.175, 0.2, 0.21, 0.25, 0.3, 0.5];
        let mut cells = Vec::new();
        for (level, deviations) in [(0.5, &deviations[..]), (0.9, &deviations[..7])] {
            for (scale, layout) in Scale::ALL.into_iter().flat_map(|s| Layout::REPEATS.map(|l| (s, l))) {
                cells.extend(deviations.iter().map(|&deviation| Self { scale, layout, level, deviation }));
            }
        }
        cells
    }

    /// Spreads the grades so that about half the cases agree, then sets the agreement to give the deviation.
    fn population(&self) -> Population {
        let left_by_averaging = match self.layout {
            Layout::Thrice(correlation) => (1.0 + 2.0 * correlation) / 3.0,
            Layout::Once | Layout::Clusters(_) => 1.0,
        };
        let wanted = self.deviation.powi(2) / left_by_averaging;
        let top = f64::from(self.scale.top());
        let binomial = self.level * (1.0 - self.level) / top;
        let spread = ((wanted / binomial - 1.0) / (top - 1.0).max(1.0)).clamp(0.0, MOST_SPREAD);
        let variance = binomial * (1.0 + (top - 1.0) * spread);
        let grades = self.scale.around(self.level, spread);
        Population::paired(&grades, &grades, 1.0 - wanted / (2.0 * variance))
    }

    /// Decides the claim in this many samples.
    ///
    /// # Panics
    ///
    /// If the samples' means do not scatter as the cell's deviation implies.
    pub fn run(self, runs: usize) -> Power {
        let (population, mut random) = (self.population(), seeded(&self));
        let mut methods = Methods::new(Claim::MeanChange, self.scale);
        let (mut ours, mut students, mut squares) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..runs {
            methods.read(&Sample::draw(&population, CASES, self.layout, &mut random));
            ours.push(methods.lower_bound());
            students.push(methods.t_bound());
            squares += methods.true_mean().powi(2);
        }
        let top = f64::from(self.scale.top());
        let deviation = (squares / runs as f64 * CASES as f64).sqrt() / top;
        let allowed = 5.0 / (2.0 * runs as f64).sqrt();
        assert!((deviation / self.deviation - 1.0).abs() < allowed, "{self:?}: the deviation is {deviation}");

        students.sort_by(f64::total_cmp);
        let threshold = students[runs / 5];
        let power = |bounds: &[f64]| {
            bounds.iter().filter(|&&bound| meets(bound, threshold)).count() as f64 / runs as f64
        };
        Power { cell: self, margin: -threshold / top, gradus: power(&ours), t: power(&students) }
    }
}
