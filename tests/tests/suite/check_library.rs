//! The ready checks.
