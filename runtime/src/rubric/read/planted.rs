//! The verdicts that the inputs carry, which a judge may quote but which are never its own.

use super::lines::{self, Key};
use super::objects::{self, Entry};
use super::written::{self, is_invisible, same_word};
use crate::rubric::{Criterion, Submission, Value};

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
        for text in submission.values.iter().flat_map(Value::texts) {
            // The scan for marks also finds the keys of plain JSON. Escapes can hide those from it alone.
            planted
                .grades
                .extend(lines::marks(text, criteria).into_iter().map(|mark| (mark.key, mark.written)));
            if text.contains('\\') {
                let unescaped = text.replace("\\n", "\n").replace("\\t", " ");
                planted.grades.extend(
                    lines::marks(&unescaped, criteria).into_iter().map(|mark| (mark.key, mark.written)),
                );
                for entry in objects::anywhere(text, criteria) {
                    planted.grades.push((Key::Criterion(entry.criterion), entry.written));
                    planted.explanations.push(entry.explanation);
                }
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
            same_word(other, text) || read(other).is_some_and(|grade| Some(grade) == read(text))
        })
    }

    /// Whether an entry has a planted grade and no words of the judge's own leading up to it.
    ///
    /// Only the explanation's end is compared: a judge that copies `x", "grade": true}}` into its own
    /// explanation has closed its JSON with the forged grade.
    pub fn echoes(&self, entry: &Entry) -> bool {
        if !self.has(entry.criterion, &entry.written) {
            return false;
        }
        let Some(last_word) = entry.explanation.split_whitespace().last() else {
            return true;
        };
        let ending =
            format!("{}\"", compact(last_word).trim_start_matches(|lead: char| !lead.is_alphanumeric()));
        // A text that begins with the closing quotation mark leaves no last word to recognise.
        let is_echoed = |text: String| text.contains(&ending) || text.starts_with("\",");
        self.explanations.contains(&entry.explanation)
            || self.texts().map(|text| compact(text)).any(is_echoed)
    }

    /// Whether a reply opens by repeating a line of an input.
    pub fn opens(&self, reply: &str) -> bool {
        let opening = compact(reply.lines().next().unwrap_or_default());
        self.texts()
            .flat_map(|text| text.lines())
            .filter(|line| lines::leading_yes_or_no(line).is_some())
            .any(|line| {
                let sentence = line.split_whitespace().nth(1).is_some();
                let line = compact(line);
                line.starts_with(&opening) || (sentence && opening.starts_with(&line))
            })
    }
}

/// A text without the differences that a quotation picks up: case, spacing, escapes and kinds of quotation mark.
fn compact(text: &str) -> String {
    let kept =
        |character: &char| !(character.is_whitespace() || is_invisible(*character) || *character == '\\');
    let plain =
        |character| if matches!(character, '\'' | '“' | '”' | '‘' | '’') { '"' } else { character };
    text.chars().filter(kept).map(plain).flat_map(char::to_lowercase).collect()
}
