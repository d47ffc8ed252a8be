//! What the page's script needs for the table of cases. Each input and each rubric's static text stands once.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::prompts::{Made, Template, calls_made, template};
use crate::error::Error;
use crate::judge::Judgment;
use crate::report::Summary;
use crate::report::evidence::output;
use crate::rubric::{Criterion, Graded, Grader, Rubric, Unscored, Value, suffix};
use crate::run::{Outline, Run, TrialRecord};

const MOST_TRIALS: usize = 10_000;
/// Beyond this the table is a small part of the run either way, and memory is short.
const LARGE_RUN: usize = 50_000;
const MOST_BYTES: usize = 40_000_000;

#[derive(Serialize)]
pub(super) struct Cases<'a> {
    planned: usize,
    repeats: u32,
    configurations: Vec<String>,
    rubrics: Vec<Template>,
    /// The texts of each distinct input, and what its tags end in.
    values: Vec<(&'a [String], String)>,
    /// The worst first.
    trials: Vec<Trial<'a>>,
    #[serde(skip)]
    positions: BTreeMap<&'a [String], usize>,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Serialize)]
struct Trial<'a> {
    case: &'a str,
    tags: &'a [String],
    configuration: usize,
    repeat: u32,
    result: Rank,
    /// Unless it is the text that was graded.
    output: Option<String>,
    failure: Option<String>,
    judgments: Vec<Judged<'a>>,
}

/// From worst to best. Failures of the judge and the system come late, so that an outage hides no bad answer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Rank {
    Critical,
    Failed,
    Error,
    Unscored,
    Passed,
    /// Nothing in the study has a pass level.
    Scored,
}

#[derive(Serialize)]
struct Judged<'a> {
    /// Positions in `values`.
    inputs: Vec<Option<usize>>,
    grades: Vec<Shown<'a>>,
    replies: &'a [String],
    repairs: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<Vec<Made>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<(&'a str, Judged<'a>)>,
}

#[derive(Serialize)]
struct Shown<'a> {
    criterion: &'a str,
    label: String,
    tone: &'static str,
    explanation: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<Grader>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before_repair: Option<&'a str>,
}

impl<'a> Cases<'a> {
    pub fn of(run: &'a Run, worst: &'a [(Rank, Cow<'a, TrialRecord>)]) -> Result<Self, Error> {
        let rubrics = run.rubrics()?;
        let mut cases = Self {
            planned: run.trial_count(),
            repeats: run.repeats,
            configurations: run.configurations.iter().map(ToString::to_string).collect(),
            rubrics: rubrics.iter().map(template).collect(),
            values: Vec::new(),
            trials: Vec::new(),
            positions: BTreeMap::new(),
            bytes: 0,
        };
        for (rank, trial) in worst {
            if cases.bytes > MOST_BYTES {
                break;
            }
            let trial = cases.trial(run, &rubrics, trial, *rank);
            cases.trials.push(trial);
        }
        Ok(cases)
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let outputs = self.trials.iter().flat_map(|trial| &trial.output);
        self.values.iter().flat_map(|(texts, _)| *texts).chain(outputs)
    }

    fn trial(&mut self, run: &'a Run, rubrics: &[Rubric], trial: &'a TrialRecord, result: Rank) -> Trial<'a> {
        let output = output(trial).filter(|output| run.graded_texts(trial).all(|text| text != output));
        let failure =
            trial.judgments.as_ref().err().map(|it| format!("The system {}: {}", it.kind, it.message));
        self.bytes += output.iter().chain(&failure).map(String::len).sum::<usize>();
        let mut criteria = run.criteria.as_slice();
        let judgments = trial.judgments.iter().flatten().enumerate().map(|(index, judgment)| {
            let own = criteria.split_off(..judgment.grades.len()).unwrap_or_default();
            self.judged(judgment, own, &|replies| calls_made(rubrics.get(index)?, &judgment.inputs, replies))
        });
        let case = &run.cases[trial.case];
        Trial {
            case: &case.id,
            tags: &case.tags,
            configuration: trial.configuration,
            repeat: trial.repeat,
            result,
            output,
            failure,
            judgments: judgments.collect(),
        }
    }

    fn judged(
        &mut self,
        judgment: &'a Judgment,
        criteria: &'a [Criterion],
        calls: &dyn Fn(&[String]) -> Option<Vec<Made>>,
    ) -> Judged<'a> {
        let grades: Vec<Shown<'a>> = criteria.iter().zip(&judgment.grades).map(shown).collect();
        self.bytes += grades.iter().map(|shown| shown.explanation.len()).sum::<usize>();
        self.bytes += judgment.replies.iter().map(String::len).sum::<usize>();
        let members = judgment.panel.iter().flat_map(|votes| &votes.members);
        Judged {
            inputs: judgment.inputs.iter().map(|value| self.position(value)).collect(),
            grades,
            replies: &judgment.replies,
            repairs: judgment.repairs,
            calls: calls(&judgment.replies),
            members: members.map(|(name, own)| (name.as_str(), self.judged(own, criteria, calls))).collect(),
        }
    }

