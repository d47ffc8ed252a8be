//! What the factors do, and each configuration's quality against what it spends.

use std::borrow::Borrow;

use super::Tone;
use super::chart::{Axis, Chart, ChartRow};
use crate::analysis::ALPHA;
use crate::report::Summary;
use crate::report::effects::short;
use crate::report::plain::Quantity;
use crate::report::saved::{ContrastSummary, EffectsSummary, SavedRange, StandingSummary};
use crate::sorting::Sorting;

pub(super) const MOST_ROWS: usize = 24;

pub(super) fn chart(effects: &EffectsSummary) -> Chart {
    let rows = effects.contrasts.iter().take(MOST_ROWS).map(|contrast| ChartRow {
        label: format!("{}: {} → {}", contrast.factor, contrast.from, contrast.to),
        caption: change(contrast, effects.shares),
        tone: if contrast.adjusted_p_value < ALPHA { Tone::Plain } else { Tone::Faint },
        estimate: Some(SavedRange::new(contrast.difference, contrast.difference)),
        interval: (!contrast.overruled).then_some(contrast.interval),
    });
    let quantity = if effects.shares { Quantity::ChangeOfShare } else { Quantity::ChangeOfNumber };
    Chart { rows: rows.collect(), line: Some(0.0), wanted_above: None, quantity }
}

fn change(contrast: &ContrastSummary, shares: bool) -> String {
    let (scale, decimals, noun) = if shares { (100.0, 1, " points") } else { (1.0, 2, "") };
    let (low, high) = contrast.interval.ends().into_inner();
    let [value, low, high] =
        [contrast.difference, low, high].map(|figure| format!("{:+.decimals$}", figure * scale + 0.0));
    if contrast.overruled {
        format!("{value}{noun} (see the claim)")
    } else {
        format!("{value}{noun} ({low} to {high})")
    }
}

/// One criterion's quality against the cost of a trial, or else against its time.
pub(super) struct CostChart<'a> {
    pub effects: &'a EffectsSummary,
    pub measure: &'a str,
    pub title: &'static str,
    pub standings: Vec<&'a StandingSummary>,
    pub across: Axis,
    pub up: Axis,
    spent: fn(&StandingSummary) -> Option<f64>,
}

pub(super) fn cost_charts(summary: &Summary) -> Vec<CostChart<'_>> {
    summary.effects.iter().filter_map(CostChart::of).collect()
}

impl<'a> CostChart<'a> {
    fn of(effects: &'a EffectsSummary) -> Option<Self> {
        let mut standings: Vec<&StandingSummary> = effects.standings.iter().collect();
        let (title, spent): (_, fn(&StandingSummary) -> Option<f64>) = match () {
            _ if standings.iter().any(|it| it.cost > Some(0.0)) => ("cost of a trial", |it| it.cost),
            _ if standings.iter().any(|it| it.seconds > Some(0.0)) => ("seconds in a trial", |it| it.seconds),
            _ => return None,
        };
        // The unbeaten ones come first, so that they are among those shown.
        standings.order_by(|left, right| {
            right.on_frontier.cmp(&left.on_frontier).then(right.quality.total_cmp(&left.quality))
        });
        standings.truncate(MOST_ROWS);
        let across = Axis::over(Quantity::Number, standings.iter().filter_map(|it| spent(it)).chain([0.0]));
        let quantity = if effects.shares { Quantity::Share } else { Quantity::Number };
        let up = Axis::over(
            quantity,
            standings.iter().flat_map(|it| [it.interval.low, it.interval.high]).flatten(),
        );
        Some(Self { effects, measure: effects.measure.as_deref()?, title, standings, across, up, spent })
    }

    pub fn quality(&self, standing: &StandingSummary) -> String {
        self.up.quantity.cell(SavedRange::new(standing.quality, standing.quality))
    }

    pub fn x(&self, standing: &StandingSummary) -> Option<f64> {
        (self.spent)(standing).map(|spent| self.across.place(spent))
    }

    pub fn y(&self, quality: impl Borrow<f64>) -> String {
        format!("{:.2}", 100.0 - self.up.place(quality))
    }
}

pub(super) fn amount(amount: &Option<f64>) -> String {
    amount.map_or("unknown".to_owned(), short)
}
