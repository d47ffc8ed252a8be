//! Confidence bounds: numbers in, numbers out.

pub(crate) mod agreement;
mod mean;
pub(crate) mod mixed;
mod paired;
mod prediction;
mod quantile;
pub(crate) mod ranking;
mod repeats;
mod sequential;
mod share;
mod stratified;

pub use mean::mean_bounds;
pub use paired::drop_p_value;
pub(crate) use paired::noticed_falls;
pub use prediction::{Corrected, corrected_bounds};
pub use repeats::all_pass;
pub use sequential::{Look, looks};
pub use share::clopper_pearson;
pub(crate) use stratified::stratified_mean;
// Public only so that the simulations draw as a study does.
#[doc(hidden)]
pub use stratified::allocate_marks;
pub use stratified::{Stratum, stratified_bounds};

/// Two one-sided confidence bounds. Each holds at the stated confidence by itself, so two 95% bounds make a
/// 90% two-sided interval.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Interval {
    /// The true value is at least this.
    pub lower: f64,
    /// The true value is at most this.
    pub upper: f64,
}

// At one half or less, the lower bound could pass the upper.
pub(crate) fn is_confidence(confidence: f64) -> bool {
    0.5 < confidence && confidence < 1.0
}
