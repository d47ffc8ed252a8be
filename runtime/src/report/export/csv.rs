//! The tidy table: a row for each trial and criterion.

use std::io::{self, Write};

use crate::report::text::printable;
use crate::report::trial::TrialView;
use crate::rubric::{Cause, Criterion, Grade, Grader, Scale, Unscored};
use crate::run::{Run, Score};
use crate::table::{CsvWriter, guarded};

const BEFORE_FACTORS: [&str; 3] = ["case", "cluster", "tags"];
const AFTER_FACTORS: [&str; 9] =
    ["repeat", "criterion", "grade", "label", "passed", "status", "cause", "by", "explanation"];

pub(super) fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    // A factor keeps its name, as in `Ratings::of_run`.
    let unclaimed = |name: &str| {
        let mut name = name.to_owned();
        while run.factors.iter().any(|factor| factor.name.eq_ignore_ascii_case(&name)) {
            name.push('_');
        }
        name
    };
    let factors = run.factors.iter().map(|factor| factor.name.clone());
    let header = BEFORE_FACTORS.map(unclaimed).into_iter().chain(factors).chain(AFTER_FACTORS.map(unclaimed));
    let mut writer = CsvWriter::new(out, ',')?;
    writer.row(header.map(|name| inert(&name)))?;
    for position in 0..run.trial_count() {
        let trial = TrialView::at(run, position).record;
        // The failure may be the outage's doing, so it takes no grade.
        let outage = trial.judgments.as_ref().err().filter(|_| trial.outage);
        let outage = outage.map(|failure| Unscored::new(Cause::Outage, &failure.message, ""));
        let (case, configuration) = (&run.cases[trial.case], &run.configurations[trial.configuration]);
        let levels = run.factors.iter().map(|factor| configuration.level(&factor.name).unwrap_or_default());
        let (tags, repeat) = (case.tags.join("|"), trial.repeat.saturating_add(1).to_string());
        let of_case = [case.id.as_str(), case.cluster.as_deref().unwrap_or_default(), &tags];
        let of_trial: Vec<String> =
            of_case.into_iter().chain(levels).chain([repeat.as_str()]).map(inert).collect();
        for (index, criterion) in run.criteria.iter().enumerate() {
            if let Some(score) = outage.as_ref().map(Score::Unscored).or(trial.score(index)) {
                writer.row(of_trial.iter().chain(&cells(criterion, score).map(|cell| inert(&cell))))?;
            }
        }
    }
    Ok(())
}

fn cells(criterion: &Criterion, score: Score<'_>) -> [String; 8] {
    let (grade, status, cause, by, explanation) = match score {
        Score::Graded(graded) => {
            let grade = Some(graded.grade.clone()).filter(|grade| *grade != Grade::NotApplicable);
            let status = if grade.is_some() { "graded" } else { "not_applicable" };
            (grade, status, String::new(), grader(graded.by), graded.explanation.as_str())
        }
        Score::Unscored(unscored) => (None, "unscored", unscored.cause().to_string(), "", unscored.detail()),
        Score::SystemFailed(failure) => {
            (worst(criterion), "system_failure", failure.kind.to_string(), "", failure.message.as_str())
        }
    };
    let passed = match score {
        Score::SystemFailed(_) => Some(false),
        _ => grade.as_ref().and_then(|grade| criterion.passes(grade)),
    };
    [
        criterion.name.clone(),
        grade.as_ref().map(Grade::to_string).unwrap_or_default(),
        grade.as_ref().map(|grade| criterion.scale.name(grade)).unwrap_or_default(),
        passed.map(|passed| passed.to_string()).unwrap_or_default(),
        status.to_owned(),
        cause,
        by.to_owned(),
        explanation.to_owned(),
    ]
}

fn grader(by: Grader) -> &'static str {
    match by {
        Grader::Code => "code",
        Grader::Judge => "judge",
        Grader::Person => "person",
    }
}

/// An empty cell would drop the trial from a fit, and flatter the system that failed.
fn worst(criterion: &Criterion) -> Option<Grade> {
    match &criterion.scale {
        Scale::Binary => Some((criterion.passes(&false.into()) == Some(true)).into()),
        scale => scale.range().map(|range| (*range.start()).into()),
    }
}

/// Text that neither a spreadsheet nor a terminal will obey. A negative number stays a number.
fn inert(text: &str) -> String {
    if text.parse().is_ok_and(f64::is_finite) { text.to_owned() } else { guarded(&printable(text)) }
}
