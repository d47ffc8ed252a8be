//! Seeded simulations of how often a claim is shown, shared by the `error_rates` benchmark and the tests.

mod errors;
mod habits;
mod methods;
mod population;
mod power;
mod repeats;
mod sample;
mod stopping;

pub use errors::{Cell, ErrorRate, MOST_FALSE_PASSES, Scenario};
pub use habits::Habit;
pub use methods::{Claim, Methods, Rates};
pub use population::Scale;
pub use power::{LEAST_POWER_RATIO, Power, PowerCell};
pub use repeats::RepeatsCell;
pub use sample::{Layout, Sample, Trial};
pub use stopping::{StoppingCell, StoppingRates, StoppingTest};

/// A generator seeded by the cell's description, so that no cell's figures depend on which others run.
fn seeded(cell: &impl std::fmt::Debug) -> fastrand::Rng {
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    fastrand::Rng::with_seed(format!("{cell:?}").bytes().fold(0xcbf2_9ce4_8422_2325, fnv))
}
