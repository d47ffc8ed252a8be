//! How far the judge agrees with itself.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::error::Error;
use crate::rubric::{Criterion, Grade, Graded, Scale};
use crate::run::{Job, Judging, Run};

/// Neighbouring levels count as not separated when this share of the answers at either get both.
const CONFUSED: f64 = 0.2;
const MOST_LEVELS: usize = 101;

/// One criterion's grades when each answer is judged several times.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stability {
    /// Each answer's position in [`Run::trials`], and its grades. `None` is unscored.
    pub answers: Vec<(usize, Vec<Option<Grade>>)>,
    /// The share of answers that got more than one grade. It is a range when some judgments are unscored.
    pub flip_rate: RangeInclusive<f64>,
    /// The share that both passed and failed.
    pub pass_flip_rate: f64,
    /// The lowest and the highest grade of the answer whose grades lie furthest apart.
    pub widest: Option<(Grade, Grade)>,
    /// The neighbouring grades that the judge cannot separate.
    pub confused: Vec<(Grade, Grade)>,
    /// The positions of the answers that failed a critical item of a checklist when they were judged again.
    pub(crate) critical_item_failures: BTreeSet<usize>,
}

/// Whether an answer got more than one grade. `None` if that depends on an unscored judgment.
pub(crate) fn flipped(grades: &[Option<Grade>]) -> Option<bool> {
    let mut scored = grades.iter().flatten();
    let first = scored.next();
    if scored.any(|grade| Some(grade) != first) {
        Some(true)
    } else {
        grades.iter().all(Option::is_some).then_some(false)
    }
}

/// Judges the first answer of each case in each configuration until it has `times` grades. One for each criterion.
pub(crate) async fn measure(
    times: u32,
    run: &Run,
    judging: &mut Judging<'_>,
) -> Result<Vec<Stability>, Error> {
    let (mut positions, mut jobs) = (Vec::new(), Vec::new());
    for position in (0..run.trial_count()).step_by(run.repeats as usize) {
        let trial = run.record(position);
        if !trial.is_the_judges() {
            continue;
        }
        positions.push(position);
        for judge_repeat in 1..times {
            for submission in judging.grading.submissions(&trial) {
                jobs.push(Job { submission, judge_repeat });
            }
        }
    }
    let mut again = judging.all(jobs).await?.into_iter().flat_map(|judgment| judgment.grades).map(Result::ok);
    let mut failures = vec![BTreeSet::new(); run.judged().len()];
    let mut answers: Vec<Vec<(usize, Vec<Option<Grade>>)>> = vec![Vec::new(); run.judged().len()];
    for position in positions {
        let trial = run.outline(position);
        let mut grades: Vec<Vec<Option<Grade>>> =
            (0..answers.len()).map(|criterion| vec![trial.grade(criterion).cloned()]).collect();
        for _ in 1..times {
            for ((grades, failures), graded) in grades.iter_mut().zip(&mut failures).zip(again.by_ref()) {
                failures.extend(graded.as_ref().is_some_and(Graded::fails_critical_item).then_some(position));
                grades.push(graded.map(|graded| graded.grade));
            }
        }
        answers.iter_mut().zip(grades).for_each(|(answers, grades)| answers.push((position, grades)));
    }
    Ok(run
        .criteria
        .iter()
        .zip(answers.into_iter().zip(failures))
        .map(|(criterion, (answers, failures))| Stability::of(criterion, answers, failures))
        .collect())
}

impl Stability {
    fn of(
        criterion: &Criterion,
        answers: Vec<(usize, Vec<Option<Grade>>)>,
        critical_item_failures: BTreeSet<usize>,
    ) -> Self {
        let count = |holds: &dyn Fn(&[Option<Grade>]) -> bool| {
            answers.iter().filter(|(_, grades)| holds(grades)).count() as f64
        };
        let all = (answers.len() as f64).max(1.0);
        let some =
            |grades: &[Option<Grade>], holds: &dyn Fn(&Grade) -> bool| grades.iter().flatten().any(holds);
        let passes =
            |grades: &[Option<Grade>], passes| some(grades, &|grade| criterion.passes(grade) == Some(passes));
        let ends = answers.iter().filter_map(|(_, grades)| {
            let valued =
                || grades.iter().flatten().filter_map(|grade| Some((criterion.scale.value(grade)?, grade)));
            let by_value = |left: &(f64, &Grade), right: &(f64, &Grade)| left.0.total_cmp(&right.0);
            let (low, high) = (valued().min_by(by_value)?, valued().max_by(by_value)?);
            (high.0 > low.0).then(|| (high.0 - low.0, (low.1.clone(), high.1.clone())))
        });
        let levels = criterion.scale.grades(MOST_LEVELS).unwrap_or_default();
        // Labels have no order, so any two are neighbours.
        let reach =
            if matches!(criterion.scale, Scale::Ordinal(_) | Scale::Integer(_)) { 1 } else { levels.len() };
        let neighbours = levels
            .iter()
            .enumerate()
            .flat_map(|(index, low)| levels.iter().skip(index + 1).take(reach).map(move |high| (low, high)));
        let confused = neighbours.filter(|(low, high)| {
            let got =
                |grades: &[Option<Grade>]| [low, high].map(|level| some(grades, &|grade| grade == *level));
            let both = count(&|grades| got(grades) == [true, true]);
            both > 0.0 && both >= CONFUSED * count(&|grades| got(grades).contains(&true))
        });
        Self {
            flip_rate: count(&|grades| flipped(grades) == Some(true)) / all..=count(&|grades| {
                flipped(grades) != Some(false)
            }) / all,
            pass_flip_rate: count(&|grades| passes(grades, true) && passes(grades, false)) / all,
            widest: ends.max_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, ends)| ends),
            confused: confused.map(|(low, high)| (low.clone(), high.clone())).collect(),
            answers,
            critical_item_failures,
        }
    }
}
