//! The judge beside people, on the very texts that they marked.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::held_out::{HeldOut, Split, Units};
use super::marks::{ADJUDICATED, Answer, Marks, Sample};
use super::{Agreement, Marked, MarkingStep, Tendency};
use crate::error::Error;
use crate::judge::Judgment;
use crate::rubric::{Cause, Criterion, Grade, Graded, Unscored};
use crate::run::{Job, Judging, Run};
use crate::sorting::Sorting;

/// What a study's marks say of its judge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Marking {
    /// The people who marked, by the names in the `rater` column.
    pub raters: Vec<String>,
    /// How many answers the agreement rests on.
    pub answers: usize,
    /// How many more are for tuning the rubric, and are left out.
    pub tuning: usize,
    /// For each criterion, the judge against people. `None` without marks.
    pub with_judge: Vec<Option<Agreement>>,
    /// For each criterion, people against each other. `None` unless an answer has two marks.
    pub among_people: Vec<Option<Agreement>>,
    /// Where the judge and a person differ: the gravest first. If marks are held out, only on the tuning part.
    pub disagreements: Vec<Disagreement>,
    /// If the study holds marks out. The agreement then rests on those.
    pub held_out: Option<HeldOut>,
    /// The leniency and drift of each rater, on each criterion whose grades have an order.
    pub tendencies: Vec<Tendency>,
    /// How many of the answers are from a stratified sample, which has more than its share of failures.
    pub(crate) stratified: usize,
    /// The answers that the agreement rests on.
    pub(crate) judged: Vec<GradedAnswer>,
    /// The random sample of this run's answers, or why there is none.
    pub(crate) sample: Result<Sample, &'static str>,
    /// Why no claim may rest on these marks.
    pub(crate) refusal: Option<String>,
    /// For each criterion, how many answers were passed over in a sample that was otherwise marked.
    pub(crate) gaps: Vec<usize>,
    pub(crate) next_step: MarkingStep,
}

/// One mark that the judge's grade differs from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Disagreement {
    /// What identifies the answer.
    pub item: String,
    /// The id of its case.
    pub case: String,
    /// The text that was marked.
    pub text: String,
    /// The criterion's position in [`Run::criteria`].
    pub criterion: usize,
    /// Who marked it.
    pub rater: String,
    /// Their blind mark.
    pub mark: Grade,
    /// The judge's grade.
    pub judge: Result<Graded, Unscored>,
    /// The judge's raw reply.
    pub reply: String,
    /// Whether they differ on pass and fail, or the criterion has no pass level, or the judge gave no grade.
    pub grave: bool,
}

/// A marked answer with the judge's grades.
#[derive(Clone, Debug)]
pub(crate) struct GradedAnswer {
    pub answer: Answer,
    /// One for each rubric.
    pub judgments: Vec<Judgment>,
}

impl GradedAnswer {
    /// The grade of the criterion at this position, and the replies under its rubric.
    pub fn grade(&self, criterion: usize) -> Option<(&Result<Graded, Unscored>, &[String])> {
        let grades = self
            .judgments
            .iter()
            .flat_map(|judgment| judgment.grades.iter().map(|grade| (grade, judgment.replies.as_slice())));
        grades.into_iter().nth(criterion)
    }

    /// The grade and the marks on the criterion at this position, if it has marks.
    pub fn marked(&self, criterion: usize, units: &Units<'_>) -> Option<Marked> {
        let marks = Some(self.answer.standing(criterion)).filter(|marks| !marks.is_empty())?;
        let grade = self.plain_grade(criterion).cloned();
        Some(Marked::new(units.of(&self.answer.case), grade, marks.into_iter().cloned().map(Some)))
    }

    pub fn plain_grade(&self, criterion: usize) -> Option<&Grade> {
        Some(&self.grade(criterion)?.0.as_ref().ok()?.grade)
    }
}

