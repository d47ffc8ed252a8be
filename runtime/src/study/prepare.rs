//! Checks a study and reads its cases, so that every mistake is found before a call is paid for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gradus_core::claim::{self, Context, Filter};
use gradus_core::design::{
    check_confidence, check_critical_cases, check_distinct_criteria, check_factors, check_fraction,
    check_repeats, check_varied,
};
use gradus_core::excerpt;
use gradus_core::template::TextMistake;

use super::audit::Auditor;
use super::baseline::BaselineFile;
use super::builder::{CaseTraits, Options, Study};
use super::regrade::{Saved, Today};
use super::subject::{Output, Source, Subject};
use crate::error::{Error, ErrorKind};
use crate::gate::Gate;
use crate::judge::Judge;
use crate::model::{Client, Recorder};
use crate::rubric::{Criterion, Rubric};
use crate::run::{Case, Declared, Design, Plan, SavedRuns};
use crate::settings::{Regrade, Settings};
use crate::table::Row;

const MOST_TRIALS: usize = 10_000_000;
const DEFAULT_CONCURRENCY: usize = 8;

pub(super) struct Prepared {
    pub root: PathBuf,
    pub plan: Plan,
    pub gate: Gate,
    pub auditor: Auditor,
    pub settings: Settings,
    pub recorder: Arc<Recorder>,
    pub runs: SavedRuns,
    /// `None` for a study that neither names a baseline nor makes a claim against one.
    pub baseline: Option<BaselineFile>,
    pub regraded: Option<Arc<Saved>>,
    pub answers_in_cases: bool,
}

