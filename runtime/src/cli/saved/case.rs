//! All that happened to one case of a run.

use std::collections::BTreeMap;
use std::fmt;

use gradus_core::suggestion;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::cli::output::Answer;
use crate::error::{Error, ErrorKind};
use crate::report::text::safe;
use crate::rubric::{Cause, Criterion, Grade, Graded, Unscored, Value};
use crate::run::{Run, SystemFailure, TrialRecord};

const MOST_SUGGESTED: usize = 12;

#[derive(Serialize)]
pub(super) struct Shown<'a> {
    study: &'a str,
    case: &'a str,
    tags: &'a [String],
    critical: bool,
    trials: Vec<Trial<'a>>,
}

#[derive(Serialize)]
struct Trial<'a> {
    #[serde(skip)]
    label: String,
    levels: BTreeMap<&'a str, &'a str>,
    repeat: u32,
    passed: Option<bool>,
    output: Option<&'a RawValue>,
    failure: Option<&'a SystemFailure>,
    inputs: Vec<Input<'a>>,
    grades: Vec<Scored<'a>>,
    replies: Vec<&'a str>,
}

#[derive(PartialEq, Serialize)]
struct Input<'a> {
    name: &'a str,
    value: &'a Value,
}

#[derive(Serialize)]
struct Scored<'a> {
    criterion: &'a str,
    grade: Option<&'a Grade>,
    label: Option<String>,
    passed: Option<bool>,
    unscored: Option<Cause>,
    explanation: &'a str,
}

impl<'a> Shown<'a> {
    pub fn new(run: &'a Run, id: &str) -> Result<Self, Error> {
        let Some(index) = run.cases.iter().position(|case| case.id == id) else {
            let ids = || run.cases.iter().map(|case| &case.id);
            let repair = Some(suggestion(id, ids())).filter(|repair| repair.ends_with('?'));
            let repair = repair.unwrap_or_else(|| suggestion(id, ids().take(MOST_SUGGESTED)));
            let message = format!("none of this run's {} cases has the id `{id}`; {repair}", run.cases.len());
            return Err(Error::new(ErrorKind::Setting, message));
        };
        let trials =
            run.trials.iter().filter(|trial| trial.case == index).map(|trial| Trial::new(run, trial));
        let case = &run.cases[index];
        Ok(Self {
            study: &run.study,
            case: &case.id,
            tags: &case.tags,
            critical: case.critical,
            trials: trials.collect(),
        })
    }
}

impl<'a> Trial<'a> {
    fn new(run: &'a Run, trial: &'a TrialRecord) -> Self {
        let judgments = || trial.judgments.iter().flatten();
        let mut inputs = Vec::new();
        for (declared, value) in
            run.inputs().zip(judgments()).flat_map(|(inputs, it)| inputs.iter().zip(&it.inputs))
        {
            let input = Input { name: &declared.name, value };
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        let configuration = &run.configurations[trial.configuration];
        let level = |name: &'a String| Some((name.as_str(), configuration.level(name)?));
        Self {
            label: run.label(trial),
            levels: run.factors.iter().filter_map(|factor| level(&factor.name)).collect(),
            repeat: trial.repeat.saturating_add(1),
            passed: run.passed(trial),
            output: trial.output.as_deref().and_then(|json| serde_json::from_str(json).ok()),
            failure: trial.judgments.as_ref().err(),
            inputs,
            grades: run.criteria.iter().zip(judgments().flat_map(|it| &it.grades)).map(Scored::new).collect(),
            replies: judgments().flat_map(|judgment| &judgment.replies).map(String::as_str).collect(),
        }
    }
}

impl<'a> Scored<'a> {
    fn new((criterion, score): (&'a Criterion, &'a Result<Graded, Unscored>)) -> Self {
        let grade = score.as_ref().ok().map(|graded| &graded.grade);
        Self {
            criterion: &criterion.name,
            grade,
            label: grade.map(|grade| criterion.scale.name(grade)),
            passed: grade.and_then(|grade| criterion.passes(grade)),
            unscored: score.as_ref().err().map(Unscored::cause),
            explanation: score.as_ref().map_or_else(Unscored::detail, |graded| &graded.explanation),
        }
    }
}

impl Answer for Shown<'_> {}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tags = self.tags.iter().map(String::as_str).chain(self.critical.then_some("critical"));
        let tags: String = tags.map(|tag| format!(", {tag}")).collect();
        writeln!(f, "{}", safe(&format!("Study {}, case {}{tags}", self.study, self.case)))?;
        self.trials.iter().try_for_each(|trial| write!(f, "\n{trial}"))
    }
}

impl fmt::Display for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = self.passed.map_or("unscored", |passed| if passed { "passed" } else { "failed" });
        writeln!(f, "{}: {outcome}", safe(&self.label))?;
        if let Some(SystemFailure { kind, message }) = self.failure {
            quote(f, &format!("the system {kind}"), message)?;
        }
        let texts =
            || self.inputs.iter().flat_map(|input| input.value.texts().iter().map(|text| (input.name, text)));
        texts().try_for_each(|(name, text)| quote(f, name, text))?;
        let output =
            self.output.map(|json| serde_json::from_str(json.get()).unwrap_or_else(|_| json.to_string()));
        if let Some(output) = output.filter(|output: &String| texts().all(|(_, text)| text != output)) {
            quote(f, "the system's output", &output)?;
        }
        for Scored { criterion, label, passed, unscored, explanation, .. } in &self.grades {
            let grade =
                unscored.map(|cause| format!("unscored ({cause})")).or(label.clone()).unwrap_or_default();
            let fails = if *passed == Some(false) { ", which fails" } else { "" };
            quote(f, &format!("{criterion}: {grade}{fails}"), explanation)?;
        }
        self.replies.iter().try_for_each(|reply| quote(f, "the judge's reply", reply))
    }
}

/// Every line of the text starts with a bar, so that none can pass for a heading.
fn quote(f: &mut fmt::Formatter<'_>, heading: &str, text: &str) -> fmt::Result {
    writeln!(f, "  {}", safe(heading))?;
    text.lines().try_for_each(|line| writeln!(f, "    | {line}"))
}
