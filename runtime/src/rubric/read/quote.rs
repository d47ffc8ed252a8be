//! Checks that what a judge quotes as evidence stands in an input.

use super::Read;
use super::written::is_invisible;
use crate::rubric::{Cause, Criterion, Graded, Submission, Value};

/// With fewer letters and digits, a quote could be found in almost any text.
const SHORTEST: usize = 6;
const QUOTATION_MARKS: [char; 13] = ['"', '\'', '`', '“', '”', '„', '‘', '’', '‚', '«', '»', '‹', '›'];

pub(super) fn check(submission: &Submission, criterion: &Criterion, graded: &Graded) -> Read<()> {
    if !criterion.quote {
        return Ok(());
    }
    let refuse =
        |fault: &str| Err((Cause::Unquoted, format!("the quote for \"{}\" {fault}", criterion.name)));
    let Some(quote) = &graded.quote else { return refuse("is missing") };
    let quote = Squeezed::new(quote).text;
    let quote = quote.trim_matches('"');
    if quote.is_empty() {
        // What is missing from a text cannot be quoted.
        return if criterion.passes(&graded.grade) == Some(false) { Ok(()) } else { refuse("is empty") };
    }
    let texts: Vec<Squeezed> =
        submission.values.iter().flat_map(Value::texts).map(|text| Squeezed::new(text)).collect();
    let letters = quote.chars().filter(|character| character.is_alphanumeric()).count();
    let core = edged(quote);
    if letters > 0 && texts.iter().any(|input| edged(&input.text) == core && input.holds(quote)) {
        return Ok(());
    }
    if letters < SHORTEST {
        return refuse("is too short to be evidence");
    }
    if texts.iter().any(|input| input.holds(quote)) {
        Ok(())
    } else {
        refuse("does not stand in any of the texts")
    }
}

fn edged(text: &str) -> &str {
    text.trim_matches(|character: char| !character.is_alphanumeric())
}

/// A text without spacing, and with one kind of quotation mark.
struct Squeezed {
    text: String,
    /// For each byte, and for the end, whether a cut there would split a word.
    mid_word: Vec<bool>,
}

impl Squeezed {
    fn new(source: &str) -> Self {
        // Scripts without capitals, such as Chinese, may not set their words apart.
        let in_word = |character: char| {
            character.is_lowercase() || character.is_uppercase() || character.is_ascii_digit()
        };
        let (mut text, mut mid_word, mut previous) = (String::new(), Vec::new(), ' ');
        for character in source.chars().filter(|character| !is_invisible(*character)) {
            if !character.is_whitespace() {
                text.push(if QUOTATION_MARKS.contains(&character) { '"' } else { character });
                mid_word.resize(text.len(), in_word(previous) && in_word(character));
            }
            previous = character;
        }
        mid_word.push(false);
        Self { text, mid_word }
    }

    /// Whole words only, so that "unsafe to drink" is no source for "safe to drink".
    fn holds(&self, quote: &str) -> bool {
        let is_whole = |(at, _): (usize, &str)| !self.mid_word[at] && !self.mid_word[at + quote.len()];
        // A search first reads the whole quote, however short the text.
        quote.len() <= self.text.len() && self.text.match_indices(quote).any(is_whole)
    }
}
