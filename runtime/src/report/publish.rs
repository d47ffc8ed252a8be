//! The files that are written beside a saved run.

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::gate::Results;

/// Gives the path of the HTML report.
pub(crate) fn publish(
    _results: &Results,
    saved_run: &Path,
    _step_summary: Option<&Path>,
) -> Result<PathBuf, Error> {
    Ok(saved_run.with_extension("html"))
}
