//! Tool calls on the wire.
