//! Judgments beyond a study's trials, for audits of the judge and the checks.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::engine::drive;
use super::grading::{by_code, grade};
use super::{Grading, Produced, Progress, Run, TrialRecord};
use crate::error::Error;
use crate::judge::{Judge, Judgment};
use crate::model::{Recorder, Role, Scope, Spent};
use crate::rubric::{Cause, Graded, Grader, Submission, Unscored, Value};
use crate::sorting::Sorting;

/// One thing to judge.
pub(crate) struct Job {
    pub submission: Submission,
    /// Tells this call from the same one made earlier.
    pub judge_repeat: u32,
}

impl Job {
    pub fn once(submission: Submission) -> Self {
        Self { submission, judge_repeat: 0 }
    }
}

/// Runs `grade` and the checks on the case with this id, and an output given as JSON. `None` if they do not take it.
pub(crate) type Recheck = Box<dyn Fn(&str, String) -> BoxFuture<'static, Option<Produced>> + Send + Sync>;

/// A judge of the study, with its calls cached, recorded and counted as the trials' are.
pub(crate) struct Judging<'a> {
    pub grading: &'a Grading,
    /// The study's own, unless a rival has its turn.
    pub judge: Option<Judge>,
    /// Only in a study that audits its checks.
    pub recheck: Option<Recheck>,
    pub recorder: &'a Arc<Recorder>,
    pub report: &'a mut (dyn FnMut(Progress) + Send),
    pub spent: Spent,
}

