//! `GRADUS_ALIGN`: finds guidance on the tuning marks, and tests it once on the held-out ones.

mod advice;
mod examples;

use std::ops::Range;
use std::path::PathBuf;

use gradus_core::rubric::{Definition, Guidance};

use super::held_out::Units;
use super::marking::GradedAnswer;
use super::{Agreement, Calibration, Marked, Measured, Metric};
use crate::error::Error;
use crate::rubric::{Grade, Rubric, RubricBuilder, Submission};
use crate::run::{Job, Judging, Run};
use crate::sorting::Sorting;

/// Each candidate is judged on every one of them.
const MOST_TUNING_ANSWERS: usize = 200;

/// What `GRADUS_ALIGN` came to for one rubric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// The rubric's name.
    pub rubric: String,
    /// The present rubric, and then each candidate. The best of these scores flatters its candidate.
    pub candidates: Vec<TuningScore>,
    /// The winner beside the present rubric on the held-out marks. It is empty if no candidate won.
    pub gains: Vec<Gain>,
    /// The guidance file, if the winner was shown to be better. The path is from the crate's root.
    pub file: Option<PathBuf>,
}

/// How well the judge agrees with the tuning marks under one version of a rubric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TuningScore {
    /// What the report calls that version, such as `advice 1`.
    pub label: String,
    /// The mean over the criteria of kappa, weighted kappa or ICC.
    pub score: f64,
}

/// What guidance did to one criterion's agreement with the held-out marks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gain {
    /// The criterion's position in [`Run::criteria`].
    pub criterion: usize,
    /// How agreement is measured.
    pub metric: Metric,
    /// How many held-out answers have a mark.
    pub answers: usize,
    /// With the present rubric.
    pub before: Measured,
    /// With the guidance.
    pub after: Measured,
    /// Paired by case, with bounds that allow for the number of criteria.
    pub change: Measured,
}

/// One of a study's rubrics, with the marks that may shape it.
pub(crate) struct Aligner<'a> {
    rubric: &'a Rubric,
    /// Among the study's rubrics.
    position: usize,
    /// The positions of its criteria in the run.
    criteria: Range<usize>,
    tuning: Vec<&'a GradedAnswer>,
    units: Units<'a>,
}

/// The present rubric with other guidance.
#[derive(Clone)]
pub(crate) struct Candidate {
    label: &'static str,
    pub rubric: Rubric,
    guidance: Guidance,
    score: f64,
}

/// For each answer, the grade on each of one rubric's criteria.
type Grades = Vec<Vec<Option<Grade>>>;

impl<'a> Aligner<'a> {
    /// Refuses a rubric that can take no guidance, or has nothing to learn.
    pub fn new(
        rubrics: &'a [Rubric],
        position: usize,
        tuning: &'a [GradedAnswer],
        run: &'a Run,
    ) -> Result<Self, String> {
        let (rubric, first) =
            (&rubrics[position], rubrics[..position].iter().flat_map(Rubric::criteria).count());
        Guidance::check_fits(rubric.definition())?;
        if rubric.definition().has_media() {
            return Err(
                "guidance is drafted from texts alone, and it has media; write the advice by hand".to_owned()
            );
        }
        with_guidance(rubric, &Guidance { advice: "Advice.".to_owned(), examples: Vec::new() })
            .ok_or("guidance follows the criteria, and its prompt has no `{criteria}`")?;
        let criteria = first..first + rubric.criteria().len();
        let is_marked =
            |judged: &&GradedAnswer| criteria.clone().any(|it| !judged.answer.marks[it].is_empty());
        let mut tuning: Vec<&GradedAnswer> = tuning.iter().filter(is_marked).collect();
        // An item is a hash, so this is a random order that no edit of the file changes.
        tuning.order_by_key(|judged| &judged.answer.item);
        tuning.truncate(MOST_TUNING_ANSWERS);
        let aligner = Self { rubric, position, criteria, tuning, units: Units::new(run) };
        match aligner.tuning.iter().any(|judged| aligner.is_misjudged(judged)) {
            true => Ok(aligner),
            false => Err("the judge disagrees with no tuning mark; mark more answers".to_owned()),
        }
    }

