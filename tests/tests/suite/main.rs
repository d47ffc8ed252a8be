//! The end-to-end tests, in one binary so that they link once.

mod baselines;
mod claims;
mod designs;
mod error_rates;
mod forgery;
mod harness;
mod judge;
mod language;
mod llama;
mod other_crate;
mod prompts;
mod reading;
mod replay;
mod rubrics;
mod study;
mod wire;