impl Marking {
    pub(crate) async fn new(
        marks: Marks,
        split: Option<&Split<'_>>,
        sample: Result<Sample, &'static str>,
        run: &Run,
        judging: &mut Judging<'_>,
        confidence: f64,
    ) -> Result<Self, Error> {
        let count = marks.answers.len();
        let (mut blind, tuning): (Vec<Answer>, Vec<Answer>) = marks
            .answers
            .into_iter()
            .partition(|answer| split.is_none_or(|split| split.holds_out(&answer.case)));
        blind.retain(|answer| !answer.tuning);
        let answers = blind.len();
        // Together, so that they share a batch.
        let mut judged = judge(blind.into_iter().chain(tuning).collect(), run, judging).await?;
        let tuning = judged.split_off(answers);

        let units = Units::new(run);
        let (mut with_judge, mut among_people) =
            (vec![None; run.criteria.len()], vec![None; run.criteria.len()]);
        for (index, criterion) in run.audited().iter().enumerate() {
            let rated: Vec<Marked> =
                judged.iter().filter_map(|judged| judged.marked(index, &units)).collect();
            let compared =
                judged.iter().map(|judged| &judged.answer.marks[index]).filter(|marks| marks.len() >= 2);
            let raters = compared.flat_map(BTreeMap::keys).collect::<HashSet<_>>().len();
            if !rated.is_empty() {
                with_judge[index] = Some(Agreement::with_judge(criterion, &rated, confidence)?);
            }
            if raters > 0 {
                // Their own marks, whoever settled them.
                let own = |GradedAnswer { answer, .. }: &GradedAnswer| {
                    Marked::new(units.of(&answer.case), None, answer.marks[index].values().cloned().map(Some))
                };
                let own: Vec<Marked> = judged.iter().map(own).collect();
                among_people[index] = Some(Agreement::among_raters(criterion, &own, raters, confidence)?);
            }
        }
        let disagreements =
            gravest_first(if split.is_some() { &tuning } else { &judged }, run, &marks.raters);
        let held_out = split.map(|split| {
            let withheld = gravest_first(&judged, run, &marks.raters);
            let cases = run.cases.iter().map(|case| split.holds_out(&case.id)).collect();
            HeldOut { disagreements: withheld.len(), judges: 0, cases, withheld, tuning }
        });
        Ok(Self {
            raters: marks.raters,
            answers,
            tuning: count - answers,
            with_judge,
            among_people,
            disagreements,
            held_out,
            tendencies: Vec::new(),
            stratified: 0,
            judged,
            sample,
            refusal: None,
            gaps: Vec::new(),
            next_step: MarkingStep::first_draw(),
        })
    }

    /// The disagreements on the answers that claims use. They are for counting, since they may be held out.
    pub(crate) fn claimed_disagreements(&self) -> &[Disagreement] {
        self.held_out.as_ref().map_or(&self.disagreements, |held_out| &held_out.withheld)
    }

    /// Whether a claim on marks may use the case at this position.
    pub(crate) fn covers(&self, case: usize) -> bool {
        self.held_out.as_ref().is_none_or(|held_out| held_out.cases[case])
    }
}

fn gravest_first(answers: &[GradedAnswer], run: &Run, raters: &[String]) -> Vec<Disagreement> {
    let mut disagreements = Vec::new();
    for (index, criterion) in run.audited().iter().enumerate() {
        disagreements.extend(answers.iter().flat_map(|judged| differing(judged, index, criterion, raters)));
    }
    let distance = |disagreement: &Disagreement| {
        let merit = |grade| run.criteria[disagreement.criterion].merit(grade);
        let judge = disagreement.judge.as_ref().ok().and_then(|graded| merit(&graded.grade));
        // A false pass is worse than a false failure of the same size.
        judge
            .zip(merit(&disagreement.mark))
            .map_or(0.0, |(judge, mark)| (judge - mark).abs() + (judge - mark) / 100.0)
    };
    disagreements.order_by(|left, right| {
        right.grave.cmp(&left.grave).then(distance(right).total_cmp(&distance(left)))
    });
    disagreements
}

