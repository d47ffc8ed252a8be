//! Evaluate LLM systems with model judges (LLM-as-a-judge), from `cargo test`.
//!
//! [`rubric!`] says what a judge grades. [`study!`] runs it over your cases (the dataset) as a test, which passes only
//! when the evidence supports its claims. The compiler checks both.
//!
//! ```
//! gradus::rubric! {
//!     Accuracy(reference, #[graded] answer) {
//!         /// Does the answer give the same fact as the reference?
//!         correct: binary,
//!     }
//! }
//!
//! #[derive(serde::Deserialize)]
//! struct Case { question: String, reference: String }
//!
//! gradus::study! {
//!     support_bot {
//!         cases: Case = "evals/questions.csv",
//!         system: async |case, _config, trial| Ok(trial.model("openai:BOT")?.ask(&case.question).await?),
//!         judge: "openai:JUDGE",
//!         grade: |case, output| Accuracy { reference: &case.reference, answer: output },
//!         // The pass rate is at least 80%, with 95% confidence.
//!         require: [share(correct) >= 0.8],
//!     }
//! }
//! ```
//!
//! The manual is the [`guide`] module. Start with [A first gate](guide::getting_started), and look up words in the
//! [glossary](guide::glossary). [`Judge`], [`Rubric::builder`] and [`Study`] do at run time what the macros do.

mod error;
mod files;
mod hash;
mod names;
mod printable;
mod process;
mod settings;
mod sorting;

pub mod stats;

pub mod media;

mod table;

pub mod rubric;

mod store;

pub mod model;

mod judge;

pub mod rubrics;

pub mod agent;

pub mod check;

pub mod run;

pub mod analysis;

pub mod audit;

pub mod gate;

pub mod report;

mod study;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod macros;

/// The manual. Start with [A first gate](guide::getting_started).
// The tests compile these pages' code, with the crates that it needs.
#[cfg(all(doc, not(doctest)))]
#[allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags, rustdoc::bare_urls)]
pub mod guide {
    gradus_macros::manual!();
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use error::{Error, ErrorKind};
pub use gate::{Outcome, Results};
pub use judge::{Ask, Fingerprint, GradeError, IntoJudge, Judge, Judgment, Rated, Rule, Votes};
pub use media::Media;
pub use rubric::{Cause, Gradable, Grade, Graded, Rubric, Scale, Unscored, Verdict};
pub use run::{SystemError, Trial};
pub use settings::{Cap, Mode, Regrade, Retry, Settings, Shard};
pub use study::{Cases, Conversation, IntoCases, Marks, Output, Study, Version};
