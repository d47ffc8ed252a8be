//! Support for the end-to-end tests.

mod received;
mod reply;
mod server;

pub use received::Received;
pub use reply::Reply;
pub use server::Server;
