//! Simulated factorial studies.

use std::f64::consts::TAU;

use fastrand::Rng;
use gradus::analysis::{Columns, Family, Ratings};

/// A study of the factor `a`, and perhaps `b`, whose grades are cuts of a latent score with logistic noise.
#[derive(Clone, Copy, Debug)]
pub struct Factorial {
    /// The kind of grade: from 1 to 5, 0 or 1, or the latent score itself.
    pub family: Family,
    /// The number of cases.
    pub cases: usize,
    /// The number of levels of `a` and of `b`.
    pub levels: (usize, usize),
    /// The number of repeats.
    pub repeats: usize,
    /// Whether every repeat is a copy of the first.
    pub copied: bool,
    /// The latent standard deviation between cases.
    pub case_sd: f64,
    /// The latent standard deviation of a case between configurations.
    pub configuration_sd: f64,
    /// What each step of `a` adds to the latent score. `b` adds nothing.
    pub effect: f64,
}

impl Factorial {
    /// 50 cases, two configurations, 3 repeats, standard deviations of 1, and no effect.
    pub fn null(family: Family) -> Self {
        let (case_sd, configuration_sd) = (1.0, 1.0);
        Self {
            family,
            cases: 50,
            levels: (2, 1),
            repeats: 3,
            copied: false,
            case_sd,
            configuration_sd,
            effect: 0.0,
        }
    }

    /// What the columns stand for.
    pub fn columns(&self) -> Columns {
        Columns::new("grade", "case", &["a", "b"][..if self.levels.1 > 1 { 2 } else { 1 }])
    }

    /// Each rating's case, level of `a`, level of `b` and repeat, with its grade.
    pub fn rows(&self, random: &mut Rng) -> Vec<([usize; 4], f64)> {
        let mut rows = Vec::new();
        for case in 0..self.cases {
            let ease = 0.5 + self.case_sd * normal(random);
            for (a, b) in (0..self.levels.0).flat_map(|a| (0..self.levels.1).map(move |b| (a, b))) {
                let mean = ease + self.effect * a as f64 + self.configuration_sd * normal(random);
                let first = self.grade(mean, random);
                for repeat in 0..self.repeats {
                    let grade = if self.copied || repeat == 0 { first } else { self.grade(mean, random) };
                    rows.push(([case, a, b, repeat], grade));
                }
            }
        }
        rows
    }

    /// The table, with the columns `grade`, `case`, `a`, `b` and `repeat`.
    pub fn ratings(&self, random: &mut Rng) -> Ratings {
        let rows = self.rows(random);
        let mut table = Ratings::new().column("grade", rows.iter().map(|row| row.1));
        for (position, name) in ["case", "a", "b", "repeat"].into_iter().enumerate() {
            table = table.and_then(|table| table.column(name, rows.iter().map(|row| row.0[position])));
        }
        table.expect("columns of one length")
    }

    fn grade(&self, mean: f64, random: &mut Rng) -> f64 {
        let chance = random.f64().max(f64::MIN_POSITIVE);
        let latent = mean + (chance / (1.0 - chance)).ln();
        match self.family {
            Family::Ordinal => {
                1.0 + [-2.5, -0.8, 0.8, 2.5].iter().filter(|cut| latent > **cut).count() as f64
            }
            Family::Binary => f64::from(latent > 0.0),
            _ => latent,
        }
    }
}

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}
