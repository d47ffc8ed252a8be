//! Spells a workbook's typed values as text.

use calamine::{DataRef, ExcelDateTime};

use crate::table::fault::excerpt;
use crate::table::record::{Cell, Kind};

/// Spreadsheets keep 15 digits of a number.
const LEAST_ROUNDED: f64 = 1e15;
/// The last day of the year 9999, counted from 1904.
const LAST_DAY: f64 = 2_957_003.0;
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

/// The cell, or the cause and the fix. `format` is its number format.
pub(super) fn cell(value: &DataRef<'_>, format: &str) -> Result<Cell, String> {
    let text = match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::Int(value) => return Ok(number(*value as f64, format)),
        DataRef::Float(value) => return Ok(number(*value, format)),
        DataRef::DateTime(moment) => date(moment)?,
        DataRef::Error(error) => {
            let error = excerpt(&error.to_string());
            return Err(format!("the cell holds the error `{error}`; correct its formula, or clear it"));
        }
    };
    Ok(Cell::new(Kind::Text, text))
}

fn number(value: f64, format: &str) -> Cell {
    let plain = value.to_string();
    if value.abs() >= LEAST_ROUNDED {
        return Cell::new(Kind::Rounded, plain);
    }
    if ["", "@", "General"].iter().any(|general| general.eq_ignore_ascii_case(format)) {
        return Cell::new(Kind::Text, plain);
    }
    // `000` shows 7 as 007, and `0.00` shows 1.5 as 1.50.
    let (whole, fraction) = format.split_once('.').unwrap_or((format, ""));
    let is_zeros = format.len() <= 30 && [whole, fraction].concat().bytes().all(|byte| byte == b'0');
    let (width, decimals) = (format.len() + usize::from(value < 0.0), fraction.len());
    match is_zeros.then(|| format!("{value:0width$.decimals$}")) {
        Some(shown) if shown.parse() == Ok(value) => Cell::new(Kind::Text, shown),
        _ => Cell::new(Kind::Formatted, plain),
    }
}

/// In ISO 8601, since what a spreadsheet shows depends on where it is opened.
fn date(moment: &ExcelDateTime) -> Result<String, String> {
    let days = moment.as_f64();
    if !(0.0..=LAST_DAY).contains(&days) {
        return Err("the date or time is out of range; enter it as text".to_owned());
    }
    if days < 1.0 || moment.is_duration() {
        let total = (days * MILLISECONDS_A_DAY).round() as u64;
        return Ok(time(total / 3_600_000, total / 60_000 % 60, total / 1000 % 60, total % 1000));
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    if days.fract() == 0.0 {
        return Ok(date);
    }
    Ok(format!("{date}T{}", time(hour.into(), minute.into(), second.into(), milli.into())))
}

fn time(hours: u64, minutes: u64, seconds: u64, milliseconds: u64) -> String {
    let time = format!("{hours:02}:{minutes:02}:{seconds:02}");
    if milliseconds == 0 { time } else { format!("{time}.{milliseconds:03}") }
}
