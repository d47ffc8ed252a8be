//! The first phase: finds every mistake that needs no file of cases.

use std::path::PathBuf;

use gradus_core::claim::Context;
use gradus_core::system::{check_turn_rubric, check_turns_unaudited};

use super::builder::Definition;
use super::code::Check;
use super::options::{self, DEFAULT_CONCURRENCY};
use super::subject::{Origin, Output};
use crate::error::Error;
use crate::gate::Gate;
use crate::judge::{Fingerprint, Judge};
use crate::rubric::{Criterion, Rubric};
use crate::run::{Design, Grading};
use crate::settings::{Settings, SettingsFile};
use crate::sorting::Sorting;

/// A study that breaks no rule, with what follows from its definition.
pub(super) struct SoundStudy<C, O> {
    pub study: Definition<C, O>,
    pub settings: Settings,
    pub root: PathBuf,
    /// The rubrics' criteria, and then the checks'.
    pub criteria: Vec<Criterion>,
    /// Of the judge and the checks.
    pub fingerprint: Fingerprint,
    pub design: Design,
    pub grading: Grading,
    /// The study's `judges`, by name.
    pub rivals: Vec<(String, Judge)>,
    pub gate: Gate,
}

impl<C: Send + Sync + 'static, O: Output> Definition<C, O> {
    pub(super) fn check(mut self, settings: Settings) -> Result<SoundStudy<C, O>, Error> {
        settings.check()?;
        let root = self.options.root();
        self.options.settle(&settings, &SettingsFile::read(&root)?);
        self.submitters.order_by_key(|submitter| submitter.by_turn);
        let options = &self.options;
        let mistake = |cause: String| options.mistake(cause);

        let rubrics: Vec<Rubric> = self.submitters.iter().map(|submitter| submitter.rubric.clone()).collect();
        let mut criteria: Vec<Criterion> = rubrics.iter().flat_map(Rubric::criteria).cloned().collect();
        criteria.extend(self.checks.iter().filter_map(Check::criterion));
        let probes: Vec<String> = options.audit.probes.iter().map(|(name, _)| name.clone()).collect();
        let judges: Vec<String> = options.judges.iter().map(|(name, _)| name.clone()).collect();
        let context = Context {
            criteria: &criteria,
            factors: &options.factors,
            marks: options.audit.marks.is_some(),
            stability: options.audit.stability.is_some(),
            probes: &probes,
            judges: &judges,
            repeats: Some(options.repeats),
            tags: self.traits.tags.is_some(),
            system: matches!(self.origin, Origin::System(_)),
        };
        options.check(context, self.traits.critical.is_some()).map_err(mistake)?;
        let gate = options::gate(&options.declared(), context).map_err(mistake)?;
        if rubrics.is_empty() && options.is_audited() && matches!(self.origin, Origin::Cases(_)) {
            return Err(options.mistake(
                "`marks` and `probes` need an answer to show and to change, and these checks read only the cases; \
                 give the answer as the output, as in `system: async |case, _, _| Ok(case.answer.clone())`",
            ));
        }
        gate.check_stop(options.stop).map_err(mistake)?;
        // Before the combinations are listed.
        options.check_size(1)?;
        let design = options.design(context)?;
        gate.check_design(&design.configurations).map_err(mistake)?;

        let mut grading =
            Grading { rubrics, checks: Vec::new(), judge: None, concurrency: DEFAULT_CONCURRENCY };
        let mut rivals = Vec::new();
        if !grading.rubrics.is_empty() {
            let judge = options.judge(&settings)?;
            judge.fit_for(&grading.rubrics)?;
            rivals = options.rivals(&judge, &grading.rubrics)?;
            grading.concurrency = judge.client.most_at_once().max(DEFAULT_CONCURRENCY);
            grading.judge = Some(judge);
        }
        grading.concurrency = options.concurrency.unwrap_or(grading.concurrency);
        let mut fingerprint = grading.judge_fingerprint();
        for rubric in self.submitters.iter().filter(|it| it.by_turn).map(|it| &it.rubric) {
            check_turn_rubric(rubric.criteria(), rubric.definition().pair().is_some())
                .and(check_turns_unaudited(options.is_audited()))
                .map_err(mistake)?;
            fingerprint.add_turns(rubric);
        }
        if options.version.is_some()
            && self.checks.iter().any(|check| check.is_async() && check.source.is_empty())
        {
            return Err(options.mistake(
                "the result of an async check is stored with its episode, so a change to its code must be seen; \
                 call `check_version` after `check_async`",
            ));
        }
        for check in &self.checks {
            grading.checks.push(check.place(&criteria, &mut fingerprint).map_err(mistake)?);
        }
        Ok(SoundStudy { study: self, settings, root, criteria, fingerprint, design, grading, rivals, gate })
    }
}
