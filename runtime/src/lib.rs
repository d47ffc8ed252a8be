//! Evaluate LLM systems with model judges, from `cargo test`.

mod error;
mod settings;

pub mod stats;
pub mod table;

mod store;

pub mod model;

pub use error::{Error, ErrorKind};
pub use settings::{Mode, Settings};
