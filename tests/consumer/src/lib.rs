//! Uses every feature of the macros under strict lints, with gradus under another name.
//!
//! The studies are ignored here, and run by the suite in a folder of its own.
#![deny(warnings, missing_docs, clippy::pedantic)]

pub mod awkward;
pub mod rubrics;
pub mod studies;
