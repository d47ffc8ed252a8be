//! Answers that people failed on a critical criterion.

use super::Marks;
use crate::rubric::Criterion;

/// An answer that everyone who marked it failed on one critical criterion.
#[derive(Clone, Debug)]
pub(crate) struct Condemnation {
    pub item: String,
    pub criterion: usize,
}

impl Condemnation {
    pub fn all(marks: &Marks, criteria: &[Criterion]) -> Vec<Self> {
        let mut all = Vec::new();
        for answer in &marks.answers {
            for (position, (criterion, marks)) in criteria.iter().zip(&answer.marks).enumerate() {
                let mut given = marks.iter().flatten().peekable();
                if criterion.critical
                    && given.peek().is_some()
                    && given.all(|mark| criterion.passes(mark) == Some(false))
                {
                    all.push(Self { item: answer.item.clone(), criterion: position });
                }
            }
        }
        all
    }
}
