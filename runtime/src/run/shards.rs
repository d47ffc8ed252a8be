//! Saving the shards of a run, and joining them again.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use gradus_core::listed;

use super::{Case, Part, Run, TrialRecord, TrialTable, checkout};
use crate::error::{Error, ErrorKind};
use crate::model::Role;
use crate::settings::Shard;
use crate::sorting::Sorting;
use crate::store::{Shelf, store_folder};

const ENDING: &str = ".shard.jsonl";
const MOST_NAMED: usize = 10;

/// Where a shard is saved: under `shards/` in the store, with a name that no other shard or study has.
pub(crate) fn shard_path(store: &Path, study: &str, shard: Shard) -> PathBuf {
    store.join("shards").join(format!("{study}.{}-of-{}{ENDING}", shard.number, shard.count))
}

/// The shards that were found of one study.
pub(crate) struct Shards(Vec<(PathBuf, Part, Run)>);

impl Shards {
    /// Reads these files, and the shards in these folders and below, by study.
    pub fn find(paths: &[PathBuf]) -> Result<BTreeMap<String, Self>, Error> {
        let mut found: BTreeMap<String, Self> = BTreeMap::new();
        for path in
            paths.iter().flat_map(|path| if path.is_dir() { shards_in(path) } else { vec![path.clone()] })
        {
            if !path.exists() {
                return Err(Error::in_file(
                    ErrorKind::Shards,
                    &path,
                    "there is no shard here, nor any file or folder; check the path",
                ));
            }
            let mut run = Run::open_compact(&path)?;
            let Some(part) = run.part.take() else {
                return Err(Error::in_file(
                    ErrorKind::Shards,
                    &path,
                    "this run is not a shard; give the files from .gradus/shards/",
                ));
            };
            found.entry(run.study.clone()).or_insert(Self(Vec::new())).0.push((path, part, run));
        }
        Ok(found)
    }

    /// The run that the shards make up, and the first one's place in it. They must be of the code at `root`.
    pub fn join(mut self, root: &Path) -> Result<(Run, Part), Error> {
        self.0.order_by_key(|(_, part, _)| part.shard.number);
        self.check()?;
        self.check_code(root)?;
        self.check_models()?;
        let mut runs: Vec<Run> = Vec::new();
        let mut part = None;
        for (_, own, run) in self.0 {
            part.get_or_insert(own);
            runs.push(run);
        }
        let Some(part) = part else {
            return Err(Error::new(ErrorKind::Shards, "there are no shards to join"));
        };
        let (cases, table) = interleave(&mut runs, root);
        let mut whole = Run { cases, table: Some(table), partial: None, ..runs.remove(0) };
        for run in runs {
            whole.started = whole.started.min(run.started);
            whole.sources += run.sources;
            whole.models.extend(run.models);
            whole.steering.extend(run.steering);
            whole.versions.extend(run.versions);
        }
        whole.models.sort();
        whole.models.dedup();
        whole.steering.sort();
        whole.steering.dedup();
        let mut ids = HashSet::new();
        if let Some(Case { id, .. }) = whole.cases.iter().find(|case| !ids.insert(&case.id)) {
            let message =
                format!("study `{}`: two shards hold the case `{id}`; run the shards again", whole.study);
            return Err(Error::new(ErrorKind::Shards, message));
        }
        Ok((whole, part))
    }

    /// The shards agree with each other by now.
    fn check_code(&self, root: &Path) -> Result<(), Error> {
        let Some((path, part, run)) = self.0.first() else { return Ok(()) };
        let message = match (&run.commit, checkout::commit(root)) {
            (Some(ran), Some(now)) if *ran != now => format!(
                "this shard ran at commit {ran}, and {now} is checked out; \
                 check that out, or run the shards again"
            ),
            (Some(ran), None) => format!(
                "this shard ran at commit {ran}, and Git cannot tell which is checked out here; \
                 merge in a checkout, with Git installed"
            ),
            (None, Some(_)) => String::from(
                "this shard does not know its commit, so it may be of other code; \
                 run the shards in a checkout, with Git installed",
            ),
            _ if part.uncommitted != checkout::uncommitted(root) => String::from(
                "the changes that are not committed have changed since this shard ran; \
                 see `git status`, and run the shards again",
            ),
            _ => return Ok(()),
        };
        Err(Error::in_file(ErrorKind::Shards, path, message))
    }

