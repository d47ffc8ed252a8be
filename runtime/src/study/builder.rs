//! Describing a study. `study!` expands to these calls.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

use super::audit::Asked;
use super::cases::{Cases, IntoCases};
use super::subject::{Grader, Output, Source};
use crate::audit::{Calibrated, Probe};
use crate::error::Error;
use crate::judge::{IntoJudge, Judge};
use crate::model::Price;
use crate::rubric::{Rubric, Submission};
use crate::run::{Configuration, Factor, SystemError, Trial};
use crate::settings::Settings;

/// A study over cases of type `C`, whose system returns `O`. `study!` makes one, or build it at run time.
///
/// Nothing is read or checked until [`run`](Self::run).
#[must_use = "a study does nothing until it is run"]
pub struct Study<C, O = ()> {
    pub(super) cases: Cases<C>,
    pub(super) traits: CaseTraits<C>,
    pub(super) source: Source<C, O>,
    pub(super) graders: Vec<Grader<C, O>>,
    pub(super) options: Options,
}

type Trait<C, T> = Option<Box<dyn Fn(&C) -> T + Send>>;

/// What the study wants to know of each case.
pub(super) struct CaseTraits<C> {
    pub tags: Trait<C, Vec<String>>,
    pub cluster: Trait<C, String>,
    pub critical: Trait<C, bool>,
}

/// The parts of a study that do not depend on its types.
pub(super) struct Options {
    pub name: String,
    pub root: Option<PathBuf>,
    pub factors: Vec<Factor>,
    pub excluded: Vec<String>,
    pub fraction: Option<u32>,
    pub prices: Vec<(String, Price)>,
    pub baseline: Option<PathBuf>,
    pub audit: Asked,
    pub repeats: u32,
    pub judge: Option<Result<Judge, Error>>,
    pub claims: Vec<String>,
    pub ship: Option<String>,
    pub confidence: f64,
    pub allow_inconclusive: bool,
    pub timeout: Duration,
    pub concurrency: Option<usize>,
    pub recording: Option<PathBuf>,
    pub settings: Option<Settings>,
}

impl<C: Send + Sync + 'static> Study<C> {
    /// Starts a study. Its name is also that of its files, so keep it unique in the crate.
    pub fn new(name: impl Into<String>, cases: impl IntoCases<C>) -> Self {
        Self {
            cases: cases.into_cases(),
            traits: CaseTraits { tags: None, cluster: None, critical: None },
            source: Source::Cases(|| ()),
            graders: Vec::new(),
            options: Options {
                name: name.into(),
                root: None,
                factors: Vec::new(),
                excluded: Vec::new(),
                fraction: None,
                prices: Vec::new(),
                baseline: None,
                audit: Asked::default(),
                repeats: 1,
                judge: None,
                claims: Vec::new(),
                ship: None,
                confidence: 0.95,
                allow_inconclusive: false,
                timeout: Duration::from_secs(600),
                concurrency: None,
                recording: None,
                settings: None,
            },
        }
    }

    pub(crate) fn factors(&self) -> &[Factor] {
        &self.options.factors
    }

    /// Sets the system under study. It runs in every trial, on a thread of its own.
    pub fn system<O: Output>(
        self,
        system: impl AsyncFn(&C, &Configuration, &Trial) -> Result<O, SystemError> + Send + Sync + 'static,
    ) -> Study<C, O> {
        let system = Arc::new(system);
        let ignoring_output = |Grader { rubric, submit }: Grader<C, ()>| Grader {
            rubric,
            submit: Box::new(move |case: &C, _: &O| submit(case, &())),
        };
        Study {
            cases: self.cases,
            traits: self.traits,
            source: Source::System(Box::new(move |case, configuration, trial| {
                let system = Arc::clone(&system);
                async move { system(case, configuration, trial).await }.boxed_local()
            })),
            graders: self.graders.into_iter().map(ignoring_output).collect(),
            options: self.options,
        }
    }
}

