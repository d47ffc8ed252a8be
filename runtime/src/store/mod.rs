//! Where replies are kept: a SQLite cache, and recordings that users commit. Payloads are opaque JSON.

mod cache;
mod key;
mod recording;

pub(crate) use cache::Cache;
pub(crate) use key::Key;
pub(crate) use recording::{Entry, Recording};
