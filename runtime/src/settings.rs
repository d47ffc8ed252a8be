//! What the environment says about how to run.

use std::env::{self, VarError};
use std::path::PathBuf;
use std::str::FromStr;

use gradus_core::{ModelName, suggestion};

use crate::error::{Error, ErrorKind};

/// Where the replies to model calls come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The recording, then the cache, then a call.
    #[default]
    Auto,
    /// The recording alone. A call that it lacks stops the run.
    Replay,
    /// As `Auto`, and then the recording is rewritten to hold this run's calls.
    Record,
    /// Always a call. The reply replaces the cached one.
    Live,
}

const MODES: [(&str, Mode); 4] =
    [("auto", Mode::Auto), ("replay", Mode::Replay), ("record", Mode::Record), ("live", Mode::Live)];

impl FromStr for Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        MODES.iter().find(|(name, _)| *name == text).map(|(_, mode)| *mode).ok_or_else(|| {
            let repair = suggestion(text, MODES.map(|(name, _)| name));
            Error::new(ErrorKind::Setting, format!("unknown mode `{text}`; {repair}"))
        })
    }
}

/// Which saved run to grade again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Regrade {
    /// `last`: the study's latest.
    Last,
    /// `baseline`: the one that was accepted as its baseline.
    Baseline,
    /// The one in this `.jsonl` file, from the crate's root.
    File(PathBuf),
}

fn regrade(text: &str) -> Result<Regrade, String> {
    match text {
        "last" => Ok(Regrade::Last),
        "baseline" => Ok(Regrade::Baseline),
        _ if text.ends_with(".jsonl") => Ok(Regrade::File(text.into())),
        _ => Err(format!(
            "unknown run `{text}`; use `last`, `baseline` or the path of a file under .gradus/runs/"
        )),
    }
}

fn switch(text: &str) -> Result<bool, String> {
    match text {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(format!("unknown value `{text}`; use 1 or 0")),
    }
}

/// How to run a study, as opposed to what the study is.
///
/// A study reads these from the environment unless it is handed its own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// `GRADUS_MODE`. The default is `Replay` when `CI` is set, and otherwise `Auto`.
    pub mode: Mode,
    /// `GRADUS_JUDGE`: a `provider:model` that takes the place of the study's judge.
    pub judge: Option<String>,
    /// `GRADUS_ACCEPT`: whether this run becomes the baseline. It is refused in CI.
    pub accept: bool,
    /// `GRADUS_REGRADE`: a saved run whose outputs are graded in place of running the system. It is refused in CI.
    pub regrade: Option<Regrade>,
    /// `GRADUS_MARK`: how many cases to draw for people to mark. It is refused in CI.
    pub mark: Option<usize>,
    /// `GRADUS_CALIBRATE`: whether to write the calibration and the moderation sheet. It is refused in CI.
    pub calibrate: bool,
    /// Whether `CI` is set.
    pub ci: bool,
    /// `GITHUB_STEP_SUMMARY`: a file that each study adds its result to, as Markdown.
    pub step_summary: Option<PathBuf>,
}

impl Settings {
    /// Reads `CI` and the `GRADUS_*` variables. An unknown value is an error.
    pub fn from_env() -> Result<Self, Error> {
        let ci = variable("CI")?.is_some_and(|value| !matches!(value.to_lowercase().as_str(), "0" | "false"));
        let mode = parsed("GRADUS_MODE", |text| text.parse().map_err(|error: Error| error.to_string()))?;
        let judge = parsed("GRADUS_JUDGE", |name| ModelName::parse(name).map(|_| name.to_owned()))?;
        let (accept, regrade) =
            (parsed("GRADUS_ACCEPT", switch)?.unwrap_or(false), parsed("GRADUS_REGRADE", regrade)?);
        let size = |text: &str| {
            text.parse()
                .ok()
                .filter(|size| *size > 1)
                .ok_or(format!("`{text}` is not a number of cases; use 30, say"))
        };
        let (mark, calibrate) =
            (parsed("GRADUS_MARK", size)?, parsed("GRADUS_CALIBRATE", switch)?.unwrap_or(false));
        Ok(Self {
            mode: mode.unwrap_or(if ci { Mode::Replay } else { Mode::Auto }),
            judge,
            accept,
            regrade,
            mark,
            calibrate,
            ci,
            step_summary: variable("GITHUB_STEP_SUMMARY")?.map(PathBuf::from),
        })
    }

    /// Refuses settings that would let a run pass without testing today's system, or would lose recorded calls.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let refusal = match self {
            Self { ci: true, accept: true, .. } => {
                "GRADUS_ACCEPT is refused in CI, where nobody reads the change; accept on your own machine and commit the baseline"
            }
            Self { ci: true, regrade: Some(_), .. } => {
                "GRADUS_REGRADE is refused in CI, since it does not run the system; unset it"
            }
            Self { ci: true, calibrate: true, .. } | Self { ci: true, mark: Some(_), .. } => {
                "GRADUS_CALIBRATE and GRADUS_MARK are refused in CI, since they write files for people to read; unset them"
            }
            Self { mode: Mode::Record, regrade: Some(_), .. } => {
                "a recording made while regrading would lose the system's calls; regrade first, then record without GRADUS_REGRADE"
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Setting, refusal))
    }
}

fn parsed<T>(name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, Error> {
    variable(name)?
        .map(|text| parse(&text).map_err(|cause| Error::new(ErrorKind::Setting, format!("{name}: {cause}"))))
        .transpose()
}

/// A variable's value, trimmed. An empty one counts as unset, since that is how CI systems pass a missing one.
pub(crate) fn variable(name: &str) -> Result<Option<String>, Error> {
    match env::var(name) {
        Ok(value) => Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => {
            Err(Error::new(ErrorKind::Setting, format!("{name} is not valid UTF-8; set it again")))
        }
    }
}
