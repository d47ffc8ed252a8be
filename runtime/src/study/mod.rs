//! Ties cases, a system, a judge and claims together, and runs them as a test.

mod audit;
mod baseline;
mod builder;
mod cases;
mod checks;
mod dry;
mod harness;
mod lent;
mod merge;
mod options;
mod prepare;
mod regrade;
mod review;
mod select;
mod subject;

#[cfg(feature = "cli")]
pub(crate) use audit::mark;
pub(crate) use baseline::accept;
pub use builder::Study;
pub use cases::{Cases, IntoCases};
pub use harness::test;
#[cfg(feature = "cli")]
pub(crate) use merge::merge;
pub use subject::Output;

use std::path::PathBuf;

use tracing::Instrument;

use crate::error::{Error, ErrorKind};
use crate::gate::Results;
use crate::model::{Sources, Spent, Unreached};
use crate::report::{Console, publish, publish_failure, test_command};
use crate::run::{Judging, Run, SavedRuns, checkout, execute, shard_path};
use crate::settings::{Mode, Regrade, Settings};
use crate::store::store_folder;
use prepare::Prepared;

impl<C: Send + Sync + 'static, O: Output> Study<C, O> {
    /// Runs every trial and judges the claims. It needs a tokio runtime.
    ///
    /// An error means that the study could not run. A study that ran and failed is `Ok`: ask
    /// [`Results::passed`]. Progress and early warnings go to standard error.
    pub async fn run(self) -> Result<Results, Error> {
        if tokio::runtime::Handle::try_current().is_err() {
            let message = "a study needs a tokio runtime; use `#[tokio::test]` or `#[tokio::main]`";
            return Err(Error::new(ErrorKind::Setting, message));
        }
        let (name, root) = (self.options.name.clone(), self.options.root());
        let step_summary = self
            .options
            .settings
            .as_ref()
            .map_or_else(Settings::step_summary_from_env, |own| own.step_summary.clone());
        let span = tracing::info_span!(target: "gradus", "study", name);
        let outcome = match self.prepare() {
            Ok(prepared) => run(prepared).instrument(span).await,
            Err(error) => Err(error),
        };
        let could_not_run = outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::DryRun);
        if could_not_run && options::is_name(&name) {
            SavedRuns::new(&store_folder(&root), &name).note_unfinished();
            step_summary.iter().for_each(|path| publish_failure(path, &name));
        }
        let mut results = outcome?;
        results.run.load_trials();
        Ok(results)
    }
}

async fn run(prepared: Prepared) -> Result<Results, Error> {
    let Prepared {
        root,
        mut plan,
        gate,
        mut auditor,
        settings,
        recorder,
        runs,
        baseline,
        regraded,
        review,
        selection,
        answers_in_cases,
    } = prepared;
    let mut console = Console::new(&plan.study);
    if selection.partial.is_none() {
        gate.forecast(&plan.cases, &plan.criteria).iter().for_each(|warning| console.warn(warning));
    }
    if settings.dry_run {
        return Err(dry::rehearse(&plan, &recorder).await);
    }
    let mut warnings = Vec::new();
    if settings.regrade == Some(Regrade::Last) && runs.is_stale() {
        warnings
            .push("the latest attempt did not finish, so these are the outputs of an earlier run".to_owned());
    }
    // Until a run is saved, so that one that is killed or cannot be saved does not leave the last to stand for it.
    runs.note_unfinished();
    let shard_file = settings.shard.map(|shard| shard_path(&plan.store, &plan.study, shard));
    let record = format!("GRADUS_MODE=record {}", test_command(&plan.study));
    let report = &mut |progress| console.progress(progress);
    let with_the_fix = |error: Error| match error.kind() {
        ErrorKind::ReplayMiss => {
            Error::new(error.kind(), format!("{error} Run `{record}` and commit the recording."))
        }
        _ => error,
    };
    let mut run = match &settings.merge {
        Some(folder) => merge::joined(&root, folder, &plan, selection.answers)?,
        None => {
            let commit = checkout::commit(&root);
            let run = execute(&plan, &recorder, report).await.map_err(with_the_fix)?;
            Run {
                cases: std::mem::take(&mut plan.cases),
                commit,
                partial: selection.partial,
                sources: Sources::default(),
                ..run
            }
        }
    };
    if answers_in_cases {
        run.digest_without_answers();
    }
    let cut_short = run.trials.iter().any(|trial| trial.outage || trial.judgments.is_err());
    let unreached = if cut_short { Unreached::Keep } else { Unreached::Drop };
    if let Some(path) = shard_file {
        recorder.finish(unreached)?;
        (run.sources, run.part) = (recorder.sources(), selection.part);
        runs.save_as(&path, &run)?;
        let mut results = gate.judge_shard(run);
        results.warnings.push(format!(
            "no claim holds or fails until the shards are merged; this one is {}",
            path.display()
        ));
        return Ok(results);
    }
    let judging = Judging { plan: &plan, recorder: &recorder, report, spent: Spent::default() };
    let audit = auditor.run(&run, judging, &settings).await.map_err(with_the_fix)?;
    recorder.finish(unreached)?;
    run.sources += recorder.sources();
    warnings.extend(recorder.warnings());
    warnings.extend(settings.merge.as_ref().and_then(|_| merge::warning(&run)));
    if let Some(review) = review {
        warnings.extend_from_slice(review.warnings());
        review.apply(&mut run);
        warnings.extend(review.send(&run, &plan.rubrics, settings.ci)?);
    }
    let moved = regraded.map(|saved| saved.complete(&mut run));
    let saved = runs.save(&run);
    if let (Mode::Record, failed @ 1..) = (settings.mode, run.sources.failed) {
        warnings.push(format!(
            "{failed} calls failed, so this recording cannot be replayed; run `{record}` again"
        ));
    }
    let accepting = baseline.is_some() && settings.accept;
    if accepting {
        let path = accept(&root, &run)?;
        warnings.push(format!(
            "{} was written; unset GRADUS_ACCEPT, or no regression can fail this test",
            path.display()
        ));
    }
    let mut results =
        gate.judge(run, audit, baseline.as_ref().and_then(|file| file.usable.as_ref()), accepting);
    results.comparisons.splice(..0, moved);
    results.warnings.extend(warnings.into_iter().chain(baseline.and_then(|file| file.warning)));
    auditor.conclude(&mut results, &gate, &settings)?;
    Ok(published(results, saved, &settings))
}

/// The grades are in hand, so a folder that cannot be written is no reason to withhold them.
fn published(mut results: Results, saved: Result<PathBuf, Error>, settings: &Settings) -> Results {
    let published = saved.and_then(|saved| publish(&mut results, &saved, settings.step_summary.as_deref()));
    results.warnings.extend(published.err().iter().map(Error::to_string));
    results
}
