//! The estimators: one for each kind of likelihood, and one that needs none.

mod layout;
pub(super) mod linear;
pub(super) mod logit;
pub(super) mod means;
mod mode;
mod quadrature;

pub(super) use layout::Layout;

/// A standard deviation below this, on the latent scale or beside the residual's, is at its boundary.
const NEGLIGIBLE_DEVIATION: f64 = 1e-3;

fn settled(deviation: f64) -> f64 {
    if deviation.abs() < NEGLIGIBLE_DEVIATION { 0.0 } else { deviation.abs() }
}