/// Has the judge and the checks grade each answer, unless the run already holds that very answer.
async fn judge(
    answers: Vec<Answer>,
    run: &Run,
    judging: &mut Judging<'_>,
) -> Result<Vec<GradedAnswer>, Error> {
    let (marked, rubrics): (HashSet<&String>, _) =
        (answers.iter().map(|answer| &answer.item).collect(), run.definitions.len());
    let (mut by_judge, mut by_checks) = (HashMap::new(), HashMap::new());
    for trial in run.records().filter(|trial| !trial.outage) {
        if let (Some(item), Ok(judgments)) = (run.item(&trial), &trial.judgments)
            && marked.contains(&item)
        {
            if let Some(of_checks) = judgments.get(rubrics) {
                by_checks.entry(item.clone()).or_insert_with(|| of_checks.clone());
            }
            if trial.is_the_judges() {
                by_judge.entry(item).or_insert_with(|| judgments[..rubrics].to_vec());
            }
        }
    }
    let others = answers.iter().filter(|answer| !by_judge.contains_key(&answer.item));
    let jobs =
        others.flat_map(|answer| answer.submissions[..rubrics].iter().cloned().map(Job::once)).collect();
    let (mut fresh, mut judged) = (judging.all(jobs).await?.into_iter(), Vec::new());
    for answer in answers {
        let mut judgments: Vec<Judgment> =
            by_judge.remove(&answer.item).unwrap_or_else(|| fresh.by_ref().take(rubrics).collect());
        if run.declared.audits_checks {
            judgments.push(match by_checks.remove(&answer.item) {
                Some(of_checks) => of_checks,
                None => rerun_checks(&answer, run, judging).await,
            });
        }
        judged.push(GradedAnswer { answer, judgments });
    }
    Ok(judged)
}

async fn rerun_checks(answer: &Answer, run: &Run, judging: &mut Judging<'_>) -> Judgment {
    let detail = "the checks cannot be run on this text: they need the id of one of today's cases under `case`, and an \
                  output that is the graded text";
    let unscored =
        vec![Err(Unscored::new(Cause::CheckBroke, detail, "")); run.criteria.len() - run.judged().len()];
    let checked = judging.check(&answer.case, &answer.submissions, run).await;
    checked.unwrap_or_else(|| Judgment::of_code(Vec::new(), unscored))
}

fn differing(
    judged: &GradedAnswer,
    index: usize,
    criterion: &Criterion,
    raters: &[String],
) -> Vec<Disagreement> {
    let (Answer { item, case, submissions, marks, .. }, Some((judge, replies))) =
        (&judged.answer, judged.grade(index))
    else {
        return Vec::new();
    };
    let grade = judge.as_ref().ok().map(|graded| &graded.grade);
    let marks: Vec<(&str, &Grade)> = match judged.answer.settled(index) {
        Some(mark) => vec![(ADJUDICATED, mark)],
        None => marks[index].iter().map(|(rater, mark)| (raters[*rater].as_str(), mark)).collect(),
    };
    let disagreement = |(rater, mark): (&str, &Grade)| Disagreement {
        item: item.clone(),
        case: case.clone(),
        text: submissions
            .iter()
            .flat_map(|submission| submission.graded_or_labels())
            .collect::<Vec<_>>()
            .join("\n"),
        criterion: index,
        rater: rater.to_owned(),
        mark: mark.clone(),
        judge: judge.clone(),
        reply: replies.join("\n"),
        grave: !criterion.can_fail()
            || grade.is_none_or(|grade| criterion.passes(grade) != criterion.passes(mark)),
    };
    marks.into_iter().filter(|(_, mark)| Some(*mark) != grade).map(disagreement).collect()
}