    /// Each candidate's score, and the best one if it beats the present rubric. No held-out mark is read.
    pub async fn compete(
        &self,
        calibration: &Calibration,
        judging: &mut Judging<'_>,
    ) -> Result<(Alignment, Option<Candidate>), Error> {
        let present = Guidance::of(self.rubric.definition());
        let drafts = judging.write(&self.requests_for_advice(&present, calibration), None).await?;
        let advice = drafts.iter().flatten().filter_map(|draft| self.advice_in(draft));
        let advised = advice.map(|advice| Guidance { advice, ..present.clone() });
        let exemplified = self.sets_of_examples().map(|examples| Guidance { examples, ..present.clone() });

        let advised =
            self.scored(["advice 1", "advice 2"].into_iter().zip(advised).collect(), judging).await?;
        let exemplified = ["examples 1", "examples 2"].into_iter().zip(exemplified).collect();
        let exemplified = self.scored(exemplified, judging).await?;
        let both = best(&advised).zip(best(&exemplified)).map(|(advised, exemplified)| {
            let (advice, examples) = (advised.guidance.advice.clone(), exemplified.guidance.examples.clone());
            ("advice and examples", Guidance { advice, examples })
        });
        let both = self.scored(Vec::from_iter(both), judging).await?;

        let (all, score) =
            ([advised, exemplified, both].concat(), self.score(&self.present_grades(&self.tuning)));
        let scores = all.iter().map(|candidate| (candidate.label, candidate.score));
        let scores = [("the present rubric", score)].into_iter().chain(scores);
        let alignment = Alignment {
            rubric: self.rubric.name().to_owned(),
            candidates: scores.map(|(label, score)| TuningScore { label: label.to_owned(), score }).collect(),
            gains: Vec::new(),
            file: None,
        };
        Ok((alignment, best(&all).filter(|winner| winner.score > score).cloned()))
    }

    /// The winner against the present rubric, for each criterion. Nothing, if the held-out marks cannot measure one.
    pub async fn test(
        &self,
        winner: &Candidate,
        held_out: &[GradedAnswer],
        judging: &mut Judging<'_>,
        confidence: f64,
    ) -> Result<Vec<Gain>, Error> {
        let answers = Vec::from_iter(held_out);
        let (before, after) =
            (self.present_grades(&answers), self.grades(&winner.rubric, &answers, judging).await?);
        let gain = |offset: usize| {
            let [before, after] =
                [&before, &after].map(|it| self.agreement(offset, &answers, it, confidence));
            let (before, after, metric) = (before?, after?, self.metric(offset, &answers));
            Some(Gain {
                criterion: self.criteria.start + offset,
                metric,
                answers: before.items(),
                change: before.change(&after, metric)?,
                before: before.measure(metric)?,
                after: after.measure(metric)?,
            })
        };
        Ok((0..self.criteria.len()).map(gain).collect::<Option<_>>().unwrap_or_default())
    }

    /// Leaves out guidance that is too long, or the same as an earlier one.
    async fn scored(
        &self,
        proposals: Vec<(&'static str, Guidance)>,
        judging: &mut Judging<'_>,
    ) -> Result<Vec<Candidate>, Error> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for (label, guidance) in proposals {
            let is_new = candidates.iter().all(|earlier| earlier.guidance != guidance);
            if let Some(rubric) = with_guidance(self.rubric, &guidance).filter(|_| is_new) {
                let score = self.score(&self.grades(&rubric, &self.tuning, judging).await?);
                candidates.push(Candidate { label, rubric, guidance, score });
            }
        }
        Ok(candidates)
    }

    async fn grades(
        &self,
        rubric: &Rubric,
        answers: &[&GradedAnswer],
        judging: &mut Judging<'_>,
    ) -> Result<Grades, Error> {
        let job = |judged: &&GradedAnswer| {
            Job::once(Submission { rubric: rubric.clone(), values: self.submission(judged).values.clone() })
        };
        let judgments = judging.all(answers.iter().map(job).collect()).await?.into_iter();
        Ok(judgments
            .map(|it| it.grades.into_iter().map(|graded| Some(graded.ok()?.grade)).collect())
            .collect())
    }

