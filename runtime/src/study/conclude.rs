//! The fourth phase: judges a whole run, and writes the files that were asked for. It makes no call.

use std::path::PathBuf;
use std::sync::Arc;

use super::audit::{Auditor, Regrading};
use super::baseline::{BaselineFiles, accept, objection};
use super::early::Stopping;
use super::regrade::SavedOutputs;
use super::review::Review;
use super::task::{Source, Task};
use crate::analysis::{FailureKinds, analyse};
use crate::audit::{Audit, Rival};
use crate::error::Error;
use crate::gate::{Acceptance, BaselinePlace, Baselines, Decisions, Gate, History, Outcome, Results, Swap};
use crate::media::MediaFolder;
use crate::report::text::counted;
use crate::report::{Console, test_command, tries};
use crate::rubric::Cause;
use crate::run::{Run, SavedRuns, shard_path};
use crate::settings::{Regrade, Shard};
use crate::store::store_folder;

/// What a run is held against. None of it needs the study's code, so `gradus merge` can make one too.
pub(super) struct Assessor {
    pub root: PathBuf,
    pub task: Task,
    pub gate: Gate,
    pub baselines: BaselineFiles,
    pub auditor: Auditor,
    pub review: Option<Review>,
    /// The run that is being regraded.
    pub saved: Option<Arc<SavedOutputs>>,
    pub stopping: Stopping,
    pub failure_kinds: Option<FailureKinds>,
    pub warnings: Vec<String>,
}

/// They would count as unknown in every later comparison.
fn missing_grades(run: &Run, place: &BaselinePlace) -> Option<String> {
    let count = run.outlines().filter(|trial| trial.causes().any(Cause::may_be_retried)).count();
    (count > 0).then(|| {
        format!(
            "the {} lacks grades in {}, which count against every later run; run `GRADUS_RETRY=unscored {} {}`",
            place.name,
            counted(count, "trial"),
            place.name.variable(),
            test_command(&run.study)
        )
    })
}

/// What the study concludes under each of its `judges`.
fn swaps(gate: &Gate, Results { run, audit, .. }: &Results, regradings: Vec<Regrading>) -> Vec<Swap> {
    let Some(rivalry) = &audit.rivalry else { return Vec::new() };
    // Only the first judge was asked for `stability`, so that is left out for all.
    let swap = |judge: &Rival, run: &Run, marking| {
        gate.swap(
            &judge.name,
            run,
            &Audit { marking, condemnations: audit.condemnations.clone(), ..Audit::default() },
        )
    };
    let others = rivalry.judges[1..].iter().zip(regradings);
    let others = others.map(|(judge, regrading)| swap(judge, &regrading.run, regrading.marking));
    [swap(&rivalry.judges[0], run, audit.marking.clone())].into_iter().chain(others).collect()
}

impl Assessor {
    /// Says which claims this many cases cannot show, while nothing has been paid for.
    pub fn forecast(&self, run: &Run) {
        if run.partial.is_none() {
            Console::new(&run.study).warn_of_all(&self.gate.forecast(&run.cases, &run.criteria));
        }
    }

    pub fn conclude(mut self, mut run: Run, mut audit: Audit) -> Result<Results, Error> {
        let mut regradings = std::mem::take(&mut self.auditor.regradings);
        if let Some(review) = self.review {
            regradings.iter_mut().for_each(|regrading| review.apply(&mut regrading.run));
            self.warnings.extend_from_slice(review.warnings());
            review.add_condemnations(&mut audit);
            review.apply(&mut run);
            self.warnings.extend(review.send(&run)?);
        }
        run.edited_case = self.saved.as_ref().and_then(|saved| saved.edited_case(&run));
        let BaselineFiles { usable, mut history, accepting, warnings } = self.baselines;
        let is_regrading = matches!(self.task.source, Source::Regrade(Regrade::Baseline));
        let acceptance =
            accepting.as_ref().map(|place| Acceptance { name: place.name.clone(), is_regrading });
        let ruling = self.gate.rule(&run, &audit, &usable, acceptance, self.stopping.decisions);
        if self.task.updates.calibration {
            self.auditor.calibrate(&run, &audit, ruling.shows_agreement(&run.criteria))?;
        }
        audit.calibrated = self.auditor.calibration_date();
        audit.suspension = self.auditor.suspension(&audit);
        let mut results = ruling.into_results(run, audit);
        for comparison in &mut results.comparisons {
            comparison.removed.retain(|case| !self.stopping.skipped.contains(case));
        }

        if let Some(refusal) =
            accepting.as_ref().and_then(|place| objection(place, &results.run, results.outcome))
        {
            // It is reported as the plain run that it turned out to be.
            let Results { run, audit, .. } = results;
            results =
                self.gate.rule(&run, &audit, &usable, None, Decisions::default()).into_results(run, audit);
            self.warnings.push(refusal.to_string());
            results.refusal = Some(refusal);
        } else if let Some(place) = &accepting {
            accept(&self.root, place, &results.run, results.outcome)?;
            history = History::read(&place.history)?;
            self.warnings.extend(missing_grades(&results.run, place));
            self.warnings.push(format!(
                "{} was written, and its outputs and history beside it; unset GRADUS_ACCEPT, or no regression from it can fail this test",
                place.grades.display()
            ));
        }
        results.failure_kinds = self.failure_kinds;
        results.by_tag = self.gate.by_tag(&results.run, &usable, &results.claims);
        if results.outcome == Outcome::Pass {
            results.warnings.extend(results.by_tag.as_ref().and_then(|table| table.warning()));
        }
        results.swaps = swaps(&self.gate, &results, regradings);
        self.warnings.extend(results.swaps.iter().filter_map(|swap| {
            let changes = swap.changes_from(&results.swaps[0]);
            let warning = format!(
                "the conclusions depend on the judge: under `{}`, {}",
                swap.judge,
                changes.join(", and ")
            );
            (!changes.is_empty()).then_some(warning)
        }));
        results.history = history.trends_up_to(&results.run, results.accepted.as_ref());
        if !is_regrading && results.run.partial.is_none() {
            results.warnings.extend(self.gate.drift(&results.run, &history));
        }
        if let Some(saved) = &self.saved {
            results.comparisons.insert(0, saved.compare(&results.run));
        }
        self.warnings
            .extend(tries::warning(&results, &SavedRuns::new(&store_folder(&self.root), &results.run.study)));
        results.effects = analyse(&results.run, &self.gate.intervals(&results.claims));
        results.warnings.extend(self.warnings.into_iter().chain(warnings).chain(self.auditor.warnings));
        // A report is sent to other people, for whom the folders of this machine mean nothing.
        if self.root.is_absolute() && self.root.parent().is_some() {
            let root = self.root.join("").display().to_string();
            results.warnings.iter_mut().for_each(|warning| *warning = warning.replace(&root, ""));
        }
        Ok(results)
    }

    /// Saves a shard for the merge, which judges its claims.
    pub fn conclude_shard(self, run: Run, shard: Shard) -> Result<Results, Error> {
        let store = store_folder(&self.root);
        let path = shard_path(&store, &run.study, shard);
        SavedRuns::new(&store, &run.study).save_as(&path, &run)?;
        MediaFolder::beside(&path).keep_all(run.media().cloned())?;
        let audit = Audit::default();
        let mut results = self
            .gate
            .rule(&run, &audit, &Baselines::new(), None, self.stopping.decisions)
            .into_results(run, audit);
        results.warnings = self.warnings;
        let path = path.display();
        results
            .warnings
            .push(format!("no claim holds or fails until the shards are merged; this one is {path}"));
        Ok(results)
    }
}