impl<C: Send + Sync + 'static, O: Output> Study<C, O> {
    pub(super) fn prepare(self) -> Result<Prepared, Error> {
        let Self { cases, traits, source, graders, mut options } = self;
        let settings = options.settings.take().map_or_else(Settings::from_env, Ok)?;
        settings.check()?;
        let rubrics: Vec<Rubric> = graders.iter().map(|grader| grader.rubric.clone()).collect();
        let criteria: Vec<Criterion> = rubrics.iter().flat_map(Rubric::criteria).cloned().collect();
        let system = matches!(source, Source::System(_));
        let probes: Vec<String> = options.audit.probes.iter().map(|(name, _)| name.clone()).collect();
        let context = Context {
            criteria: &criteria,
            factors: &options.factors,
            marks: options.audit.marks.is_some(),
            stability: options.audit.stability.is_some(),
            probes: &probes,
            tags: traits.tags.is_some(),
            system,
        };
        options.check(context, traits.critical.is_some()).map_err(|cause| options.mistake(cause))?;
        let (gate, judge, root) = (options.gate(context)?, options.judge(&settings)?, options.root());
        judge.fit_for(&rubrics)?;
        let (mut cases, values): (Vec<Case>, Vec<C>) =
            cases.read(&root)?.into_iter().map(|(id, row)| traits.describe(id, row)).unzip();
        options.check_size(cases.len())?;
        let Design { configurations, fraction } = options.design(context)?;
        gate.check_cases(&cases)
            .and_then(|()| gate.check_design(&configurations))
            .map_err(|cause| options.mistake(cause))?;

        let store = root.join(".gradus");
        let runs = SavedRuns::new(&store, &options.name);
        let baseline = options.file(&root, options.baseline.as_deref(), "baselines");
        let has_baseline = options.baseline.is_some() || !gate.needs_baseline(&configurations).is_empty();
        let recorder = Recorder::open(
            settings.mode,
            &store,
            &options.file(&root, options.recording.as_deref(), "recordings"),
        )?;
        recorder.set_prices(options.prices);

        let today = Today {
            root: &root,
            baseline: &baseline,
            runs: &runs,
            cases: &cases,
            configurations: &configurations,
            repeats: options.repeats,
        };
        // One variable reaches every study in the crate, and those without a baseline have none to regrade.
        let which = settings.regrade.as_ref().filter(|which| has_baseline || **which != Regrade::Baseline);
        let regraded = which.map(|which| Saved::open(which, &today).map(Arc::new)).transpose()?;
        let subject = Subject { cases: values, configurations: configurations.clone(), source, graders };
        let produce = match &regraded {
            Some(saved) => {
                cases = saved.cases(&cases);
                Arc::clone(saved).produce(subject)
            }
            None => subject.into_produce(options.timeout),
        };
        let plan = Plan {
            declared: Declared {
                baseline: has_baseline.then(|| baseline.strip_prefix(&root).unwrap_or(&baseline).to_owned()),
                marks: options.audit.marks.clone(),
            },
            concurrency: options.concurrency.unwrap_or(judge.client.most_at_once().max(DEFAULT_CONCURRENCY)),
            study: options.name,
            factors: options.factors,
            repeats: options.repeats,
            cases,
            configurations,
            fraction,
            rubrics,
            judge,
            produce,
        };
        let baseline =
            has_baseline.then(|| BaselineFile::open(baseline, &plan, &gate, &settings)).transpose()?;
        let mut auditor = Auditor::open(options.audit, &root, &plan, &gate, &settings)?;
        if let Some(Ok(declared)) = options.judge.filter(|declared| {
            declared.as_ref().is_ok_and(|declared| declared.fingerprint([]) != plan.judge.fingerprint([]))
        }) {
            auditor
                .warnings
                .push(format!("GRADUS_JUDGE took the place of this study's judge, `{}`", declared.name()));
        }
        Ok(Prepared {
            root,
            plan,
            gate,
            auditor,
            settings,
            recorder,
            runs,
            baseline,
            regraded,
            answers_in_cases: !system,
        })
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

    fn check(&self, context: Context<'_>, critical_cases: bool) -> Result<(), String> {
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
        if let Some((model, _)) = self.prices.iter().find(|(_, price)| !price.is_possible()) {
            return Err(format!("the price of `{model}` is negative or not a number; correct it"));
        }
        if self.fraction.is_some() && !self.excluded.is_empty() {
            return Err(
                "excluding configurations from a fraction would change what is aliased; use one or the other"
                    .to_owned(),
            );
        }
        if critical_cases {
            check_critical_cases(context.criteria)?;
        }
        self.fraction.map_or(Ok(()), |fraction| check_fraction(&self.factors, fraction))?;
        self.audit.check()?;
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

    /// Reads a claim or some conditions, pointing at any mistake in the text.
    fn parsed<T>(&self, text: &str, parse: impl FnOnce(&str) -> Result<T, TextMistake>) -> Result<T, Error> {
        parse(text).map_err(|TextMistake { at, message }| {
            self.mistake(format!("{message}\n{}", excerpt(text, &at).2))
        })
    }

    fn conditions(&self, text: &str, context: Context<'_>) -> Result<Vec<Filter>, Error> {
        self.parsed(text, |text| claim::parse_configurations(text, context))
    }

    fn gate(&self, context: Context<'_>) -> Result<Gate, Error> {
        let claims = self
            .claims
            .iter()
            .map(|text| self.parsed(text, |text| claim::parse(text, context)))
            .collect::<Result<_, _>>()?;
        let ship =
            self.ship.as_ref().map(|text| self.conditions(text, context)).transpose()?.unwrap_or_default();
        Ok(Gate::new(claims, ship, context.criteria, self.confidence, self.allow_inconclusive))
    }

    fn design(&self, context: Context<'_>) -> Result<Design, Error> {
        let excluded: Vec<_> =
            self.excluded.iter().map(|text| self.conditions(text, context)).collect::<Result<_, _>>()?;
        Ok(Design::new(&self.factors, &excluded, self.fraction))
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

    fn file(&self, root: &Path, chosen: Option<&Path>, folder: &str) -> PathBuf {
        chosen.map_or_else(
            || root.join("evals").join(folder).join(format!("{}.jsonl", self.name)),
            |chosen| root.join(chosen),
        )
    }
}
