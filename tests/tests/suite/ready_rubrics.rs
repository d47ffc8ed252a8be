//! The ready rubrics.
