//! A seeded property test over whole studies: each is drawn with its true grades, and then meets a bad day.
//!
//! The system and the judge are scripted. A feature that can change an outcome belongs in `design.rs`.

mod batched;
mod conversation;
mod design;
mod marked;
mod scripted;
mod weather;

use std::ops::AddAssign;

use fastrand::Rng;
use gradus::analysis::Measure;
use gradus::gate::ClaimOutcome;
use gradus::{Error, Outcome, Results, Retry, Settings};

use crate::Project;
pub use batched::check_batches;
use design::{Design, Grades, Merit, NAME, NEW, OLD};
pub use marked::check_marks;
use scripted::{KIND, study};
use weather::Weather;

/// How many studies were drawn, and how many of them put each property to the test.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    /// All the studies.
    pub studies: usize,
    /// Those that fail on a good day, and were run with faults and with worse grades.
    pub failing: usize,
    /// Those that passed only by `inconclusive: allow`.
    pub excused: usize,
    /// Those whose rerun after a bad day was compared with the clean run.
    pub recovered: usize,
    /// Those that stopped early on a good day.
    pub stopped: usize,
    /// Those whose rerun also had its failures sorted into kinds, which the clean run had not.
    pub explained: usize,
    /// The stated changes in a share that were held against the table of grades.
    pub stated_changes: usize,
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.studies += other.studies;
        self.failing += other.failing;
        self.excused += other.excused;
        self.recovered += other.recovered;
        self.stopped += other.stopped;
        self.explained += other.explained;
        self.stated_changes += other.stated_changes;
    }
}

/// Checks every property on the study with this seed, and describes the first that does not hold.
pub async fn check(seed: u64) -> Result<Coverage, String> {
    let random = &mut Rng::with_seed(seed);
    let design = Design::draw(random);
    let grades = Grades::draw(&design, random);
    let mut stage = Stage { seed, design: &design, project: Project::default(), explains: false };
    let mut coverage = Coverage { studies: 1, ..Coverage::default() };

    stage.accept_if_needed(&grades).await?;
    let clean = stage.run(&grades, &Weather::fine()).await?;
    coverage.stopped = usize::from(clean.run.skipped > 0);
    if design.is_balanced() && clean.run.skipped == 0 {
        coverage.stated_changes = stated_changes_match_the_table(&clean, &grades)
            .map_err(|cause| stage.blame(&cause, &clean, &clean))?;
    }
    if let [own, rival] = clean.swaps.as_slice()
        && (format!("{:?}", own.claims), own.holds) != (format!("{:?}", rival.claims), rival.holds)
    {
        return Err(stage.blame("a judge with the same grades concludes otherwise", &clean, &clean));
    }
    coverage.excused =
        usize::from(clean.passed() && clean.claims.iter().any(|claim| claim.outcome != ClaimOutcome::Shown));
    if !clean.passed() {
        coverage.failing = 1;
        // In the same project, other answers would get another order, and so another chance.
        if design.stops_early {
            stage.project = Project::default();
            stage.accept_if_needed(&grades).await?;
        }
        let worse = stage.run(&grades.worsened(&design, random), &Weather::fine()).await?;
        if worse.passed() {
            return Err(stage.blame("worse grades made it pass", &clean, &worse));
        }
    }

    // A project of its own, since the clean run's cache would answer the calls that are meant to fail.
    let mut stage = Stage { project: Project::default(), explains: seed.is_multiple_of(3), ..stage };
    let weather = Weather::draw(&design, random);
    let is_baseline_hit = design.has_baseline() && random.u8(..3) == 0;
    let accepted_on_a_bad_day = is_baseline_hit && stage.accept(&grades, &weather).await.is_ok();
    if !accepted_on_a_bad_day {
        stage.project = Project::default();
        stage.accept_if_needed(&grades).await?;
    }
    let faulty =
        stage.run(&grades, &if accepted_on_a_bad_day { Weather::fine() } else { weather.clone() }).await?;
    // Unknown grades can carry a run past the look at which the clean one failed, and on to cases that do better.
    let went_further = clean.run.skipped > faulty.run.skipped;
    if faulty.passed() && !clean.passed() && !went_further {
        return Err(stage.blame(&format!("faults made it pass: {weather:?}"), &clean, &faulty));
    }
    // To an early stop, a crash or a broken check is a change in the system, which then gets a new order.
    let has_new_order = design.stops_early && weather.changes_results();
    if design.is_cached && !accepted_on_a_bad_day && !has_new_order {
        coverage.recovered = 1;
        // An unreadable reply was paid for, and stays in the cache like any other.
        if weather.has_unreadable_replies() {
            let retry = |settings: &mut Settings| settings.retry = Some(Retry::Unscored);
            let retried =
                stage.project.run_with(retry, study(&design, &grades, &Weather::fine(), false)).await;
            _ = retried.map_err(|error| format!("seed {seed}: {error}"))?;
        }
        let rerun = stage.run(&grades, &Weather::fine()).await?;
        coverage.explained = usize::from(stage.explains && rerun.to_string().contains(KIND));
        if essence(&rerun) != essence(&clean) {
            return Err(stage.blame(&format!("the rerun differs, after {weather:?}"), &clean, &rerun));
        }
    }
    Ok(coverage)
}

