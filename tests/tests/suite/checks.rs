//! Checks, cascades and several outputs in a study.
