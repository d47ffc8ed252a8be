//! Checks a study and reads its cases, so that every mistake is found before a call is paid for.

use std::path::{Path, PathBuf};

use gradus_core::claim::{self, Context};
use gradus_core::design::{
    check_confidence, check_critical_cases, check_distinct_criteria, check_factors, check_repeats,
    check_varied,
};
use gradus_core::excerpt;
use gradus_core::template::TextMistake;

use super::builder::{CaseTraits, Options, Study};
use super::subject::{Output, Source, Subject};
use crate::error::{Error, ErrorKind};
use crate::gate::Gate;
use crate::judge::Judge;
use crate::model::Client;
use crate::rubric::{Criterion, Rubric};
use crate::run::{Case, Plan, configurations};
use crate::settings::Settings;
use crate::table::Row;

const MOST_TRIALS: usize = 10_000_000;
const DEFAULT_CONCURRENCY: usize = 8;

pub(super) struct Prepared {
    pub plan: Plan,
    pub gate: Gate,
    pub settings: Settings,
    pub files: Files,
}

pub(super) struct Files {
    pub store: PathBuf,
    pub recording: PathBuf,
}

impl<C: Send + Sync + 'static, O: Output> Study<C, O> {
    pub(super) fn prepare(self) -> Result<Prepared, Error> {
        let Self { cases, traits, source, graders, mut options } = self;
        let settings = options.settings.take().map_or_else(Settings::from_env, Ok)?;
        let rubrics: Vec<Rubric> = graders.iter().map(|grader| grader.rubric.clone()).collect();
        let criteria: Vec<Criterion> = rubrics.iter().flat_map(Rubric::criteria).cloned().collect();
        let context = Context {
            criteria: &criteria,
            factors: &options.factors,
            marks: false,
            tags: traits.tags.is_some(),
            system: matches!(source, Source::System(_)),
        };
        options.check(context).map_err(|cause| options.mistake(cause))?;
        if traits.critical.is_some() {
            check_critical_cases(&criteria).map_err(|cause| options.mistake(cause))?;
        }
        let gate = options.gate(context)?;
        let judge = options.judge(&settings)?;
        let root = options.root();
        let (cases, values): (Vec<Case>, Vec<C>) =
            cases.read(&root)?.into_iter().map(|(id, row)| traits.describe(id, row)).unzip();
        options.check_size(cases.len())?;
        gate.check_cases(&cases).map_err(|cause| options.mistake(cause))?;
        let configurations = configurations(&options.factors);
        let subject = Subject { cases: values, configurations: configurations.clone(), source, graders };
        let files = options.files(&root);
        let plan = Plan {
            produce: subject.into_produce(options.timeout),
            concurrency: options.concurrency.unwrap_or(judge.client.most_at_once().max(DEFAULT_CONCURRENCY)),
            study: options.name,
            factors: options.factors,
            repeats: options.repeats,
            cases,
            configurations,
            rubrics,
            judge,
        };
        Ok(Prepared { plan, gate, settings, files })
    }
}

impl<C> CaseTraits<C> {
    fn describe(&self, id: String, Row { digest, value, .. }: Row<C>) -> (Case, C) {
        let tags = self.tags.as_ref().map(|tags| tags(&value)).unwrap_or_default();
        let cluster = self.cluster.as_ref().map(|cluster| cluster(&value));
        let critical = self.critical.as_ref().is_some_and(|critical| critical(&value));
        (Case { id, digest, tags, cluster, critical }, value)
    }
}

impl Options {
    fn mistake(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Definition, format!("study `{}`: {cause}", self.name))
    }

    fn check(&self, context: Context<'_>) -> Result<(), String> {
        let in_name = |character: char| character.is_alphanumeric() || "_-.".contains(character);
        if self.name.is_empty() || self.name.starts_with('.') || !self.name.chars().all(in_name) {
            return Err("the name is also that of its files; use letters, digits, `_` and `-`".to_owned());
        }
        if context.criteria.is_empty() {
            return Err("nothing is graded; add a rubric with `grade`".to_owned());
        }
        if self.concurrency == Some(0) || self.timeout.is_zero() {
            return Err("with a `concurrency` or `timeout` of 0 nothing could run; raise it".to_owned());
        }
        check_distinct_criteria(context.criteria)?;
        check_factors(&self.factors).map_err(|mistake| mistake.message)?;
        check_varied(&self.factors, context.system)?;
        check_repeats(self.repeats)?;
        check_confidence(self.confidence)
    }

    fn check_size(&self, cases: usize) -> Result<(), Error> {
        let sizes = self.factors.iter().map(|factor| factor.levels.len()).chain([self.repeats as usize]);
        match sizes.fold(cases, usize::saturating_mul) {
            ..=MOST_TRIALS => Ok(()),
            _ => Err(self.mistake(format!(
                "it plans more than {MOST_TRIALS} trials; use fewer cases, levels or repeats"
            ))),
        }
    }

    fn gate(&self, context: Context<'_>) -> Result<Gate, Error> {
        let placed = |text: &str, TextMistake { at, message }| {
            self.mistake(format!("{message}\n{}", excerpt(text, &at).2))
        };
        let claim = |text: &String| claim::parse(text, context).map_err(|mistake| placed(text, mistake));
        let ship = |text: &String| {
            claim::parse_configurations(text, context).map_err(|mistake| placed(text, mistake))
        };
        Ok(Gate::new(
            self.claims.iter().map(claim).collect::<Result<_, _>>()?,
            self.ship.as_ref().map(ship).transpose()?.unwrap_or_default(),
            context.criteria,
            self.confidence,
            self.allow_inconclusive,
        ))
    }

    fn judge(&self, settings: &Settings) -> Result<Judge, Error> {
        let judge = match (self.judge.clone().transpose()?, &settings.judge) {
            (Some(judge), Some(name)) => judge.through(judge.client.renamed(name)?),
            (Some(judge), None) => judge,
            (None, Some(name)) => Judge::new(Client::new(name)?)?,
            (None, None) => {
                return Err(self.mistake("it has no judge; name one, as in `judge: \"openai:MODEL\"`"));
            }
        };
        Ok(match self.concurrency {
            Some(concurrency) if judge.client.most_at_once() == DEFAULT_CONCURRENCY => {
                judge.concurrency(concurrency)
            }
            _ => judge,
        })
    }

    fn root(&self) -> PathBuf {
        self.root
            .clone()
            .or_else(|| std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from))
            .unwrap_or_default()
    }

    fn files(&self, root: &Path) -> Files {
        let own = |folder: &str| Path::new("evals").join(folder).join(format!("{}.jsonl", self.name));
        Files {
            store: root.join(".gradus"),
            recording: root.join(self.recording.clone().unwrap_or_else(|| own("recordings"))),
        }
    }
}
