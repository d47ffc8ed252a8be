//! Concurrency under 429s, and rate limits.
