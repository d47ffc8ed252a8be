//! Each criterion's grades, as a stacked bar for each configuration.

use std::io::{self, Write};

use crate::report::Summary;
use crate::report::distribution::passing;
use crate::report::saved::Distribution;
use crate::report::text::Markup;
use crate::rubric::{Criterion, Scale};
use crate::run::Run;

/// How much of a bar one character takes on a phone, in percent.
const CHARACTER: f64 = 2.5;
/// A longer scale's legend names only the grades that were given.
const WHOLE_LEGEND: usize = 6;

pub(super) fn write(out: &mut Vec<u8>, summary: &Summary, run: &Run) -> io::Result<()> {
    for (criterion, distribution) in run.criteria.iter().zip(&summary.distributions) {
        let flags = [(criterion.critical, "critical"), (criterion.check, "checked by code")];
        write!(out, "<article><h3>{}", Markup(&criterion.name))?;
        for (_, flag) in flags.iter().filter(|(is, _)| *is) {
            write!(out, r#" <span class="pill faint">{flag}</span>"#)?;
        }
        write!(out, r#"</h3><p class="quiet">{}</p>"#, Markup(&criterion.description))?;
        bars(out, criterion, distribution)?;
        writeln!(out, "</article>")?;
    }
    Ok(())
}

/// The attributes that colour each grade: failures in red, passes in green, and stronger towards the ends.
fn paints(criterion: &Criterion) -> Vec<String> {
    let passes = passing(criterion);
    let paint = |(index, own): (usize, &Option<bool>)| {
        let alike = |others: &[Option<bool>]| others.iter().filter(|other| *other == own).count() as f64;
        let (tone, strength) = match own {
            Some(false) => ("bad", alike(&passes[index..]) / alike(&passes)),
            Some(true) => ("good", alike(&passes[..=index]) / alike(&passes)),
            None if matches!(criterion.scale, Scale::Nominal(_)) => {
                (["plain", "odd", "faint"][index % 3], 1.0 / (index / 3 + 1) as f64)
            }
            None => ("plain", alike(&passes[..=index]) / alike(&passes)),
        };
        format!(r#"class="{tone}" fill-opacity="{:.2}""#, 0.08 + 0.47 * strength)
    };
    let others = ["faint", "doubt", "odd"].map(|tone| format!(r#"class="{tone} ungraded""#));
    passes.iter().enumerate().map(paint).chain(others).collect()
}

fn bars(out: &mut impl Write, criterion: &Criterion, distribution: &Distribution) -> io::Result<()> {
    let names =
        distribution.grades.iter().map(String::as_str).chain(["not applicable", "unscored", "system error"]);
    // A bare number would be read as a count.
    let named = |name: &str| {
        if name.starts_with(|first: char| first == '-' || first.is_numeric()) {
            format!("at {name}")
        } else {
            name.to_owned()
        }
    };
    let names: Vec<String> = names.map(named).collect();
    let parts: Vec<(Markup<'_>, String)> =
        names.iter().map(|name| Markup(name)).zip(paints(criterion)).collect();
    let rows: Vec<Vec<usize>> = (distribution.configurations.iter())
        .map(|it| [&it.counts[..], &[it.not_applicable, it.unscored, it.system_failures]].concat())
        .collect();
    write!(out, r#"<div class="chart bars">"#)?;
    for (tally, counts) in distribution.configurations.iter().zip(&rows) {
        let total = counts.iter().fold(0_usize, |total, count| total.saturating_add(*count));
        let given = || parts.iter().zip(counts).filter(|(_, count)| **count > 0);
        let counted: Vec<String> =
            given().map(|((name, _), count)| format!("{count} {name}").replace(' ', "&nbsp;")).collect();
        let label = if tally.configuration.is_empty() { "all cases" } else { &tally.configuration };
        write!(
            out,
            r#"<div><b>{}</b><small>{}</small></div><svg class="bar">"#,
            Markup(label),
            counted.join(", ")
        )?;
        let mut x = 0.0;
        for ((name, paint), count) in given() {
            let width = 100.0 * *count as f64 / total as f64;
            write!(
                out,
                r#"<rect {paint} x="{x:.2}%" width="{width:.2}%" height="100%"><title>{count} {name}</title></rect>"#
            )?;
            if width >= CHARACTER * name.0.chars().count() as f64 {
                write!(out, r#"<text x="{:.2}%" y="50%">{name}</text>"#, x + width / 2.0)?;
            }
            x += width;
        }
        writeln!(out, "</svg>")?;
    }
    write!(out, r#"<ul class="legend">"#)?;
    for (index, (name, paint)) in parts.iter().enumerate() {
        let on_short_scale = (index + 1..=WHOLE_LEGEND).contains(&distribution.grades.len());
        if on_short_scale || rows.iter().any(|counts| counts.get(index) > Some(&0)) {
            write!(out, r#"<li><svg><rect {paint} width="100%" height="100%" rx="2"/></svg>{name}</li>"#)?;
        }
    }
    writeln!(out, "</ul></div>")
}
