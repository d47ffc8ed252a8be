//! The procedural macros of gradus.
