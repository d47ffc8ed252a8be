//! The commands for tables of ratings from any tool.

pub(super) mod agree;
mod column;
mod figure;
pub(super) mod fit;
mod grades;
pub(super) mod rank;
mod source;
