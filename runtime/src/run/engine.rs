//! Runs every trial of a study, a bounded number at a time.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use tracing::Instrument;

use super::grading::{by_code, gather, grade, withheld};
use super::{Case, Grading, Plan, Produced, Run, Trial, TrialRecord, TrialTable};
use crate::error::Error;
use crate::judge::Judgment;
use crate::model::{MOST_WAITING, Recorder, Role, Scope, Spent, Waiting};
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
    pub waiting: Waiting,
}

/// Does `work` for each position below `jobs`, and hands each result to `keep` as it finishes.
pub(super) async fn drive<T: Send, F: Future<Output = Result<T, Error>> + Send>(
    mut progress: Progress,
    jobs: usize,
    (grading, recorder): (&Grading, &Recorder),
    work: impl Fn(usize) -> F + Send,
    mut keep: impl FnMut(&mut Progress, usize, T) + Send,
    report: &mut (dyn FnMut(Progress) + Send),
) -> Result<Progress, Error> {
    let (stop, queue) = (OnceLock::new(), recorder.queue());
    // A job that waits for a batch must leave room for the others that go into it.
    let concurrency = if queue.is_some() { MOST_WAITING } else { grading.concurrency };
    let mut dispatch = std::pin::pin!(recorder.dispatch());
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
                None => return stop.get().cloned().map_or(Ok(progress), Err),
                Some((index, Ok(result))) => {
                    queue.inspect(|queue| queue.note_step());
                    keep(&mut progress, index, result);
                }
                Some((_, Err(error))) => recorder.stop_waiting(stop.get_or_init(|| error)),
            },
            never = &mut dispatch => match never {},
            _ = heartbeat.tick() => {}
        }
        progress.waiting = queue.map(|queue| queue.waiting()).unwrap_or_default();
        report(progress);
    }
}

/// Gives a planned run its trials, all at once or some cases at a time.
pub(crate) struct Engine<'a> {
    plan: Plan,
    grading: &'a Grading,
    recorder: &'a Arc<Recorder>,
    report: &'a mut (dyn FnMut(Progress) + Send),
    progress: Progress,
    /// By the case's position.
    has_run: Vec<bool>,
}

impl<'a> Engine<'a> {
    pub fn new(
        mut plan: Plan,
        grading: &'a Grading,
        recorder: &'a Arc<Recorder>,
        report: &'a mut (dyn FnMut(Progress) + Send),
    ) -> Self {
        let run = &mut plan.run;
        run.table = Some(TrialTable::new(Shelf::new(&plan.store), run.configurations.len()));
        let planned = run.cases.len() * run.configurations.len() * run.repeats as usize;
        let progress = Progress { noun: "trials", planned, ..Progress::default() };
        Self { has_run: vec![false; run.cases.len()], plan, grading, recorder, report, progress }
    }

    /// Only the trials of the cases that have run may be read.
    pub fn run(&self) -> &Run {
        &self.plan.run
    }

    pub fn has_run(&self, case: usize) -> bool {
        self.has_run[case]
    }

    pub async fn run_all(&mut self) -> Result<(), Error> {
        self.run_cases(Vec::from_iter(0..self.has_run.len())).await
    }

    /// Runs those of these cases that have not run yet.
    pub async fn run_cases(&mut self, mut wanted: Vec<usize>) -> Result<(), Error> {
        let Self { plan, grading, recorder, report, progress, has_run } = self;
        let is_new =
            |case: &usize| has_run.get_mut(*case).is_some_and(|has_run| !std::mem::replace(has_run, true));
        wanted.retain(is_new);
        let Some(mut table) = plan.run.table.take() else { return Ok(()) };
        // A trial that finishes may give its case a new digest while others start.
        let cases = Mutex::new(std::mem::take(&mut plan.run.cases));
        let locked_cases = || cases.lock().unwrap_or_else(PoisonError::into_inner);
        let run = &plan.run;
        let (groups, repeats) = (&run.system_configurations(), run.repeats as usize);
        let work = |index: usize| {
            let (cell, repeat) = (index / repeats, (index % repeats) as u32);
            let (case, (configuration, sharing)) =
                (wanted[cell / groups.len()], &groups[cell % groups.len()]);
            let Case { id, digest, .. } = &locked_cases()[case];
            // With the digest in it, what `trial.record` kept for a case is not found once the case is edited.
            let label = format!("case {id} ({digest}) [{configuration}]");
            let span = tracing::info_span!(target: "gradus", "trial", case = id, %configuration, repeat);
            let place = Place { case, id: id.clone(), sharing: sharing.clone(), repeat, label };
            run_trial(plan, grading, recorder, place).instrument(span)
        };
        let keep = |progress: &mut Progress, _, finished: Vec<TrialRecord>| {
            for trial in finished {
                progress.finished += 1;
                progress.unscored += usize::from(trial.unscored().is_some());
                progress.system_failures += usize::from(trial.judgments.is_err());
                if let (true, 0, Ok(judgments)) = (plan.answers_in_cases, trial.repeat, &trial.judgments) {
                    locked_cases()[trial.case].digest = digest_without_answers(run, judgments);
                }
                table.put(
                    run.positions_of(trial.case, trial.configuration).start + trial.repeat as usize,
                    &trial,
                );
            }
        };
        *progress =
            drive(*progress, wanted.len() * groups.len() * repeats, (grading, recorder), work, keep, *report)
                .await?;
        plan.run.cases = cases.into_inner().unwrap_or_else(PoisonError::into_inner);
        plan.run.table = Some(table);
        Ok(())
    }