    /// A shard may lack a model that few cases need, but a system that is set up differently in each job must not pass for one.
    fn check_models(&self) -> Result<(), Error> {
        let of_system = |run: &Run| -> Vec<String> {
            run.models
                .iter()
                .filter(|(role, _)| *role == Role::System)
                .map(|(_, name)| name.clone())
                .collect()
        };
        let called: Vec<_> = self.0.iter().map(|(path, _, run)| (path, of_system(run))).collect();
        let Some((widest, known)) = called.iter().max_by_key(|(_, models)| models.len()) else {
            return Ok(());
        };
        let Some((path, models)) =
            called.iter().find(|(_, models)| models.iter().any(|name| !known.contains(name)))
        else {
            return Ok(());
        };
        let message = format!(
            "the system called {} in this shard, and {} in {}; set it up alike in every job, or if it picks a model for each case, use fewer shards",
            listed(models, "and"),
            listed(known, "and"),
            widest.display()
        );
        Err(Error::in_file(ErrorKind::Shards, path, message))
    }

    fn check(&self) -> Result<(), Error> {
        let Some((first_path, first_part, first)) = self.0.first() else { return Ok(()) };
        let refuse = |path: &Path, message: String| Err(Error::in_file(ErrorKind::Shards, path, message));
        for (path, part, run) in &self.0 {
            let differences = [
                (part.shard.count != first_part.shard.count, "the number of shards"),
                ((part.cases, &part.digest) != (first_part.cases, &first_part.digest), "the cases"),
                (part.answers != first_part.answers, "the submitted answers"),
                (run.commit != first.commit, "the commit"),
                (part.uncommitted != first_part.uncommitted, "the changes that were not committed"),
                (
                    run.fingerprint != first.fingerprint
                        || run.criteria != first.criteria
                        || run.definitions != first.definitions,
                    "the judge, rubrics or checks",
                ),
                (
                    (&run.factors, &run.configurations, run.repeats, run.outputs)
                        != (&first.factors, &first.configurations, first.repeats, first.outputs),
                    "the factors or repeats",
                ),
                (run.declared.version != first.declared.version, "the system's `version`"),
                (run.declared != first.declared, "what the study requires"),
            ];
            if let Some((_, what)) = differences.into_iter().find(|(differs, _)| *differs) {
                return refuse(
                    path,
                    format!(
                        "this shard and {} differ in {what}; run every shard from one checkout, with the same settings",
                        first_path.display()
                    ),
                );
            }
            let (number, count) = (part.shard.number, part.shard.count);
            if !(1..=count).contains(&number)
                || run.cases.len() != part.cases.saturating_sub(number - 1).div_ceil(count)
            {
                return refuse(
                    path,
                    "this shard does not hold its share of the cases; run it again".to_owned(),
                );
            }
        }
        if let Some([(earlier, ..), (path, part, _)]) =
            self.0.array_windows().find(|[(_, one, _), (_, other, _)]| one.shard == other.shard)
        {
            return refuse(
                path,
                format!(
                    "shard {} is given twice, here and in {}; give each once",
                    part.shard,
                    earlier.display()
                ),
            );
        }
        let count = first_part.shard.count;
        let absent = (1..=count)
            .filter(|number| self.0.binary_search_by_key(number, |(_, part, _)| part.shard.number).is_err());
        let missing: Vec<String> =
            absent.take(MOST_NAMED).map(|number| format!("{number}/{count}")).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let message = format!(
            "study `{}` lacks {} of its {count} shards ({}); run each with GRADUS_SHARD, and give all the files",
            first.study,
            count - self.0.len(),
            listed(missing, "and")
        );
        Err(Error::new(ErrorKind::Shards, message))
    }
}

/// Takes a case from each shard in turn, as they were dealt.
fn interleave(shards: &mut [Run], root: &Path) -> (Vec<Case>, TrialTable) {
    let configurations = shards[0].configurations.len();
    let mut table = TrialTable::new(Shelf::new(&store_folder(root)), configurations);
    let mut dealt: Vec<_> = shards.iter_mut().map(|run| std::mem::take(&mut run.cases).into_iter()).collect();
    let mut cases = Vec::new();
    while let Some(case) = dealt[cases.len() % shards.len()].next() {
        let (shard, position) = (&shards[cases.len() % shards.len()], cases.len() / shards.len());
        for configuration in 0..configurations {
            for trial in shard.records_of(position, configuration) {
                table.put(table.len(), &TrialRecord { case: cases.len(), ..trial.into_owned() });
            }
        }
        cases.push(case);
    }
    (cases, table)
}

/// CI systems put each job's files in a folder of its own.
fn shards_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let found = |entry: std::fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => shards_in(&entry.path()),
        _ if entry.file_name().to_string_lossy().ends_with(ENDING) => vec![entry.path()],
        _ => Vec::new(),
    };
    entries.flat_map(found).collect()
}
