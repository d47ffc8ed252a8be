//! How often a claim is shown when the truth is exactly at its threshold.

use fastrand::Rng;

use super::methods::meets;
use super::population::Population;
use super::{Claim, Layout, Methods, Rates, Sample, Scale, seeded};

/// The target: no cell shows its claim more often than this.
pub const MOST_FALSE_PASSES: f64 = 0.065;

const CASES: [usize; 3] = [20, 60, 200];
/// The share of cases in which the old and the new answer rank alike.
const AGREEMENT: f64 = 0.5;

/// How the old and the new system behave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenario {
    /// The mean falls from 0.55 of the scale to 0.5.
    MidScale,
    /// The new system passes this share of cases, and the old one failed half as many.
    Passing(f64),
    /// This share of cases falls from the best grade to the worst. The rest stay at the best.
    Collapse(f64),
    /// The same collapse, while the rest vary around 0.95 of the scale in both systems.
    NoisyCollapse(f64),
    /// The same collapse, while the rest vary around the middle of the scale.
    MidScaleCollapse(f64),
    /// This share of cases rises from the worst grade to the best. The rest vary around 0.05 of the scale.
    Leap(f64),
}

impl Scenario {
    fn targeted() -> Vec<Self> {
        let collapses = [0.01, 0.02, 0.05, 0.1, 0.15];
        let passing = [0.8, 0.9, 0.95].map(Self::Passing);
        [&[Self::MidScale][..], &passing, &collapses.map(Self::Collapse), &collapses.map(Self::NoisyCollapse)]
            .concat()
    }

    fn population(self, scale: Scale) -> Population {
        let around =
            |old, new| Population::paired(&scale.around(old, 0.0), &scale.around(new, 0.0), AGREEMENT);
        match self {
            Self::MidScale => around(0.55, 0.5),
            Self::Passing(share) => {
                Population::paired(&scale.passing(share.midpoint(1.0)), &scale.passing(share), AGREEMENT)
            }
            Self::Collapse(share) => around(1.0, 1.0).mixed((scale.top(), 0), share),
            Self::NoisyCollapse(share) => around(0.95, 0.95).mixed((scale.top(), 0), share),
            Self::MidScaleCollapse(share) => around(0.5, 0.5).mixed((scale.top(), 0), share),
            Self::Leap(share) => around(0.05, 0.05).mixed((0, scale.top()), share),
        }
    }
}

/// One setting of the simulation. Every claim on its scale is decided from the same samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The number of cases, or of clusters.
    pub units: usize,
    /// The scale of the grades.
    pub scale: Scale,
    /// The trials in each unit.
    pub layout: Layout,
    /// How the systems behave.
    pub scenario: Scenario,
    /// Whether the worst tenth of the new answers is unscored.
    pub unscored: bool,
}

/// What became of one claim in one cell.
#[derive(Clone, Copy, Debug)]
pub struct ErrorRate {
    /// The setting.
    pub cell: Cell,
    /// The claim, whose threshold is the truth.
    pub claim: Claim,
    /// How often it was shown.
    pub shown: Rates,
}

impl Cell {
    /// The cells that [`MOST_FALSE_PASSES`] applies to.
    pub fn targeted() -> Vec<Self> {
        Self::cross(&CASES, &Layout::REPEATS, &Scenario::targeted(), &[false, true])
    }

    /// Samples of 2 to 10 cases.
    pub fn tiny() -> Vec<Self> {
        let common = [0.25, 0.4, 0.6].map(Scenario::NoisyCollapse);
        Self::cross(
            &[2, 3, 5, 10],
            &Layout::REPEATS,
            &[&Scenario::targeted()[..], &common].concat(),
            &[false],
        )
    }

    /// Other sizes and rates of collapse, and skew in both directions.
    pub fn skewed() -> Vec<Self> {
        let shapes = [Scenario::NoisyCollapse, Scenario::MidScaleCollapse, Scenario::Leap];
        let scenarios: Vec<_> =
            shapes.into_iter().flat_map(|shape| [0.015, 0.03, 0.07, 0.25].map(shape)).collect();
        Self::cross(&[30, 100, 200], &[Layout::Once, Layout::Thrice(0.5)], &scenarios, &[false])
    }

    /// Clusters of unequal size.
    pub fn clustered() -> Vec<Self> {
        Self::cross(&[5, 20, 60], &[Layout::Clusters(0.5)], &Scenario::targeted(), &[false])
    }

    fn cross(units: &[usize], layouts: &[Layout], scenarios: &[Scenario], unscored: &[bool]) -> Vec<Self> {
        let mut cells = Vec::new();
        for (&units, scale) in units.iter().flat_map(|units| Scale::ALL.map(|scale| (units, scale))) {
            for &layout in layouts {
                for &scenario in scenarios {
                    cells.extend(unscored.iter().map(|&unscored| Self {
                        units,
                        scale,
                        layout,
                        scenario,
                        unscored,
                    }));
                }
            }
        }
        cells
    }

    /// The claim's true value, summed over the population.
    pub fn truth(&self, claim: Claim) -> f64 {
        self.moments(&Methods::new(claim, self.scale)).0
    }

    fn moments(&self, methods: &Methods) -> (f64, f64) {
        self.scenario.population(self.scale).mean_and_deviation(|pair| methods.value(pair))
    }

    /// The cell's samples, always the same and without end.
    pub fn samples(self) -> impl Iterator<Item = Sample> {
        let population = self.scenario.population(self.scale);
        let mut random: Rng = seeded(&self);
        std::iter::repeat_with(move || {
            let mut sample = Sample::draw(&population, self.units, self.layout, &mut random);
            if self.unscored {
                sample.lose_worst_tenth(&mut random);
            }
            sample
        })
    }

    /// Decides each claim in this many samples.
    ///
    /// # Panics
    ///
    /// If the samples' mean is more than five standard errors from the truth.
    pub fn run(self, runs: usize) -> Vec<ErrorRate> {
        let mut tallies: Vec<_> =
            Claim::on(self.scale).iter().map(|&claim| Tally::new(self, claim)).collect();
        for sample in self.samples().take(runs) {
            tallies.iter_mut().for_each(|tally| tally.add(&sample));
        }
        tallies.into_iter().map(|tally| tally.finish(self, runs as f64)).collect()
    }
}

struct Tally {
    claim: Claim,
    methods: Methods,
    truth: f64,
    deviation: f64,
    total: f64,
    shown: Rates,
}

impl Tally {
    fn new(cell: Cell, claim: Claim) -> Self {
        let methods = Methods::new(claim, cell.scale);
        let (truth, deviation) = cell.moments(&methods);
        Self { claim, methods, truth, deviation, total: 0.0, shown: Rates::default() }
    }

    fn add(&mut self, sample: &Sample) {
        self.methods.read(sample);
        self.total += self.methods.true_mean();
        self.shown.gradus += f64::from(self.methods.shows(self.truth));
        self.shown.means += f64::from(meets(self.methods.compared_means(), self.truth));
        self.shown.t += f64::from(meets(self.methods.t_bound(), self.truth));
    }

    fn finish(self, cell: Cell, runs: f64) -> ErrorRate {
        let Self { claim, truth, shown: Rates { gradus, means, t }, .. } = self;
        let (mean, error) = (self.total / runs, self.deviation / (runs * cell.units as f64).sqrt());
        assert!((mean - truth).abs() <= 5.0 * error, "{cell:?}, {claim:?}: the mean is {mean}, not {truth}");
        ErrorRate { cell, claim, shown: Rates { gradus: gradus / runs, means: means / runs, t: t / runs } }
    }
}