    fn present_grades(&self, answers: &[&GradedAnswer]) -> Grades {
        let grades = |judged: &&GradedAnswer| {
            self.criteria.clone().map(|it| judged.plain_grade(it).cloned()).collect()
        };
        answers.iter().map(grades).collect()
    }

    /// `offset` is the criterion's position in its rubric.
    fn agreement(
        &self,
        offset: usize,
        answers: &[&GradedAnswer],
        grades: &Grades,
        confidence: f64,
    ) -> Option<Agreement> {
        let marked = |(judged, grades): (&&GradedAnswer, &Vec<Option<Grade>>)| {
            let marked = judged.marked(self.criteria.start + offset, &self.units)?;
            Some(Marked { judge: grades[offset].clone(), ..marked })
        };
        let marked: Vec<Marked> = answers.iter().zip(grades).filter_map(marked).collect();
        Agreement::with_judge(&self.rubric.criteria()[offset], &marked, confidence).ok()
    }

    /// On the tuning marks, with what is unscored at its least favourable. A measure that is undefined counts as chance.
    fn score(&self, grades: &Grades) -> f64 {
        let score = |offset| {
            self.agreement(offset, &self.tuning, grades, 0.95)?.least(self.metric(offset, &self.tuning))
        };
        (0..self.criteria.len()).filter_map(score).sum::<f64>() / self.criteria.len() as f64
    }

    /// Plain agreement would reward a judge that gives everything the commonest grade. But where the marks are all the
    /// same, kappa is 0 or undefined whatever the judge says.
    fn metric(&self, offset: usize, answers: &[&GradedAnswer]) -> Metric {
        let mut marks =
            answers.iter().flat_map(|judged| judged.answer.standing(self.criteria.start + offset));
        let first = marks.next();
        let preferred = match marks.any(|mark| Some(mark) != first) {
            true => [Metric::WeightedKappa, Metric::Kappa].as_slice(),
            false => &[Metric::Exact],
        };
        let suits = |metric: &Metric| metric.check(&self.rubric.criteria()[offset]).is_ok();
        preferred.iter().copied().find(suits).filter(|_| suits(&Metric::Exact)).unwrap_or(Metric::Icc)
    }

    fn submission<'j>(&self, judged: &'j GradedAnswer) -> &'j Submission {
        &judged.answer.submissions[self.position]
    }

    /// Each criterion of the rubric on which the answer's marks all agree, by its position there, with that mark.
    fn agreed_marks(&self, judged: &GradedAnswer) -> Vec<(usize, Grade)> {
        let agreed = |criterion: usize| {
            let marks = judged.answer.standing(criterion);
            let first = marks.first().filter(|first| marks.iter().all(|mark| mark == *first))?;
            Some((criterion - self.criteria.start, (*first).clone()))
        };
        self.criteria.clone().filter_map(agreed).collect()
    }

    fn is_misjudged(&self, judged: &GradedAnswer) -> bool {
        let differs =
            |(offset, mark): &(usize, Grade)| judged.plain_grade(self.criteria.start + offset) != Some(mark);
        self.agreed_marks(judged).iter().any(differs)
    }
}

impl Alignment {
    /// Whether the winner is shown to be better on one criterion, and did worse on none.
    pub(crate) fn is_better(&self) -> bool {
        self.gains.iter().any(|gain| gain.change.interval.is_some_and(|interval| interval.lower > 0.0))
            && self.gains.iter().all(|gain| *gain.change.estimate.start() >= 0.0)
    }
}

impl Candidate {
    /// The text of its guidance file, without a note.
    pub fn text(&self) -> &str {
        self.rubric.definition().guidance.as_deref().unwrap_or_default()
    }
}

/// It is built from the file's text, so that what is scored is what would be compiled in.
fn with_guidance(rubric: &Rubric, guidance: &Guidance) -> Option<Rubric> {
    let definition: &Definition = rubric.definition();
    RubricBuilder(definition.clone()).guidance(guidance.written(definition)).build().ok()
}

/// Of equals, the first, which is the simplest.
fn best(candidates: &[Candidate]) -> Option<&Candidate> {
    candidates.iter().rev().max_by(|one, other| one.score.total_cmp(&other.score))
}
