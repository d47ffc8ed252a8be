//! The agent and the loops.
