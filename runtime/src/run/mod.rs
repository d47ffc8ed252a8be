//! The engine that runs a study's trials, and the record of what happened.

mod declared;
mod design;
mod engine;
mod fraction;
mod judging;
mod record;
mod saved;
mod system;
mod trial;

pub(crate) use declared::Declared;
pub use design::{Configuration, Factor};
pub(crate) use design::{Design, configurations, pairs};
pub(crate) use engine::{Plan, Produce, Produced, Progress, execute};
pub use fraction::Fraction;
pub(crate) use judging::{Job, Judging};
pub use record::{Case, Counts, FailureKind, Run, Score, SystemFailure, TrialRecord};
pub(crate) use saved::SavedRuns;
pub use system::SystemError;
pub(crate) use system::{block_on, caught, supervised};
pub use trial::Trial;
