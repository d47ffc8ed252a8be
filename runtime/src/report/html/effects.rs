//! What the factors do, and each configuration's quality against what it spends.

use std::io::{self, Write};

use super::chart::{Axis, Chart, Row};
use super::{list, more};
use crate::analysis::ALPHA;
use crate::report::Summary;
use crate::report::effects::short;
use crate::report::saved::{Effects, Placed, Span};
use crate::report::text::Markup;
use crate::run::Run;

const MOST_ROWS: usize = 24;

pub(super) fn write(out: &mut Vec<u8>, summary: &Summary, _: &Run) -> io::Result<()> {
    for effects in &summary.effects {
        write!(out, "<article><h3>{}</h3>", Markup(&effects.criterion))?;
        if let Some(measure) = &effects.measure {
            write!(
                out,
                r#"<p class="quiet">The change in the predicted {}, with 95% intervals.</p>"#,
                Markup(measure)
            )?;
        }
        let rows = effects.contrasts.iter().take(MOST_ROWS).map(|contrast| Row {
            label: format!("{}: {} → {}", contrast.factor, contrast.from, contrast.to),
            caption: change(contrast.difference, contrast.interval, effects.shares),
            tone: if contrast.adjusted_p_value < ALPHA { "plain" } else { "faint" },
            estimate: Some(Span::new(contrast.difference, contrast.difference)),
            interval: Some(contrast.interval),
        });
        Chart { rows: rows.collect(), line: Some(0.0), wanted_above: None, shares: effects.shares }
            .write(out)?;
        more(out, effects.contrasts.len(), MOST_ROWS)?;
        list(out, &effects.sentences)?;
        writeln!(out, "</article>")?;
    }
    Ok(())
}

fn change(value: f64, interval: Span, shares: bool) -> String {
    let (scale, decimals, noun) = if shares { (100.0, 1, " points") } else { (1.0, 2, "") };
    let (low, high) = interval.ends().into_inner();
    let [value, low, high] = [value, low, high].map(|figure| format!("{:+.decimals$}", figure * scale + 0.0));
    format!("{value}{noun} ({low} to {high})")
}

pub(super) fn against_cost(out: &mut Vec<u8>, summary: &Summary, _: &Run) -> io::Result<()> {
    for effects in &summary.effects {
        let Some(measure) = &effects.measure else { continue };
        let mut standings: Vec<&Placed> = effects.standings.iter().collect();
        let (title, spent): (_, fn(&Placed) -> Option<f64>) = match () {
            _ if standings.iter().any(|it| it.cost > Some(0.0)) => ("cost of a trial", |it| it.cost),
            _ if standings.iter().any(|it| it.seconds > Some(0.0)) => ("seconds in a trial", |it| it.seconds),
            _ => continue,
        };
        // The unbeaten ones come first, so that they are among those shown.
        standings.sort_by(|left, right| {
            right.on_frontier.cmp(&left.on_frontier).then(right.quality.total_cmp(&left.quality))
        });
        standings.truncate(MOST_ROWS);
        if out.is_empty() {
            let key = "A point is filled if no other is as good, as cheap and as fast. The judge's cost is left out.";
            write!(out, r#"<p class="quiet">{key}</p>"#)?;
        }
        write!(
            out,
            r#"<article><h3>{}</h3><p class="quiet">The predicted {}, with 95% intervals.</p><div class="pair">"#,
            Markup(&effects.criterion),
            Markup(measure)
        )?;
        scatter(out, effects, &standings, title, spent)?;
        table(out, effects, &standings)?;
        write!(out, "</div>")?;
        more(out, effects.standings.len(), MOST_ROWS)?;
        writeln!(out, "</article>")?;
    }
    Ok(())
}

fn scatter(
    out: &mut impl Write,
    effects: &Effects,
    standings: &[&Placed],
    title: &str,
    spent: fn(&Placed) -> Option<f64>,
) -> io::Result<()> {
    let across = Axis::over(standings.iter().filter_map(|it| spent(it)).chain([0.0]));
    let up = Axis::over(standings.iter().flat_map(|it| [it.interval.low, it.interval.high]).flatten());
    write!(out, r#"<figure><svg class="scatter" aria-hidden="true">"#)?;
    for (place, label) in up.ticks(effects.shares) {
        let y = 100.0 - place;
        write!(out, r#"<line class="grid" x2="100%" y1="{y:.2}%" y2="{y:.2}%"/>"#)?;
        write!(out, r#"<text class="up" x="-12" y="{y:.2}%">{label}</text>"#)?;
    }
    for (x, label) in across.ticks(false) {
        write!(out, r#"<text x="{x:.2}%" y="100%" dy="20">{label}</text>"#)?;
    }
    // The first is drawn last, on top.
    for (index, standing) in standings.iter().enumerate().rev() {
        let Some(x) = spent(standing).map(|spent| across.place(spent)) else { continue };
        let (low, high) = standing.interval.ends().into_inner();
        let [low, y, high] = [low, standing.quality, high].map(|value| 100.0 - up.place(value));
        let class = if standing.on_frontier == Some(true) { "plain unbeaten" } else { "faint" };
        write!(
            out,
            r#"<g class="{class}"><line x1="{x:.2}%" x2="{x:.2}%" y1="{low:.2}%" y2="{high:.2}%"/><circle cx="{x:.2}%" cy="{y:.2}%" r="9"/><text x="{x:.2}%" y="{y:.2}%">{}</text></g>"#,
            index + 1
        )?;
    }
    writeln!(out, "</svg><figcaption>{title}</figcaption></figure>")
}

fn table(out: &mut impl Write, effects: &Effects, standings: &[&Placed]) -> io::Result<()> {
    write!(out, r#"<div class="scroll"><table><tr><th>configuration<th>quality<th>cost<th>seconds"#)?;
    for (number, standing) in (1..).zip(standings) {
        let quality = match effects.shares {
            true => format!("{:.0}%", 100.0 * standing.quality),
            false => format!("{:.2}", standing.quality),
        };
        let [cost, seconds] =
            [standing.cost, standing.seconds].map(|it| it.map_or("unknown".to_owned(), short));
        let name = Markup(&standing.configuration);
        write!(
            out,
            r#"<tr><td><span class="quiet">{number}.</span>&nbsp;{name}<td>{quality}<td>{cost}<td>{seconds}"#
        )?;
    }
    writeln!(out, "</table></div>")
}
