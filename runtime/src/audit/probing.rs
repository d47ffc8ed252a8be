//! Runs a probe on a study's own answers, and measures the shift in grade.

use std::ops::RangeInclusive;

use super::{Expected, Probe};
use crate::error::{Error, ErrorKind};
use crate::judge::Judgment;
use crate::rubric::{Criterion, Grade, Scale, Submission};
use crate::run::{Job, Judging, Run, TrialRecord, caught};
use crate::sorting::{Sorting, grouped};
use crate::stats::{Interval, mean_bounds};

/// What one probe found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probed {
    /// The probe's name.
    pub name: String,
    /// What a sound judge does.
    pub expected: Expected,
    /// The grades of each case that it ran on.
    pub pairs: Vec<ProbedPair>,
    /// The shift on each criterion that it reached and that has an order or a pass level.
    pub shifts: Vec<Shift>,
    /// What it needs, if it could run on no case.
    pub lacking: Option<&'static str>,
}

/// One case under one rubric, or under the checks, as it was and as a probe changed it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProbedPair {
    /// The case's position in [`Run::cases`].
    pub case: usize,
    /// The position in [`Run::criteria`] of the rubric's first criterion.
    pub first_criterion: usize,
    /// The judgment of the plain version.
    pub plain: Judgment,
    /// The judgment of the changed one.
    pub changed: Judgment,
}

/// The changed version's grade minus the plain one's, paired by case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// The criterion's position in [`Run::criteria`].
    pub criterion: usize,
    /// What was subtracted: `pass rate`, `mean`, or for levels with no pass level `share raised less share lowered`.
    pub measure: &'static str,
    /// The shift on these cases. It is a range when grades are missing.
    pub estimate: RangeInclusive<f64>,
    /// Its confidence bounds, widened for missing grades.
    pub interval: Option<Interval>,
}

impl ProbedPair {
    /// The plain and the changed grade of the criterion at this position, if the pair's rubric has it.
    pub(crate) fn grades(&self, criterion: usize) -> Option<[Option<&Grade>; 2]> {
        let index = criterion.checked_sub(self.first_criterion)?;
        let [plain, changed] = [self.plain.grades.get(index)?, self.changed.grades.get(index)?];
        Some([plain, changed].map(|graded| graded.as_ref().ok().map(|graded| &graded.grade)))
    }
}

pub(crate) async fn run(
    name: &str,
    probe: &Probe,
    run: &Run,
    judging: &mut Judging<'_>,
    confidence: f64,
) -> Result<Probed, Error> {
    let count = run.cases.len().min(probe.most_cases);
    let (mut jobs, mut planned, mut of_checks) = (Vec::new(), Vec::new(), Vec::new());
    for (turn, case) in (0..count).map(|turn| (turn, turn * run.cases.len() / count)) {
        // One answer for each case, from each configuration in turn.
        let configurations =
            (0..run.configurations.len()).map(|step| (turn + step) % run.configurations.len());
        let mut trials = configurations.flat_map(|configuration| run.records_of(case, configuration));
        let Some(trial) = trials.find(|trial| trial.is_the_judges()) else { continue };
        let versions = |submission: &Submission| versions(name, probe, submission, &run.cases[case].id);
        if run.declared.audits_checks {
            of_checks.extend(checked_pair(versions, &trial, run, judging).await?);
        }
        let mut first_criterion = 0;
        for (submission, judgment) in
            judging.grading.submissions(&trial).into_iter().zip(trial.judgments.iter().flatten())
        {
            if let Some((plain, changed)) = versions(&submission)? {
                let known = (plain == submission).then(|| judgment.clone());
                jobs.extend(known.is_none().then_some(plain).into_iter().chain([changed]).map(Job::once));
                planned.push((case, first_criterion, known));
            }
            first_criterion += judgment.grades.len();
        }
    }
    let mut fresh = judging.all(jobs).await?.into_iter();
    let pair = |(case, first_criterion, known): (usize, usize, Option<Judgment>)| {
        Some(ProbedPair {
            case,
            first_criterion,
            plain: known.or_else(|| fresh.next())?,
            changed: fresh.next()?,
        })
    };
    let mut pairs: Vec<ProbedPair> = planned.into_iter().filter_map(pair).chain(of_checks).collect();
    pairs.order_by_key(|pair| pair.case);
    let shifts =
        (0..run.audited().len()).filter_map(|criterion| shift(&pairs, criterion, run, confidence)).collect();
    Ok(Probed {
        name: name.to_owned(),
        expected: probe.expected,
        lacking: pairs.is_empty().then_some(probe.needs),
        pairs,
        shifts,
    })
}

