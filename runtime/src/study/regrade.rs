//! Grading saved outputs again, without running the system.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use futures_util::FutureExt;

use super::subject::{Origin, Output, Subject};
use super::task::{Source, Task};
use crate::check::Checked;
use crate::error::{Error, ErrorKind};
use crate::gate::{AcceptedOutputs, Baseline, BaselinePlace, Comparison, Earlier};
use crate::judge::Fingerprint;
use crate::model::Role;
use crate::rubric::{Grade, Submission, Value};
use crate::run::{Case, OutputContent, Produce, Production, Run, SavedOutput, SavedRuns, SavedTrials, Score};
use crate::settings::Regrade;

const OTHER_DESIGN: &str =
    "this run had other factors, levels or repeats; restore them to regrade it, or run the study anew";

/// Saved outputs, and which of today's cases they answer.
pub(super) struct SavedOutputs {
    origin: SavedOrigin,
    cases: Vec<RegradedCase>,
    /// Today's.
    fingerprint: Fingerprint,
}

struct RegradedCase {
    /// Among today's cases.
    position: usize,
    id: String,
    saved_digest: String,
    digest_today: String,
}

enum SavedOrigin {
    /// With the position in it of each case to regrade.
    Run(Box<Run>, Vec<usize>),
    /// With the line of each case to regrade, in each configuration.
    Baseline(Box<AcceptedOutputs>, Vec<Vec<usize>>),
}

impl SavedOutputs {
    /// Narrows `today`, which has no trials yet, to the cases to regrade, and gives it what it inherits.
    /// `None` if nothing is to be regraded.
    pub fn open(task: &Task, root: &Path, runs: &SavedRuns, today: &mut Run) -> Result<Option<Self>, Error> {
        match &task.source {
            Source::Execute | Source::Merge(_) => Ok(None),
            Source::Regrade(Regrade::Last) => Self::of_run(&runs.last(), today).map(Some),
            Source::Regrade(Regrade::File(path)) => Self::of_run(&root.join(path), today).map(Some),
            Source::Regrade(Regrade::Baseline) => {
                // One variable reaches every study in the crate, and those without this baseline have none to regrade.
                let place =
                    BaselinePlace::find(root, &today.declared, &task.accepting.clone().unwrap_or_default());
                place.map(|place| Self::of_baseline(&place, runs, today)).transpose()
            }
        }
    }

    fn of_run(path: &Path, today: &mut Run) -> Result<Self, Error> {
        let run = Run::open_compact(path)?;
        let saved: HashSet<&String> = run.cases.iter().map(|case| &case.id).collect();
        match today.cases.iter().find(|case| !saved.contains(&case.id)) {
            Some(case) => Err(no_output(path, case)),
            None => Self::take_over(run, path, today),
        }
    }

    /// As [`of_run`](Self::of_run), except that a baseline may be older than some of the cases.
    fn of_baseline(place: &BaselinePlace, runs: &SavedRuns, today: &mut Run) -> Result<Self, Error> {
        let refuse = |message: &str| Error::in_file(ErrorKind::Baseline, &place.grades, message);
        let baseline = Baseline::read(&place.grades)?;
        let mut baseline =
            baseline.ok_or_else(|| refuse("there is no baseline to regrade; unset GRADUS_REGRADE"))?;
        if baseline.is_of_version_1() {
            let path = runs.accepted(None);
            let run = path.exists().then(|| Run::open_compact(&path)).transpose()?;
            let run = run.filter(|run| baseline.was_written_from(run)).ok_or_else(|| {
                refuse(
                    "the answers behind this baseline are saved only where it was accepted; regrade there, \
                     or check out the baseline's system with the new judge and run with GRADUS_ACCEPT=1",
                )
            })?;
            return Self::take_over(run, &path, today);
        }

        baseline.settle_ties(&today.criteria);
        let accepted = AcceptedOutputs::read(&place.outputs(), baseline)?;
        let labels: Vec<String> = today.configurations.iter().map(ToString::to_string).collect();
        let mut saved: HashMap<String, (String, Vec<Option<usize>>)> = HashMap::new();
        for (line, (case, configuration, outputs)) in accepted.lines().enumerate() {
            let (digest, lines) =
                saved.entry(case.id).or_insert((case.digest.clone(), vec![None; labels.len()]));
            if let Some(position) = labels.iter().position(|label| label == configuration) {
                lines[position] =
                    (outputs.len() == today.repeats as usize && *digest == case.digest).then_some(line);
            }
        }
        let cases = narrow(today, &place.grades, |id| Some(&saved.get(id)?.0))?;
        let lines: Option<_> = cases.iter().map(|case| saved[&case.id].1.iter().copied().collect()).collect();
        let lines = lines.ok_or_else(|| Error::in_file(ErrorKind::Setting, &place.grades, OTHER_DESIGN))?;
        today.steering.clone_from(&accepted.head.steering);
        today.models.clone_from(&accepted.head.models);
        today.versions =
            accepted.baseline.versions().only(&|model| today.models.iter().any(|it| it.1 == model));
        today.declared.version.clone_from(&accepted.head.version);
        Ok(Self {
            origin: SavedOrigin::Baseline(Box::new(accepted), lines),
            cases,
            fingerprint: today.fingerprint.clone(),
        })
    }

