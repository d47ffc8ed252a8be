//! Evaluate LLM systems with model judges, from `cargo test`.

mod error;
mod files;
mod settings;

pub mod stats;

mod table;

pub mod rubric;

mod store;

pub mod model;

mod judge;

pub mod run;

pub mod analysis;
pub mod audit;

pub mod gate;

mod report;

mod study;

mod macros;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use error::{Error, ErrorKind};
pub use gate::{Outcome, Results};
pub use judge::{Ask, Fingerprint, GradeError, IntoJudge, Judge, Judgment, Rating, Rule, Votes};
pub use rubric::{Cause, Gradable, Grade, Graded, Rubric, Scale, Unscored, Verdict};
pub use run::{SystemError, Trial};
pub use settings::{Mode, Regrade, Settings};
pub use study::{Cases, IntoCases, Output, Study};
