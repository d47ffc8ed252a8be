//! Checks a study and reads its cases, so that every mistake is found before a call is paid for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gradus_core::claim::Context;

use super::audit::Auditor;
use super::baseline::{BaselineFile, Graders};
use super::builder::Study;
use super::cases::LoadedCases;
use super::lent::Lent;
use super::options::{self, DEFAULT_CONCURRENCY};
use super::regrade::{Saved, Today};
use super::review::Review;
use super::select::Selection;
use super::subject::{Output, Source, Subject};
use crate::error::{Error, ErrorKind};
use crate::gate::Gate;
use crate::model::{Recorder, Rehearsal, Terms};
use crate::rubric::{Criterion, Rubric};
use crate::run::{Case, Design, Plan, SavedRuns, shard_path};
use crate::settings::{Mode, Regrade, Settings, SettingsFile};
use crate::store::store_folder;
use crate::table::read_answers;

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
    pub review: Option<Review>,
    pub selection: Selection,
    /// Whether a case's answer can be told from the rest of it, by the rubrics. A check may read any part.
    pub answers_in_cases: bool,
}

impl<C: Send + Sync + 'static, O: Output> Study<C, O> {
    pub(super) fn prepare(self) -> Result<Prepared, Error> {
        let Self { cases, traits, source, graders, checks, mut options } = self;
        let (settings, root) = (options.settings.take().map_or_else(Settings::from_env, Ok), options.root());
        let store = store_folder(&root);
        let shard = settings
            .as_ref()
            .map_or_else(|_| Settings::shard_from_env(), |it| it.shard.filter(|_| !it.dry_run));
        if let Some(shard) = shard.filter(|_| options::is_name(&options.name)) {
            // If this run stops, even for a mistake found below, an older shard must not stand in for it.
            _ = std::fs::remove_file(shard_path(&store, &options.name, shard));
        }
        let settings = settings?;
        settings.check()?;
        options.settle(&settings, &SettingsFile::read(&root)?);

        let rubrics: Vec<Rubric> = graders.iter().map(|grader| grader.rubric.clone()).collect();
        let of_checks = checks.iter().filter_map(|check| check.criterion());
        let criteria: Vec<Criterion> =
            rubrics.iter().flat_map(Rubric::criteria).cloned().chain(of_checks).collect();
        let (system, answers_in_cases) =
            (matches!(source, Source::System(_)), matches!(source, Source::Cases(_)) && checks.is_empty());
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
        let mistake = |cause: String| options.mistake(cause);
        options.check(context, traits.critical.is_some()).map_err(mistake)?;
        let mut declared = options.declared();
        let gate = options::gate(&declared, context).map_err(mistake)?;
        let judge = (!rubrics.is_empty()).then(|| options.judge(&settings)).transpose()?;
        judge.iter().try_for_each(|judge| judge.fit_for(&rubrics).map(drop))?;
        let mut fingerprint = judge.as_ref().map(|judge| judge.fingerprint(&rubrics)).unwrap_or_default();
        let purposes = checks
            .iter()
            .map(|check| check.place(&criteria, &mut fingerprint))
            .collect::<Result<_, _>>()
            .map_err(mistake)?;

        let mut loaded = cases.read(&root, &traits)?;
        let cases = &loaded.cases;
        options.check_size(cases.len())?;
        let Design { configurations, fraction } = options.design(context)?;
        gate.check_cases(cases).and_then(|()| gate.check_design(&configurations)).map_err(mistake)?;
        let mut answers = match &source {
            Source::Answers(path) => submitted::<O>(&root.join(path), cases, &mut loaded.warnings)?,
            _ => Vec::new(),
        };

        let runs = SavedRuns::new(&store, &options.name);
        let selection = Selection::new(&settings, &root, cases, &answers, &runs)?;
        loaded.narrow(&selection.taken);
        let LoadedCases { mut cases, values, warnings } = loaded;
        selection.narrow(&mut answers);
        let baseline = options.file(&root, options.baseline.as_deref(), "baselines");
        let has_baseline = options.baseline.is_some() || !gate.needs_baseline(&configurations).is_empty();
        declared.baseline =
            has_baseline.then(|| baseline.strip_prefix(&root).unwrap_or(&baseline).to_owned());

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
        let stand_ins = settings.dry_run && system && regraded.is_none();
        let outputs = options.outputs.as_ref().map_or(1, Vec::len);
        let split: Vec<_> = configurations.iter().map(|configuration| configuration.split(outputs)).collect();
        // Regrading takes each output on its own.
        let runs_of_system =
            split.chunk_by(|(one, _), (other, _)| one == other && regraded.is_none()).count();
        let subject = Subject {
            cases: Lent::new(values, runs_of_system * options.repeats as usize),
            answers,
            configurations: split,
            source,
            graders,
            checks,
            timeout: options.timeout,
        };
        let produce = match &regraded {
            Some(saved) => {
                cases = saved.cases(&cases);
                Arc::clone(saved).produce(subject)
            }
            None if stand_ins => subject.into_stand_ins(),
            None => subject.into_produce(),
        };

        let recording = options.file(&root, options.recording.as_deref(), "recordings");
        let mode = if settings.dry_run && settings.mode != Mode::Live { Mode::Auto } else { settings.mode };
        let terms = Terms {
            study: options.name.clone(),
            fallbacks_count: false,
            prices: options.prices,
            cap: options.cap,
            rehearsal: settings.dry_run.then(|| Rehearsal::new(stand_ins)),
        };
        let recorder = Recorder::open(mode, &store, &recording, terms)?;
        let of_judge = judge.as_ref().map_or(0, |judge| judge.client.most_at_once());
        let plan = Plan {
            concurrency: options.concurrency.unwrap_or(of_judge.max(DEFAULT_CONCURRENCY)),
            study: options.name,
            factors: options.factors,
            repeats: options.repeats,
            checks: purposes,
            store,
            declared,
            cases,
            configurations,
            fraction,
            outputs,
            rubrics,
            criteria,
            judge,
            fingerprint,
            produce,
        };
        let graders =
            Graders { study: &plan.study, fingerprint: &plan.fingerprint, criteria: &plan.criteria };
        let baseline = has_baseline
            .then(|| BaselineFile::open(&baseline, graders, &plan.configurations, &gate, &settings))
            .transpose()?;
        let review = options
            .review
            .map(|path| Review::open(root.join(path), &plan.rubrics, settings.ci))
            .transpose()?;
        let mut auditor = Auditor::open(options.audit, &root, &plan, &gate, &settings)?;
        auditor.warnings.extend(warnings);
        if let (Some(Ok(declared)), Some(judge)) = (options.judge, &plan.judge)
            && declared.fingerprint([]) != judge.fingerprint([])
        {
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
            review,
            selection,
            answers_in_cases,
        })
    }
}

/// Each case's answer, as JSON, since an output need not be able to cross threads.
fn submitted<O: Output>(
    path: &Path,
    cases: &[Case],
    warnings: &mut Vec<String>,
) -> Result<Vec<String>, Error> {
    let ids: Vec<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    let as_json = |(answer, id): (O, &&str)| {
        serde_json::to_string(&answer).map_err(|cause| {
            Error::in_file(
                ErrorKind::Data,
                path,
                format!("the answer to `{id}` cannot be saved as JSON: {cause}"),
            )
        })
    };
    let answers = read_answers::<O>(path, &ids)?;
    warnings.extend(answers.warnings);
    answers.values.into_iter().zip(&ids).map(as_json).collect()
}
