//! Fits a formula to a table.

use gradus_core::suggestion;
use serde::Serialize;

use super::fitters::means;
use super::fitting::Fitting;
use super::formula::Formula;
use super::frame::Frame;
use super::matrix::Matrix;
use super::{Basis, Diagnosis, Fit, Measure, Method, Ratings};
use crate::{Error, ErrorKind};

const VERSION: u32 = 1;
const MOST_NODES: usize = 100;

/// The kind of grade, which picks the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// Ordered categories: a cumulative logit model, as R's `clmm` fits.
    Ordinal,
    /// True or false: a logistic model, as `glmer` fits.
    Binary,
    /// Numbers: a linear model by REML, as `lmer` fits.
    Numeric,
}

/// The choices in a fit. A [`Family`] converts into its defaults.
#[derive(Clone, Debug)]
#[must_use]
pub struct FitOptions {
    pub(super) family: Family,
    pub(super) nodes: Option<usize>,
    at_least: Option<String>,
    /// Whether conclusions matter more than agreeing with R: a model that would not be trusted is not fitted.
    pub(super) cautious: bool,
    /// A factor to adjust for, which is no part of a configuration.
    pub(super) block: Option<String>,
    /// Whether the table's own averages are stated even if the design is not balanced.
    pub(super) always_tabled: bool,
    pub(super) most_operations: usize,
}

impl From<Family> for FitOptions {
    fn from(family: Family) -> Self {
        Self::new(family)
    }
}

impl FitOptions {
    /// The defaults for this kind of grade.
    pub fn new(family: Family) -> Self {
        Self {
            family,
            nodes: None,
            at_least: None,
            cautious: false,
            block: None,
            always_tabled: false,
            most_operations: usize::MAX,
        }
    }

    /// Integrates the one random term by adaptive quadrature. One node is the Laplace approximation.
    pub fn quadrature(self, nodes: usize) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// Predicts the share of ordinal grades that are this one or higher. By default, and when all are or none is,
    /// the grade that divides the ratings most evenly is used.
    pub fn at_least(self, grade: impl ToString) -> Self {
        Self { at_least: Some(grade.to_string()), ..self }
    }

    /// For results that are read beside a table of the grades, and must not contradict it even where it has gaps.
    pub(crate) fn beside_table(self) -> Self {
        Self { always_tabled: true, ..self }
    }

    /// Gives up on a model that would take about this many operations.
    pub(crate) fn within(self, most_operations: usize) -> Self {
        Self { most_operations, ..self }
    }

    fn method(&self, formula: &Formula) -> Result<Method, Error> {
        let refuse = |message: &str| Err(Error::new(ErrorKind::Setting, message));
        match (self.family, self.nodes.unwrap_or(1)) {
            (Family::Numeric, 1) => Ok(Method::Reml),
            (Family::Numeric, _) => refuse("a numeric grade's likelihood is exact; leave out the quadrature"),
            (_, 1) => Ok(Method::Laplace),
            (_, nodes) if !(1..=MOST_NODES).contains(&nodes) => {
                refuse(&format!("quadrature takes from 1 to {MOST_NODES} nodes; try 15"))
            }
            (_, nodes) if formula.groups.len() == 1 => Ok(Method::Quadrature(nodes)),
            _ => refuse(
                "quadrature needs exactly one random term; leave it out to use the Laplace approximation",
            ),
        }
    }
}

