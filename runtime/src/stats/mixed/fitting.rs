//! Fits the model, and decides how far it can be trusted.

use super::averages::{Averages, is_balanced};
use super::effects::{Effects, Outcome};
use super::estimates::{Estimates, Wald};
use super::fitters::{Layout, linear, logit, means};
use super::frame::Frame;
use super::matrix::Matrix;
use super::partition::Partition;
use super::solve::minimise::Failure;
use super::{
    ALPHA, Basis, Coefficient, Contrast, Deviation, Diagnosis, Family, Fit, FitOptions, Measure, shape,
};

/// With fewer units than this, variances are too poorly known for Wald tests.
const FEW_UNITS: usize = 10;
/// With fewer than this, even units that all agree could do so by chance more than 5% of the time.
const FEWEST_UNITS: usize = 6;
/// With more spread than this, in log-odds, the likelihood's approximations fail.
const LARGEST_TRUSTED_SPREAD: f64 = 6.0;
/// Where the model cannot say what the spread is, these give a curve like the logistic and one like the normal.
const POSSIBLE_SPREADS: [f64; 2] = [0.0, 4.0];

#[derive(Clone, Copy)]
pub(super) struct Fitting<'a> {
    pub frame: &'a Frame,
    pub matrix: &'a Matrix,
    pub options: &'a FitOptions,
    /// The position of the lowest grade that counts towards the share.
    pub cut: usize,
    pub freedom: usize,
}

impl Fitting<'_> {
    /// Fills in a fit that says only what was asked for.
    pub fn complete(&self, fit: &mut Fit) {
        let (frame, options, blank) = (self.frame, self.options, fit.clone());
        let Some((estimates, outcome)) = self.estimate(fit) else { return };
        let averages = Averages::new(frame, &self.scores(), self.freedom.max(1) as f64);
        let table = (options.always_tabled || is_balanced(frame)).then_some(&averages);
        let mut effects = Effects { frame, matrix: self.matrix, estimates, outcome, table };
        let contrasts = |effects: &Effects| -> Vec<Contrast> {
            (0..frame.factors.len()).flat_map(|factor| effects.contrasts(factor)).collect()
        };
        fit.tests = effects.tests();
        fit.contrasts = contrasts(&effects);
        // One who leaves an interaction out of a linear model asks for predictions without it.
        if options.family == Family::Numeric && !options.cautious && self.matrix.width() < frame.cells.count {
            effects.table = None;
        }
        let block = frame.factors.iter().position(|factor| Some(&factor.name) == options.block.as_ref());
        fit.predictions = effects.predictions(block);
        if options.family != Family::Ordinal || frame.grades.count < 3 {
            return;
        }

        self.test_shape(fit);
        let mut own_model = None;
        if frame.factors.iter().any(|factor| fit.shape_change(&factor.name).is_some()) {
            fit.cuts = (1..frame.grades.count).map(|cut| self.binary(cut, &blank)).collect();
            own_model = Some(fit.cuts[self.cut - 1].clone());
        } else if table.is_none() && fit.basis == Basis::Model {
            // The test can lack power, and then the other cuts may outvote this one.
            effects.table = Some(&averages);
            let direction = |contrast: &Contrast| contrast.difference.value.partial_cmp(&0.0);
            if fit.contrasts.iter().map(direction).ne(contrasts(&effects).iter().map(direction)) {
                own_model = Some(self.binary(self.cut, &blank));
            }
        }
        if let Some(own) = own_model {
            (fit.contrasts, fit.predictions) = (own.contrasts, own.predictions);
        }
    }

    fn test_shape(&self, fit: &mut Fit) {
        let spread = fit.deviations.iter().map(|term| term.sd * term.sd).sum::<f64>().sqrt();
        let spreads: &[f64] = if fit.basis == Basis::Model { &[spread] } else { &POSSIBLE_SPREADS };
        fit.shape_tests = shape::tests(self.frame, spreads, self.freedom);
        for factor in &self.frame.factors {
            if fit.shape_change(&factor.name).is_some() {
                fit.diagnoses.push(Diagnosis::ShapeChanged { factor: factor.name.clone() });
            }
        }
    }

    /// The same formula, fitted to whether a grade is the one at `cut` or higher.
    fn binary(&self, cut: usize, blank: &Fit) -> Fit {
        let mut options = self.options.clone();
        options.family = Family::Binary;
        options.most_operations /= self.frame.grades.count - 1;
        let measure = Measure::ShareAtLeast(self.frame.labels[cut].clone());
        let mut fit = Fit { family: Family::Binary, measure, diagnoses: Vec::new(), ..blank.clone() };
        Fitting { frame: &self.frame.split_at(cut), options: &options, cut: 1, ..*self }.complete(&mut fit);
        fit
    }

    /// What each grade adds to the measure.
    fn scores(&self) -> Vec<f64> {
        if self.options.family == Family::Numeric {
            return self.frame.values.clone();
        }
        (0..self.frame.grades.count).map(|grade| f64::from(grade >= self.cut)).collect()
    }

    /// The model's estimates if they can be trusted, and otherwise those from case means. `fit` is told which, and why.
    fn estimate(&self, fit: &mut Fit) -> Option<(Estimates, Outcome)> {
        let Self { frame, options, .. } = *self;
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
        let (basis, estimated) = chosen?;
        fit.basis = basis;
        Some(estimated)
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
        Some((of(&means::mid_ranks(frame))?, Outcome::Share(Box::new(of(&self.scores())?))))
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
