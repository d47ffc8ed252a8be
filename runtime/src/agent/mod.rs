//! A small agent to evaluate, and loops that improve a draft.
