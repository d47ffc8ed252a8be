//! Grades what a trial produced: by code where it can, and by the judge where it must.

use std::pin::Pin;

use futures_util::future::join_all;

use super::turns::worst_turn;
use super::{Material, TrialRecord};
use crate::check::{Checked, Decision};
use crate::error::Error;
use crate::judge::{Fingerprint, Judge, Judgment};
use crate::rubric::{Cause, Grade, Graded, Grader, Rubric, Submission, Unscored, Value};

/// What grades a study's outputs.
pub(crate) struct Grading {
    pub rubrics: Vec<Rubric>,
    pub checks: Vec<Purpose>,
    /// `None` only if there is no rubric.
    pub judge: Option<Judge>,
    /// How many trials, or judgments of an audit, may be under way at once.
    pub concurrency: usize,
}

impl Grading {
    /// The fingerprint of the judge alone, which is what a calibration is about.
    pub fn judge_fingerprint(&self) -> Fingerprint {
        self.judge.as_ref().map(|judge| judge.fingerprint(&self.rubrics)).unwrap_or_default()
    }

    pub fn submissions(&self, trial: &TrialRecord) -> Vec<Submission> {
        let judged = self.rubrics.iter().zip(trial.judgments.iter().flatten());
        judged
            .map(|(rubric, judgment)| Submission { rubric: rubric.clone(), values: judgment.inputs.to_vec() })
            .collect()
    }
}

/// What a check's result is used for.
#[derive(Clone, Debug)]
pub(crate) enum Purpose {
    /// It is the grade of the criterion at this position.
    Criterion(usize),
    /// If it passes, the rubric's criterion at this position gets this grade, and the judge is not needed for it.
    Cascade(usize, Grade),
}

type CodeGrade = Result<Graded, Unscored>;

/// The grade that code gave each criterion, if it gave one. In a cascade the first rule that settles one counts.
pub(super) fn by_code(
    criteria: usize,
    purposes: &[Purpose],
    checked: Vec<Checked>,
) -> Vec<Option<CodeGrade>> {
    let mut given = vec![None; criteria];
    let mut left_to_the_judge = Vec::new();
    for (purpose, Checked { decision, explanation, .. }) in purposes.iter().zip(checked) {
        let (Purpose::Criterion(position) | Purpose::Cascade(position, _)) = purpose;
        let grade = match (decision, purpose) {
            (_, Purpose::Cascade(..)) if left_to_the_judge.contains(position) => continue,
            // A later rule may pass only what the earlier ones let through.
            (Decision::Undecided, Purpose::Cascade(..)) => {
                left_to_the_judge.push(*position);
                continue;
            }
            (Decision::Broken, _) => Err(Unscored::new(Cause::CheckBroke, explanation, "")),
            (Decision::Undecided, Purpose::Criterion(_)) => {
                Err(Unscored::new(Cause::Undecided, explanation, ""))
            }
            (Decision::Grade(grade), Purpose::Criterion(_)) => {
                Ok(Graded::new(grade, explanation, Grader::Code))
            }
            (Decision::Grade(Grade::Binary(true)), Purpose::Cascade(_, grade)) => {
                let reason = if explanation.is_empty() { String::new() } else { format!(": {explanation}") };
                Ok(Graded::new(grade.clone(), format!("settled by the cascade{reason}"), Grader::Code))
            }
            (_, Purpose::Cascade(..)) => continue,
        };
        given[*position].get_or_insert(grade);
    }
    given
}

/// For a trial that met an outage. Its output shows nothing of the system, so no judge is paid to grade it.
pub(super) fn withheld(criteria: usize) -> Vec<Option<CodeGrade>> {
    let detail = "the system went on without a reply, so this output is not graded";
    vec![Some(Err(Unscored::new(Cause::Outage, detail, ""))); criteria]
}

/// Does the jobs one after another, or all at once, so that their calls share a batch.
pub(super) async fn gather<T, F>(jobs: Vec<Pin<Box<F>>>, together: bool) -> Result<Vec<T>, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    if together {
        return join_all(jobs).await.into_iter().collect();
    }
    let mut done = Vec::with_capacity(jobs.len());
    for job in jobs {
        done.push(job.await?);
    }
    Ok(done)
}

/// A judgment under each rubric, and then one for all the checks. The judge is asked only for what is not `given`.
pub(super) async fn grade(
    judge: Option<&Judge>,
    submissions: Vec<Submission>,
    turns: Vec<(Rubric, Vec<Submission>)>,
    given: Vec<Option<CodeGrade>>,
    together: bool,
) -> Result<Vec<Judgment>, Error> {
    let mut given = given.into_iter();
    let mut jobs = Vec::with_capacity(submissions.len());
    let by_turn = turns.into_iter().map(|(rubric, turns)| Material::Turns(rubric, turns));
    for material in submissions.into_iter().map(Material::Whole).chain(by_turn) {
        let (Material::Whole(Submission { rubric, .. }) | Material::Turns(rubric, _)) = &material;
        let settled = given.by_ref().take(rubric.criteria().len()).collect();
        jobs.push(Box::pin(under_one_rubric(judge, material, settled)));
    }
    let mut judgments = gather(jobs, together).await?;
    let checks: Vec<CodeGrade> = given.flatten().collect();
    if !checks.is_empty() {
        judgments.push(Judgment::of_code(Vec::new(), checks));
    }
    Ok(judgments)
}

async fn under_one_rubric(
    judge: Option<&Judge>,
    material: Material,
    settled: Vec<Option<CodeGrade>>,
) -> Result<Judgment, Error> {
    let is_settled = |position: usize| settled[position].is_some();
    let mut judgment = match (judge.filter(|_| settled.contains(&None)), material) {
        (Some(judge), Material::Whole(submission)) => judge.judge_in_study(submission, is_settled).await?,
        (Some(judge), Material::Turns(rubric, turns)) => {
            let turns =
                join_all(turns.into_iter().map(|turn| Box::pin(judge.judge_in_study(turn, is_settled))))
                    .await;
            worst_turn(&rubric, turns.into_iter().collect::<Result<_, _>>()?)
        }
        (None, material) => {
            let inputs = match material {
                Material::Whole(submission) => submission.values,
                Material::Turns(rubric, mut turns) => {
                    turns.pop().map_or_else(|| vec![Value::Absent; rubric.inputs().len()], |last| last.values)
                }
            };
            return Ok(Judgment::of_code(inputs, settled.into_iter().flatten().collect()));
        }
    };
    for (grade, settled) in judgment.grades.iter_mut().zip(settled) {
        if let Some(settled) = settled {
            *grade = settled;
        }
    }
    Ok(judgment)
}
