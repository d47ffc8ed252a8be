//! Grades what a trial produced: by code where it can, and by the judge where it must.

use super::Plan;
use crate::check::{Checked, Decision};
use crate::error::Error;
use crate::judge::{Judge, Judgment};
use crate::rubric::{Cause, Grade, Graded, Grader, Submission, Unscored};

/// What a check's result is used for.
#[derive(Clone, Debug)]
pub(crate) enum Purpose {
    /// It is the grade of the criterion at this position.
    Criterion(usize),
    /// If it passes, the rubric's criterion at this position gets this grade, and the judge is not needed for it.
    Cascade(usize, Grade),
}

type Given = Result<Graded, Unscored>;

/// The grade that code gave each criterion, if it gave one. In a cascade the first rule that settles one counts.
fn by_code(plan: &Plan, checked: Vec<Checked>) -> Vec<Option<Given>> {
    let mut given = vec![None; plan.criteria.len()];
    let mut left_to_the_judge = Vec::new();
    for (purpose, Checked { decision, explanation, .. }) in plan.checks.iter().zip(checked) {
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

/// A judgment under each rubric, and then one for all the checks.
pub(super) async fn grade(
    plan: &Plan,
    judge: Option<&Judge>,
    submissions: Vec<Submission>,
    checked: Vec<Checked>,
) -> Result<Vec<Judgment>, Error> {
    let mut given = by_code(plan, checked).into_iter();
    let mut judgments = Vec::with_capacity(submissions.len());
    for submission in submissions {
        let settled: Vec<Option<Given>> = given.by_ref().take(submission.rubric.criteria().len()).collect();
        judgments.push(match judge.filter(|_| settled.contains(&None)) {
            None => Judgment::of_code(submission.values, settled.into_iter().flatten().collect()),
            Some(judge) => {
                let mut judgment = judge.judge(submission).await?;
                for (grade, settled) in judgment.grades.iter_mut().zip(settled) {
                    if let Some(settled) = settled {
                        *grade = settled;
                    }
                }
                judgment
            }
        });
    }
    let checks: Vec<Given> = given.flatten().collect();
    judgments.extend((!checks.is_empty()).then(|| Judgment::of_code(Vec::new(), checks)));
    Ok(judgments)
}
