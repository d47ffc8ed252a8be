//! Runs kept under `.gradus/runs/`, so that their outputs can be graded again.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Run, TrialRecord};
use crate::error::{Error, ErrorKind};
use crate::store::{Format, make_store_folder};

const FORMAT: Format = Format {
    name: "gradus-run",
    version: 1,
    noun: "saved run",
    repair: "run the study again to save a new one",
};
const KEPT: usize = 10;

/// The saved runs of one study.
pub(crate) struct SavedRuns {
    store: PathBuf,
    folder: PathBuf,
}

impl SavedRuns {
    pub fn new(store: &Path, study: &str) -> Self {
        Self { store: store.to_owned(), folder: store.join("runs").join(study) }
    }

    /// Where the run that became the baseline is kept. It is never pruned.
    pub fn accepted(&self) -> PathBuf {
        self.folder.join("baseline.jsonl")
    }

    fn mark(&self) -> PathBuf {
        self.folder.join("unfinished")
    }

    /// Notes that the latest attempt saved no run, so that an earlier one is not taken for it.
    pub fn note_unfinished(&self) {
        // With no folder there is no earlier run.
        _ = std::fs::write(self.mark(), "");
    }

    pub fn is_stale(&self) -> bool {
        self.mark().exists()
    }

    /// The newest, or where it would be.
    pub fn last(&self) -> PathBuf {
        self.history().pop().unwrap_or_else(|| self.folder.clone())
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// Oldest first.
    pub fn history(&self) -> Vec<PathBuf> {
        let is_dated = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            path.extension().is_some_and(|extension| extension == "jsonl")
                && stem.bytes().all(|byte| byte.is_ascii_digit())
        };
        let mut paths: Vec<PathBuf> = self.files().filter(is_dated).collect();
        paths.sort();
        paths
    }

    /// Gives the path. Files beside it with the same stem belong to the run, and are pruned with it.
    pub fn save(&self, run: &mut Run) -> Result<PathBuf, Error> {
        let microseconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let path = self.folder.join(format!("{microseconds:017}.jsonl"));
        self.save_as(&path, run)?;
        _ = std::fs::remove_file(self.mark());
        let history = self.history();
        let old: Vec<_> = history.iter().rev().skip(KEPT).map(|path| path.file_stem()).collect();
        for file in self.files().filter(|file| old.contains(&file.file_stem())) {
            // Another process may have pruned it first.
            _ = std::fs::remove_file(file);
        }
        Ok(path)
    }

    pub fn save_as(&self, path: &Path, run: &mut Run) -> Result<(), Error> {
        make_store_folder(&self.store)?;
        // The trials get a line each, so that the rest can be read without them.
        let trials = std::mem::take(&mut run.trials);
        let written = FORMAT.write_typed(path, run, &trials);
        run.trials = trials;
        written
    }
}

impl Run {
    /// Reads a run that a study saved under `.gradus/runs/`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = if path.is_dir() { None } else { FORMAT.read_typed::<Self, TrialRecord>(path)? };
        let Some((run, trials)) = read else {
            return Err(Error::in_file(
                ErrorKind::Storage,
                path,
                "there is no saved run here; run the study once first",
            ));
        };
        let run = Self { trials, ..run };
        if run.is_whole() { Ok(run) } else { Err(FORMAT.unsound(path, "trials are missing or out of place")) }
    }

    fn is_whole(&self) -> bool {
        let cells = (0..self.cases.len())
            .flat_map(|case| (0..self.configurations.len()).map(move |configuration| (case, configuration)));
        let planned = cells.flat_map(|(case, configuration)| {
            (0..self.repeats).map(move |repeat| (case, configuration, repeat))
        });
        let has_every_grade = |trial: &TrialRecord| {
            trial.plain_grades().is_none_or(|grades| grades.len() == self.criteria.len())
        };
        self.trials.iter().map(|trial| (trial.case, trial.configuration, trial.repeat)).eq(planned)
            && self.trials.iter().all(has_every_grade)
    }
}
