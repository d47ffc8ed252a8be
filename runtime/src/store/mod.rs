//! Where replies are kept: a SQLite cache, and recordings that users commit. Payloads are opaque JSON.

mod cache;
mod document;
mod key;
mod recording;
#[cfg(feature = "cli")]
mod upkeep;

pub(crate) use cache::{Cache, make_store_folder};
pub(crate) use document::Format;
pub(crate) use key::Key;
pub(crate) use recording::{Entry, Recording};
