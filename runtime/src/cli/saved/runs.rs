//! `gradus runs`: the saved runs, newest first.

use std::fmt;

use clap::Args;
use serde::Serialize;

use super::find::{NONE, SavedStudy};
use crate::cli::output::{Answer, write_notes};
use crate::cli::root::{Root, shown};
use crate::error::Error;
use crate::gate::Outcome;
use crate::report::Summary;
use crate::report::text::{safe, table, timestamp};

/// List the runs that this crate's studies have saved
#[derive(Args)]
#[command(after_help = "Examples:
  gradus runs
  gradus runs support_bot --json")]
pub(in crate::cli) struct Command {
    /// Only this study's
    study: Option<String>,
    #[command(flatten)]
    root: Root,
}

#[derive(Default, Serialize)]
struct RunList {
    runs: Vec<RunRow>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct RunRow {
    run: String,
    path: String,
    study: String,
    started: u64,
    outcome: Outcome,
    #[serde(skip)]
    word: String,
    passed: bool,
    trials: usize,
    scored: usize,
    commit: Option<String>,
    fingerprint: String,
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let root = self.root.find()?;
        let studies = match &self.study {
            Some(name) => vec![SavedStudy::named(&root, name)?],
            None => SavedStudy::all(&root),
        };
        let mut runs = RunList::default();
        for study in &studies {
            runs.notes.extend(study.lapse());
            for (age, path) in study.runs.iter().enumerate() {
                match Summary::open(path) {
                    Ok(summary) => runs.runs.push(RunRow::new(study.run_name(age), shown(path), summary)),
                    Err(error) => {
                        runs.notes.push(format!("`{}` is not listed: {error}", study.run_name(age)))
                    }
                }
            }
        }
        if studies.is_empty() {
            runs.notes.push(NONE.to_owned());
        }
        Ok(runs)
    }
}

impl RunRow {
    fn new(run: String, path: String, summary: Summary) -> Self {
        let word = summary.word();
        let Summary { study, started, outcome, passed, commit, fingerprint, counts, .. } = summary;
        let (trials, scored) = (counts.planned, counts.scored);
        Self { run, path, study, started, outcome, word, passed, trials, scored, commit, fingerprint }
    }
}

impl Answer for RunList {}

impl fmt::Display for RunList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |hash: &str| safe(&hash.chars().take(8).collect::<String>());
        let mut rows = vec![
            ["run", "started (UTC)", "outcome", "scored", "judge", "commit"].map(str::to_owned).to_vec(),
        ];
        rows.extend(self.runs.iter().map(|it| {
            let (outcome, scored) = (it.word.clone(), format!("{}/{}", it.scored, it.trials));
            let commit = it.commit.as_deref().map(short).unwrap_or_default();
            vec![safe(&it.run), timestamp(it.started), outcome, scored, short(&it.fingerprint), commit]
        }));
        if rows.len() > 1 {
            table(f, &rows)?;
        }
        write_notes(f, &self.notes)
    }
}
