//! Judging a study once, on the run that its shards make up.

use std::path::Path;

use super::select::digest;
use crate::error::{Error, ErrorKind};
use crate::run::{Plan, Run, Shards};

/// Without Git on either side, nothing ties the shards to this code.
pub(super) fn warning(run: &Run) -> Option<String> {
    run.commit.is_none().then(|| {
        "Git could not tell the commit, so nothing shows that these shards are of today's code".to_owned()
    })
}

/// For `GRADUS_MERGE`: the joined shards in `folder`, which must be those of the study as it is today.
pub(super) fn joined(root: &Path, folder: &Path, plan: &Plan, answers: Option<String>) -> Result<Run, Error> {
    let folder = root.join(folder);
    let refuse = |message: String| Error::in_file(ErrorKind::Shards, &folder, message);
    let shards = Shards::find(std::slice::from_ref(&folder))?.remove(&plan.study);
    let shards = shards.ok_or_else(|| {
        refuse(format!("there is no shard of `{}` here; copy in every job's .gradus/shards/", plan.study))
    })?;
    let (run, part) = shards.join(root)?;
    let same = (part.digest, part.answers) == (digest(&plan.cases), answers)
        && (&run.fingerprint, &run.criteria, &run.declared)
            == (&plan.fingerprint, &plan.criteria, &plan.declared)
        && (&run.configurations, run.repeats) == (&plan.configurations, plan.repeats);
    let changed = || {
        refuse(format!(
            "the cases, answers, judge, design or claims of `{}` have changed since these shards; run them again",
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

    let studies = Shards::find(files)?;
    if studies.is_empty() {
        return Err(Error::new(
            ErrorKind::Shards,
            "no shard was found; give the files that GRADUS_SHARD saved under .gradus/shards/",
        ));
    }
    // No variable that changes what a study does applies to a merge.
    let settings = Settings { step_summary: Settings::step_summary_from_env(), ..Settings::default() };
    let judged = |shards: Shards| {
        let (run, _) = shards.join(root)?;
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
        let saved = SavedRuns::new(&store_folder(root), &run.study).save(&run);
        let mut results =
            gate.judge(run, Audit::default(), baseline.as_ref().and_then(|file| file.usable.as_ref()), false);
        results
            .warnings
            .extend(baseline.and_then(|file| file.warning).into_iter().chain(warning(&results.run)));
        Ok(super::published(results, saved, &settings))
    };
    studies.into_values().map(judged).collect()
}
