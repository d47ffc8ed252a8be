//! Splits an Excel workbook into records. A record's line is its row.

mod archive;
#[cfg(test)]
mod tests;
mod value;

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::io::Cursor;
use std::panic::catch_unwind;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx};
use gradus_core::listed;

use super::decode::Bytes;
use super::fault::{Fault, excerpt};
use super::header::{Header, MAX_TITLE_ROWS, Title};
use super::record::{Cell, Content, Kind, check_size};
use crate::error::panic_message;
use archive::{Archive, MAX_UNPACKED_MIB};

const MAX_CELLS: usize = 10_000_000;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;
/// The cells that hold something, by their column from 0. An error is the cause and the fix.
type Row = Vec<(usize, Result<Cell, String>)>;

pub(super) fn content(mut file: Box<dyn Bytes>) -> Result<Content, Fault> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let bytes = bytes.as_slice();
    let archive = archive::inspect(bytes)?;
    // calamine's arithmetic can overflow on a damaged file.
    catch_unwind(|| {
        let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let Some(sheet) = only_sheet(&mut workbook)? else { return records(BTreeMap::new(), &[]) };
        let merged = workbook.merge_cells_by_sheet_name(&sheet).map_err(damaged)?;
        records(rows(&mut workbook, &sheet, &archive)?, &merged)
    })
    .unwrap_or_else(|panic| Err(damaged(panic_message(panic))))
}

fn damaged(cause: impl Display) -> Fault {
    let cause = excerpt(&cause.to_string());
    Fault::of_file(format!("this is not a readable workbook ({cause}); save it again as `.xlsx`, or as CSV"))
}

/// The one visible sheet that is not empty.
fn only_sheet(workbook: &mut Workbook<'_>) -> Result<Option<String>, Fault> {
    let mut filled = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            if cell.value != DataRef::Empty || cell.formula.is_some() {
                filled.push(sheet.name);
                break;
            }
        }
    }
    if filled.len() > 1 {
        let names = listed(filled.iter().map(|name| excerpt(name)), "and");
        return Err(Fault::of_file(format!(
            "the sheets {names} all hold something; hide or remove all but one"
        )));
    }
    Ok(filled.pop())
}

/// Measures a sheet without holding it, and gives the places of the formulas whose results were never stored.
fn survey(workbook: &mut Workbook<'_>, sheet: &str, archive: &Archive) -> Result<HashSet<(u32, u32)>, Fault> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut places, mut count, mut bytes) = (HashSet::new(), 0, 0);
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        count += usize::from(cell.value != DataRef::Empty || cell.formula.is_some());
        check_cells(count)?;
        // Many cells can point at one long text.
        if let DataRef::SharedString(text) = cell.value {
            bytes += text.len() as u64;
        }
        if bytes > MAX_UNPACKED_MIB << 20 {
            return Err(archive::too_large());
        }
        // Some writers store a zero for every result.
        if cell.formula.is_some() && (cell.value == DataRef::Empty || archive.uncalculated) {
            places.insert(cell.pos);
        }
    }
    Ok(places)
}

/// The rows that are not blank, by line. calamine's own grid would allocate every cell between the corners.
fn rows(workbook: &mut Workbook<'_>, sheet: &str, archive: &Archive) -> Result<BTreeMap<u64, Row>, Fault> {
    let unfinished = survey(workbook, sheet, archive)?;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut rows = BTreeMap::<u64, Row>::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        let place @ (row, column) = cell.get_position();
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let cell = if unfinished.contains(&place) {
            Err("the formula has not been calculated; open the file in a spreadsheet and save it".to_owned())
        } else {
            value::cell(cell.get_value(), format.map_or("", |format| &format.format_code))
        };
        if cell.as_ref().is_ok_and(|cell| cell.source.is_empty()) {
            continue;
        }
        rows.entry(u64::from(row) + 1).or_default().push((column as usize, cell));
    }
    rows.retain(|_, row| filled(row).next().is_some());
    Ok(rows)
}

fn size(cell: &Result<Cell, String>) -> usize {
    cell.as_ref().map_or(0, |cell| cell.source.len())
}

fn filled(row: &Row) -> impl Iterator<Item = &str> {
    let texts = row.iter().map(|(_, cell)| cell.as_ref().map_or("#", |cell| cell.source.as_str()));
    texts.filter(|text| !text.trim().is_empty())
}

fn width(row: &Row) -> usize {
    row.iter().map(|(column, _)| column + 1).max().unwrap_or(0)
}

fn check_cells(count: usize) -> Result<(), Fault> {
    if count <= MAX_CELLS {
        return Ok(());
    }
    Err(Fault::of_file(format!("the sheet has over {MAX_CELLS} cells; save it as CSV")))
}

fn records(rows: BTreeMap<u64, Row>, merged: &[Dimensions]) -> Result<Content, Fault> {
    check_cells(rows.len().saturating_mul(rows.values().map(width).max().unwrap_or(0)))?;
    let above =
        rows.values().take(MAX_TITLE_ROWS + 1).position(|row| filled(row).nth(1).is_some()).unwrap_or(0);
    let title = rows.first_key_value().filter(|_| above > 0);
    let title = title.map(|(&line, row)| Title { line, text: filled(row).collect() });
    let mut rows = rows.into_iter().skip(above);
    let (line, names) = rows.next().unwrap_or((u64::MAX, Row::new()));
    let names = spread(&Header::default(), line, names)?.into_iter().map(|cell| cell.source);
    let header = Header::new(title, line, &names.collect::<Vec<_>>())?;
    // Only the first of merged cells has the value, and the rest would pass for empty.
    if let Some(Dimensions { start: (row, column), .. }) =
        merged.iter().filter(|cells| u64::from(cells.end.0) + 1 >= line).min_by_key(|cells| cells.start)
    {
        let message = "the cell is merged with others; unmerge them, and fill in each";
        return Err(in_column(&header, u64::from(*row) + 1, *column as usize, message));
    }
    Ok(Content::new(header.clone(), move || {
        rows.next().map(|(line, row)| header.record(line, spread(&header, line, row)?)).transpose()
    }))
}

/// A row with its empty cells, at least as wide as the header.
fn spread(header: &Header, line: u64, row: Row) -> Result<Vec<Cell>, Fault> {
    check_size(line, row.iter().map(|(_, cell)| size(cell)).sum(), width(&row))?;
    let mut cells = vec![Cell::new(Kind::Text, String::new()); width(&row).max(header.names.len())];
    for (column, cell) in row {
        if !cells[column].source.is_empty() {
            return Err(damaged("it has two cells in one place"));
        }
        cells[column] = cell.map_err(|message| in_column(header, line, column, &message))?;
    }
    Ok(cells)
}

fn in_column(header: &Header, line: u64, column: usize, message: &str) -> Fault {
    match header.names.get(column).filter(|name| !name.is_empty()) {
        Some(name) => Fault::in_field(line, name, message),
        None => Fault::new(line, format!("in column {}, {message}", column + 1)),
    }
}