    /// The run, without the cases that did not run.
    pub fn into_run(self) -> Run {
        let mut run = self.plan.run;
        if self.has_run.contains(&false) {
            run.keep_cases(&self.has_run, Shelf::new(&self.plan.store));
        }
        run.models.splice(..0, self.recorder.models());
        run.steering.extend(self.recorder.steering());
        run
    }
}

/// A hash of the inputs that are not under judgment, so that a new answer is a change to compare and no edit of its case.
fn digest_without_answers(run: &Run, judgments: &[Judgment]) -> String {
    let mut hasher = blake3::Hasher::new();
    for (inputs, judgment) in run.inputs().zip(judgments) {
        let given = inputs.iter().zip(&judgment.inputs).filter(|(input, _)| !input.graded);
        for (_, value) in given {
            for text in value.texts_with_stakes().iter() {
                hasher.update(text.replace("\r\n", "\n").as_bytes()).update(&[0xff]);
            }
        }
    }
    crate::hash::short(hasher.finalize())
}

/// Where one run of the system stands in the study.
struct Place {
    case: usize,
    id: String,
    /// The configurations that share it.
    sharing: Range<usize>,
    repeat: u32,
    label: String,
}

/// Runs the system once, and gives a record for each configuration that shares that run.
async fn run_trial(
    plan: &Plan,
    grading: &Grading,
    recorder: &Arc<Recorder>,
    place: Place,
) -> Result<Vec<TrialRecord>, Error> {
    let Place { case, id, sharing, repeat, label } = place;
    let turn = recorder.turn().await?;
    let trial = Trial::new(recorder, label, repeat);
    let produced = (plan.produce)(case, sharing.clone(), trial.clone())
        .await
        .inspect_err(|error| recorder.stop_waiting(error))?;
    drop(turn);
    if let Some(error) = trial.scope.stopped().or_else(|| trial.simulator.stopped()) {
        return Err(error);
    }
    let saved = |configuration| plan.saved.as_ref().map(|saved| saved(case, configuration, repeat));
    let (outage, produced) = match (saved(sharing.start), trial.simulator_failure()) {
        (Some(saved), _) => (saved.outage, produced),
        (None, Some(failure)) => (true, Err(failure)),
        (None, None) => {
            let had_outage = trial.scope.had_outage();
            let is_fallback = had_outage && plan.run.declared.count_fallbacks && produced.is_ok();
            if is_fallback {
                trial.scope.note_fallback();
            }
            (had_outage && !is_fallback, produced)
        }
    };
    let whole = trial.scope.spent();
    let record = |configuration, output, judgments, judge_spent| {
        let (system_spent, whole_spent, simulator_spent) = match saved(configuration) {
            Some(saved) => (saved.system_spent, saved.whole_spent, saved.simulator_spent),
            None if plan.run.outputs < 2 => (whole, None, trial.simulator.spent()),
            None => {
                let (_, output) = plan.run.configurations[configuration].split(plan.run.outputs);
                let share = trial.scope.spent_on(output);
                (share, (share.calls < whole.calls).then(|| Box::new(whole)), trial.simulator.spent())
            }
        };
        TrialRecord {
            case,
            configuration,
            repeat,
            output,
            judgments,
            outage,
            system_spent,
            judge_spent,
            simulator_spent,
            whole_spent,
            authors: trial.scope.authors(),
        }
    };
    let mut outputs = match produced {
        Ok(outputs) => outputs,
        Err(failure) => {
            return Ok(sharing
                .map(|position| record(position, None, Err(failure.clone()), Spent::default()))
                .collect());
        }
    };
    if recorder.rehearsal().is_none() {
        for output in &mut outputs {
            output
                .check_media(grading.judge.as_ref().filter(|_| !outage))
                .map_err(|error| error.in_case(&id))
                .inspect_err(|error| trial.scope.stop(error))?;
            output.store_media(&plan.store);
        }
    }
    let (mut records, together) = (Vec::with_capacity(outputs.len()), recorder.queue().is_some());
    for (position, Produced { output, submissions, turns, checked, .. }) in sharing.zip(outputs) {
        let judging = Scope::new(Arc::clone(recorder), Role::Judge, repeat, 0);
        let judge = grading.judge.as_ref().map(|judge| judge.within(&judging));
        let criteria = plan.run.criteria.len();
        let given = if outage { withheld(criteria) } else { by_code(criteria, &grading.checks, checked) };
        records.push(Box::pin(async move {
            let judgments = grade(judge.as_ref(), submissions, turns, given, together).await?;
            Ok(record(position, output.map(Into::into), Ok(judgments), judging.spent()))
        }));
    }
    gather(records, together).await
}
