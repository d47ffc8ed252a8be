//! Settings, caps, filters, dry runs and shards.