impl Ratings {
    /// Fits a model written as in R, such as `grade ~ a * b + (1|case) + (1|case:a)`.
    ///
    /// An error is a mistake in the formula or the table. Data that defeats the model gives a [`Diagnosis`].
    pub fn fit(&self, formula: &str, options: impl Into<FitOptions>) -> Result<Fit, Error> {
        let (options, parsed) = (options.into(), Formula::parse(formula)?);
        let method = options.method(&parsed)?;
        let frame = Frame::new(self, &parsed, options.family)?;
        let matrix = Matrix::new(&frame).map_err(|excess| {
            self.refuse(&format!(
                "the factors have too many levels: {excess}; every factor is read as categories, so make one \
                 with many levels a random term, as in `(1|case)`"
            ))
        })?;
        let cut = self.cut(&parsed, &frame, &options)?;
        let mut fit = Fit {
            version: VERSION,
            formula: formula.to_owned(),
            family: options.family,
            method,
            ratings: frame.ratings(),
            missing: frame.missing,
            units: frame.units.count,
            diagnoses: frame.diagnoses.iter().cloned().chain(matrix.diagnosis(&frame)).collect(),
            log_likelihood: None,
            coefficients: Vec::new(),
            deviations: Vec::new(),
            basis: Basis::Nothing,
            measure: match options.family {
                Family::Ordinal => Measure::ShareAtLeast(frame.labels[cut].clone()),
                Family::Binary => Measure::ShareTrue,
                Family::Numeric => Measure::Mean,
            },
            tests: Vec::new(),
            contrasts: Vec::new(),
            predictions: Vec::new(),
            shape_tests: Vec::new(),
            cuts: Vec::new(),
        };
        if let [grade] = &frame.labels[..] {
            fit.diagnoses.push(Diagnosis::ConstantGrade { grade: grade.clone() });
        } else {
            let freedom = matrix.freedom(&frame);
            Fitting { frame: &frame, matrix: &matrix, options: &options, cut, freedom }.complete(&mut fit);
        }
        Ok(fit)
    }

    /// The columns that a formula names, with the grade's first.
    #[cfg(feature = "cli")]
    pub(crate) fn columns_of(formula: &str) -> Result<Vec<String>, Error> {
        let Formula { grade, factors, groups, .. } = Formula::parse(formula)?;
        let mut seen = std::collections::HashSet::new();
        let names = [grade].into_iter().chain(factors).chain(groups.into_iter().flatten());
        Ok(names.filter(|name| seen.insert(name.clone())).collect())
    }

    /// The position, among the grades that occur, of the lowest that counts towards the share.
    fn cut(&self, formula: &Formula, frame: &Frame, options: &FitOptions) -> Result<usize, Error> {
        let mut asked = None;
        if let Some(grade) = &options.at_least {
            let column = self.get(&formula.grade)?;
            let position =
                column.labels.iter().position(|label| label == grade).map(|position| position as f64);
            let value = if column.declared { position } else { grade.parse().ok() };
            let value: f64 = value.filter(|_| options.family == Family::Ordinal).ok_or_else(|| {
                let repair = match options.family {
                    Family::Ordinal => suggestion(grade, &frame.labels),
                    _ => "leave `at_least` out".to_owned(),
                };
                Error::new(ErrorKind::Setting, format!("`{grade}` is not an ordinal grade here; {repair}"))
            })?;
            asked = Some(frame.values.partition_point(|other| *other < value));
        }
        let (cuts, ranks, counts) = (1..frame.grades.count, means::mid_ranks(frame), frame.grades.sizes());
        let unevenness =
            |cut: &usize| (ranks[*cut] - counts[*cut] / (2 * frame.ratings()) as f64 - 0.5).abs();
        let evenest = || cuts.clone().min_by(|left, right| unevenness(left).total_cmp(&unevenness(right)));
        Ok(asked.filter(|cut| cuts.contains(cut)).or_else(evenest).unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_beyond_the_limit_gives_way_to_case_means() {
        let table = Ratings::new().column("grade", (0..80).map(|row| row * row % 11)).unwrap();
        let table = table.column("a", (0..80).map(|row| row % 2)).unwrap();
        let table = table.column("case", (0..80).map(|row| row / 2)).unwrap();
        let fit = |limit| {
            table.fit("grade ~ a + (1|case)", FitOptions::new(Family::Numeric).within(limit)).unwrap()
        };
        let (whole, limited) = (fit(usize::MAX), fit(100));
        assert_eq!((whole.basis, limited.basis), (Basis::Model, Basis::CaseMeans));
        assert_eq!(limited.diagnoses, [Diagnosis::TooLarge]);
        assert!((whole.contrasts[0].difference.value - limited.contrasts[0].difference.value).abs() < 1e-9);
    }
}
