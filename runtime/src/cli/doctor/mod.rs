//! `gradus doctor`: what would stop a study from running here.

mod environment;
mod files;

use std::fmt;

use clap::Args;
use serde::Serialize;

use super::output::{Answer, Exit};
use super::root::Root;
use crate::error::Error;
use crate::report::text::{counted, safe};

/// Check the settings, keys, cache, recordings and baselines
///
/// It changes nothing, never shows a key, and calls a model only with `--call`. The exit code is 2 if it finds a
/// problem.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus doctor
  gradus doctor --call openai:MODEL")]
pub(super) struct Command {
    /// Send this model one short message, which may cost money; can be repeated
    #[arg(long, value_name = "PROVIDER:MODEL")]
    call: Vec<String>,
    #[command(flatten)]
    root: Root,
}

#[derive(Default, Serialize)]
struct Diagnosis {
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    area: Area,
    status: Status,
    detail: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum Area {
    Crate,
    Settings,
    Providers,
    Cache,
    Recordings,
    Baselines,
    Runs,
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Note,
    Problem,
}

impl Command {
    pub fn run(&self) -> impl Answer {
        let mut diagnosis = Diagnosis::default();
        let root = self.root.find();
        match &root {
            Ok(root) => files::manifest(root, &mut diagnosis),
            Err(error) if self.root.is_given() => diagnosis.add(Area::Crate, Status::Problem, error),
            Err(error) => diagnosis.add(Area::Crate, Status::Note, error),
        }
        environment::settings(&mut diagnosis);
        environment::providers(&mut diagnosis);
        root.iter().for_each(|root| files::stored(root, &mut diagnosis));
        self.call.iter().for_each(|model| environment::call(model, &mut diagnosis));
        diagnosis
    }
}

impl Diagnosis {
    fn add(&mut self, area: Area, status: Status, detail: impl fmt::Display) {
        self.findings.push(Finding { area, status, detail: detail.to_string() });
    }

    fn checked(&mut self, area: Area, outcome: Result<String, Error>) {
        match outcome {
            Ok(detail) => self.add(area, Status::Ok, detail),
            Err(error) => self.add(area, Status::Problem, error),
        }
    }

    fn problems(&self) -> usize {
        self.findings.iter().filter(|finding| finding.status == Status::Problem).count()
    }
}

impl Answer for Diagnosis {
    fn exit(&self) -> Exit {
        if self.problems() == 0 { Exit::Fine } else { Exit::CouldNotRun }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { area, status, detail } in &self.findings {
            let [area, status] = [format!("{area:?}"), format!("{status:?}")].map(|word| word.to_lowercase());
            writeln!(f, "{status:<9}{area:<12}{}", safe(detail))?;
        }
        write!(f, "\nFound {}.", counted(self.problems(), "problem"))
    }
}
