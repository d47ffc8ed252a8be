//! Judging a study once, on the run that its shards make up.

use std::path::Path;
use std::process::{Command, Stdio};

use super::select::digest;
use crate::error::{Error, ErrorKind};
use crate::run::{Plan, Run, Shards};

/// The commit that is checked out, if there is a repository and Git to ask.
pub(super) fn commit(root: &Path) -> Option<String> {
    let asked = Command::new("git")
        .arg("-C")
        .arg(root)
        .args(["rev-parse", "--verify", "HEAD"])
        .stderr(Stdio::null())
        .output()
        .ok()?;
    asked.status.success().then(|| String::from_utf8_lossy(&asked.stdout).trim().to_owned())
}

/// For `GRADUS_MERGE`: the joined shards in `folder`, which must be those of the study as it is today.
pub(super) fn joined(root: &Path, folder: &Path, plan: &Plan) -> Result<Run, Error> {
    let folder = root.join(folder);
    let refuse = |message: String| Error::in_file(ErrorKind::Shards, &folder, message);
    let shards = Shards::find(std::slice::from_ref(&folder))?.remove(&plan.study);
    let shards = shards.ok_or_else(|| {
        refuse(format!("there is no shard of `{}` here; copy in every job's .gradus/shards/", plan.study))
    })?;
    let (run, cases) = shards.join(commit(root).as_deref())?;
    let same = cases == digest(&plan.cases)
        && (&run.fingerprint, &run.criteria, &run.declared)
            == (&plan.fingerprint, &plan.criteria, &plan.declared)
        && (&run.configurations, run.repeats) == (&plan.configurations, plan.repeats);
    let changed = || {
        refuse(format!(
            "the cases, judge, design or claims of `{}` have changed since these shards; run them again",
            plan.study
        ))
    };
    same.then_some(run).ok_or_else(changed)
}

/// For `gradus merge`: the results of each study whose shards are in these files and folders.
#[cfg(feature = "cli")]
pub(crate) fn merge(root: &Path, files: &[std::path::PathBuf]) -> Result<Vec<crate::gate::Results>, Error> {
    use gradus_core::claim::Context;

    use super::baseline::{BaselineFile, Graders};
    use crate::audit::Audit;
    use crate::report::test_command;
    use crate::run::SavedRuns;
    use crate::settings::Settings;
    use crate::store::store_folder;

    let (studies, commit) = (Shards::find(files)?, commit(root));
    if studies.is_empty() {
        return Err(Error::new(
            ErrorKind::Shards,
            "no shard was found; give the files that GRADUS_SHARD saved under .gradus/shards/",
        ));
    }
    // No variable that changes what a study does applies to a merge.
    let settings = Settings { step_summary: Settings::step_summary_from_env(), ..Settings::default() };
    let judged = |shards: Shards| {
        let (mut run, _) = shards.join(commit.as_deref())?;
        let refuse = |cause: String| Error::new(ErrorKind::Shards, format!("study `{}`: {cause}", run.study));
        if run.declared.audited {
            let test = test_command(&run.study);
            return Err(refuse(format!(
                "its audit or review needs its code and its judge; merge it with `GRADUS_MERGE=FOLDER {test}`"
            )));
        }
        let context = Context {
            criteria: &run.criteria,
            factors: &run.factors,
            marks: false,
            tags: true,
            system: true,
            stability: false,
            probes: &[],
        };
        let gate = super::options::gate(&run.declared, context).map_err(refuse)?;
        let graders = Graders { study: &run.study, fingerprint: &run.fingerprint, criteria: &run.criteria };
        let open = |path: &std::path::PathBuf| {
            BaselineFile::open(&root.join(path), graders, &run.configurations, &gate, &settings)
        };
        let baseline = run.declared.baseline.as_ref().map(open).transpose()?;
        let saved = SavedRuns::new(&store_folder(root), &run.study).save(&mut run);
        let mut results =
            gate.judge(run, Audit::default(), baseline.as_ref().and_then(|file| file.usable.as_ref()), false);
        results.warnings.extend(baseline.and_then(|file| file.warning));
        Ok(super::published(results, saved, &settings))
    };
    studies.into_values().map(judged).collect()
}
