//! Runs every trial of a study, a bounded number at a time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures_util::{FutureExt, StreamExt, stream};
use tracing::Instrument;

use super::grading::grade;
use super::{Case, Configuration, Plan, Produced, Run, Trial, TrialRecord, TrialTable};
use crate::error::Error;
use crate::model::{Recorder, Role, Scope, Spent};
use crate::store::Shelf;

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

/// Does `work` for each position below `jobs`, and hands each result to `keep` as it finishes.
pub(super) async fn drive<T: Send, F: Future<Output = Result<T, Error>> + Send>(
    mut progress: Progress,
    (jobs, concurrency): (usize, usize),
    work: impl Fn(usize) -> F + Send,
    mut keep: impl FnMut(&mut Progress, usize, T) + Send,
    report: &mut (dyn FnMut(Progress) + Send),
) -> Result<(), Error> {
    let stop = OnceLock::new();
    // After a stop nothing new starts, but calls under way finish, since they are paid for.
    let started = stream::iter(0..jobs).take_while(|_| std::future::ready(stop.get().is_none()));
    let mut finished = started
        .map(move |index| work(index).map(move |outcome| (index, outcome)))
        .buffer_unordered(concurrency);
    let mut heartbeat = tokio::time::interval(HEARTBEAT);
    loop {
        tokio::select! {
            biased;
            next = finished.next() => match next {
                None => return stop.get().cloned().map_or(Ok(()), Err),
                Some((index, Ok(result))) => keep(&mut progress, index, result),
                Some((_, Err(error))) => _ = stop.set(error),
            },
            _ = heartbeat.tick() => {}
        }
        report(progress);
    }
}

/// The run lacks its cases, which the caller moves into it from the plan.
pub(crate) async fn execute(
    plan: &Plan,
    recorder: &Arc<Recorder>,
    report: &mut (dyn FnMut(Progress) + Send),
) -> Result<Run, Error> {
    let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let (shared, repeats) = (&plan.shared(), plan.repeats as usize);
    let planned = plan.cases.len() * plan.configurations.len() * repeats;
    let mut table = TrialTable::new(Shelf::new(&plan.store), plan.configurations.len());
    let work = |index: usize| {
        let (cell, repeat) = (index / repeats, (index % repeats) as u32);
        let (case, (configuration, sharing)) = (cell / shared.len(), &shared[cell % shared.len()]);
        let span = tracing::info_span!(target: "gradus", "trial", case = plan.cases[case].id, %configuration, repeat);
        run_trial(plan, recorder, (case, configuration, repeat), sharing.clone()).instrument(span)
    };
    let keep = |progress: &mut Progress, _, finished: Vec<TrialRecord>| {
        for trial in finished {
            progress.finished += 1;
            progress.unscored += usize::from(trial.unscored().is_some());
            progress.system_failures += usize::from(trial.judgments.is_err());
            let cell = trial.case * plan.configurations.len() + trial.configuration;
            table.put(cell * repeats + trial.repeat as usize, &trial);
        }
    };
    let progress = Progress { noun: "trials", planned, ..Progress::default() };
    drive(progress, (plan.cases.len() * shared.len() * repeats, plan.concurrency), work, keep, report)
        .await?;
    Ok(Run {
        fingerprint: plan.fingerprint.clone(),
        definitions: plan.rubrics.iter().map(|rubric| rubric.definition().clone()).collect(),
        outputs: plan.outputs,
        started,
        commit: None,
        partial: None,
        part: None,
        declared: plan.declared.clone(),
        steering: recorder.steering(),
        criteria: plan.criteria.clone(),
        study: plan.study.clone(),
        cases: Vec::new(),
        factors: plan.factors.clone(),
        configurations: plan.configurations.clone(),
        fraction: plan.fraction.clone(),
        regraded: false,
        repeats: plan.repeats,
        models: recorder.models(),
        sources: recorder.sources(),
        trials: Vec::new(),
        table: Some(table),
    })
}

/// Runs the system once, and gives a record for each configuration that shares that run.
async fn run_trial(
    plan: &Plan,
    recorder: &Arc<Recorder>,
    (case, configuration, repeat): (usize, &Configuration, u32),
    sharing: Range<usize>,
) -> Result<Vec<TrialRecord>, Error> {
    let scope = |role| Scope::new(Arc::clone(recorder), role, repeat, 0);
    let system = scope(Role::System);
    // With the digest in it, what `trial.record` kept for a case is not found once the case is edited.
    let Case { id, digest, .. } = &plan.cases[case];
    let label = format!("case {id} ({digest}) [{configuration}]");
    let produced =
        (plan.produce)(case, sharing.clone(), Trial { scope: system.clone(), label, repeat }).await?;
    if let Some(error) = system.stopped() {
        return Err(error);
    }
    let outage = system.had_outage();
    let record = |configuration, output, judgments, judge_spent| TrialRecord {
        case,
        configuration,
        repeat,
        output,
        judgments,
        outage,
        system_spent: system.spent(),
        judge_spent,
    };
    let outputs = match produced {
        Ok(outputs) => outputs,
        Err(failure) => {
            return Ok(sharing
                .map(|position| record(position, None, Err(failure.clone()), Spent::default()))
                .collect());
        }
    };
    let mut records = Vec::with_capacity(outputs.len());
    for (position, Produced { output, submissions, checked }) in sharing.zip(outputs) {
        let judging = scope(Role::Judge);
        let judge = plan.judge.as_ref().map(|judge| judge.within(&judging));
        let judgments = grade(plan, judge.as_ref(), submissions, checked).await?;
        records.push(record(position, output.map(Into::into), Ok(judgments), judging.spent()));
    }
    Ok(records)
}