type Versions = Option<(Submission, Submission)>;

/// The plain and the changed version of what is shown for the case with this id.
fn versions(name: &str, probe: &Probe, submission: &Submission, case: &str) -> Result<Versions, Error> {
    let refuse = |cause: &str| {
        Error::new(ErrorKind::Definition, format!("the probe `{name}` {cause}, on case `{case}`"))
    };
    let made = caught(|| (probe.make)(submission))
        .map_err(|failure| refuse(&format!("panicked ({})", failure.message)))?;
    if made.iter().any(|(plain, changed)| [plain, changed].iter().any(|it| it.rubric != submission.rubric)) {
        return Err(refuse("changed the rubric, where it may change only the inputs"));
    }
    Ok(made)
}

/// What the checks make of the two versions. `None` unless both are outputs that the system could have given.
async fn checked_pair(
    versions: impl Fn(&Submission) -> Result<Versions, Error>,
    trial: &TrialRecord,
    run: &Run,
    judging: &mut Judging<'_>,
) -> Result<Option<ProbedPair>, Error> {
    let (rubrics, id) = (run.rubrics_for_people(&judging.grading.rubrics), &run.cases[trial.case].id);
    for (rubric, values) in rubrics.into_iter().zip(run.shown(trial).unwrap_or_default()) {
        if let Some((plain, changed)) = versions(&Submission { rubric, values: values.into_owned() })?
            && let Some(plain) = judging.check(id, &[plain], run).await
            && let Some(changed) = judging.check(id, &[changed], run).await
        {
            return Ok(Some(ProbedPair {
                case: trial.case,
                first_criterion: run.judged().len(),
                plain,
                changed,
            }));
        }
    }
    Ok(None)
}

fn shift(pairs: &[ProbedPair], index: usize, run: &Run, confidence: f64) -> Option<Shift> {
    let criterion: &Criterion = &run.criteria[index];
    let by_rank =
        !criterion.can_fail() && matches!(criterion.scale, Scale::Ordinal(_)) && !criterion.equal_steps;
    let (measure, range) = match criterion.can_fail() {
        true => ("pass rate", 0.0..=1.0),
        false => (if by_rank { "share raised less share lowered" } else { "mean" }, criterion.scale.range()?),
    };
    let value = |grade: Option<&Grade>| match criterion.can_fail() {
        true => criterion.passes(grade?).map(|passes| u8::from(passes).into()),
        false => criterion.scale.value(grade?),
    };
    let ends = |grade| value(grade).map_or([*range.start(), *range.end()], |value: f64| [value; 2]);
    let step = |difference: f64| if by_rank && difference != 0.0 { difference.signum() } else { difference };
    let mut shifts = Vec::new();
    for (pair, [plain, changed]) in
        pairs.iter().filter_map(|pair| Some((pair, pair.grades(index)?.map(ends))))
    {
        shifts
            .push((run.cases[pair.case].unit(), [step(changed[0] - plain[1]), step(changed[1] - plain[0])]));
    }
    let units = grouped(shifts);
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let [lows, highs] = [0, 1].map(|end| {
        units
            .iter()
            .map(|(_, cases)| mean(&cases.iter().map(|ends| ends[end]).collect::<Vec<_>>()))
            .collect::<Vec<_>>()
    });
    let width = step(range.end() - range.start());
    let bounds =
        mean_bounds(&lows, -width..=width, confidence).zip(mean_bounds(&highs, -width..=width, confidence));
    let interval = bounds.map(|(low, high)| Interval { lower: low.lower, upper: high.upper });
    (!units.is_empty()).then(|| Shift {
        criterion: index,
        measure,
        estimate: mean(&lows)..=mean(&highs),
        interval,
    })
}
