//! Fits a formula to a table, and decides how far the model can be trusted.

use gradus_core::suggestion;
use serde::Serialize;

use super::effects::{Effects, Outcome};
use super::estimates::{Estimates, Wald};
use super::fitters::{Layout, linear, logit, means};
use super::formula::Formula;
use super::frame::Frame;
use super::matrix::Matrix;
use super::partition::Partition;
use super::solve::minimise::Failure;
use super::{ALPHA, Basis, Coefficient, Deviation, Diagnosis, Fit, Measure, Method, Ratings};
use crate::{Error, ErrorKind};

const VERSION: u32 = 1;
const MOST_NODES: usize = 100;
/// With fewer units than this, variances are too poorly known for Wald tests.
const FEW_UNITS: usize = 10;
/// With fewer than this, even units that all agree could do so by chance more than 5% of the time.
const FEWEST_UNITS: usize = 6;
/// With more spread than this, in log-odds, the likelihood's approximations fail.
const LARGEST_TRUSTED_SPREAD: f64 = 6.0;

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
    most_operations: usize,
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
        let matrix = Matrix::new(&frame).ok_or_else(|| {
            self.refuse(
                "the factors have too many levels; every factor is read as categories, so make one with \
                 many levels a random term, as in `(1|case)`",
            )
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

struct Fitting<'a> {
    frame: &'a Frame,
    matrix: &'a Matrix,
    options: &'a FitOptions,
    cut: usize,
    freedom: usize,
}

impl Fitting<'_> {
    fn complete(&self, fit: &mut Fit) {
        let Self { frame, matrix, options, .. } = *self;
        let mut doubts = Vec::new();
        if self.freedom + 1 < FEW_UNITS {
            let few = Diagnosis::TooFewCases { units: frame.units.count };
            // Satterthwaite's degrees of freedom allow for few units, if the grades are near normal.
            let is_allowed_for = options.family == Family::Numeric && !options.cautious && self.freedom > 0;
            if is_allowed_for { fit.diagnoses.push(few) } else { doubts.push(few) }
        }
        if repeats_are_near_identical(frame) {
            doubts.push(Diagnosis::NearIdenticalRepeats);
        }
        let mut model = None;
        if doubts.is_empty() || !options.cautious {
            match self.model(fit) {
                Ok(found) => model = Some(found),
                Err(Diagnosis::ExtremeVariance) if doubts.contains(&Diagnosis::NearIdenticalRepeats) => {}
                Err(doubt) => doubts.push(doubt),
            }
        }
        let chosen = match model.filter(|_| doubts.is_empty()) {
            Some(model) => Some((Basis::Model, model)),
            None => {
                fit.coefficients.iter_mut().for_each(|it| (it.p_value, it.interval) = (None, None));
                self.case_means().map(|means| (Basis::CaseMeans, means))
            }
        };
        fit.diagnoses.extend(doubts);
        let Some((basis, (estimates, outcome))) = chosen else { return };
        let effects = Effects { frame, matrix, estimates, outcome };
        let block = frame.factors.iter().position(|factor| Some(&factor.name) == options.block.as_ref());
        fit.basis = basis;
        fit.tests = effects.tests();
        fit.contrasts = (0..frame.factors.len()).flat_map(|factor| effects.contrasts(factor)).collect();
        fit.predictions = effects.predictions(block);
    }

    /// Fits the model into `fit`. An error says why it cannot be trusted, whether or not it was fitted.
    fn model(&self, fit: &mut Fit) -> Result<(Estimates, Outcome), Diagnosis> {
        let Self { frame, matrix, options, .. } = *self;
        let failed = |failure| match failure {
            Failure::RanAway => Diagnosis::ExtremeVariance,
            Failure::NotConverged => Diagnosis::NotConverged,
        };
        let layout = self.affordable_layout().ok_or(Diagnosis::TooLarge)?;
        if options.family == Family::Numeric {
            let fitted = linear::fit(frame, matrix, &layout).map_err(failed)?;
            self.record(fit, &fitted.estimates, fitted.log_likelihood, &fitted.deviations)?;
            fit.deviations.push(Deviation {
                group: "Residual".into(),
                levels: fit.ratings,
                sd: fitted.residual,
            });
            return Ok((fitted.estimates, Outcome::Mean));
        }
        let start = logit::start(frame, matrix).ok_or(Diagnosis::Separation)?;
        let fitted =
            logit::fit(frame, matrix, &layout, &start, options.nodes.unwrap_or(1)).map_err(failed)?;
        let freedom = self.freedom.max(1) as f64;
        let estimates = fitted.estimates(self.cut, freedom);
        self.record(fit, &estimates, fitted.log_likelihood(), &fitted.deviations)?;
        if options.family == Family::Ordinal {
            let named = frame.labels.windows(2).zip(fitted.thresholds());
            let thresholds = named
                .map(|(pair, (value, error))| coefficient(pair.join("|"), Wald { value, error, freedom }));
            fit.coefficients.splice(..1, thresholds);
        }
        if fitted.spread() > LARGEST_TRUSTED_SPREAD {
            return Err(Diagnosis::ExtremeVariance);
        }
        Ok((estimates, Outcome::LogOdds))
    }

    fn affordable_layout(&self) -> Option<Layout> {
        let Self { frame, matrix, options, .. } = *self;
        let thresholds = if options.family == Family::Numeric { 0 } else { frame.grades.count };
        let passes = 15 + thresholds + matrix.width() + frame.groups.len();
        let nodes = options.nodes.unwrap_or(1).div_ceil(4);
        // Laying out the ratings costs about as much as a few passes over them.
        (frame.ratings().saturating_mul(100) <= options.most_operations).then_some(())?;
        Layout::new(frame)
            .filter(|it| it.operations().saturating_mul(passes * nodes) <= options.most_operations)
    }

    fn record(
        &self,
        fit: &mut Fit,
        estimates: &Estimates,
        log_likelihood: f64,
        sds: &[f64],
    ) -> Result<(), Diagnosis> {
        let coefficients = self.matrix.columns.iter().enumerate().map(|(position, column)| {
            let alone: Vec<f64> = (0..=position).map(|other| f64::from(other == position)).collect();
            Some(coefficient(column.name(self.frame), estimates.along(&alone)?))
        });
        fit.coefficients = coefficients.collect::<Option<_>>().ok_or(Diagnosis::NotConverged)?;
        fit.log_likelihood = Some(log_likelihood);
        for (group, &sd) in self.frame.groups.iter().zip(sds) {
            fit.deviations.push(Deviation { group: group.name.clone(), levels: group.members.count, sd });
            fit.diagnoses.extend((sd == 0.0).then(|| Diagnosis::ZeroVariance { group: group.name.clone() }));
        }
        Ok(())
    }

    fn case_means(&self) -> Option<(Estimates, Outcome)> {
        let frame = self.frame;
        (self.freedom + 1 >= FEWEST_UNITS).then_some(())?;
        let of = |scores: &[f64]| means::fit(frame, self.matrix, scores, self.freedom as f64);
        if self.options.family == Family::Numeric {
            return Some((of(&frame.values)?, Outcome::Mean));
        }
        let counted: Vec<f64> = (0..frame.grades.count).map(|grade| f64::from(grade >= self.cut)).collect();
        Some((of(&means::mid_ranks(frame))?, Outcome::Share(Box::new(of(&counted)?))))
    }
}

