//! Grading by code.

mod checked;

pub use checked::Checked;
pub(crate) use checked::Decision;
