//! What the factors do to a criterion, as it is saved.

use serde::{Deserialize, Serialize};

use super::{MOST_LISTED, SavedRange};
use crate::analysis::{Analysis, Contrast, Estimate, Measure, Standing, TermTest};
use crate::report::effects;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct EffectsSummary {
    pub criterion: String,
    /// What the figures are of, in words. `None` if nothing could be compared.
    pub measure: Option<String>,
    /// Whether they are shares, and not mean grades.
    pub shares: bool,
    pub formula: Option<String>,
    pub tests: Vec<TestSummary>,
    pub contrasts: Vec<ContrastSummary>,
    pub standings: Vec<StandingSummary>,
    pub sentences: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct TestSummary {
    pub term: String,
    pub p_value: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct ContrastSummary {
    pub factor: String,
    pub from: String,
    pub to: String,
    pub difference: f64,
    pub interval: SavedRange,
    pub adjusted_p_value: f64,
    /// Whether a claim on the same change has bounds that point another way, and are the ones to read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overruled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct StandingSummary {
    pub configuration: String,
    pub quality: f64,
    pub interval: SavedRange,
    pub could_be_best: bool,
    pub cost: Option<f64>,
    pub seconds: Option<f64>,
    pub on_frontier: Option<bool>,
}

impl EffectsSummary {
    pub fn of(analysis: &Analysis) -> Self {
        let fit = analysis.fit.as_ref().ok();
        let interval = |estimate: Estimate| SavedRange::new(estimate.lower, estimate.upper);
        let tested = |test: &TermTest| TestSummary { term: test.term.clone(), p_value: test.p_value };
        let contrasted = |contrast: &Contrast| ContrastSummary {
            factor: contrast.factor.clone(),
            from: contrast.from.clone(),
            to: contrast.to.clone(),
            difference: contrast.difference.value,
            interval: interval(contrast.difference),
            adjusted_p_value: contrast.adjusted_p_value,
            overruled: analysis.factors.iter().any(|effect| effect.overruled.contains(contrast)),
        };
        let placed = |standing: &Standing| StandingSummary {
            configuration: standing.configuration.to_string(),
            quality: standing.quality.value,
            interval: interval(standing.quality),
            could_be_best: standing.could_be_best,
            cost: standing.cost,
            seconds: standing.latency.map(|latency| latency.as_secs_f64()),
            on_frontier: standing.on_frontier,
        };
        Self {
            criterion: analysis.criterion.clone(),
            measure: fit.and_then(effects::measure),
            shares: fit.is_some_and(|fit| fit.measure != Measure::Mean),
            formula: fit.map(|fit| fit.formula.clone()),
            tests: fit.iter().flat_map(|fit| &fit.tests).map(tested).collect(),
            contrasts: fit.iter().flat_map(|fit| &fit.contrasts).take(MOST_LISTED).map(contrasted).collect(),
            standings: analysis.standings.iter().map(placed).collect(),
            sentences: effects::sentences(analysis),
        }
    }
}
