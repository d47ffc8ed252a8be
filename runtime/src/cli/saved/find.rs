//! From a run's name to its file.

use std::path::{Path, PathBuf};

use clap::Args;
use gradus_core::{listed, suggestion};

use crate::cli::root::{Root, entries};
use crate::error::{Error, ErrorKind};
use crate::run::SavedRuns;
use crate::store::store_folder;

#[derive(Args)]
pub(super) struct Which {
    /// STUDY for its latest run, STUDY~1 for the one before, or a saved run's file [default: the only study]
    run: Option<String>,
    #[command(flatten)]
    pub root: Root,
}

impl Which {
    pub fn path(&self) -> Result<PathBuf, Error> {
        path(self.run.as_deref(), &self.root)
    }
}

pub(in crate::cli) struct SavedStudy {
    pub name: String,
    /// Newest first, and never empty.
    pub runs: Vec<PathBuf>,
    /// Whether an attempt since the latest run saved none.
    stale: bool,
}

impl SavedStudy {
    /// Those that have a saved run, in the order of their names.
    pub fn all(root: &Path) -> Vec<Self> {
        let store = store_folder(root);
        let study = |folder: PathBuf| {
            let name = folder.file_name()?.to_str()?.to_owned();
            let saved = SavedRuns::new(&store, &name);
            let runs: Vec<PathBuf> = saved.history().into_iter().rev().collect();
            (!runs.is_empty()).then(|| Self { name, runs, stale: saved.is_stale() })
        };
        entries(&store.join("runs")).into_iter().filter_map(study).collect()
    }

    /// The one with this name, with or without its modules' in front. An empty name means the only one.
    pub fn named(root: &Path, name: &str) -> Result<Self, Error> {
        let (mut studies, name) = (Self::all(root), name.replace("::", "."));
        if studies.is_empty() {
            return Err(Error::in_file(ErrorKind::Storage, root, NONE));
        }
        if let Some(exact) = studies.iter().position(|study| study.name == name) {
            return Ok(studies.swap_remove(exact));
        }
        let known: Vec<String> = studies.iter().map(|study| study.name.clone()).collect();
        studies.retain(|study| name.is_empty() || study.name.ends_with(&format!(".{name}")));
        let message = match studies.len() {
            1 => return Ok(studies.remove(0)),
            0 => format!("no study `{name}` has a saved run; {}", suggestion(&name, known)),
            _ => format!(
                "several studies could be meant; name {}",
                listed(studies.iter().map(|it| &it.name), "or")
            ),
        };
        Err(Error::new(ErrorKind::Setting, message))
    }

    /// What names the run that is so many before the latest.
    pub fn run_name(&self, age: usize) -> String {
        if age == 0 && !self.stale { self.name.clone() } else { format!("{}~{age}", self.name) }
    }

    /// Why its plain name stands for no run, if it does not.
    pub fn lapse(&self) -> Option<String> {
        self.stale.then(|| {
            format!(
                "the latest attempt at `{0}` did not finish, or ran only a shard; run or merge it, \
                 or name the last saved run as `{0}~0`",
                self.name
            )
        })
    }
}

pub(super) const NONE: &str = "no run is saved in this crate; run a study with `cargo test`, or in a workspace, go to the member that has it";

pub(super) fn path(run: Option<&str>, root: &Root) -> Result<PathBuf, Error> {
    let run = run.unwrap_or_default();
    if run.ends_with(".jsonl") || run.contains(std::path::is_separator) {
        return Ok(run.into());
    }
    let refuse = |message: String| Error::new(ErrorKind::Setting, message);
    let (name, age) = run.split_once('~').unwrap_or((run, "0"));
    let age: usize =
        age.parse().map_err(|_| refuse(format!("`{run}` names no run; write `{name}~1`, say")))?;
    let study = SavedStudy::named(&root.find()?, name)?;
    if let Some(lapse) = study.lapse().filter(|_| !run.contains('~')) {
        return Err(refuse(lapse));
    }
    let oldest = study.run_name(study.runs.len() - 1);
    study
        .runs
        .get(age)
        .cloned()
        .ok_or_else(|| refuse(format!("there is no run `{run}`; the oldest is `{oldest}`")))
}
