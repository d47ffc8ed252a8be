//! Support for the end-to-end tests.

#[cfg(doctest)]
mod docs;
mod project;
mod received;
mod reply;
mod scripted;
mod server;
pub mod simulation;

pub use project::{Project, child_test};
pub use received::Received;
pub use reply::Reply;
pub use scripted::{Row, obedient, rows, tagged, verdict};
pub use server::Server;
