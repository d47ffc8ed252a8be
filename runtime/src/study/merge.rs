//! Judging a study once, on the run that its shards make up.

use std::path::Path;

use crate::error::{Error, ErrorKind};
use crate::run::{Part, Plan, Run, Shards};

/// For `GRADUS_MERGE`: the joined shards in `folder`, which must be those of the study as it is today.
pub(super) fn joined(
    root: &Path,
    folder: &Path,
    plan: &Plan,
    warnings: &mut Vec<String>,
) -> Result<Run, Error> {
    let (folder, today) = (root.join(folder), &plan.run);
    let study = &today.study;
    let refuse = |message: String| Err(Error::in_file(ErrorKind::Shards, &folder, message));
    let Some(shards) = Shards::find(std::slice::from_ref(&folder))?.remove(study) else {
        return refuse(format!("there is no shard of `{study}` here; copy in every job's .gradus/shards/"));
    };
    let (run, part) = join(shards, root, warnings)?;
    let is_same =
        today.part.as_ref().is_some_and(|own| (&own.digest, &own.answers) == (&part.digest, &part.answers))
            && (&run.fingerprint, &run.criteria, &run.declared)
                == (&today.fingerprint, &today.criteria, &today.declared)
            && (&run.configurations, run.repeats) == (&today.configurations, today.repeats);
    if !is_same {
        return refuse(format!(
            "the cases, answers, version, judge, design or claims of `{study}` have changed since these shards; run them again"
        ));
    }
    Ok(run)
}

fn join(shards: Shards, root: &Path, warnings: &mut Vec<String>) -> Result<(Run, Part), Error> {
    let (run, part) = shards.join(root)?;
    if run.commit.is_none() {
        warnings.push(
            "Git could not tell the commit, so nothing shows that these shards are of today's code"
                .to_owned(),
        );
    }
    Ok((run, part))
}

#[cfg(feature = "cli")]
pub(crate) use command::merge;

#[cfg(feature = "cli")]
mod command {
    use std::path::{Path, PathBuf};

    use gradus_core::claim::Context;

    use crate::audit::Audit;
    use crate::error::{Error, ErrorKind};
    use crate::gate::Results;
    use crate::report::test_command;
    use crate::run::Shards;
    use crate::settings::Settings;
    use crate::study::attempt::Attempt;
    use crate::study::audit::Auditor;
    use crate::study::baseline::BaselineFiles;
    use crate::study::conclude::Assessor;
    use crate::study::early::Stopping;
    use crate::study::options;
    use crate::study::task::Task;

    /// For `gradus merge`: the results of each study whose shards are in these files and folders.
    pub(crate) fn merge(root: &Path, files: &[PathBuf]) -> Result<Vec<Results>, Error> {
        let studies = Shards::find(files)?;
        if studies.is_empty() {
            let message = "no shard was found; give the files that GRADUS_SHARD saved under .gradus/shards/";
            return Err(Error::new(ErrorKind::Shards, message));
        }
        // No variable that changes what a study does applies to a merge.
        let settings = Settings { step_summary: Settings::step_summary_from_env(), ..Settings::default() };
        let attempts: Vec<_> =
            studies.keys().map(|study| Attempt::begin(root, study, Some(&settings))).collect();
        let mut all = Vec::new();
        for (shards, attempt) in studies.into_values().zip(attempts) {
            let mut results = conclude(root, shards).inspect_err(|error| attempt.fail(error))?;
            attempt.publish(&mut results);
            all.push(results);
        }
        Ok(all)
    }

    fn conclude(root: &Path, shards: Shards) -> Result<Results, Error> {
        let mut warnings = Vec::new();
        let (run, _) = super::join(shards, root, &mut warnings)?;
        let refuse = |cause: String| Error::new(ErrorKind::Shards, format!("study `{}`: {cause}", run.study));
        if run.declared.audited {
            let test = test_command(&run.study);
            return Err(refuse(format!(
                "its audit or review needs its code and its judge; merge it with `GRADUS_MERGE=FOLDER {test}`"
            )));
        }
        let context = Context { marks: false, ..run.claim_context() };
        let (gate, task) = (options::gate(&run.declared, context).map_err(refuse)?, Task::default());
        let assessor = Assessor {
            baselines: BaselineFiles::open(root, &run, &gate, &task)?,
            root: root.to_owned(),
            task,
            gate,
            auditor: Auditor::default(),
            review: None,
            saved: None,
            stopping: Stopping::default(),
            failure_kinds: None,
            warnings,
        };
        assessor.conclude(run, Audit::default())
    }
}
