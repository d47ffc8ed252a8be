//! How well a judge agrees with people, and people with each other.

mod change;
mod coding;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use gradus_core::metric::{Metric, has_points};

use self::coding::{Coding, likeness};
use crate::error::{Error, ErrorKind};
use crate::rubric::{Criterion, Grade};
use crate::sorting::{Sorting, grouped};
use crate::stats::agreement::{Likeness, Pair, Statistic, Table, pairs_among};
use crate::stats::{Interval, is_confidence};

/// The most grades that a confusion matrix lists whether or not they were given.
const MOST_LISTED: usize = 16;

/// The grades that one marked answer got on one criterion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marked {
    /// The case that the answer belongs to. Answers in one cluster are not independent evidence.
    pub cluster: String,
    /// The judge's grade. `None` if its judgment was unscored.
    pub judge: Option<Grade>,
    /// Each rater's mark, in the same order for every answer. `None` where a rater gave none.
    pub people: Vec<Option<Grade>>,
}

impl Marked {
    /// An answer in `cluster`, with the judge's grade and each rater's mark.
    pub fn new(
        cluster: impl Into<String>,
        judge: Option<Grade>,
        people: impl IntoIterator<Item = Option<Grade>>,
    ) -> Self {
        Self { cluster: cluster.into(), judge, people: people.into_iter().collect() }
    }
}

/// A figure, and how far it can be trusted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measured {
    /// Its value on this sample: one number, or the least and the greatest that the unknown grades allow.
    pub estimate: RangeInclusive<f64>,
    /// Bounds on its value beyond this sample, clustered by case. `None` with fewer than two clusters.
    pub interval: Option<Interval>,
}

/// How often each grade of the judge met each mark. Among people, the earlier rater stands for the judge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Confusion {
    /// The grades in the scale's order, with "not applicable" last. Of a long scale, only those given.
    pub grades: Vec<Grade>,
    /// `counts[judge][person]`, by position in `grades`. An answer counts once for each of its marks.
    pub counts: Vec<Vec<usize>>,
    /// For each grade, the marks on answers that the judge left unscored.
    pub unscored: Vec<usize>,
}

/// Agreement on one criterion. Each metric is computed when it is asked for.
///
/// The judge is compared with each of an answer's marks in turn, and every answer weighs the same, so a figure
/// says how the judge agrees with one person, not with a consensus.
#[derive(Clone, Debug)]
pub struct Agreement {
    criterion: Criterion,
    /// For each answer in a cluster, the grades that are compared. Only a judge's can be `None`.
    clusters: Vec<Vec<Vec<Option<Grade>>>>,
    cluster_names: Vec<String>,
    raters: Raters,
    confidence: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Raters {
    /// The first grade of each answer is the judge's.
    WithJudge,
    Two,
    /// With no first and second rater, each two marks are compared both ways round.
    Many,
}

impl Agreement {
    /// The judge's agreement with people, on the answers that have a mark.
    ///
    /// # Errors
    /// If a grade is not on the criterion's scale, or `confidence` is not strictly between 0.5 and 1.
    pub fn with_judge(criterion: &Criterion, marked: &[Marked], confidence: f64) -> Result<Self, Error> {
        Self::new(criterion, marked, Raters::WithJudge, confidence)
    }

    /// People's agreement with each other, on the answers that have two marks or more.
    ///
    /// # Errors
    /// If a mark is not on the criterion's scale, or `confidence` is not strictly between 0.5 and 1.
    pub fn among_people(criterion: &Criterion, marked: &[Marked], confidence: f64) -> Result<Self, Error> {
        let compared = || marked.iter().filter(|answer| answer.people.iter().flatten().count() >= 2);
        let has_marked =
            |rater: &usize| compared().any(|answer| matches!(answer.people.get(*rater), Some(Some(_))));
        let people = (0..compared().map(|answer| answer.people.len()).max().unwrap_or(0)).filter(has_marked);
        Self::among_raters(criterion, marked, people.take(3).count(), confidence)
    }

    /// As [`among_people`](Self::among_people), for this many `raters`. A mark that is missing needs no place.
    pub(crate) fn among_raters(
        criterion: &Criterion,
        marked: &[Marked],
        raters: usize,
        confidence: f64,
    ) -> Result<Self, Error> {
        Self::new(criterion, marked, if raters > 2 { Raters::Many } else { Raters::Two }, confidence)
    }

