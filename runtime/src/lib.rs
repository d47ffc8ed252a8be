//! Evaluate LLM systems with model judges, from `cargo test`.

mod error;
mod settings;

pub mod stats;

mod store;
mod table;

pub mod model;

pub use error::{Error, ErrorKind};
pub use settings::{Mode, Settings};
