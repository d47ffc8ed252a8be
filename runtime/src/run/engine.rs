//! Runs every trial of a study, a bounded number at a time.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};

use super::{Case, Configuration, Declared, Factor, Fraction, Run, SystemFailure, Trial, TrialRecord};
use crate::error::Error;
use crate::judge::Judge;
use crate::model::{Recorder, Role, Scope};
use crate::rubric::{Criterion, Rubric, Submission};

/// What one trial gives the judge.
pub(crate) struct Produced {
    pub output: Option<String>,
    /// One for each rubric.
    pub submissions: Vec<Submission>,
}

/// Runs the system and `grade`, for a case and a configuration given by position.
pub(crate) type Produce = Box<
    dyn Fn(usize, usize, Trial) -> BoxFuture<'static, Result<Result<Produced, SystemFailure>, Error>>
        + Send
        + Sync,
>;

/// A study with its types erased and its parts checked.
pub(crate) struct Plan {
    pub study: String,
    pub declared: Declared,
    pub cases: Vec<Case>,
    pub factors: Vec<Factor>,
    pub configurations: Vec<Configuration>,
    pub fraction: Option<Fraction>,
    pub repeats: u32,
    pub rubrics: Vec<Rubric>,
    pub judge: Judge,
    pub concurrency: usize,
    pub produce: Produce,
}

impl Plan {
    pub fn criteria(&self) -> Vec<Criterion> {
        self.rubrics.iter().flat_map(Rubric::criteria).cloned().collect()
    }
}

/// Long calls must not leave a progress bar looking stuck.
const HEARTBEAT: Duration = Duration::from_millis(500);

/// Sent as each trial finishes, and at each heartbeat.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// What is being counted.
    pub noun: &'static str,
    pub finished: usize,
    pub planned: usize,
    pub unscored: usize,
    pub system_failures: usize,
}

/// Does `work` for each position up to `progress.planned`, and gives the results in that order.
pub(super) async fn drive<T: Send, F: Future<Output = Result<T, Error>> + Send>(
    mut progress: Progress,
    concurrency: usize,
    work: impl Fn(usize) -> F + Send,
    count: impl Fn(&mut Progress, &T) + Send,
    report: &mut (dyn FnMut(Progress) + Send),
) -> Result<Vec<T>, Error> {
    let mut results = Vec::with_capacity(progress.planned);
    let stop = OnceLock::new();
    // After a stop nothing new starts, but calls under way finish, since they are paid for.
    let started = stream::iter(0..progress.planned).take_while(|_| std::future::ready(stop.get().is_none()));
    let mut finished = started
        .map(move |index| work(index).map(move |outcome| (index, outcome)))
        .buffer_unordered(concurrency);
    loop {
        match tokio::time::timeout(HEARTBEAT, finished.next()).await {
            Ok(None) => break,
            Err(_) => report(progress),
            Ok(Some((index, Ok(result)))) => {
                progress.finished += 1;
                count(&mut progress, &result);
                results.push((index, result));
                report(progress);
            }
            Ok(Some((_, Err(error)))) => _ = stop.set(error),
        }
    }
    results.sort_unstable_by_key(|(index, _)| *index);
    stop.get().cloned().map_or_else(|| Ok(results.into_iter().map(|(_, result)| result).collect()), Err)
}

pub(crate) async fn execute(
    plan: &Plan,
    recorder: &Arc<Recorder>,
    report: &mut (dyn FnMut(Progress) + Send),
) -> Result<Run, Error> {
    let planned = plan.cases.len() * plan.configurations.len() * plan.repeats as usize;
    let count = |progress: &mut Progress, trial: &TrialRecord| {
        progress.unscored += usize::from(trial.unscored().is_some());
        progress.system_failures += usize::from(trial.judgments.is_err());
    };
    let progress = Progress { noun: "trials", planned, ..Progress::default() };
    let trials =
        drive(progress, plan.concurrency, |index| run_trial(plan, recorder, index), count, report).await?;
    Ok(Run {
        fingerprint: plan.judge.fingerprint(&plan.rubrics),
        definitions: plan.rubrics.iter().map(|rubric| rubric.definition().clone()).collect(),
        outputs: 1,
        started: 0,
        commit: None,
        partial: None,
        declared: plan.declared.clone(),
        steering: recorder.steering(),
        criteria: plan.criteria(),
        study: plan.study.clone(),
        cases: plan.cases.clone(),
        factors: plan.factors.clone(),
        configurations: plan.configurations.clone(),
        fraction: plan.fraction.clone(),
        regraded: false,
        repeats: plan.repeats,
        models: recorder.models(),
        sources: recorder.sources(),
        trials,
    })
}

async fn run_trial(plan: &Plan, recorder: &Arc<Recorder>, index: usize) -> Result<TrialRecord, Error> {
    let (cell, repeat) = (index / plan.repeats as usize, (index % plan.repeats as usize) as u32);
    let (case, configuration) = (cell / plan.configurations.len(), cell % plan.configurations.len());
    let [system, judging] =
        [Role::System, Role::Judge].map(|role| Scope::new(Arc::clone(recorder), role, repeat, 0));
    let judge = plan.judge.within(&judging);
    // With the digest in it, what `trial.record` kept for a case is not found once the case is edited.
    let Case { id, digest, .. } = &plan.cases[case];
    let label = format!("case {id} ({digest}) [{}]", plan.configurations[configuration]);
    let produced =
        (plan.produce)(case, configuration, Trial { scope: system.clone(), label, repeat }).await?;
    if let Some(error) = system.stopped() {
        return Err(error);
    }
    let (output, judgments) = match produced {
        Err(failure) => (None, Err(failure)),
        Ok(Produced { output, submissions }) => {
            let mut judgments = Vec::with_capacity(submissions.len());
            for submission in submissions {
                judgments.push(judge.judge(submission).await?);
            }
            (output, Ok(judgments))
        }
    };
    let (system_spent, judge_spent) = (system.spent(), judging.spent());
    Ok(TrialRecord {
        case,
        configuration,
        repeat,
        output,
        judgments,
        outage: system.had_outage(),
        system_spent,
        judge_spent,
    })
}
