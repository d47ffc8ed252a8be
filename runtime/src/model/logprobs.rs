//! The probabilities of a reply's tokens, cut down to the places where a grade can stand.

use serde::{Deserialize, Serialize};

const MILLION: f64 = 1e6;

/// One token of a reply, with what the model might have written in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    bytes: Vec<u8>,
    logprob: f64,
    alternatives: Vec<(String, f64)>,
}

impl Token {
    /// A token and the natural logarithm of its probability. It may be part of a character.
    pub fn new(bytes: impl Into<Vec<u8>>, logprob: f64) -> Self {
        Self { bytes: bytes.into(), logprob, alternatives: Vec::new() }
    }

    /// The likeliest tokens at this place, each with its logprob. The token itself may be among them.
    #[must_use]
    pub fn alternatives<S: Into<String>>(self, alternatives: impl IntoIterator<Item = (S, f64)>) -> Self {
        let alternatives = alternatives.into_iter().map(|(text, logprob)| (text.into(), logprob)).collect();
        Self { alternatives, ..self }
    }
}

/// A place in a reply where a value begins, and the tokens that might have stood there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fork {
    /// The value's first byte.
    pub at: usize,
    /// The token that holds that byte.
    pub written: String,
    /// Logprobs in millionths, which are short and read back exactly.
    millionths: Vec<(String, i32)>,
}

impl Fork {
    /// Each token with its probability, the written one included.
    pub fn tokens(&self) -> impl Iterator<Item = (&str, f64)> {
        self.millionths.iter().map(|(text, logprob)| (text.as_str(), (f64::from(*logprob) / MILLION).exp()))
    }

    fn new(at: usize, token: &Token) -> Self {
        let written = String::from_utf8_lossy(&token.bytes).into_owned();
        let listed = token.alternatives.iter().any(|(text, _)| *text == written);
        let all =
            (!listed).then(|| (written.clone(), token.logprob)).into_iter().chain(token.alternatives.clone());
        let millionths = all
            .filter(|(_, logprob)| !logprob.is_nan())
            .map(|(text, logprob)| (text, (logprob.min(0.0) * MILLION).round() as i32))
            .collect();
        Self { at, written, millionths }
    }
}

/// The forks of `text`. There are none if the tokens do not spell it.
pub(super) fn forks(text: &str, tokens: &[Token]) -> Vec<Fork> {
    let (mut spelt, mut ends) = (Vec::<u8>::new(), Vec::with_capacity(tokens.len()));
    for token in tokens {
        spelt.extend(&token.bytes);
        ends.push(spelt.len());
    }
    // Servers also list the tokens of the reasoning before a reply, and the one that ends it.
    let Some(start) = spelt.windows(text.len().max(1)).rposition(|window| window == text.as_bytes()) else {
        return Vec::new();
    };
    let fork = |at: usize| Some(Fork::new(at, tokens.get(ends.partition_point(|end| *end <= start + at))?));
    value_starts(text).filter_map(fork).collect()
}

/// Where a word or a number opens the text, or follows a colon, a bracket or a tag.
fn value_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut awaited = true;
    text.char_indices().filter_map(move |(at, character)| {
        let begins = character.is_alphanumeric() || character == '-';
        let found = (awaited && begins).then_some(at);
        awaited = ":：[]>".contains(character) || (awaited && !begins && character != '{');
        found
    })
}