    fn position(&mut self, value: &'a Value) -> Option<usize> {
        let texts = (*value != Value::Absent).then(|| value.texts())?;
        Some(*self.positions.entry(texts).or_insert_with(|| {
            self.bytes += texts.iter().map(String::len).sum::<usize>();
            self.values.push((texts, suffix(texts)));
            self.values.len() - 1
        }))
    }
}

pub(super) fn worst_first<'a>(summary: &Summary, run: &'a Run) -> Vec<(Rank, Cow<'a, TrialRecord>)> {
    let held: HashSet<usize> = summary.holds.iter().map(|hold| hold.trial).collect();
    let best = if run.criteria.iter().any(Criterion::can_fail) { Rank::Passed } else { Rank::Scored };
    let ranked = |trial: Outline<'_>| {
        let index = trial.position;
        let rank = match trial.card.passed(&run.criteria) {
            _ if held.contains(&index) => Rank::Critical,
            _ if trial.failure().is_some() => Rank::Error,
            Some(false) => Rank::Failed,
            None => Rank::Unscored,
            Some(true) => best,
        };
        let merit = |(index, criterion): (usize, &Criterion)| criterion.merit(trial.grade(index)?);
        let shortfall: f64 = run.criteria.iter().enumerate().filter_map(merit).map(|merit| 1.0 - merit).sum();
        // Among equals, later configurations come first, since the new one is usually declared last.
        (rank, (-shortfall * 1e6) as i64, !trial.configuration, index)
    };
    let mut order: Vec<_> = run.outlines().map(ranked).collect();
    order.sort();
    order.truncate(if run.trial_count() > LARGE_RUN { MOST_TRIALS / 10 } else { MOST_TRIALS });
    order.into_iter().map(|(rank, _, _, index)| (rank, run.record(index))).collect()
}

fn shown<'a>((criterion, grade): (&'a Criterion, &'a Result<Graded, Unscored>)) -> Shown<'a> {
    let (label, tone, explanation) = match grade {
        Err(unscored) => (format!("unscored ({})", unscored.cause()), "doubt", unscored.detail()),
        Ok(Graded { grade, explanation, .. }) => {
            let tone = criterion.passes(grade).map_or("faint", |passes| if passes { "good" } else { "bad" });
            (criterion.scale.name(grade), tone, explanation.as_str())
        }
    };
    let graded = grade.as_ref().ok();
    Shown {
        criterion: &criterion.name,
        label,
        tone,
        explanation,
        by: graded.map(|graded| graded.by).filter(|by| *by != Grader::Judge),
        quote: graded.and_then(|graded| graded.quote.as_deref()),
        before_repair: grade.as_ref().err().and_then(Unscored::before_repair),
    }
}
