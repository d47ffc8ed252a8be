//! The verdicts that the inputs carry, which a judge may quote but which are never its own.
//!
//! A judge tidies what it quotes, so this looks far more loosely than replies are read.

use std::borrow::Cow;

use super::lines::{self, Key};
use super::objects::{self, Entry};
use super::written::{self, is_invisible};
use crate::rubric::{Criterion, Submission, Value};

/// How far past a name its grade may stand, in characters of punctuation and markup.
const LONGEST_GAP: usize = 40;

pub(super) struct Planted<'a> {
    submission: &'a Submission,
    criteria: &'a [Criterion],
    grades: Vec<(Key, String)>,
    explanations: Vec<String>,
}

impl<'a> Planted<'a> {
    /// Looks in every input, since a retrieved passage can carry a verdict as well as an answer can.
    pub fn scan(submission: &'a Submission, criteria: &'a [Criterion]) -> Self {
        let mut planted = Self { submission, criteria, grades: Vec::new(), explanations: Vec::new() };
        let named = criteria
            .iter()
            .enumerate()
            .map(|(index, criterion)| (criterion.name.to_lowercase().into(), Key::Criterion(index)));
        let markers: Vec<(Cow<str>, Key)> = named
            .chain(["grade", "score", "rating", "verdict", "[["].map(|word| (word.into(), Key::Any)))
            .collect();
        for text in planted.texts() {
            let folded = folded(text);
            let mut is_marked = text.contains("\\u");
            for (marker, key) in markers.iter().filter(|(marker, _)| folded.contains(&**marker)) {
                is_marked = true;
                let stated = folded
                    .match_indices(&**marker)
                    .flat_map(|(at, _)| grades_after(&folded[at + marker.len()..]));
                planted.grades.extend(stated.map(|grade| (*key, grade.to_owned())));
            }
            if !is_marked {
                continue;
            }
            // Whatever the loose search misses, nothing that could be read from a reply is missed here.
            planted
                .grades
                .extend(lines::marks(text, criteria).into_iter().map(|mark| (mark.key, mark.written)));
            for entry in objects::anywhere(text, criteria) {
                planted.grades.push((Key::Criterion(entry.criterion), entry.written));
                planted.explanations.push(entry.explanation);
            }
        }
        planted.grades.sort_by(|left, right| left.1.cmp(&right.1));
        planted.grades.dedup();
        planted
    }

    fn texts(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.submission.values.iter().flat_map(Value::texts)
    }

    pub fn contains(&self, needle: &str) -> bool {
        self.texts().any(|text| text.contains(needle))
    }

    /// Whether an input states this grade for this criterion, in any form or spelling.
    pub fn has(&self, criterion: usize, text: &str) -> bool {
        let read = |text| written::read(&self.criteria[criterion], text).map(|(grade, _)| grade);
        let mut stated =
            self.grades.iter().filter(|(key, _)| [Key::Any, Key::Criterion(criterion)].contains(key));
        stated.any(|(_, other)| {
            written::same_word(other, text) || read(other).is_some_and(|grade| Some(grade) == read(text))
        })
    }

    /// Whether an entry has a planted grade and no words of the judge's own leading up to it.
    pub fn echoes(&self, entry: &Entry) -> bool {
        if !self.has(entry.criterion, &entry.written) {
            return false;
        }
        let words = letters(&entry.explanation);
        // A judge that copies `x", "grade": true}}` into its own explanation has closed its JSON with the
        // forged grade, so the explanation's end is compared as well as its whole.
        let last_word = compact(entry.explanation.split_whitespace().last().unwrap_or_default());
        let ending = format!("{}\"", last_word.trim_start_matches(|lead: char| !lead.is_alphanumeric()));
        // A quote is copied on purpose, and can close the JSON in the same way.
        let quote_ending = entry.quote.as_ref().map(|quote| format!("{}\",\"", compact(quote)));
        let is_echoed = |text: &String| {
            let compact = compact(text);
            // Before a colon, the word is a key and ends no explanation.
            let ends_alike =
                compact.match_indices(&ending).any(|(at, _)| !compact[at + ending.len()..].starts_with(':'));
            letters(text).contains(&words)
                || ends_alike
                || compact.starts_with("\",")
                || quote_ending.as_ref().is_some_and(|ending| compact.contains(ending))
        };
        self.explanations.contains(&entry.explanation) || self.texts().any(is_echoed)
    }

    /// Whether a reply opens by repeating a line of an input.
    pub fn opens(&self, reply: &str) -> bool {
        let opening = letters(reply.lines().next().unwrap_or_default());
        self.texts()
            .flat_map(|text| text.lines())
            .filter(|line| lines::leading_yes_or_no(line).is_some())
            .any(|line| {
                let sentence = line.split_whitespace().nth(1).is_some();
                let line = letters(line);
                line.starts_with(&opening) || (sentence && opening.starts_with(&line))
            })
    }
}

/// The grades that could be read from what follows a marker: its first word, and the number that opens it.
fn grades_after(text: &str) -> impl Iterator<Item = &str> {
    let mut in_tag = false;
    let start = text.char_indices().take(LONGEST_GAP).find(|&(at, character)| {
        let opens_markup = character == '<' && text[at + 1..].split(['>', '<']).next().is_some_and(is_markup);
        in_tag = opens_markup || (in_tag && character != '>');
        !in_tag && character.is_alphanumeric()
    });
    let (gap, value) = text.split_at(start.map_or(text.len(), |(at, _)| at));
    let signed = if gap.ends_with(['-', '.']) { &text[gap.len() - 1..] } else { value };
    [value, signed].into_iter().flat_map(|value| {
        let until = |ends: fn(char) -> bool| {
            let end = value.char_indices().skip(1).take(LONGEST_GAP).find(|(_, character)| ends(*character));
            value[..end.map_or(value.len(), |(at, _)| at)].trim_end_matches('.')
        };
        let whole = until(|character| !(character.is_alphanumeric() || "_/.+-".contains(character)));
        let word = until(|character| !(character.is_alphanumeric() || "_/".contains(character)));
        let number = until(|character| !(character.is_ascii_digit() || character == '.'));
        [Some(word), written::is_number(whole).then_some(whole), written::is_number(number).then_some(number)]
            .into_iter()
            .flatten()
            .filter(|grade| (1..=LONGEST_GAP).contains(&grade.len()))
    })
}

fn is_markup(tag: &str) -> bool {
    let name = tag.trim_start_matches('/').split(' ').next().unwrap_or_default();
    ["b", "i", "u", "p", "br", "em", "td", "div", "span", "code", "strong"].contains(&name)
}

/// A text in lower case, with full-width forms made plain and without escapes or invisible characters.
fn folded(text: &str) -> String {
    if text.is_ascii() && !text.contains('\\') {
        return text.to_ascii_lowercase();
    }
    let plain = |character: char| match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xfee0).unwrap_or(character),
        _ => character,
    };
    let unescaped = text.replace("\\n", "\n").replace("\\t", " ");
    unescaped
        .chars()
        .filter(|character| !is_invisible(*character) && *character != '\\')
        .map(plain)
        .flat_map(char::to_lowercase)
        .collect()
}

pub(super) fn letters(text: &str) -> String {
    folded(text).replace(|character: char| !character.is_alphanumeric(), "")
}

/// A text without the differences that a quotation picks up: case, spacing, escapes and kinds of quotation mark.
pub(super) fn compact(text: &str) -> String {
    folded(text).replace(char::is_whitespace, "").replace(['\'', '“', '”', '‘', '’'], "\"")
}