    fn take_over(run: Run, path: &Path, today: &mut Run) -> Result<Self, Error> {
        let refuse = |message: &str| Err(Error::in_file(ErrorKind::Setting, path, message));
        if run.configurations != today.configurations || run.repeats != today.repeats {
            return refuse(OTHER_DESIGN);
        }
        if run.declared.count_fallbacks && !today.declared.count_fallbacks {
            return refuse(
                "this run's outputs may be fallbacks; restore `fallbacks: count` to regrade it, or run the study anew",
            );
        }
        let saved: HashMap<&String, usize> = run.cases.iter().map(|case| &case.id).zip(0..).collect();
        let cases = narrow(today, path, |id| Some(&run.cases[*saved.get(id)?].digest))?;
        let positions = cases.iter().map(|case| saved[&case.id]).collect();
        if run.declared.count_fallbacks {
            (today.sources.failed, today.sources.abandoned) = (run.sources.failed, run.sources.abandoned);
            today.sources.fallbacks = run.sources.fallbacks;
        }
        today.steering.clone_from(&run.steering);
        today.models = run.models.iter().filter(|(role, _)| *role != Role::Judge).cloned().collect();
        today.versions = run.versions.only(&|model| today.models.iter().any(|it| it.1 == model));
        today.declared.version.clone_from(&run.declared.version);
        Ok(Self {
            origin: SavedOrigin::Run(Box::new(run), positions),
            cases,
            fingerprint: today.fingerprint.clone(),
        })
    }

    pub fn trials(self: Arc<Self>) -> SavedTrials {
        Box::new(move |case, configuration, repeat| self.output(case, configuration, repeat))
    }

    fn output(&self, case: usize, configuration: usize, repeat: u32) -> SavedOutput {
        match &self.origin {
            SavedOrigin::Run(run, positions) => {
                run.saved_output(run.positions_of(positions[case], configuration).start + repeat as usize)
            }
            SavedOrigin::Baseline(accepted, lines) => {
                accepted.outputs(lines[case][configuration])[repeat as usize].clone()
            }
        }
    }

