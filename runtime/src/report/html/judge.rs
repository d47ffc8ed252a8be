//! Charts of the judge: what the probes did to its grades, and how its rivals compare.

use std::borrow::Borrow;

use super::Tone;
use super::chart::{Chart, ChartRow};
use crate::audit::is_an_error_rate;
use crate::report::plain::Quantity;
use crate::report::saved::{ProbeSummary, RivalrySummary};
use crate::report::text::counted;

/// The shifts of one criterion's measure, with a row for each probe.
pub(super) struct ProbeChart<'a> {
    pub criterion: &'a str,
    pub measure: &'a str,
    pub chart: Chart,
}

pub(super) fn probe_charts(probes: &[ProbeSummary]) -> Vec<ProbeChart<'_>> {
    let mut charts: Vec<ProbeChart<'_>> = Vec::new();
    for probe in probes {
        for shift in &probe.shifts {
            let (criterion, measure) = (shift.criterion.as_str(), shift.measure.as_str());
            let alarm = shift.alarm.as_ref().map(|alarm| format!(": {alarm}")).unwrap_or_default();
            let row = ChartRow {
                label: format!("{} ({})", probe.name, probe.expected),
                caption: format!("{}, on {}{alarm}", shift.shift, counted(probe.cases, "case")),
                tone: if shift.alarm.is_some() { Tone::Bad } else { Tone::Faint },
                estimate: Some(shift.shift.estimate),
                interval: shift.shift.interval,
            };
            if let Some(known) =
                charts.iter_mut().find(|it| (it.criterion, it.measure) == (criterion, measure))
            {
                known.chart.rows.push(row);
            } else {
                let chart = Chart {
                    rows: vec![row],
                    line: Some(0.0),
                    wanted_above: None,
                    quantity: Quantity::ChangeOfNumber,
                };
                charts.push(ProbeChart { criterion, measure, chart });
            }
        }
    }
    charts
}

/// Each other judge's difference from the first, by the yardstick at this position, against the margin.
pub(super) fn rival_chart(rivalry: &RivalrySummary, position: impl Borrow<usize>) -> Chart {
    let (position, yardstick) = (*position.borrow(), &rivalry.yardsticks[*position.borrow()]);
    let rows = rivalry.judges.iter().filter_map(|judge| {
        let [_, difference] = judge.figures(position);
        let difference = difference?;
        Some(ChartRow {
            label: judge.name.clone(),
            caption: format!("{difference}: {}", yardstick.word(difference)),
            tone: yardstick
                .is_better(difference)
                .map_or(Tone::Faint, |is| if is { Tone::Good } else { Tone::Bad }),
            estimate: Some(difference.estimate),
            interval: difference.interval,
        })
    });
    let wants_more = !is_an_error_rate(yardstick.metric);
    let line = if wants_more { -yardstick.margin } else { yardstick.margin };
    Chart {
        rows: rows.collect(),
        line: Some(line),
        wanted_above: Some(wants_more),
        quantity: Quantity::ChangeOfNumber,
    }
}
