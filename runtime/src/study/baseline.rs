//! Opening a study's baseline before the run, and replacing it after one that is accepted.

use std::path::{Path, PathBuf};

use gradus_core::listed;

use crate::error::{Error, ErrorKind};
use crate::gate::{Baseline, Gate};
use crate::report::test_command;
use crate::rubric::Cause;
use crate::run::{Plan, Run};
use crate::settings::Settings;

/// A study's baseline file, and what it can be compared with.
pub(super) struct BaselineFile {
    path: PathBuf,
    /// `None` if there is none yet, or it cannot be compared with this run.
    pub usable: Option<Baseline>,
    /// Why it cannot, in a run that goes on regardless.
    pub warning: Option<String>,
}

impl BaselineFile {
    pub fn open(path: PathBuf, plan: &Plan, gate: &Gate, settings: &Settings) -> Result<Self, Error> {
        let needed = gate.needs_baseline(&plan.configurations);
        let baseline = Baseline::read(&path)?;
        let refusal = refusal(baseline.as_ref(), &needed, plan);
        // Accepting replaces it, and regrading is how the effect of a new judge is previewed.
        let goes_on = settings.accept || settings.regrade.is_some() || needed.is_empty();
        match (baseline, refusal) {
            (_, Some(refusal)) if !goes_on => Err(Error::in_file(ErrorKind::Baseline, &path, refusal)),
            (Some(baseline), None) => {
                baseline.check_grades(&path, &plan.criteria())?;
                Ok(Self { path, usable: Some(baseline), warning: None })
            }
            (_, refusal) => {
                let warning = refusal
                    .filter(|_| !settings.accept)
                    .map(|refusal| format!("{}: {refusal}", path.display()));
                Ok(Self { path, usable: None, warning })
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the baseline, unless an outage would become the standard to beat.
    pub fn accept(&self, run: &Run) -> Result<(), Error> {
        let counts = run.counts();
        let failed = counts.unscored.get(&Cause::Failed).copied().unwrap_or(0) as u64;
        let cause = match failed + run.trials.iter().filter(|trial| trial.outage).count() as u64 {
            0 if counts.scored > 0 => return Baseline::of(run).write(&self.path),
            0 => "no trial was scored; run without GRADUS_ACCEPT to see why".to_owned(),
            failed => format!("{failed} calls failed; accept again, and only those are made anew"),
        };
        Err(Error::in_file(
            ErrorKind::Baseline,
            &self.path,
            format!("this run was not accepted, because {cause}"),
        ))
    }
}

fn refusal(baseline: Option<&Baseline>, needed: &[usize], plan: &Plan) -> Option<String> {
    let test = test_command(&plan.study);
    let Some(baseline) = baseline else {
        return Some(format!("there is no baseline yet; run `GRADUS_ACCEPT=1 {test}` and commit this file"));
    };
    let changes = plan.judge.fingerprint(&plan.rubrics).changes_since(baseline.judge());
    if !changes.is_empty() {
        return Some(format!(
            "grades from different judges do not compare, and since this baseline {}. To have the new judge grade \
             the baseline's answers, run `GRADUS_REGRADE=baseline GRADUS_ACCEPT=1 {test}`",
            changes.join(", and ")
        ));
    }
    let labels: std::collections::BTreeSet<String> =
        needed.iter().map(|&index| plan.configurations[index].to_string()).collect();
    let missing: Vec<&String> = labels.iter().filter(|label| !baseline.has_configuration(label)).collect();
    (!missing.is_empty()).then(|| {
        format!(
            "the baseline was made with other factors or levels, and lacks {}; narrow the claim with `where`, or run `GRADUS_ACCEPT=1 {test}`",
            listed(missing.iter().map(|label| if label.is_empty() { "a run without factors" } else { label }), "and")
        )
    })
}
