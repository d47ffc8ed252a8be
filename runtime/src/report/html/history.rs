//! A measure over a baseline's accepts, as a line that breaks where the judge changed.

use super::chart::Axis;
use crate::gate::Trend;
use crate::report::plain::Quantity;
use crate::report::trend::{Series, figure};

const MOST_CHARTS: usize = 12;

pub(super) struct TrendChart {
    pub name: String,
    /// Its latest figure, and the first that compares with it.
    pub course: String,
    /// The labels of the first and the last snapshot.
    pub first: String,
    pub last: String,
    pub axis: Axis,
    pub dots: Vec<Dot>,
    /// Where the judge changed.
    pub breaks: Vec<f64>,
}

/// Places are percentages from the top left.
pub(super) struct Dot {
    pub x: f64,
    pub y: f64,
    /// The ends of its range, which differ where grades are missing.
    pub ends: [f64; 2],
    /// The dot before it, if the two compare.
    pub from: Option<(f64, f64)>,
    pub is_now: bool,
    pub caption: String,
}

pub(super) struct TrendRow {
    pub follows_a_break: bool,
    pub cells: Vec<String>,
}

pub(super) fn charts(trend: &Trend) -> Vec<TrendChart> {
    let (breaks, labels) = (trend.breaks(), trend.labels());
    let across = |position: f64| (1e4 * (position + 0.5) / labels.len() as f64).round() / 100.0;
    let chart = |Series { name, readings }: Series<'_>| {
        let quantity = if name.starts_with("share(") { Quantity::Share } else { Quantity::Number };
        let axis =
            Axis::over(quantity, readings.iter().flatten().flat_map(|reading| [reading.low, reading.high]));
        let down = |value: f64| (1e4 - 100.0 * axis.place(value)).round() / 100.0;
        let since = breaks.iter().rposition(|is_break| *is_break).unwrap_or(0);
        let mut comparable =
            readings.iter().zip(&labels).skip(since).filter(|(reading, _)| reading.is_some());
        let ends = [comparable.next(), comparable.next_back()].into_iter().flatten();
        let course: Vec<String> =
            ends.map(|(reading, label)| format!("{} ({label})", figure(*reading))).collect();
        let (mut dots, mut last) = (Vec::new(), None);
        for (position, reading) in readings.into_iter().enumerate() {
            let from = last.take().filter(|_| !breaks[position]);
            let Some(reading) = reading else { continue };
            let (x, y) = (across(position as f64), down(reading.low.midpoint(reading.high)));
            last = Some((x, y));
            dots.push(Dot {
                x,
                y,
                ends: [reading.low, reading.high].map(down),
                from,
                is_now: position == trend.accepts.len(),
                caption: format!("{}: {}", labels[position], figure(Some(reading))),
            });
        }
        let broken = (0..labels.len()).filter(|position| breaks[*position]);
        TrendChart {
            course: course.join(" → "),
            first: labels.first().cloned().unwrap_or_default(),
            last: labels.last().cloned().unwrap_or_default(),
            name,
            axis,
            dots,
            breaks: broken.map(|position| across(position as f64 - 0.5)).collect(),
        }
    };
    trend.series().into_iter().take(MOST_CHARTS).map(chart).collect()
}

/// The headings, and a row for each snapshot.
pub(super) fn table(trend: &Trend) -> (Vec<String>, Vec<TrendRow>) {
    let (headings, rows) = trend.cells();
    let rows = rows.into_iter().zip(trend.breaks());
    (headings, rows.map(|(cells, follows_a_break)| TrendRow { follows_a_break, cells }).collect())
}
