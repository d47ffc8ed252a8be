//! A small agent to evaluate, and loops that improve a draft.

mod transcript;

pub use transcript::{Entry, Transcript, Unanswered};
