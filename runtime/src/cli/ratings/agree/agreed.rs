//! What `gradus agree` answers.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Command;
use crate::audit::{Agreement, Metric};
use crate::cli::output::{Answer, write_notes};
use crate::cli::ratings::figure::{Confidence, Figure};
use crate::cli::ratings::grades::{Grades, Kind};
use crate::report::text::{brief, counted, safe, table};

const MOST_CONFUSED: usize = 16;

#[derive(Serialize)]
pub(super) struct Agreed {
    scale: Kind,
    levels: Vec<String>,
    raters: Vec<String>,
    judge: Option<String>,
    items: usize,
    units: usize,
    ratings: usize,
    missing: usize,
    confidence: Confidence,
    #[serde(serialize_with = "by_name")]
    metrics: Vec<(&'static str, Figure)>,
    /// By the first rater's level and then the others'. Only where one rater is first.
    confusion: Option<Vec<Vec<usize>>>,
    notes: Vec<String>,
}

fn by_name<S: Serializer>(metrics: &[(&'static str, Figure)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(metrics.iter().map(|(name, figure)| (name, figure)))
}

impl Agreed {
    pub fn new(
        command: &Command,
        agreement: &Agreement,
        raters: Vec<String>,
        ratings: usize,
        grades: Grades,
        mut notes: Vec<String>,
    ) -> Self {
        let has_sides = command.judge.is_some() || raters.len() == 2;
        // A correlation is between two sides.
        let suits = |metric: &Metric| has_sides || !matches!(metric, Metric::Spearman | Metric::Kendall);
        let named = Metric::ALL
            .iter()
            .copied()
            .filter(suits)
            .map(|metric| (metric.name(), agreement.measure(metric)));
        let pearson = has_sides.then(|| agreement.pearson()).flatten();
        let named = named.chain([("pearson", pearson), ("rmse", agreement.rmse())]);
        let metrics: Vec<_> = named.filter_map(|(name, measured)| Some((name, measured?.into()))).collect();
        if metrics.iter().all(|(name, _)| *name != Metric::Alpha.name()) {
            notes.push("The grades do not vary, so agreement beyond chance is undefined.".to_owned());
        }
        let confusion = (has_sides && (2..=MOST_CONFUSED).contains(&grades.levels.len()))
            .then(|| agreement.confusion().counts);
        Self {
            scale: command.scale,
            judge: command.judge.as_ref().and(raters.first().cloned()),
            items: agreement.items(),
            units: agreement.units(),
            missing: grades.values.iter().filter(|value| value.is_none()).count(),
            confidence: command.confidence,
            levels: grades.levels,
            raters,
            ratings,
            metrics,
            confusion,
            notes,
        }
    }

    fn meaning(&self, metric: &str) -> &'static str {
        match (metric, self.scale) {
            ("kappa", _) if self.judge.is_some() || self.raters.len() == 2 => " (Cohen's)",
            ("kappa", _) => " (Fleiss's)",
            ("weighted_kappa", _) => " (quadratic)",
            ("alpha", Kind::Ordinal) => " (Krippendorff's, ordinal)",
            ("alpha", Kind::Numeric) => " (Krippendorff's, interval)",
            ("alpha", _) => " (Krippendorff's, nominal)",
            ("icc", _) => " (one-way, single)",
            ("kendall", _) => " (tau-b)",
            _ => "",
        }
    }
}

impl Answer for Agreed {}

impl fmt::Display for Agreed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = match &self.judge {
            Some(judge) => format!("{} with {}", safe(judge), counted(self.raters.len() - 1, "other rater")),
            None => counted(self.raters.len(), "rater"),
        };
        let clusters = if self.units < self.items {
            format!(" in {}", counted(self.units, "cluster"))
        } else {
            String::new()
        };
        let (ratings, items) = (counted(self.ratings, "rating"), counted(self.items, "item"));
        writeln!(f, "Agreement of {who}: {ratings} of {items}{clusters}")?;
        writeln!(f, "  raters  {}", brief(&self.raters.join(", ")))?;
        if !self.levels.is_empty() {
            let between = if self.scale == Kind::Nominal { ", " } else { " < " };
            writeln!(f, "  levels  {}", brief(&self.levels.join(between)))?;
        }
        let mut rows = vec![vec!["metric".to_owned(), "estimate".to_owned(), self.confidence.heading()]];
        for (name, figure) in &self.metrics {
            rows.push([format!("{name}{}", self.meaning(name))].into_iter().chain(figure.cells()).collect());
        }
        writeln!(f)?;
        table(f, &rows)?;
        if let Some(counts) = &self.confusion {
            let others = if let [_, other] = &self.raters[..] { other } else { "the others" };
            let corner = safe(&format!("{} (down) and {others} (across)", self.raters[0]));
            let levels = || self.levels.iter().map(|level| brief(level));
            let mut rows = vec![[corner].into_iter().chain(levels()).collect()];
            for (level, counts) in levels().zip(counts) {
                rows.push(
                    [format!("  {level}")].into_iter().chain(counts.iter().map(usize::to_string)).collect(),
                );
            }
            writeln!(f)?;
            table(f, &rows)?;
        }
        write_notes(f, &self.notes)
    }
}
