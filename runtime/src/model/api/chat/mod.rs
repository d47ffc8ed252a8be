//! OpenAI's chat API, as OpenAI and compatible servers speak it.

mod body;
mod completion;

pub(super) use body::{LengthField, Turn, encode, schema_name, turns};
pub(super) use completion::{Sampled, read};
