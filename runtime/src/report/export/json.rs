//! The JSON export. Its shape is a stored format, so it has types of its own, apart from the saved run's.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::value::RawValue;

use crate::judge::Judgment;
use crate::model::{Role, Spent};
use crate::report::Summary;
use crate::report::text::is_unsafe;
use crate::rubric::{Cause, Criterion, Grade, Graded, Grader, Scale, Unscored, Value};
use crate::run::{Run, SystemFailure, TrialRecord};

#[derive(Serialize)]
struct Document<'a> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    summary: &'a Summary,
    models: Vec<Model<'a>>,
    factors: Vec<Factor<'a>>,
    criteria: Vec<Described<'a>>,
    cases: Vec<Case<'a>>,
    #[serde(serialize_with = "trials")]
    trials: &'a Run,
}

#[derive(Serialize)]
struct Model<'a> {
    role: Role,
    name: &'a str,
}

#[derive(Serialize)]
struct Factor<'a> {
    name: &'a str,
    levels: &'a [String],
}

#[derive(Serialize)]
struct Described<'a> {
    name: &'a str,
    description: &'a str,
    scale: &'a Scale,
    pass: &'a [Grade],
    critical: bool,
    check: bool,
}

#[derive(Serialize)]
struct Case<'a> {
    id: &'a str,
    tags: &'a [String],
    cluster: Option<&'a str>,
    critical: bool,
}

#[derive(Serialize)]
struct Trial<'a> {
    case: &'a str,
    levels: BTreeMap<&'a str, &'a str>,
    repeat: u32,
    passed: Option<bool>,
    output: Option<&'a RawValue>,
    failure: Option<&'a SystemFailure>,
    grades: BTreeMap<&'a str, Scored<'a>>,
    judgments: Vec<Asked<'a>>,
    system_spent: Spent,
    judge_spent: Spent,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Scored<'a> {
    Graded { grade: &'a Grade, label: String, passed: Option<bool>, by: Grader, explanation: &'a str },
    NotApplicable { by: Grader, explanation: &'a str },
    Unscored { cause: Cause, explanation: &'a str },
}

#[derive(Serialize)]
struct Asked<'a> {
    rubric: &'a str,
    inputs: BTreeMap<&'a str, &'a Value>,
    replies: &'a [String],
    members: Vec<Member<'a>>,
}

#[derive(Serialize)]
struct Member<'a> {
    name: &'a str,
    grades: BTreeMap<&'a str, Scored<'a>>,
    replies: &'a [String],
}

pub(super) fn write(summary: &Summary, run: &Run, out: &mut impl Write) -> io::Result<()> {
    let criteria = run.criteria.iter().map(|criterion| Described {
        name: &criterion.name,
        description: &criterion.description,
        scale: &criterion.scale,
        pass: &criterion.pass,
        critical: criterion.critical,
        check: criterion.check,
    });
    let cases = run.cases.iter().map(|case| Case {
        id: &case.id,
        tags: &case.tags,
        cluster: case.cluster.as_deref(),
        critical: case.critical,
    });
    let document = Document {
        format: "gradus-results",
        version: 1,
        summary,
        models: run.models.iter().map(|(role, name)| Model { role: *role, name }).collect(),
        factors: run.factors.iter().map(|it| Factor { name: &it.name, levels: &it.levels }).collect(),
        criteria: criteria.collect(),
        cases: cases.collect(),
        trials: run,
    };
    Escaping::write(&document, out)?;
    writeln!(out)
}

fn trials<S: Serializer>(run: &&Run, serializer: S) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(Some(run.trial_count()))?;
    for record in run.records() {
        list.serialize_element(&trial(run, &record))?;
    }
    list.end()
}

fn trial<'a>(run: &'a Run, trial: &'a TrialRecord) -> Trial<'a> {
    let configuration = &run.configurations[trial.configuration];
    let judgments = || trial.judgments.iter().flatten();
    let asked = run.definitions.iter().zip(judgments()).map(|(rubric, judgment)| {
        let members = judgment.panel.iter().flat_map(|votes| &votes.members);
        let member = |(name, own): &'a (String, Judgment)| Member {
            name,
            grades: rubric.criteria.iter().zip(&own.grades).map(scored).collect(),
            replies: &own.replies,
        };
        Asked {
            rubric: &rubric.name,
            inputs: rubric.inputs.iter().map(|input| input.name.as_str()).zip(&judgment.inputs).collect(),
            replies: &judgment.replies,
            members: members.map(member).collect(),
        }
    });
    Trial {
        case: &run.cases[trial.case].id,
        levels: (run.factors.iter())
            .filter_map(|factor| Some((factor.name.as_str(), configuration.level(&factor.name)?)))
            .collect(),
        repeat: trial.repeat.saturating_add(1),
        passed: run.passed(trial),
        output: trial.output.as_deref().and_then(|json| serde_json::from_str(json).ok()),
        failure: trial.judgments.as_ref().err(),
        grades: run.criteria.iter().zip(judgments().flat_map(|it| &it.grades)).map(scored).collect(),
        judgments: asked.collect(),
        system_spent: trial.system_spent,
        judge_spent: trial.judge_spent,
    }
}

fn scored<'a>((criterion, grade): (&'a Criterion, &'a Result<Graded, Unscored>)) -> (&'a str, Scored<'a>) {
    let scored = match grade {
        Err(unscored) => Scored::Unscored { cause: unscored.cause(), explanation: unscored.detail() },
        Ok(Graded { grade: Grade::NotApplicable, by, explanation, .. }) => {
            Scored::NotApplicable { by: *by, explanation }
        }
        Ok(Graded { grade, by, explanation, .. }) => {
            let (label, passed) = (criterion.scale.name(grade), criterion.passes(grade));
            Scored::Graded { grade, label, passed, by: *by, explanation }
        }
    };
    (&criterion.name, scored)
}

/// Writes JSON that is safe to print, and to put inside a `<script>` element.
pub(in crate::report) struct Escaping;

impl Escaping {
    pub fn write(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
        Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Self))?)
    }
}

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        // These two scans are fast even in an unoptimised build, where a loop over characters is not.
        if text.is_ascii() && !text.contains('<') {
            return out.write_all(text.as_bytes());
        }
        let mut written = 0;
        for (at, character) in text.char_indices() {
            if character == '<' || (character > '~' && is_unsafe(character)) {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(character))?;
                written = at + character.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }

    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        self.write_string_fragment(out, json)
    }
}