fn coefficient(name: String, wald: Wald) -> Coefficient {
    let interval = wald.interval(ALPHA);
    Coefficient {
        name,
        estimate: wald.value,
        standard_error: wald.error,
        df: wald.freedom,
        p_value: Some(wald.p_value()),
        interval: Some(crate::stats::Interval { lower: interval.lower, upper: interval.upper }),
    }
}

/// Whether most ratings are repeated, and repeats differ under a tenth as often as others of their cell do.
fn repeats_are_near_identical(frame: &Frame) -> bool {
    let (repeated, within) = disagreement(&frame.sites, &frame.grades);
    let (_, expected) = disagreement(&frame.cells, &frame.grades);
    2.0 * repeated >= frame.ratings() as f64 && repeated * expected >= 5.0 && within < 0.1 * expected
}

/// How many ratings share their class, and the chance that another of the class has a different grade.
fn disagreement(classes: &Partition, grades: &Partition) -> (f64, f64) {
    let (alike, sizes) = (classes.cross(grades), classes.sizes());
    let (mut shared, mut differing) = (0.0, 0.0);
    for (rating, count) in alike.examples().into_iter().zip(alike.sizes()) {
        let size = sizes[classes.codes[rating] as usize];
        if size > 1.0 {
            shared += count;
            differing += count * (size - count) / (size - 1.0);
        }
    }
    (shared, differing / f64::max(shared, 1.0))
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
