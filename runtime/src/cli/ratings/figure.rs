//! An estimate with its interval, as the commands give it.

use clap::Args;
use serde::Serialize;

use crate::audit::Measured;
use crate::stats::Interval;

#[derive(Args, Clone, Copy, Serialize)]
#[serde(transparent)]
pub(super) struct Confidence {
    /// The confidence of each two-sided interval
    #[arg(long, value_name = "SHARE", default_value = "0.95", value_parser = share)]
    confidence: f64,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.5..=0.9999).contains(share)).ok_or("use a share from 0.5 to 0.9999")
}

impl Confidence {
    /// The confidence of each end by itself.
    pub fn one_sided(self) -> f64 {
        (1.0 + self.confidence) / 2.0
    }

    pub fn heading(self) -> String {
        format!("{}% interval", (self.confidence * 1e4).round() / 100.0)
    }
}

#[derive(Serialize)]
pub(super) struct Figure {
    /// `None` where unscored judgments leave it anywhere in `range`.
    estimate: Option<f64>,
    range: [f64; 2],
    interval: Option<[f64; 2]>,
}

impl From<Measured> for Figure {
    fn from(Measured { estimate, interval }: Measured) -> Self {
        let (least, most) = estimate.into_inner();
        Self {
            estimate: (most - least < 1e-12).then_some(least),
            range: [least, most],
            interval: ends(interval),
        }
    }
}

impl Figure {
    /// The estimate and the interval, for a table.
    pub fn cells(&self) -> [String; 2] {
        [self.estimate.map_or_else(|| span(Some(self.range)), decimal), span(self.interval)]
    }
}

pub(super) fn ends(interval: Option<Interval>) -> Option<[f64; 2]> {
    interval.map(|Interval { lower, upper }| [lower, upper])
}

pub(super) fn decimal(value: f64) -> String {
    format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0)
}

pub(super) fn span(ends: Option<[f64; 2]>) -> String {
    ends.map_or("none".to_owned(), |[lower, upper]| format!("{} to {}", decimal(lower), decimal(upper)))
}
