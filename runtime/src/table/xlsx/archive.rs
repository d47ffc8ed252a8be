//! Looks over a workbook's zip archive before anything in it is held in memory.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::damaged;
use crate::table::fault::Fault;

pub(super) const MAX_UNPACKED_MIB: u64 = 512;

pub(super) struct Archive {
    /// Whether its writer calculates no formulas, and asks a spreadsheet to do so on opening.
    pub(super) uncalculated: bool,
}

pub(super) fn too_large() -> Fault {
    Fault::of_file(format!("the workbook unpacks to over {MAX_UNPACKED_MIB} MiB; save the sheet as CSV"))
}

pub(super) fn inspect(bytes: &[u8]) -> Result<Archive, Fault> {
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(Fault::of_file(
            "this is an old `.xls` workbook, or has a password; save it as plain `.xlsx`",
        ));
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut declared = 0_u64;
    for index in 0..zip.len() {
        declared = declared.saturating_add(zip.by_index_raw(index).map_err(damaged)?.size());
    }
    if declared > MAX_UNPACKED_MIB << 20 {
        return Err(too_large());
    }
    let mut uncalculated = false;
    for index in 0..zip.len() {
        let part = zip.by_index(index).map_err(damaged)?;
        let (size, is_workbook) = (part.size(), part.name_raw().ends_with(b"workbook.xml"));
        // A declared size can be a lie.
        let mut part = part.take(size + 1);
        let mut kept = Vec::new();
        let unpacked =
            if is_workbook { io::copy(&mut part, &mut kept) } else { io::copy(&mut part, &mut io::sink()) };
        if unpacked.map_err(damaged)? > size {
            return Err(damaged("a part is larger than it says"));
        }
        let workbook = String::from_utf8_lossy(&kept);
        uncalculated |=
            ["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""].iter().any(|flag| workbook.contains(flag));
    }
    Ok(Archive { uncalculated })
}
