//! Studies that use only the public API of gradus.
