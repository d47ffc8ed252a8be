//! One simulated run of a study.

use fastrand::Rng;

use super::population::Population;

const CLUSTER_SIZES: [usize; 5] = [1, 1, 2, 5, 20];

/// The trials in one unit of evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// One case, run once.
    Once,
    /// One case, run three times, with this correlation between repeats.
    Thrice(f64),
    /// A cluster of 1 to 20 cases, with this correlation between cases.
    Clusters(f64),
}

impl Layout {
    /// A single run, and loosely and tightly correlated repeats.
    pub const REPEATS: [Self; 3] = [Self::Once, Self::Thrice(0.5), Self::Thrice(0.9)];
}

/// The true grades of the old and the new system in one trial.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// The old system's grade, which is always scored.
    pub old: u8,
    /// The new system's grade, which level claims are about.
    pub new: u8,
    /// Whether the judge scored the new answer.
    pub scored: bool,
}

/// The trials of one run, in units.
#[derive(Clone, Debug)]
pub struct Sample {
    trials: Vec<Trial>,
    sizes: Vec<usize>,
}

impl Sample {
    /// Each trial takes its unit's grades or, failing that, fresh ones, so every trial follows the population.
    pub(super) fn draw(population: &Population, units: usize, layout: Layout, random: &mut Rng) -> Self {
        let mut sample = Self { trials: Vec::with_capacity(3 * units), sizes: Vec::with_capacity(units) };
        for _ in 0..units {
            let (size, correlation) = match layout {
                Layout::Once => (1, 1.0),
                Layout::Thrice(correlation) => (3, correlation),
                Layout::Clusters(correlation) => {
                    (CLUSTER_SIZES[random.u8(..CLUSTER_SIZES.len() as u8) as usize], correlation)
                }
            };
            let (own, keep) = (population.draw(random), f64::sqrt(correlation));
            for _ in 0..size {
                let (old, new) = if random.f64() < keep { own } else { population.draw(random) };
                sample.trials.push(Trial { old, new, scored: true });
            }
            sample.sizes.push(size);
        }
        sample
    }

    /// Leaves the worst tenth of the new answers unscored, breaking ties at random.
    pub(super) fn lose_worst_tenth(&mut self, random: &mut Rng) {
        let (mut to_lose, mut grade) = (self.trials.len() as u32 / 10, 0);
        while to_lose > 0 {
            let mut tied = self.trials.iter().filter(|trial| trial.new == grade).count() as u32;
            for trial in self.trials.iter_mut().filter(|trial| trial.new == grade) {
                trial.scored = random.u32(..tied) >= to_lose;
                to_lose -= u32::from(!trial.scored);
                tied -= 1;
            }
            grade += 1;
        }
    }

    /// The trials of each unit.
    pub fn units(&self) -> impl Iterator<Item = &[Trial]> {
        let mut rest = self.trials.as_slice();
        self.sizes.iter().map(move |&size| {
            let unit;
            (unit, rest) = rest.split_at(size);
            unit
        })
    }
}
