//! Fits words and numbers to a terminal.

use std::fmt::{self, Write};

pub(crate) use crate::printable::{printable, safe};

/// Seconds since 1970, as `2026-01-31T09:30:00` in UTC.
pub(crate) fn timestamp(seconds: u64) -> String {
    let time = seconds.try_into().ok().and_then(|seconds| chrono::DateTime::from_timestamp(seconds, 0));
    time.unwrap_or_default().format("%Y-%m-%dT%H:%M:%S").to_string()
}

/// As [`safe`], and no longer than a couple of lines.
pub(crate) fn brief(text: &str) -> String {
    const LONGEST: usize = 200;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", safe(&text[..end])),
        None if text.trim().is_empty() => "(empty)".to_owned(),
        None => safe(text),
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Three decimals, or more where those would put it on the threshold that it just misses or clears.
pub(super) fn figure(value: f64, threshold: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "infinity" } else { "-infinity" }.to_owned();
    }
    let apart = |decimals: &usize| format!("{value:.decimals$}") != format!("{threshold:.decimals$}");
    let decimals = (3..=8).find(apart).unwrap_or(3);
    format!("{:.decimals$}", value + 0.0)
}

/// Rows in aligned columns: the first to the left, and the rest to the right.
pub(crate) fn table(out: &mut impl Write, rows: &[Vec<String>]) -> fmt::Result {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for row in rows {
        let mut line = String::new();
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            if column == 0 { write!(line, "{cell:<width$}")? } else { write!(line, "  {cell:>width$}")? }
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
