//! The engine that runs a study's trials, and the record of what happened.

mod design;
mod engine;
mod record;
mod system;
mod trial;

pub(crate) use design::configurations;
pub use design::{Configuration, Factor};
pub(crate) use engine::{Plan, Produce, Produced, Progress, execute};
pub use record::{Case, Counts, FailureKind, Run, Score, SystemFailure, TrialRecord};
pub use system::SystemError;
pub(crate) use system::{block_on, caught, supervised};
pub use trial::Trial;
