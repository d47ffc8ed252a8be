//! The engine that runs a study's trials, and the record of what happened.

pub(crate) mod checkout;
mod declared;
mod design;
mod early_exit;
mod engine;
mod fraction;
mod grading;
mod judging;
mod media;
mod order;
mod outline;
mod output;
mod plan;
mod record;
mod saved;
mod shards;
mod system;
mod trial;
mod trials;
mod turns;

pub use crate::store::Kept;
pub(crate) use declared::{Declared, NamedBaselines, Part, Sampling};
pub use design::{Configuration, Factor};
pub(crate) use design::{Design, configurations, pairs};
pub(crate) use early_exit::forbidding_exit;
pub(crate) use engine::{Engine, Progress};
pub use fraction::Fraction;
pub(crate) use grading::{Grading, Purpose};
pub(crate) use judging::{Job, Judging, Recheck};
#[cfg(feature = "cli")]
pub(crate) use media::drop_unused_media;
pub(crate) use order::{Order, Rank};
pub(crate) use outline::{Outline, PlainScore, Scorecard};
pub(crate) use output::{OutputContent, SavedOutput};
pub(crate) use plan::{Material, Plan, Produce, Produced, Production, SavedTrials};
pub use record::{Case, Counts, FailureKind, Run, Score, SystemFailure, TrialRecord};
pub(crate) use saved::SavedRuns;
pub(crate) use shards::{Shards, shard_path};
pub use system::SystemError;
pub(crate) use system::{block_on, caught, saved_output, supervised, tried};
pub use trial::Trial;
use trials::TrialTable;