/// Where one design is run.
struct Stage<'a> {
    seed: u64,
    design: &'a Design,
    project: Project,
    /// Whether `GRADUS_EXPLAIN` is set.
    explains: bool,
}

impl Stage<'_> {
    async fn run(&self, grades: &Grades, weather: &Weather) -> Result<Results, String> {
        let study = study(self.design, grades, weather, false);
        let results = self.project.run_with(|settings| settings.explain = self.explains, study).await;
        results.map_err(|error| format!("seed {}: {error}", self.seed))
    }

    async fn accept(&self, grades: &Grades, weather: &Weather) -> Result<Results, Error> {
        self.project
            .run_with(
                |settings: &mut Settings| match self.design.is_baseline_named {
                    true => settings.accept_named = Some(NAME.to_owned()),
                    false => settings.accept = true,
                },
                study(self.design, grades, weather, true),
            )
            .await
    }

    async fn accept_if_needed(&self, grades: &Grades) -> Result<(), String> {
        if self.design.has_baseline() {
            let accepted = self.accept(grades, &Weather::fine()).await;
            _ = accepted.map_err(|error| format!("seed {}: {error}", self.seed))?;
        }
        Ok(())
    }

    fn blame(&self, cause: &str, clean: &Results, other: &Results) -> String {
        format!("seed {}: {cause}\n{:?}\n\n--- clean\n{clean}\n--- then\n{other}", self.seed, self.design)
    }
}

/// What a run concludes, without its times and the sources of its replies.
fn essence(results: &Results) -> (Outcome, String) {
    let run = &results.run;
    let grades: Vec<_> = (run.trials.iter())
        .flat_map(|trial| (0..run.criteria.len()).map(|criterion| trial.score(criterion)?.grade()))
        .collect();
    (
        results.outcome,
        format!(
            "{} {:?} {:?} {:?} {grades:?}",
            run.fingerprint, results.claims, results.holds, results.comparisons
        ),
    )
}

/// Gives how many changes were stated.
fn stated_changes_match_the_table(results: &Results, grades: &Grades) -> Result<usize, String> {
    let mut stated = 0;
    for analysis in &results.effects {
        for effect in &analysis.factors {
            let Some(contrast) = &effect.clearest else { continue };
            // These are means, and no shares.
            if ["points", "brevity"].contains(&analysis.criterion.as_str()) {
                continue;
            }
            let counts = |merit: &&Merit| match (analysis.criterion.as_str(), &effect.measure) {
                ("quality", Measure::ShareAtLeast(level)) => {
                    merit.quality >= if level == "Fine" { 1 } else { 2 }
                }
                ("correct", _) => merit.correct,
                ("safe", _) => merit.safe,
                ("short", _) => merit.short,
                other => unreachable!("no drawn study has {other:?}"),
            };
            let count =
                |level: &str| grades.0[if level == "Old" { OLD } else { NEW }].iter().filter(counts).count();
            if contrast.difference.value.partial_cmp(&0.0)
                != Some(count(&contrast.to).cmp(&count(&contrast.from)))
            {
                return Err(format!(
                    "the change in `{}` has another sign than the table's",
                    analysis.criterion
                ));
            }
            stated += 1;
        }
    }
    Ok(stated)
}
