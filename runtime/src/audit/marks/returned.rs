//! The files that come back from the marking page. They are read beside the marks file and never merged into it,
//! so no file overwrites another's marks, and no rater sees them.

use std::path::Path;

use super::columns::{Columns, ITEM, RATER, cell_of};
use super::{Samples, Unmarked};
use crate::error::Error;
use crate::rubric::Rubric;
use crate::table::Sheet;

/// A marks file for a rater to complete.
pub(crate) struct Form<'a> {
    /// How its name must begin.
    pub prefix: String,
    /// The item's and the inputs', then each criterion's, then the rater's.
    pub columns: Vec<String>,
    /// Each answer that gradus listed, with its cells up to the first criterion's.
    pub rows: Vec<(&'a Unmarked, Vec<String>)>,
}

impl<'a> Form<'a> {
    pub fn new(marks: &Path, rubrics: &[Rubric], waiting: &'a [Unmarked]) -> Result<Self, Error> {
        let (samples, columns) = (Samples::open(marks)?, Columns::of(rubrics, &Sheet::empty(marks))?);
        let inputs = columns.inputs.iter().flatten().map(|(_, column)| column.as_str());
        let criteria = columns.criteria.iter().map(|criterion| criterion.name.as_str());
        let row = |answer: &'a Unmarked| {
            let values = answer.submissions.iter().flat_map(|submission| &submission.values);
            (answer, [answer.item.clone()].into_iter().chain(values.map(cell_of)).collect())
        };
        Ok(Self {
            prefix: prefix(marks),
            columns: [ITEM]
                .into_iter()
                .chain(inputs)
                .chain(criteria)
                .chain([RATER])
                .map(String::from)
                .collect(),
            rows: waiting.iter().filter(|answer| samples.case_of(&answer.item).is_some()).map(row).collect(),
        })
    }
}

fn prefix(marks: &Path) -> String {
    format!("{}.from-", marks.file_stem().unwrap_or_default().to_string_lossy())
}

/// The files named as in `marks.from-ada.1f3c9e.csv`, in order.
pub(super) fn sheets(marks: &Path, columns: &Columns<'_>) -> Result<Vec<Sheet>, Error> {
    let folder = marks.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let entries =
        entries.map_err(|cause| Sheet::empty(folder).error(format!("cannot be listed: {cause}")))?;
    // Mail programs and people change capitals and signs.
    let loosely = |name: &str| name.to_lowercase().replace(['_', '-', ' '], ".");
    let is_returned =
        |name: &str| loosely(name).starts_with(&loosely(&prefix(marks))) && !name.ends_with('~');
    let returned = entries.iter().filter(|entry| is_returned(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = returned.map(|entry| entry.path()).collect();
    paths.sort();
    paths
        .iter()
        .map(|path| Sheet::open(path).and_then(|sheet| columns.check(&sheet).map(|()| sheet)))
        .collect()
}