impl<C: Send + Sync + 'static, O: Output> Study<C, O> {
    /// Adds a rubric, and says how a case and the system's output fill it in. Call it after [`system`](Study::system).
    pub fn grade(
        mut self,
        rubric: &Rubric,
        submit: impl Fn(&Rubric, &C, &O) -> Result<Submission, Error> + Send + Sync + 'static,
    ) -> Self {
        let own = rubric.clone();
        self.graders.push(Grader {
            rubric: rubric.clone(),
            submit: Box::new(move |case, output| submit(&own, case, output)),
        });
        self
    }

    /// Sets the judge. `GRADUS_JUDGE` replaces its model.
    pub fn judge(mut self, judge: impl IntoJudge) -> Self {
        self.options.judge = Some(judge.into_judge());
        self
    }

    /// Adds a factor. The system runs in every combination of the factors' levels.
    pub fn factor(
        mut self,
        name: impl Into<String>,
        levels: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        self.options.factors.push(Factor::new(name, levels));
        self
    }

    /// Leaves out the configurations that meet these conditions: `"prompt == Old && top_k == 8"`.
    pub fn exclude(mut self, configurations: impl Into<String>) -> Self {
        self.options.excluded.push(configurations.into());
        self
    }

    /// Runs one in this many of the configurations of a two-level design: 2 for half, 4 for a quarter.
    pub fn fraction(mut self, denominator: u32) -> Self {
        self.options.fraction = Some(denominator);
        self
    }

    /// What models charge, by name. The cost of any other is unknown.
    pub fn prices(mut self, prices: impl IntoIterator<Item = (impl Into<String>, Price)>) -> Self {
        self.options.prices.extend(prices.into_iter().map(|(model, price)| (model.into(), price)));
        self
    }

    /// Where the baseline is kept. The default is `evals/baselines/NAME.jsonl`.
    pub fn baseline(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.baseline = Some(path.into());
        self
    }

    /// Runs each case this many times in each configuration. The default is once.
    pub fn repeats(mut self, repeats: u32) -> Self {
        self.options.repeats = repeats;
        self
    }

    /// Adds a claim, written as in `study!`: `"share(correct) >= 0.8 where prompt == New"`.
    pub fn require(mut self, claim: impl Into<String>) -> Self {
        self.options.claims.push(claim.into());
        self
    }

    /// Lets only these configurations cause a HOLD: `"prompt == New"`.
    pub fn ship(mut self, configurations: impl Into<String>) -> Self {
        self.options.ship = Some(configurations.into());
        self
    }

    /// The one-sided confidence at which claims are judged. The default is 0.95.
    pub fn confidence(mut self, confidence: f64) -> Self {
        self.options.confidence = confidence;
        self
    }

    /// Lets the study pass when a claim is inconclusive for want of cases.
    pub fn allow_inconclusive(mut self) -> Self {
        self.options.allow_inconclusive = true;
        self
    }

    /// The file of people's marks, which `GRADUS_MARK` adds a random sample to.
    pub fn marks(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.audit.marks = Some(path.into());
        self
    }

    /// Suspends the judge unless it has a current calibration.
    pub fn calibration(mut self, rule: Calibrated) -> Self {
        self.options.audit.calibration = Some(rule);
        self
    }

    /// Judges each answer this many times, to see how far the judge agrees with itself. Claims use the first grade.
    pub fn stability(mut self, times: u32) -> Self {
        self.options.audit.stability = Some(times);
        self
    }

    /// Adds a probe of the judge, under the name that claims use.
    pub fn probe(mut self, name: impl Into<String>, probe: Probe) -> Self {
        self.options.audit.probes.push((name.into(), probe));
        self
    }

    /// Tags each case, for `where tag == …`.
    pub fn tags(mut self, tags: impl Fn(&C) -> Vec<String> + Send + 'static) -> Self {
        self.traits.tags = Some(Box::new(tags));
        self
    }

    /// Names each case's cluster. Cases that share one count as one unit of evidence.
    pub fn cluster(mut self, cluster: impl Fn(&C) -> String + Send + 'static) -> Self {
        self.traits.cluster = Some(Box::new(cluster));
        self
    }

    /// Says which cases hold the study if they do not pass.
    pub fn critical(mut self, critical: impl Fn(&C) -> bool + Send + 'static) -> Self {
        self.traits.critical = Some(Box::new(critical));
        self
    }

    /// How long the system may take in one trial. The default is ten minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = timeout;
        self
    }

    /// How many trials may be under way at once. The default is the judge's own bound, or 8 if that is more.
    pub fn concurrency(mut self, concurrency: usize) -> Self {
        self.options.concurrency = Some(concurrency);
        self
    }

    /// Where the recording is kept. The default is `evals/recordings/NAME.jsonl`.
    pub fn recording(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.recording = Some(path.into());
        self
    }

    /// The folder that paths and `.gradus/` are relative to. The default is the crate's root.
    pub fn root(mut self, root: impl Into<PathBuf>) -> Self {
        self.options.root = Some(root.into());
        self
    }

    /// Runs with these settings, and reads no `GRADUS_*` variable.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.options.settings = Some(settings);
        self
    }
}

impl<C, O> std::fmt::Debug for Study<C, O> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Study").field("name", &self.options.name).finish_non_exhaustive()
    }
}
