//! How reliably cases pass over their repeats: pass^k, pass@k and the flaky cases.

use serde::{Deserialize, Serialize};

use super::{MOST_LISTED, SavedRange};
use crate::report::text::counted;
use crate::rubric::Criterion;
use crate::run::Run;
use crate::sorting::Sorting;
use crate::stats::all_pass;

/// Past this many tries, only the study's own number of repeats is given.
const MOST_TRIES: u32 = 5;

/// Of one configuration, by whether a trial passed every criterion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Reliability {
    pub configuration: String,
    pub by_tries: Vec<Tries>,
    /// How many cases passed in one repeat and failed in another.
    pub flaky: usize,
    /// Those that failed most come first.
    pub flaky_cases: Vec<FlakyCase>,
}

/// Each is a range where grades are missing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Tries {
    pub tries: u32,
    pub always: SavedRange,
    pub ever: SavedRange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct FlakyCase {
    pub case: String,
    pub passed: u32,
    pub failed: u32,
}

/// How many of a case's repeats are known to have passed, and to have failed.
#[derive(Clone, Copy, Default)]
struct Tally {
    passed: u32,
    failed: u32,
}

impl Reliability {
    /// Nothing for a study without repeats, or in which nothing can fail.
    pub fn all(run: &Run) -> Vec<Self> {
        if run.repeats < 2 || run.cases.is_empty() || !run.criteria.iter().any(Criterion::can_fail) {
            return Vec::new();
        }
        (0..run.configurations.len()).map(|configuration| Self::of(run, configuration)).collect()
    }

    fn of(run: &Run, configuration: usize) -> Self {
        let mut tallies = vec![Tally::default(); run.cases.len()];
        let mut flaky_cases = Vec::new();
        for (position, (case, tally)) in run.cases.iter().zip(&mut tallies).enumerate() {
            for trial in run.outlines_of(position, configuration).filter(|trial| !trial.is_unknown()) {
                match trial.card.passed(&run.criteria) {
                    Some(true) => tally.passed += 1,
                    Some(false) => tally.failed += 1,
                    None => {}
                }
            }
            if tally.passed > 0 && tally.failed > 0 {
                flaky_cases.push(FlakyCase {
                    case: case.id.clone(),
                    passed: tally.passed,
                    failed: tally.failed,
                });
            }
        }
        let flaky = flaky_cases.len();
        flaky_cases.order_by_key(|case| std::cmp::Reverse(case.failed));
        flaky_cases.truncate(MOST_LISTED);
        let tries = (1..run.repeats).take(MOST_TRIES as usize).chain([run.repeats]);
        Self {
            configuration: run.configurations[configuration].to_string(),
            by_tries: tries.map(|tries| Tries::of(&tallies, run.repeats, tries)).collect(),
            flaky,
            flaky_cases,
        }
    }

    pub fn name(&self) -> &str {
        if self.configuration.is_empty() { "all" } else { &self.configuration }
    }

    /// Up to `most` of the flaky cases, in a line. `None` if there are none.
    pub fn flaky_line(&self, most: usize) -> Option<String> {
        let mut names: Vec<String> = self.flaky_cases.iter().take(most).map(FlakyCase::to_string).collect();
        if self.flaky > most {
            names.push(format!("and {} more", self.flaky - most));
        }
        (self.flaky > 0).then(|| format!("{}: {}", self.flaky_heading(), names.join(", ")))
    }

    pub fn flaky_heading(&self) -> String {
        match self.configuration.as_str() {
            "" => counted(self.flaky, "flaky case"),
            configuration => format!("{} in {configuration}", counted(self.flaky, "flaky case")),
        }
    }
}

impl Tries {
    fn of(tallies: &[Tally], repeats: u32, tries: u32) -> Self {
        let mean_chance = |count: &dyn Fn(&Tally) -> u32| {
            let chances = tallies.iter().filter_map(|tally| all_pass(count(tally), repeats, tries));
            chances.sum::<f64>() / tallies.len() as f64
        };
        Self {
            tries,
            always: SavedRange::new(mean_chance(&|it| it.passed), mean_chance(&|it| repeats - it.failed)),
            ever: SavedRange::new(
                1.0 - mean_chance(&|it| repeats - it.passed),
                1.0 - mean_chance(&|it| it.failed),
            ),
        }
    }

    /// pass^k and then pass@k.
    pub fn figures(&self) -> [String; 2] {
        [self.always, self.ever].map(|range| match range.ends().into_inner() {
            (low, high) if low == high => format!("{low:.3}"),
            (low, high) => format!("{low:.3} to {high:.3}"),
        })
    }
}

impl std::fmt::Display for FlakyCase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} (failed {} of {})", self.case, self.failed, self.passed + self.failed)
    }
}
