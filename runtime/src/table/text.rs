//! Reads a file whose columns are not known in advance.

use std::path::Path;

use super::record::Cell;
use super::with_records;
use crate::Error;

/// Gives each record's line, and its fields' names and texts, to `visit`. JSON's `null` is empty.
pub(crate) fn read_text(path: &Path, mut visit: impl FnMut(u64, &[(&str, String)])) -> Result<(), Error> {
    let text = |cell: &Cell| match cell {
        Cell::Text(text) => text.clone(),
        Cell::Json(json) => serde_json::from_str::<Option<String>>(json)
            .map_or_else(|_| json.clone(), Option::unwrap_or_default),
    };
    with_records(path, |records| {
        for record in records {
            let fields: Vec<_> = record.fields.iter().map(|(name, cell)| (&**name, text(cell))).collect();
            visit(record.line, &fields);
        }
        Ok(())
    })
}
