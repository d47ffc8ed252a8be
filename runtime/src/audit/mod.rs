//! Judging the judge.

mod agreement;

pub use agreement::{Agreement, Confusion, Measured, Rated};
pub use gradus_core::metric::Metric;
