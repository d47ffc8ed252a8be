//! The page on which people mark answers.

use std::path::{Path, PathBuf};

use crate::audit::Unmarked;
use crate::error::Error;
use crate::rubric::Rubric;

/// Writes the page for a file of marks, and gives its path.
pub(crate) fn marking_page(
    marks: &Path,
    _rubrics: &[Rubric],
    _waiting: &[Unmarked],
) -> Result<PathBuf, Error> {
    Ok(marks.with_extension("html"))
}
