//! The third phase: gets a whole run, and makes every call that the study needs.

use std::sync::Arc;

use super::conclude::Assessor;
use super::early::StoppingRule;
use super::merge;
use super::task::{Goal, Source};
use super::version::Version;
use crate::analysis::FailureKinds;
use crate::audit::Audit;
use crate::error::{Error, ErrorKind};
use crate::model::{Recorder, Sources, Spent, Unreached, paying_again, unused_batches};
use crate::report::{Console, test_command};
use crate::run::{Engine, Grading, Judging, Plan, Recheck, Run};
use crate::settings::Mode;

/// The trials to run, and what they are graded by and call through.
pub(super) struct Work {
    pub plan: Plan,
    pub grading: Grading,
    pub recheck: Option<Recheck>,
    pub recorder: Arc<Recorder>,
    pub version: Option<Version>,
    pub mode: Mode,
    pub stopping_rule: Option<StoppingRule>,
}

impl Work {
    /// The run, and unless it is a shard, the audit of its judge.
    pub async fn obtain(self, assessor: &mut Assessor) -> Result<(Run, Audit), Error> {
        let Self { plan, grading, recheck, recorder, version, mode, stopping_rule } = self;
        let record = format!("GRADUS_MODE=record {}", test_command(&plan.run.study));
        let with_the_fix = |error: Error| match error.kind() {
            ErrorKind::ReplayMiss => {
                Error::new(error.kind(), format!("{error} Run `{record}` and commit the recording."))
            }
            _ => error,
        };
        let store = plan.store.clone();
        let mut console = Console::new(&plan.run.study);
        if recorder.queue().is_none()
            && mode != Mode::Replay
            && let Some(warning) = paying_again(&store, &plan.run.study)
        {
            console.warn(&warning);
        }
        let report = &mut |progress| console.progress(progress);

        let mut run = match &assessor.task.source {
            Source::Execute | Source::Regrade(_) => {
                let mut engine = Engine::new(plan, &grading, &recorder, report);
                match stopping_rule {
                    Some(rule) => {
                        assessor.stopping =
                            rule.follow(&mut engine, &recorder, assessor).await.map_err(with_the_fix)?;
                    }
                    None => engine.run_all().await.map_err(with_the_fix)?,
                }
                engine.into_run()
            }
            Source::Merge(folder) => merge::joined(&assessor.root, folder, &plan, &mut assessor.warnings)?,
        };
        if let Some((version, resolved)) = version.zip(run.declared.version.as_ref()) {
            version.require_unchanged(&assessor.root, resolved)?;
        }
        let (mut audit, mut sorting, mut before_sorting) = (Audit::default(), Ok(()), None);
        if assessor.task.goal == Goal::Verdict {
            let (judge, spent) = (grading.judge.clone(), Spent::default());
            let mut judging =
                Judging { grading: &grading, judge, recheck, recorder: &recorder, report, spent };
            audit = assessor
                .auditor
                .run(&run, &mut judging, assessor.task.updates)
                .await
                .map_err(with_the_fix)?;
            if assessor.task.sorts_failures {
                recorder.require_running()?;
                before_sorting = Some(recorder.sources());
                sorting = assessor.sort_failures(&run, &mut judging).await;
            }
            audit.spent = judging.spent;
        }

        let is_cut_short = run.outlines().any(|trial| trial.is_unknown() || trial.failure().is_some());
        let unreached = if is_cut_short { Unreached::Keep } else { Unreached::Drop };
        // The kinds decide nothing, so their calls neither stop the study nor count among its failed ones.
        if let Err(error) = sorting {
            let cause = match error.kind() {
                ErrorKind::ReplayMiss => {
                    format!("the recording lacks those calls; run `GRADUS_EXPLAIN=1 {record}`")
                }
                _ => error.to_string(),
            };
            assessor.warnings.push(format!("the failures were not sorted: {cause}"));
            recorder.write_recording(unreached)?;
        } else {
            recorder.finish(unreached)?;
        }
        let sources = recorder.sources();
        let Sources { failed, abandoned, .. } = before_sorting.unwrap_or(sources);
        run.sources += Sources { failed, abandoned, ..sources };
        run.versions.extend(recorder.versions());
        assessor.warnings.extend(recorder.warnings());
        assessor.warnings.extend(unused_batches(&store, &run.study));
        // A study that counts its fallbacks replays the failures that led to them.
        let is_replayable = if run.declared.count_fallbacks {
            !run.outlines().any(|trial| trial.has_failed_call())
        } else {
            run.sources.unanswered() == 0
        };
        if mode.records() && !is_replayable {
            let calls = run.sources.unanswered();
            let failed = if calls == 1 { "call failed or was" } else { "calls failed or were" };
            assessor.warnings.push(format!(
                "{calls} {failed} abandoned, so this recording cannot be replayed; run `{record}` again"
            ));
        }
        Ok((run, audit))
    }
}

impl Assessor {
    async fn sort_failures(&mut self, run: &Run, judging: &mut Judging<'_>) -> Result<(), Error> {
        match FailureKinds::sort(run, judging).await? {
            Ok(kinds) => {
                self.warnings.extend(kinds.warning());
                self.failure_kinds = Some(kinds);
            }
            Err(cause) => self.warnings.push(format!("the failures were not sorted, since {cause}")),
        }
        Ok(())
    }
}
