//! The names that a grade is given under.

use std::collections::HashMap;

use super::words::is_among;
use super::written::{lower_case, same_word};
use crate::rubric::Criterion;

/// Words for a grade that name no criterion.
pub(super) const NOUNS: &[&str] = &["score", "grade", "rating"];
/// Words before a name that leave it the judge's verdict, unlike "draft" or "confidence".
pub(super) const QUALIFIERS: &[&str] =
    &["final", "overall", "total", "my", "evaluation", "answer", "response"];
/// Up to this many criteria are searched faster than they are indexed. A share has one for each item.
const FEW: usize = 16;

/// What a grade is said to be for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Criterion(usize),
    Any,
}

/// The criteria of one call, by name.
pub(super) struct Names<'a> {
    pub criteria: &'a [Criterion],
    index: Option<HashMap<String, usize>>,
}

impl<'a> Names<'a> {
    pub fn new(criteria: &'a [Criterion]) -> Self {
        let names = criteria.iter().map(|criterion| lower_case(&criterion.name));
        Self { criteria, index: (criteria.len() > FEW).then(|| names.zip(0..).collect()) }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.get(&lower_case(name)).copied(),
            None => self.criteria.iter().position(|criterion| same_word(&criterion.name, name)),
        }
    }

    /// A name that prompts ask for: a criterion's, `grade` or `score`.
    pub fn key(&self, name: &str) -> Option<Key> {
        let name = name.trim();
        self.position(name).map(Key::Criterion).or_else(|| is_grade(name).then_some(Key::Any))
    }

    /// A name that judges choose themselves, such as `Rating`, `Final quality score` or `Score for quality`.
    pub fn label(&self, words: &[&str]) -> Option<Key> {
        let qualifiers = words.iter().take_while(|word| is_among(word, QUALIFIERS)).count();
        let named = |words: &[&str]| self.position(&words.join("_")).map(Key::Criterion);
        named(words).or_else(|| match &words[qualifiers..] {
            [noun] if is_among(noun, NOUNS) => Some(Key::Any),

            [noun, link, name @ ..] if is_among(noun, NOUNS) && same_word(link, "for") => named(name),
            [name @ .., noun] if is_among(noun, NOUNS) => named(name),
            name => named(name),
        })
    }

    /// Whether a label could end in this word.
    pub fn ends_a_label(&self, word: &str) -> bool {
        let ends = |criterion: &Criterion| same_word(last_word(&criterion.name), word);
        is_among(word, NOUNS) || (self.index.is_none() && self.criteria.iter().any(ends))
    }

    /// The criterion that a key stands for. A bare `score` stands for none of several.
    pub fn criterion(&self, key: Key) -> Option<usize> {
        match key {
            Key::Criterion(index) => Some(index),
            Key::Any => (self.criteria.len() == 1).then_some(0),
        }
    }
}

pub(super) fn is_grade(name: &str) -> bool {
    is_among(name.trim(), &["grade", "score"])
}

pub(super) fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