impl Judging<'_> {
    /// The judgments, in the jobs' order.
    pub async fn all(&mut self, jobs: Vec<Job>) -> Result<Vec<Judgment>, Error> {
        let (grading, recorder, jobs) = (self.grading, self.recorder, &jobs);
        let Some(judge) = &self.judge else { return Ok(Vec::new()) };
        let judge = |index: usize| async move {
            let Job { submission, judge_repeat } = &jobs[index];
            let scope = Scope::new(Arc::clone(recorder), Role::Judge, 0, *judge_repeat);
            Ok((judge.within(&scope).judge_in_study(submission.clone(), |_| false).await?, scope.spent()))
        };
        let mut judged = Vec::with_capacity(jobs.len());
        let keep = |progress: &mut Progress, index, (judgment, spent): (Judgment, Spent)| {
            progress.finished += 1;
            progress.unscored += usize::from(judgment.grades.iter().any(Result::is_err));
            judged.push((index, judgment, spent));
        };
        let progress = Progress { noun: "further judgments", planned: jobs.len(), ..Progress::default() };
        drive(progress, jobs.len(), (grading, recorder), judge, keep, self.report).await?;
        judged.order_by_key(|(index, ..)| *index);
        for (.., spent) in &judged {
            self.spent += *spent;
        }
        Ok(judged.into_iter().map(|(_, judgment, _)| judgment).collect())
    }

    /// What the judge's model writes for each prompt, in order, or why it wrote nothing.
    pub async fn write(
        &mut self,
        prompts: &[String],
        schema: Option<(&str, &str)>,
    ) -> Result<Vec<Result<String, Cause>>, Error> {
        let (grading, recorder) = (self.grading, self.recorder);
        let Some(judge) = &self.judge else { return Ok(Vec::new()) };
        let write = |index: usize| async move {
            let scope = Scope::new(Arc::clone(recorder), Role::Judge, 0, 0);
            Ok((judge.within(&scope).write(prompts[index].clone(), schema).await?, scope.spent()))
        };
        let mut written = vec![(Err(Cause::Failed), Spent::default()); prompts.len()];
        let keep = |progress: &mut Progress, index: usize, reply| {
            progress.finished += 1;
            written[index] = reply;
        };
        let progress = Progress { noun: "requests for text", planned: prompts.len(), ..Progress::default() };
        drive(progress, prompts.len(), (grading, recorder), write, keep, self.report).await?;
        written.iter().for_each(|(_, spent)| self.spent += *spent);
        Ok(written.into_iter().map(|(reply, _)| reply).collect())
    }

    /// The run as this judge would have graded it, by the very calls that it would have made, and what those cost.
    pub async fn regrade(&mut self, run: &Run) -> Result<(Run, Spent), Error> {
        let (grading, recorder, judge) = (self.grading, self.recorder, self.judge.as_ref());
        let regrade = |position: usize| async move {
            let mut trial = run.record(position).into_owned();
            let scope = Scope::new(Arc::clone(recorder), Role::Judge, trial.repeat, 0);
            let submissions = grading.submissions(&trial);
            if let Ok(judgments) = &mut trial.judgments {
                let grades = judgments.iter().flat_map(|judgment| &judgment.grades).zip(&run.criteria);
                let given =
                    grades.map(|(grade, it)| (it.check || !is_the_judges(grade)).then(|| grade.clone()));
                let (judge, together) = (judge.map(|it| it.within(&scope)), recorder.queue().is_some());
                let given = given.collect();
                *judgments = grade(judge.as_ref(), submissions, Vec::new(), given, together).await?;
            }
            Ok((trial, scope.spent()))
        };
        let (mut regraded, mut spending) = (run.clone(), vec![Spent::default(); run.trial_count()]);
        let keep = |progress: &mut Progress, position: usize, (trial, spent): (TrialRecord, Spent)| {
            progress.finished += 1;
            progress.unscored += usize::from(trial.unscored().is_some());
            spending[position] = spent;
            regraded.replace_record(position, trial);
        };
        let progress =
            Progress { noun: "trials for another judge", planned: run.trial_count(), ..Progress::default() };
        drive(progress, run.trial_count(), (grading, recorder), regrade, keep, self.report).await?;
        let mut spent = Spent::default();
        spending.into_iter().for_each(|part| spent += part);
        self.spent += spent;
        Ok((regraded, spent))
    }

    /// The checks' grades for an answer to the case with this id, which is known by these texts alone.
    ///
    /// Checks read outputs, and not texts. So an output is made from the graded text, and counts only if the study's
    /// `grade` makes those very texts of it.
    pub async fn check(&mut self, case: &str, shown: &[Submission], run: &Run) -> Option<Judgment> {
        let text = shown.iter().flat_map(Submission::graded).next()?;
        let typical = run.outlines().find(|trial| trial.failure().is_none())?;
        let output = match &run.record(typical.position).output {
            None => "null".to_owned(),
            Some(json) if json.starts_with('"') => serde_json::Value::from(text).to_string(),
            Some(_) => text.to_owned(),
        };
        let produced = (self.recheck.as_ref()?)(case, output).await?;
        let mut under_rubrics = shown.iter().filter(|it| self.grading.rubrics.contains(&it.rubric));
        if !under_rubrics.all(|it| produced.submissions.iter().any(|made| has_same_texts(made, it))) {
            return None;
        }
        let grades = by_code(run.criteria.len(), &self.grading.checks, produced.checked);
        let of_checks = grades.into_iter().skip(run.judged().len()).collect::<Option<_>>()?;
        Some(Judgment::of_code(Vec::new(), of_checks))
    }
}

/// A marks file may have been saved with other line endings.
fn has_same_texts(one: &Submission, other: &Submission) -> bool {
    let lines = |submission: &Submission| -> Vec<Vec<String>> {
        let of_value =
            |value: &Value| value.texts_or_labels().join("\n").lines().map(str::to_owned).collect();
        submission.values.iter().map(of_value).collect()
    };
    one.rubric == other.rubric && lines(one) == lines(other)
}

/// Whether the judge gave or withheld it, and not a cascade, a review or an outage.
pub(super) fn is_the_judges(grade: &Result<Graded, Unscored>) -> bool {
    match grade {
        Ok(graded) => graded.by == Grader::Judge,
        Err(unscored) => !matches!(unscored.cause(), Cause::CheckBroke | Cause::Outage),
    }
}
