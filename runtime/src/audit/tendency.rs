//! How each person marks: more kindly than the others, and more kindly than at first.

use std::cmp::Reverse;

use super::held_out::Units;
use super::marking::GradedAnswer;
use super::{Agreement, Marked, Marking, Measured, Metric};
use crate::rubric::Criterion;
use crate::run::Run;
use crate::sorting::{Sorting, grouped};

const FEWEST_MARKS: usize = 10;
/// Of a crowd, those who marked most.
const MOST_RATERS: usize = 20;

/// One rater's marks on one criterion. The bounds of all a study's tendencies hold together at its confidence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tendency {
    /// The name in the `rater` column.
    pub rater: String,
    /// The criterion's position in [`Run::criteria`].
    pub criterion: usize,
    /// How many of their marks are compared.
    pub marks: usize,
    /// Whether they are compared with the judge, since too few of their answers have another rater.
    pub against_judge: bool,
    /// How much kinder they are than the others on the same answers, as [`Metric::Leniency`] has it.
    pub leniency: Measured,
    /// Their leniency on the later half of their rows, less that on the earlier half.
    pub drift: Option<Measured>,
}

/// A rater's marks, each in the judge's place, in the order of the file.
struct Series<'a> {
    rater: usize,
    position: usize,
    criterion: &'a Criterion,
    against_judge: bool,
    marked: Vec<Marked>,
}

impl Marking {
    pub(crate) fn measure_tendencies(&mut self, run: &Run, confidence: f64) {
        let tuning = self.held_out.iter().flat_map(|held_out| &held_out.tuning);
        let mut answers: Vec<&GradedAnswer> = self.judged.iter().chain(tuning).collect();
        answers.order_by_key(|judged| judged.answer.position);
        let (units, mut all) = (Units::new(run), Vec::new());
        for (position, criterion) in run.audited().iter().enumerate() {
            if Metric::Leniency.check(criterion).is_ok() && !criterion.scale.is_preference() {
                all.extend(Series::all(&answers, position, criterion, &units));
            }
        }
        // Each has two measures, and each of those two ends.
        let confidence = 1.0 - (1.0 - confidence) / (4 * all.len().max(1)) as f64;
        self.tendencies = all.iter().filter_map(|series| series.tendency(&self.raters, confidence)).collect();
    }
}

impl<'a> Series<'a> {
    fn all(
        answers: &[&GradedAnswer],
        position: usize,
        criterion: &'a Criterion,
        units: &Units<'_>,
    ) -> Vec<Self> {
        let mut marked: Vec<(usize, &GradedAnswer)> = Vec::new();
        for judged in answers {
            marked.extend(judged.answer.marks[position].keys().map(|rater| (*rater, *judged)));
        }
        let mut by_rater = grouped(marked);
        by_rater.order_by_key(|(_, own)| Reverse(own.len()));
        let series = |(rater, own): (usize, Vec<&GradedAnswer>)| {
            let shared = own.iter().filter(|judged| judged.answer.marks[position].len() > 1).count();
            let against_judge = shared < FEWEST_MARKS;
            let compared = |judged: &GradedAnswer| {
                let marks = &judged.answer.marks[position];
                let others: Vec<_> = match against_judge {
                    true => Vec::from_iter(judged.plain_grade(position)),
                    false => {
                        marks.iter().filter(|(other, _)| **other != rater).map(|(_, mark)| mark).collect()
                    }
                };
                let (unit, own) = (units.of(&judged.answer.case), marks.get(&rater).cloned());
                (!others.is_empty()).then(|| Marked::new(unit, own, others.into_iter().cloned().map(Some)))
            };
            let marked = own.into_iter().filter_map(compared).collect();
            Self { rater, position, criterion, against_judge, marked }
        };
        let series = by_rater.into_iter().take(MOST_RATERS).map(series);
        series.filter(|series| series.marked.len() >= FEWEST_MARKS).collect()
    }

    fn tendency(&self, raters: &[String], confidence: f64) -> Option<Tendency> {
        let agreement = |marked: &[Marked]| Agreement::with_judge(self.criterion, marked, confidence).ok();
        let (earlier, later) = self.marked.split_at(self.marked.len() / 2);
        Some(Tendency {
            rater: raters[self.rater].clone(),
            criterion: self.position,
            marks: self.marked.len(),
            against_judge: self.against_judge,
            leniency: agreement(&self.marked)?.measure(Metric::Leniency)?,
            drift: agreement(earlier)?.difference(&agreement(later)?, Metric::Leniency, confidence),
        })
    }
}
