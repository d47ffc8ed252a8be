//! What a fit found. Every number is finite, and every interval is two-sided at 95%.

use serde::Serialize;

use super::{ALPHA, Diagnosis, Family};
use crate::stats::Interval;

/// A fitted model, and what follows from it. Read [`diagnoses`](Self::diagnoses) first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The version of the serialised form.
    pub(crate) version: u32,
    /// The formula, as it was given.
    pub formula: String,
    /// The kind of grade.
    pub family: Family,
    /// How the likelihood is computed.
    pub method: Method,
    /// The rows that were used.
    pub ratings: usize,
    /// The rows that were left out because a cell was missing.
    pub missing: usize,
    /// The independent units: the levels of the largest random term that is nested in no other.
    pub units: usize,
    /// What is wrong, if anything is.
    pub diagnoses: Vec<Diagnosis>,
    /// The log-likelihood, which is the restricted one for numeric grades. `None` if the model was not fitted.
    pub log_likelihood: Option<f64>,
    /// The thresholds and fixed effects, under R's names. Empty if the model was not fitted.
    pub coefficients: Vec<Coefficient>,
    /// The random terms in the formula's order, and then `Residual` for numeric grades.
    pub deviations: Vec<Deviation>,
    /// What the tests, contrasts and predictions rest on.
    pub basis: Basis,
    /// What the contrasts and predictions are of.
    pub measure: Measure,
    /// A test of each factor and interaction that can be tested.
    pub tests: Vec<TermTest>,
    /// Each pair of levels of each factor.
    pub contrasts: Vec<Contrast>,
    /// Each combination of levels that occurs.
    pub predictions: Vec<Prediction>,
    /// For ordinal grades, a test of proportional odds for each factor that can have one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shape_tests: Vec<TermTest>,
    /// If the odds are not proportional, a binary fit for each cut of the scale, from the lowest. The contrasts and
    /// predictions above are then those of the measure's cut.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Fit>,
}

impl Fit {
    /// The test of proportional odds for this factor, if it found that they are not.
    pub(crate) fn shape_change(&self, factor: &str) -> Option<&TermTest> {
        let tests = &self.shape_tests;
        tests.iter().find(|test| test.term == factor && test.p_value * (tests.len() as f64) < ALPHA)
    }

    /// The coefficient with this name, such as `promptNew` or `1|2`.
    pub fn coefficient(&self, name: &str) -> Option<&Coefficient> {
        self.coefficients.iter().find(|coefficient| coefficient.name == name)
    }

    /// The standard deviation of the random term with this name, such as `case:prompt`.
    pub fn deviation(&self, group: &str) -> Option<f64> {
        self.deviations.iter().find(|deviation| deviation.group == group).map(|deviation| deviation.sd)
    }

    /// The test of the term with this name, such as `prompt` or `prompt:top_k`.
    pub fn test(&self, term: &str) -> Option<&TermTest> {
        self.tests.iter().find(|test| test.term == term)
    }
}

/// How a likelihood is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// The Laplace approximation.
    Laplace,
    /// Adaptive Gauss-Hermite quadrature with this many nodes.
    Quadrature(usize),
    /// Restricted maximum likelihood.
    Reml,
}

/// What a fit's comparisons rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The mixed model.
    Model,
    /// Each unit's average in each configuration, for a reason that is diagnosed. Ordinal grades are tested by rank.
    CaseMeans,
    /// Nothing can be compared, for a reason that is diagnosed.
    Nothing,
}

/// The quantity that is predicted, over all cases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The mean grade.
    Mean,
    /// The share of grades that are true.
    ShareTrue,
    /// The share of grades that are this one or higher.
    ShareAtLeast(String),
}

/// A value and its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The best estimate.
    pub value: f64,
    /// The interval's lower end.
    pub lower: f64,
    /// The interval's upper end.
    pub upper: f64,
}

impl Estimate {
    pub(super) fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { value: rising(self.value), lower: rising(self.lower), upper: rising(self.upper) }
    }
}

/// A threshold or a fixed effect. For ordinal and binary grades it is in log-odds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// R's name for it.
    pub name: String,
    /// Its value.
    pub estimate: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// Satterthwaite's degrees of freedom for numeric grades, and otherwise those of the units.
    pub df: f64,
    /// From the t distribution. `None` unless the fit's basis is the model.
    pub p_value: Option<f64>,
    /// `None` unless the fit's basis is the model.
    pub interval: Option<Interval>,
}

/// How much the levels of a random term differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deviation {
    /// The term's columns, joined by `:`.
    pub group: String,
    /// How many levels it has.
    pub levels: usize,
    /// The standard deviation, in log-odds or in the grade's own units.
    pub sd: f64,
}

/// An F test: of whether a factor or an interaction has any effect (Wald's, type II), or of proportional odds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermTest {
    /// The term's factors, joined by `:`.
    pub term: String,
    /// The F statistic.
    pub f: f64,
    /// How many coefficients are tested.
    pub numerator_df: usize,
    /// The denominator's degrees of freedom.
    pub denominator_df: f64,
    /// Not adjusted for the other terms.
    pub p_value: f64,
    /// The terms whose effects would show up as this one's.
    pub aliased_with: Vec<String>,
}

/// The effect of changing a factor from one level to another, averaged over the other factors.
///
/// In a study, and in any balanced table, the values are the plain averages of the grades.
/// The intervals of one factor's contrasts hold together, by Bonferroni's method.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The factor.
    pub factor: String,
    /// The earlier level.
    pub from: String,
    /// The later level.
    pub to: String,
    /// The fit's measure at the earlier level.
    pub from_value: f64,
    /// The fit's measure at the later level.
    pub to_value: f64,
    /// The change in the measure.
    pub difference: Estimate,
    /// What the odds of a higher grade on the same case are multiplied by. Only a logit model gives one, and only
    /// if the measure went the same way.
    pub odds_ratio: Option<Estimate>,
    /// For this pair alone.
    pub p_value: f64,
    /// Adjusted for all the factor's pairs, by Holm's method.
    pub adjusted_p_value: f64,
}

/// What to expect of one configuration.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// Each factor, with its level.
    pub levels: Vec<(String, String)>,
    /// The fit's measure.
    pub estimate: Estimate,
    /// Whether it cannot be told from the highest, allowing for the number of configurations.
    pub could_be_best: bool,
}
