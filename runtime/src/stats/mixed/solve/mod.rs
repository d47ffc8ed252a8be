//! Linear algebra and minimisation. Nothing here knows of grades.

pub(super) mod dense;
pub(super) mod minimise;
pub(super) mod sparse;
