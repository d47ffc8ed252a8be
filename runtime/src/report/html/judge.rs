//! What the probes did to the judge's grades.

use super::Tone;
use super::chart::{Chart, ChartRow};
use crate::report::saved::ProbeSummary;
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
                let chart = Chart { rows: vec![row], line: Some(0.0), ..Chart::default() };
                charts.push(ProbeChart { criterion, measure, chart });
            }
        }
    }
    charts
}
