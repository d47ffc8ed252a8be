//! Old beside new, for the cases that flipped between pass and fail.

use std::io::{self, Write};

use super::{case_link, list, more};
use crate::gate::Earlier;
use crate::report::Summary;
use crate::report::saved::{Moved, Side};
use crate::report::text::{Markup, counted};
use crate::run::Run;

const MOST_OPEN: usize = 3;
const MOST_MOVES: usize = 100;
const MOST_IDS: usize = 30;

pub(super) fn write(out: &mut Vec<u8>, summary: &Summary, _: &Run) -> io::Result<()> {
    for compared in &summary.comparisons {
        let (since, counts) = compared.sentence.rsplit_once(": ").unwrap_or_default();
        write!(out, r#"<article><h3>{}</h3><p class="quiet">{}.</p>"#, Markup(since), Markup(counts))?;
        let sets = [
            (&compared.added, "added, and not compared"),
            (&compared.removed, "removed"),
            (&compared.edited, "edited"),
        ];
        let sets = sets.into_iter().filter(|(ids, _)| !ids.is_empty()).map(|(ids, what)| {
            let rest = if ids.len() > MOST_IDS { ", …" } else { "" };
            format!(
                "{} {what}: {}{rest}",
                counted(ids.len(), "case"),
                ids[..ids.len().min(MOST_IDS)].join(", ")
            )
        });
        list(out, &sets.collect::<Vec<_>>())?;
        let names = match &compared.with {
            Earlier::Level { from, to, .. } => [from, to].map(String::as_str),
            Earlier::Baseline => ["Baseline", "This run"],
            Earlier::SavedRun => ["Saved run", "This run"],
        };
        let (first, rest) = compared.moves.split_at(compared.moves.len().min(MOST_OPEN));
        first.iter().try_for_each(|moved| one(out, moved, &compared.with, names))?;
        if !rest.is_empty() {
            write!(out, "<details><summary>{} more</summary>", compared.moved.saturating_sub(MOST_OPEN))?;
            rest.iter()
                .take(MOST_MOVES - MOST_OPEN)
                .try_for_each(|moved| one(out, moved, &compared.with, names))?;
            more(out, compared.moved, MOST_MOVES)?;
            write!(out, "</details>")?;
        }
        writeln!(out, "</article>")?;
    }
    Ok(())
}

fn one(out: &mut impl Write, moved: &Moved, with: &Earlier, [old, new]: [&str; 2]) -> io::Result<()> {
    let [before, after] = [&moved.before, &moved.after].map(|grades| grades.join(", "));
    let tone = match moved.shift {
        _ if moved.fell() => "bad",
        Some(shift) if shift > 0.0 => "good",
        _ => "faint",
    };
    write!(
        out,
        r#"<div class="move"><p>{} <span class="quiet">{}</span> <span class="pill {tone}">{}: {} → {}</span></p>"#,
        case_link(&moved.case),
        Markup(&moved.configuration),
        Markup(&moved.criterion),
        Markup(&before),
        Markup(&after)
    )?;
    if let Some(now) = &moved.new {
        write!(out, r#"<div class="pair">"#)?;
        match (&moved.old, with) {
            (Some(then), Earlier::Baseline) => side(out, "Baseline, as last accepted on this machine", then)?,
            (Some(then), _) => side(out, old, then)?,
            (None, Earlier::SavedRun) => missing(out, old, "The same text, graded before.")?,
            (None, _) => {
                missing(out, old, "A baseline keeps grades, and the run that holds its texts is not here.")?
            }
        }
        side(out, new, now)?;
        write!(out, "</div>")?;
    }
    writeln!(out, "</div>")
}

fn side(out: &mut impl Write, name: &str, side: &Side) -> io::Result<()> {
    let [name, text, explanation] = [name, &side.text, &side.explanation].map(Markup);
    write!(
        out,
        r#"<div class="side"><p class="label">{name}</p><div class="text">{text}</div><div class="text quiet">{explanation}</div></div>"#
    )
}

fn missing(out: &mut impl Write, name: &str, why: &str) -> io::Result<()> {
    side(out, name, &Side { text: String::new(), explanation: why.to_owned() })
}