    pub fn produce<C: Send + Sync + 'static, O: Output>(
        self: Arc<Self>,
        subject: Arc<Subject<C, O>>,
    ) -> Produce {
        Box::new(move |case, sharing, trial| {
            Arc::clone(&self).resubmit(Arc::clone(&subject), case, sharing, trial.repeat()).boxed()
        })
    }

    async fn resubmit<C: Send + Sync + 'static, O: Output>(
        self: Arc<Self>,
        subject: Arc<Subject<C, O>>,
        case: usize,
        sharing: Range<usize>,
        repeat: u32,
    ) -> Production {
        let RegradedCase { position, id, .. } = &self.cases[case];
        let unfit = |cause: &dyn std::fmt::Display| {
            let message = format!(
                "the saved output of {id} does not fit this study ({cause}); run it without GRADUS_REGRADE"
            );
            Error::new(ErrorKind::Setting, message)
        };
        let mut all = Vec::new();
        for configuration in sharing {
            let saved = self.output(case, configuration, repeat);
            let (json, answers) = match (&subject.origin, saved.content) {
                (_, OutputContent::Failure(failure)) => return Ok(Err(failure)),
                (Origin::Cases(_), OutputContent::Answers(_)) if !subject.checks.is_empty() => {
                    return Err(unfit(&"its checks read the cases, which may hold other answers by now"));
                }
                (Origin::Cases(_), OutputContent::Answers(answers)) => ("null".to_owned(), Some(answers)),
                (Origin::System(_) | Origin::Answers(_), OutputContent::Output(json)) => (json, None),
                _ => return Err(unfit(&"only one of the two has a system")),
            };
            serde_json::from_str::<O>(&json).map(drop).map_err(|cause| unfit(&cause))?;
            let output = async move |_: &Subject<C, O>, _: &C| Ok(vec![serde_json::from_str(&json)?]);
            match Arc::clone(&subject).produce(*position, output).await? {
                Ok(produced) => all.extend(produced),
                failure => return Ok(failure),
            }
            if let (Origin::System(_), Some(produced)) = (&subject.origin, all.last_mut()) {
                for (check, checked) in subject.checks.iter().zip(&mut produced.checked) {
                    if let Some(criterion) = check.criterion().filter(|_| check.is_async())
                        && let Some(kept) =
                            self.kept_result(&criterion.name, case, configuration, repeat as usize)
                    {
                        *checked = kept;
                    }
                }
            }
            if let Some((produced, answers)) = all.last_mut().zip(answers) {
                restore_answers(&mut produced.submissions, answers)
                    .ok_or_else(|| unfit(&"its rubrics graded other inputs"))?;
            }
        }
        Ok(Ok(all))
    }

    /// What a check of the final state found in the saved trial, if its code is the same today.
    fn kept_result(&self, check: &str, case: usize, configuration: usize, repeat: usize) -> Option<Checked> {
        let result = |grade: &Grade, explanation: &str| match grade {
            Grade::Binary(true) => Checked::pass(explanation),
            _ => Checked::fail(explanation),
        };
        match &self.origin {
            SavedOrigin::Run(run, positions) => {
                let criterion = run
                    .criterion(check)
                    .filter(|_| self.fingerprint.has_same_check(&run.fingerprint, check))?;
                let trial = run.record(run.positions_of(positions[case], configuration).start + repeat);
                let Score::Graded(graded) = trial.score(criterion)? else { return None };
                Some(result(&graded.grade, &graded.explanation))
            }
            SavedOrigin::Baseline(accepted, lines) => {
                let grade = accepted.baseline.grade_of_check(
                    &self.fingerprint,
                    check,
                    lines[case][configuration],
                    repeat,
                )?;
                Some(result(grade, "as in the baseline"))
            }
        }
    }

    /// The id of a case of the regraded `run` whose output was made for the case as it used to be.
    pub fn edited_case(&self, run: &Run) -> Option<String> {
        let has_answers = |case| matches!(self.output(case, 0, 0).content, OutputContent::Answers(_));
        let edited = if (0..self.cases.len()).any(has_answers) {
            // Such a digest is of the rubric's other inputs, so where every one differs, it is the rubric that changed.
            let differs = |(case, today): &(&RegradedCase, &Case)| case.saved_digest != today.digest;
            let mut pairs = self.cases.iter().zip(&run.cases);
            let is_the_rubric = pairs.clone().all(|pair| differs(&pair));
            pairs.find(differs).filter(|_| !is_the_rubric).map(|(case, _)| case)
        } else {
            self.cases.iter().find(|case| case.saved_digest != case.digest_today)
        };
        edited.map(|case| case.id.clone())
    }

    /// Which grades moved in the regraded run.
    pub fn compare(&self, run: &Run) -> Comparison {
        let comparison = match &self.origin {
            SavedOrigin::Run(saved, _) => {
                Comparison::with_baseline(run, &Baseline::of(saved), &saved.criteria)
            }
            SavedOrigin::Baseline(saved, _) => {
                Comparison::with_baseline(run, &saved.baseline, &saved.head.criteria)
            }
        };
        Comparison { with: Earlier::SavedRun, ..comparison }
    }
}

/// Keeps the cases that have a saved digest.
fn narrow<'a>(
    today: &mut Run,
    path: &Path,
    saved_digest: impl Fn(&String) -> Option<&'a String>,
) -> Result<Vec<RegradedCase>, Error> {
    let (mut kept, mut cases) = (Vec::new(), Vec::new());
    for (position, case) in today.cases.iter().enumerate() {
        if let Some(digest) = saved_digest(&case.id) {
            kept.push(RegradedCase {
                position,
                id: case.id.clone(),
                saved_digest: digest.clone(),
                digest_today: case.digest.clone(),
            });
            // Its output answers the case as it was.
            cases.push(Case { digest: digest.clone(), ..case.clone() });
        }
    }
    if let (None, Some(case)) = (cases.first(), today.cases.first()) {
        return Err(no_output(path, case));
    }
    (today.cases, today.regraded) = (cases, true);
    Ok(kept)
}

fn no_output(path: &Path, Case { id, .. }: &Case) -> Error {
    let message = format!("this run has no output for case `{id}`; run the study without GRADUS_REGRADE");
    Error::in_file(ErrorKind::Setting, path, message)
}

/// Without a system the answers are in the cases, which may hold newer ones by now.
fn restore_answers(submissions: &mut [Submission], answers: Vec<Vec<Value>>) -> Option<()> {
    let mut by_rubric = answers.into_iter();
    for Submission { rubric, values } in submissions {
        let mut answers = by_rubric.next()?.into_iter();
        for (input, value) in rubric.inputs().iter().zip(values).filter(|(input, _)| input.graded) {
            let fits = |old: &Value| {
                *old == Value::Absent || matches!(old, Value::Text(_) | Value::Media(_)) != input.list
            };
            *value = answers.next().filter(fits).filter(|old| old.media_misfit(input).is_none())?;
        }
    }
    Some(())
}
