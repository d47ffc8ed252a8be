//! The end-to-end tests, in one binary so that they link once.

mod baselines;
mod claims;
mod designs;
mod effects;
mod error_rates;
mod forgery;
mod harness;
mod judge;
mod language;
mod llama;
mod marks;
mod mixed;
mod other_crate;
mod pairs;
mod panels;
mod probes;
mod prompts;
mod quotes;
mod reading;
mod replay;
mod rubrics;
mod study;
mod weights;
mod wire;