    fn new(criterion: &Criterion, marked: &[Marked], raters: Raters, confidence: f64) -> Result<Self, Error> {
        check_confidence(confidence)?;
        let mut compared = Vec::new();
        for answer in marked {
            let place = |grade: &Grade| {
                criterion.place(grade).map_err(|cause| {
                    Error::new(
                        ErrorKind::Data,
                        format!("`{}` of case `{}`: {cause}", criterion.name, answer.cluster),
                    )
                })
            };
            let judge = (raters == Raters::WithJudge).then_some(answer.judge.as_ref());
            let grades = judge.into_iter().chain(answer.people.iter().flatten().map(Some));
            let grades: Vec<_> =
                grades.map(|grade| grade.map(place).transpose()).collect::<Result<_, _>>()?;
            if grades.len() >= 2 {
                compared.push((answer.cluster.clone(), grades));
            }
        }
        let (cluster_names, clusters) = grouped(compared).into_iter().unzip();
        Ok(Self { criterion: criterion.clone(), cluster_names, clusters, raters, confidence })
    }

    /// How many answers are compared.
    pub fn items(&self) -> usize {
        self.answers().count()
    }

    /// How many clusters those answers are in.
    pub fn units(&self) -> usize {
        self.clusters.len()
    }

    /// How many of those answers the judge left unscored. They stay in every figure, as unknown grades.
    pub fn unscored(&self) -> usize {
        self.answers().filter(|grades| grades[0].is_none()).count()
    }

    /// The value of `metric`, with its bounds.
    ///
    /// `None` if it does not suit the scale, needs a judge that is not there, or is undefined on these grades,
    /// as kappa is when they are all the same.
    pub fn measure(&self, metric: Metric) -> Option<Measured> {
        metric.check(&self.criterion).ok()?;
        if metric.needs_judge() && self.raters != Raters::WithJudge {
            return None;
        }
        let (coding, statistic) = Coding::of(metric, &self.criterion);
        let table = self.table(coding, likeness(metric, &self.criterion), counts_ratings(metric))?;
        self.measured(&table, statistic, self.finish(metric))
    }

    /// The value of `metric` with every unscored grade at its lowest, without the work of its bounds.
    pub(crate) fn least(&self, metric: Metric) -> Option<f64> {
        let (coding, statistic) = Coding::of(metric, &self.criterion);
        let table = self.table(coding, likeness(metric, &self.criterion), counts_ratings(metric))?;
        Some(self.finish(metric)(*table.estimate(statistic)?.start()))
    }

    /// What turns the statistic of a table into `metric`.
    fn finish(&self, metric: Metric) -> impl Fn(f64) -> f64 {
        let (answers, ratings, squares) = self
            .answers()
            .map(|grades| self.ratings(grades))
            .fold((0.0, 0.0, 0.0), |(answers, ratings, squares), count| {
                (answers + 1.0, ratings + count, squares + count * count)
            });
        let range = metric.range(&self.criterion);
        move |value| {
            let within = 1.0 - value;
            let value = match metric {
                Metric::Alpha => 1.0 - within * (ratings - 1.0) / ratings,
                Metric::Icc => {
                    let between = ((ratings - (ratings - answers) * within) / (answers - 1.0)).max(0.0);
                    let typical_ratings = (ratings - squares / ratings) / (answers - 1.0);
                    (between - within) / (between + (typical_ratings - 1.0) * within)
                }
                _ => value,
            };
            value.clamp(*range.start(), *range.end())
        }
    }

    /// Pearson's correlation. `None` unless the grades can be averaged, and vary on both sides.
    pub fn pearson(&self) -> Option<Measured> {
        self.measured(&self.points()?, Statistic::Pearson, |value| value.clamp(-1.0, 1.0))
    }

    /// The root of the mean squared difference, in points. `None` unless the grades can be averaged.
    pub fn rmse(&self) -> Option<Measured> {
        self.measured(&self.points()?, Statistic::Mean(|left, right| (left - right).powi(2)), f64::sqrt)
    }

    /// Which grades are taken for which. Its size is the square of the number of grades.
    pub fn confusion(&self) -> Confusion {
        self.confusion_of(self.listed_grades())
    }

    /// The same, unless it would list more than `most` grades.
    pub(crate) fn small_confusion(&self, most: usize) -> Option<Confusion> {
        let grades = self.listed_grades();
        (grades.len() <= most).then(|| self.confusion_of(grades))
    }

