//! The cases that were added, removed or edited, and the grades that moved.

use std::fmt::{self, Write};

use super::text::{counted, safe};
use crate::gate::{Comparison, Earlier, Move};

const MOST_IDS: usize = 12;
const MOST_WORSE: usize = 12;
const MOST_OTHERS: usize = 6;

pub(super) fn fell(moved: &Move) -> bool {
    moved.shift.is_some_and(|shift| shift < 0.0)
}

pub(super) fn heading(Comparison { with, moves, .. }: &Comparison) -> String {
    let since = match with {
        Earlier::Baseline => "Since the baseline".to_owned(),
        Earlier::SavedRun => "Since the saved run".to_owned(),
        Earlier::Level { factor, from, to } => safe(&format!("From {factor}={from} to {to}")),
    };
    format!(
        "{since}: {} moved, {} of them down; {} flipped between pass and fail",
        counted(moves.len(), "grade"),
        moves.iter().filter(|moved| fell(moved)).count(),
        moves.iter().filter(|moved| moved.flipped).count()
    )
}

pub(super) fn write(out: &mut impl Write, comparison: &Comparison) -> fmt::Result {
    let Comparison { added, removed, edited, moves, .. } = comparison;
    let (worse, others): (Vec<&Move>, Vec<&Move>) = moves.iter().partition(|moved| fell(moved));
    writeln!(out, "\n{}", heading(comparison))?;
    for (ids, what) in [(added, "added, and not compared"), (removed, "removed"), (edited, "edited")] {
        if !ids.is_empty() {
            let more = if ids.len() > MOST_IDS { ", …" } else { "" };
            writeln!(
                out,
                "  {} {what}: {}{more}",
                counted(ids.len(), "case"),
                safe(&ids[..ids.len().min(MOST_IDS)].join(", "))
            )?;
        }
    }
    for (moves, most) in [(worse, MOST_WORSE), (others, MOST_OTHERS)] {
        for Move { case, configuration, criterion, before, after, .. } in moves.iter().take(most) {
            let place =
                if configuration.is_empty() { case.clone() } else { format!("{case} [{configuration}]") };
            writeln!(
                out,
                "  {}: {criterion} {} -> {}",
                safe(&place),
                safe(&before.join(", ")),
                safe(&after.join(", "))
            )?;
        }
        if moves.len() > most {
            writeln!(out, "  and {} more", moves.len() - most)?;
        }
    }
    Ok(())
}
