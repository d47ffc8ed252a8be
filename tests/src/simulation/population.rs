//! Joint distributions of an old and a new grade, whose moments are known exactly.

use fastrand::Rng;

/// A scale whose grades run from 0 to its top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Fail or pass.
    Binary,
    /// Five equal steps.
    Ordinal,
    /// The integers 0 to 10.
    Numeric,
}

impl Scale {
    /// Every scale.
    pub const ALL: [Self; 3] = [Self::Binary, Self::Ordinal, Self::Numeric];

    /// The best grade.
    pub fn top(self) -> u8 {
        match self {
            Self::Binary => 1,
            Self::Ordinal => 4,
            Self::Numeric => 10,
        }
    }

    /// The least grade that passes.
    pub fn pass(self) -> u8 {
        self.top().div_ceil(2)
    }

    /// Beta-binomial chances of each grade, with the mean as a part of the scale. A `spread` of 0 is the
    /// binomial, and towards 1 the grades move to the two ends.
    pub(super) fn around(self, mean: f64, spread: f64) -> Vec<f64> {
        let rising = |start: f64, count: u8| -> f64 {
            (0..count).map(f64::from).map(|i| (start * (1.0 - spread) + i * spread) / (i + 1.0)).product()
        };
        let weight = |grade| rising(mean, grade) * rising(1.0 - mean, self.top() - grade);
        let total: f64 = (0..=self.top()).map(weight).sum();
        (0..=self.top()).map(|grade| weight(grade) / total).collect()
    }

    /// Chances with this share spread evenly over the passing grades, and the rest over the failing ones.
    pub(super) fn passing(self, share: f64) -> Vec<f64> {
        let (failing, passing) = (f64::from(self.pass()), f64::from(self.top() - self.pass() + 1));
        let chance = |grade| if grade < self.pass() { (1.0 - share) / failing } else { share / passing };
        (0..=self.top()).map(chance).collect()
    }
}

/// An old and a new grade.
pub(super) type Pair = (u8, u8);

pub(super) struct Population(Vec<(Pair, f64)>);

impl Population {
    /// The two grades have the same rank in the share `agreement` of cases, and are independent in the rest.
    pub fn paired(old: &[f64], new: &[f64], agreement: f64) -> Self {
        let below = |chances: &[f64], grade: usize| chances[..grade].iter().sum::<f64>();
        let mut pairs = Vec::new();
        for i in 0..old.len() {
            for j in 0..new.len() {
                let overlap = below(old, i + 1).min(below(new, j + 1)) - below(old, i).max(below(new, j));
                let chance = agreement * overlap.max(0.0) + (1.0 - agreement) * old[i] * new[j];
                pairs.push(((i as u8, j as u8), chance));
            }
        }
        Self(pairs).mixed((0, 0), 0.0)
    }

    /// Gives `pair` to this share of the cases.
    pub fn mixed(self, pair: Pair, share: f64) -> Self {
        let scaled = self.0.into_iter().map(|(pair, chance)| (pair, chance * (1.0 - share)));
        let mut pairs: Vec<_> = scaled.chain([(pair, share)]).filter(|(_, chance)| *chance > 0.0).collect();
        // The likeliest come first, where `draw` looks first.
        pairs.sort_by(|left, right| right.1.total_cmp(&left.1));
        Self(pairs)
    }

    pub fn mean_and_deviation(&self, value: impl Fn(Pair) -> f64) -> (f64, f64) {
        let mean: f64 = self.0.iter().map(|&(pair, chance)| chance * value(pair)).sum();
        let variance: f64 = self.0.iter().map(|&(pair, chance)| chance * (value(pair) - mean).powi(2)).sum();
        (mean, variance.sqrt())
    }

    pub fn draw(&self, random: &mut Rng) -> Pair {
        let mut left = random.f64();
        for &(pair, chance) in &self.0 {
            left -= chance;
            if left < 0.0 {
                return pair;
            }
        }
        self.0[0].0
    }
}
