//! Ready rubrics.
