//! What the environment says about how to run.

use std::env::{self, VarError};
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
    /// Whether `CI` is set.
    pub ci: bool,
}

impl Settings {
    /// Reads `CI` and the `GRADUS_*` variables. An unknown value is an error.
    pub fn from_env() -> Result<Self, Error> {
        let ci = variable("CI")?.is_some_and(|value| !matches!(value.to_lowercase().as_str(), "0" | "false"));
        let mode = parsed("GRADUS_MODE", |text| text.parse().map_err(|error: Error| error.to_string()))?;
        let judge = parsed("GRADUS_JUDGE", |name| ModelName::parse(name).map(|_| name.to_owned()))?;
        Ok(Self { mode: mode.unwrap_or(if ci { Mode::Replay } else { Mode::Auto }), judge, ci })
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
