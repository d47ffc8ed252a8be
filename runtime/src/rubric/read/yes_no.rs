//! Finds a Yes or No that is an answer, unlike those of "No doubt" and "Yes and no".

use super::words::{in_word, is_among};
use super::written::is_invisible;

/// The one that opens a text.
pub(super) fn leading(text: &str) -> Option<&str> {
    opening_the_line(text.trim_start_matches(|lead: char| lead == '\n' || is_blank(lead)))
}

/// Those that open a later line or clause, with their offsets.
pub(super) fn later(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(['\n', '.', ',', '!', '?']).filter_map(|(at, _)| {
        let after = text[at + 1..].trim_start_matches(is_blank);
        // "No. 1" is a number.
        let is_numero = after.strip_prefix("No.").is_some_and(|rest| {
            rest.trim_start_matches(' ').starts_with(|digit: char| digit.is_ascii_digit())
        });
        opening_the_line(after).filter(|_| !is_numero).map(|word| (at, word))
    })
}

fn is_blank(character: char) -> bool {
    character == '*' || (character.is_whitespace() && character != '\n') || is_invisible(character)
}

fn opening_the_line(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(in_word);
    let word = Some(&text[..text.len() - rest.len()]).filter(|word| is_among(word, &["yes", "no"]))?;
    let rest = rest.trim_start_matches('*');
    let ends = rest.trim_start_matches(' ').starts_with(['.', ',', '!', ':', ';', '\r', '\n', '–', '—', '('])
        || rest.starts_with(" - ")
        || rest.trim_start().is_empty();
    ends.then_some(word)
}
