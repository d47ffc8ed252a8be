//! The `gradus` command.
