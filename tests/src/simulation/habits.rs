//! Habits that give a false claim more than one try. The claim is `share(…) >= 0.8`, on 200 cases.

use fastrand::Rng;
use gradus::stats::clopper_pearson;
use statrs::distribution::{ContinuousCDF, Normal};

const CASES: u64 = 200;
const THRESHOLD: f64 = 0.8;

/// What a user does besides running the study once.
#[derive(Clone, Copy, Debug)]
pub enum Habit {
    /// Gates on the best of this many variants, each truly at the threshold. Their grades have a latent correlation of 0.5.
    PickingTheBest(usize),
    /// Makes this many failed cases pass, and no other inputs. The true share is 0.78.
    Patching(u64),
    /// Adds 200 cases while the claim is not shown, up to this many times. The true share is the threshold.
    AddingCases(u64),
}

impl Habit {
    /// The share of runs in which the claim is shown.
    pub fn false_passes(self, runs: usize) -> f64 {
        let random = &mut super::seeded(&self);
        (0..runs).filter(|_| self.is_shown(random)).count() as f64 / runs as f64
    }

    fn is_shown(self, random: &mut Rng) -> bool {
        match self {
            Self::PickingTheBest(variants) => {
                let normal = Normal::standard();
                let cut = normal.inverse_cdf(THRESHOLD) * 2.0_f64.sqrt();
                let rates: Vec<f64> =
                    (0..CASES).map(|_| normal.cdf(cut - normal.inverse_cdf(random.f64()))).collect();
                let passes = |_| rates.iter().filter(|rate| random.f64() < **rate).count() as u64;
                shows((0..variants).map(passes).max().unwrap_or(0), CASES)
            }
            Self::Patching(cases) => shows((passes(0.78, random) + cases).min(CASES), CASES),
            Self::AddingCases(times) => {
                let mut passed = 0;
                (1..=times + 1).any(|batches| {
                    passed += passes(THRESHOLD, random);
                    shows(passed, batches * CASES)
                })
            }
        }
    }
}

fn passes(rate: f64, random: &mut Rng) -> u64 {
    (0..CASES).filter(|_| random.f64() < rate).count() as u64
}

fn shows(passes: u64, cases: u64) -> bool {
    clopper_pearson(passes, cases, 0.95).is_some_and(|bounds| bounds.lower >= THRESHOLD)
}