    fn listed_grades(&self) -> Vec<Grade> {
        let mut grades = self.criterion.scale.grades(MOST_LISTED).unwrap_or_else(|| {
            let code = |grade: &Grade| Coding::Categories.code(&self.criterion, grade).unwrap_or_default();
            let given = self.answers().flatten().flatten().filter(|grade| **grade != Grade::NotApplicable);
            let mut given: Vec<Grade> = given.cloned().collect();
            given.order_by(|left, right| code(left).total_cmp(&code(right)));
            given.dedup();
            given
        });
        if self.criterion.not_applicable.is_some() {
            grades.push(Grade::NotApplicable);
        }
        grades
    }

    fn confusion_of(&self, grades: Vec<Grade>) -> Confusion {
        let position = |grade: &Option<Grade>| grades.iter().position(|known| Some(known) == grade.as_ref());
        let (mut counts, mut unscored) = (vec![vec![0; grades.len()]; grades.len()], vec![0; grades.len()]);
        for answer in self.answers() {
            // How often each grade has stood for the judge's so far.
            let mut earlier = HashMap::from([(position(&answer[0]), 1)]);
            for person in answer[1..].iter().filter_map(position) {
                for (judge, count) in &earlier {
                    match *judge {
                        Some(judge) => counts[judge][person] += count,
                        None => unscored[person] += count,
                    }
                }
                if self.raters == Raters::Many {
                    *earlier.entry(Some(person)).or_default() += 1;
                }
            }
        }
        Confusion { grades, counts, unscored }
    }

    fn answers(&self) -> impl Iterator<Item = &Vec<Option<Grade>>> {
        self.clusters.iter().flatten()
    }

    /// How many ratings an answer counts as. Against a judge, its marks together are one.
    fn ratings(&self, grades: &[Option<Grade>]) -> f64 {
        if self.raters == Raters::WithJudge { 2.0 } else { grades.len() as f64 }
    }

    fn points(&self) -> Option<Table> {
        self.table(Coding::Order, Likeness::SquaredDistance, false).filter(|_| has_points(&self.criterion))
    }

    fn table(&self, coding: Coding, likeness: Likeness, counts_ratings: bool) -> Option<Table> {
        let (clusters, possible) =
            (self.pairs(coding, likeness, counts_ratings), coding.possible(&self.criterion));
        (!clusters.is_empty() && !possible.is_empty()).then(|| Table::new(&clusters, &possible))
    }

    /// Each cluster's pairs of grades, as numbers. Every answer weighs the same, unless it `counts_ratings`.
    fn pairs(&self, coding: Coding, likeness: Likeness, counts_ratings: bool) -> Vec<Vec<Pair>> {
        let code = |grade: &Option<Grade>| coding.code(&self.criterion, grade.as_ref()?);
        let pairs_of = |cluster: &Vec<Vec<Option<Grade>>>| {
            let mut pairs = Vec::new();
            for grades in cluster {
                let whole = if counts_ratings { self.ratings(grades) } else { 1.0 };
                let codes: Vec<Option<f64>> = grades.iter().map(code).collect();
                if self.raters == Raters::Many {
                    pairs.extend(pairs_among(&codes, whole, likeness));
                } else {
                    let weight = whole / (codes.len() - 1) as f64;
                    pairs.extend(codes[1..].iter().map(|&right| Pair { left: codes[0], right, weight }));
                }
            }
            pairs
        };
        self.clusters.iter().map(pairs_of).collect()
    }

    /// `statistic` and its bounds, passed through a function that never falls.
    fn measured(&self, table: &Table, statistic: Statistic, finish: impl Fn(f64) -> f64) -> Option<Measured> {
        let (least, most) = table.estimate(statistic)?.into_inner();
        let interval = table.bounds(statistic, self.confidence).map(|Interval { lower, upper }| Interval {
            lower: finish(lower.min(least)),
            upper: finish(upper.max(most)),
        });
        let estimate = finish(least)..=finish(most);
        (!estimate.is_empty()).then_some(Measured { estimate, interval })
    }
}

fn counts_ratings(metric: Metric) -> bool {
    matches!(metric, Metric::Alpha | Metric::Icc)
}

pub(super) fn check_confidence(confidence: f64) -> Result<(), Error> {
    if is_confidence(confidence) {
        return Ok(());
    }
    let message = format!("a confidence of {confidence} is not between 0.5 and 1; use a share such as 0.95");
    Err(Error::new(ErrorKind::Setting, message))
}
