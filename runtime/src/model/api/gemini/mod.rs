//! Gemini's `generateContent`.

mod answer;
mod body;

pub(super) use answer::read;
pub(super) use body::encode;
