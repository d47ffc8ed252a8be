//! Reads a file whose columns are not known in advance.

use std::collections::HashSet;
use std::path::Path;

use super::fault::Fault;
use super::record::{Cell, Kind, Record};
use super::with_table;
use crate::Error;

/// Gives each record's line, and its fields' names and texts, to `visit`. JSON's `null` is empty, and a
/// column of numbers has decimal points. Returns the warnings.
pub(crate) fn read_text(
    path: &Path,
    mut visit: impl FnMut(u64, &[(&str, String)]),
) -> Result<Vec<String>, Error> {
    let ((), warnings) = with_table(path, |table| {
        // The command has a rule and a flag of its own for them.
        table.refuses_totals = false;
        let records: Vec<Record> = table.collect::<Result<_, _>>()?;
        let cells = || records.iter().flat_map(|record| &record.fields);
        let mut numeric: HashSet<&str> =
            cells().filter(|(_, cell)| is_regional(cell)).map(|(name, _)| &**name).collect();
        numeric.retain(|column| !column.eq_ignore_ascii_case("id"));
        numeric.retain(|column| {
            holds_numbers(cells().filter(|(name, _)| &**name == *column).map(|(_, cell)| cell))
        });
        for record in &records {
            let mut fields = Vec::with_capacity(record.fields.len());
            for (name, cell) in &record.fields {
                let refuse = |message| Fault::in_field(record.line, name, message);
                // Two long ids that were rounded to one number would pass for one.
                if cell.kind == Kind::Rounded {
                    cell.check_text().map_err(refuse)?;
                }
                let text = if numeric.contains(&**name) {
                    cell.number().map_err(refuse)?.into_owned()
                } else {
                    cell.text()
                };
                fields.push((&**name, text));
            }
            visit(record.line, &fields);
        }
        Ok(())
    })?;
    Ok(warnings)
}

fn is_regional(cell: &Cell) -> bool {
    matches!(cell.kind, Kind::DecimalComma | Kind::AmbiguousNumber)
}

/// People mark a gap with any word or sign, so those may stand among the numbers as long as they are fewer.
fn holds_numbers<'a>(cells: impl Iterator<Item = &'a Cell>) -> bool {
    let (mut numbers, mut words) = (0_usize, 0);
    for cell in cells {
        match cell.source.trim() {
            text if is_regional(cell) || text.parse::<f64>().is_ok() => numbers += 1,
            text if ["", "na", "n/a", "null"].iter().any(|missing| missing.eq_ignore_ascii_case(text)) => {}
            text if text.contains(|character: char| character.is_ascii_digit()) => return false,
            _ => words += 1,
        }
    }
    numbers > words
}
