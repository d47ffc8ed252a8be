//! Mixed models with random intercepts, for ordinal, binary and numeric grades.
//!
//! A formula and a table make a `Frame`. A fitter estimates it, or `means` does where the model cannot be
//! trusted, and `effects` turns the estimates into tests, contrasts and predictions. Where the design is balanced,
//! those state the table's own `averages`. `shape` tests whether ordinal grades have proportional odds.

mod averages;
mod default;
mod diagnosis;
mod effects;
mod estimates;
mod fit;
mod fitters;
mod fitting;
mod formula;
mod frame;
mod link;
mod matrix;
mod partition;
mod ratings;
mod result;
mod shape;
mod solve;

pub use default::{Columns, Component, DefaultFit, Variation};
pub use diagnosis::Diagnosis;
pub use fit::{Family, FitOptions};
pub use ratings::Ratings;
pub use result::{
    Basis, Coefficient, Contrast, Deviation, Estimate, Fit, Measure, Method, Prediction, TermTest,
};

/// The error rate of every test and two-sided interval.
pub(crate) const ALPHA: f64 = 0.05;
