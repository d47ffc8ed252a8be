//! Fits words and numbers to a terminal.

use std::fmt::{self, Write};

/// Text from a user or a model, on one line and unable to move the cursor or reorder what follows.
pub(super) fn safe(text: &str) -> String {
    let shown = |character: char| match character {
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    text.split_whitespace()
        .map(|word| word.chars().map(shown).collect::<String>())
        .collect::<Vec<_>>()
        .join(" ")
}

/// As [`safe`], and no longer than a couple of lines.
pub(super) fn brief(text: &str) -> String {
    const LONGEST: usize = 200;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", safe(&text[..end])),
        None if text.trim().is_empty() => "(empty)".to_owned(),
        None => safe(text),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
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
pub(super) fn table(out: &mut impl Write, rows: &[Vec<String>]) -> fmt::Result {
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
