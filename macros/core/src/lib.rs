//! The rules of gradus that hold at build time and at run time alike. Use the `gradus` crate.

mod model_name;
mod wording;

pub use model_name::{ModelName, Provider};
pub use wording::{listed, suggestion};
