//! The tidy table: a row for each trial and criterion.

use std::io::{self, Write};

use crate::report::text::printable;
use crate::rubric::{Criterion, Grade, Grader, Scale};
use crate::run::{Run, Score};
use crate::table::guarded;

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
    // Without the byte-order mark, Excel reads the file in a legacy encoding.
    writeln!(out, "\u{feff}{}", row(header))?;
    for trial in run.records() {
        let (case, configuration) = (&run.cases[trial.case], &run.configurations[trial.configuration]);
        let levels = run.factors.iter().map(|factor| configuration.level(&factor.name).unwrap_or_default());
        let (tags, repeat) = (case.tags.join("|"), trial.repeat.saturating_add(1).to_string());
        let of_case = [case.id.as_str(), case.cluster.as_deref().unwrap_or_default(), &tags];
        let of_trial = row(of_case.into_iter().chain(levels).chain([repeat.as_str()]));
        for (index, criterion) in run.criteria.iter().enumerate() {
            if let Some(score) = trial.score(index) {
                writeln!(out, "{of_trial},{}", row(cells(criterion, score)))?;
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

fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    cells.into_iter().map(|text| cell(text.as_ref())).collect::<Vec<_>>().join(",")
}

fn cell(text: &str) -> String {
    if text.parse().is_ok_and(f64::is_finite) {
        return text.to_owned();
    }
    let text = guarded(&printable(text));
    // A spreadsheet may split on semicolons or tabs instead, and start a cell inside this one.
    if text.contains([',', ';', '\t', '|', '"', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}
