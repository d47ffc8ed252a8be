//! Seeded mutations of valid invocations.
