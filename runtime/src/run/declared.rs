//! What a study asked of a run, kept with it so that the command can act on the run without the study's code.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Paths are from the crate's root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Declared {
    /// `None` if the study neither names a baseline nor makes a claim against one.
    pub baseline: Option<PathBuf>,
    pub marks: Option<PathBuf>,
}
