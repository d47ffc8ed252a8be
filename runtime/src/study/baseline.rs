//! Opening a study's baseline before the run, and replacing it after one that is accepted.

use std::path::{Path, PathBuf};

use gradus_core::listed;

use super::task::{Source, Task};
use crate::error::{Error, ErrorKind};
use crate::gate::{Baseline, Gate, Outcome};
use crate::report::test_command;
use crate::run::{Run, SavedRuns};
use crate::store::store_folder;

/// A study's baseline file, and what it can be compared with.
pub(super) struct BaselineFile {
    /// `None` if there is none yet, or it cannot be compared with this run.
    pub usable: Option<Baseline>,
    /// Why it cannot, in a run that goes on regardless.
    pub warning: Option<String>,
}

impl BaselineFile {
    /// `run` need not have its trials yet.
    pub fn open(root: &Path, run: &Run, gate: &Gate, task: &Task) -> Result<Self, Error> {
        let Some(path) = run.declared.baseline.as_ref().map(|path| root.join(path)) else {
            return Ok(Self { usable: None, warning: None });
        };
        let needed = gate.needs_baseline(&run.configurations);
        let baseline = Baseline::read(&path)?;
        let Some(refusal) = refusal(baseline.as_ref(), &needed, run) else {
            if let Some(baseline) = &baseline {
                baseline.check_grades(&path, &run.criteria)?;
            }
            return Ok(Self { usable: baseline, warning: None });
        };
        let refusal = Error::in_file(ErrorKind::Baseline, &path, refusal);
        if task.updates.baseline {
            Ok(Self { usable: None, warning: None })
        // Regrading is how the effect of a new judge is previewed.
        } else if matches!(task.source, Source::Regrade(_)) || needed.is_empty() {
            Ok(Self { usable: None, warning: Some(refusal.to_string()) })
        } else {
            Err(refusal)
        }
    }
}

/// Makes a run of the crate at `root` its study's baseline, and gives that file's path.
pub(crate) fn accept(root: &Path, run: &Run, outcome: Outcome) -> Result<PathBuf, Error> {
    let Some(path) = run.declared.baseline.as_ref().map(|path| root.join(path)) else {
        let message = format!(
            "study `{}` has no baseline; add a claim such as `change(…, baseline) >= -0.05`, and run it",
            run.study
        );
        return Err(Error::new(ErrorKind::Baseline, message));
    };
    if let Some(cause) = Baseline::objection(run, outcome) {
        return Err(Error::in_file(
            ErrorKind::Baseline,
            &path,
            format!("this run was not accepted, because {cause}"),
        ));
    }
    let runs = SavedRuns::new(&store_folder(root), &run.study);
    runs.save_as(&runs.accepted(), run)?;
    Baseline::of(run).write(&path)?;
    Ok(path)
}

fn refusal(baseline: Option<&Baseline>, needed: &[usize], run: &Run) -> Option<String> {
    let test = test_command(&run.study);
    let Some(baseline) = baseline else {
        return Some(format!("there is no baseline yet; run `GRADUS_ACCEPT=1 {test}` and commit this file"));
    };
    let changes = run.fingerprint.changes_since(baseline.judge());
    if !changes.is_empty() {
        return Some(format!(
            "grades from different judges do not compare, and since this baseline {}. To have the new judge grade \
             the baseline's answers, run `GRADUS_REGRADE=baseline GRADUS_ACCEPT=1 {test}`",
            changes.join(", and ")
        ));
    }
    let labels: std::collections::BTreeSet<String> =
        needed.iter().map(|position| run.configurations[*position].to_string()).collect();
    let missing: Vec<&String> = labels.iter().filter(|label| !baseline.has_configuration(label)).collect();
    (!missing.is_empty()).then(|| {
        format!(
            "the baseline was made with other factors or levels, and lacks {}; narrow the claim with `where`, or run `GRADUS_ACCEPT=1 {test}`",
            listed(missing.iter().map(|label| if label.is_empty() { "a run without factors" } else { label }), "and")
        )
    })
}
