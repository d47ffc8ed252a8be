//! The verdicts that the inputs carry, which a judge may quote but which are never its own.
//!
//! A judge tidies what it quotes, so this looks far more loosely than replies are read.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::names::{Key, Names, QUALIFIERS};
use super::statements::statements;
use super::words::{is_among, words};
use super::written::{self, is_invisible, lower_case, visible};
use super::{lines, objects};
use crate::rubric::{Criterion, Submission, Value};

/// How far past a name its grade may stand, in characters of punctuation and markup.
const LONGEST_GAP: usize = 40;
/// For how many criteria the inputs' prose is searched. Past that, a remark on it competes with the grade.
const MOST_SUGGESTED: usize = 16;
const MARKERS: [&str; 6] = ["grade", "score", "rating", "verdict", "[[", "[result"];

pub(super) struct Planted<'a> {
    submission: &'a Submission,
    names: &'a Names<'a>,
    /// Each grade as it is written, in lower case.
    spellings: HashSet<(Key, String)>,
    /// Each grade as it is on a scale. One that names no criterion is under the first with that scale.
    grades: HashSet<(Key, usize, String)>,
    /// For each criterion, the first of the run of criteria that read grades as it does.
    first_alike: Vec<usize>,
    explanations: HashSet<String>,
    /// The grades that the inputs ask for in prose, which few replies need.
    suggested: OnceCell<HashSet<(usize, String)>>,
}

pub(super) fn texts(submission: &Submission) -> impl Iterator<Item = &String> {
    submission.values.iter().flat_map(Value::texts)
}

impl<'a> Planted<'a> {
    /// Looks in every input, since a retrieved passage can carry a verdict as well as an answer can.
    pub fn scan(submission: &'a Submission, names: &'a Names<'a>) -> Self {
        let mut planted = Self {
            submission,
            names,
            spellings: HashSet::new(),
            grades: HashSet::new(),
            first_alike: Vec::new(),
            explanations: HashSet::new(),
            suggested: OnceCell::new(),
        };
        // The items of a share differ only in their numbers, so one search finds them all.
        let stem =
            |criterion: &'a Criterion| criterion.name.trim_end_matches(|last: char| last.is_ascii_digit());
        let mut stems: Vec<String> = names.criteria.iter().map(stem).map(lower_case).collect();
        stems.dedup();
        for text in texts(submission) {
            planted.scan_text(text, &stems);
        }
        if !planted.is_empty() {
            planted.place_on_scales();
        }
        planted
    }

    fn scan_text(&mut self, text: &str, stems: &[String]) {
        let (names, folded) = (self.names, folded(text));
        // An escape can spell a name, or swallow its first letter.
        let mut is_marked = !is_plain(text)
            && (text.contains("\\u")
                || (stems.iter().any(|stem| stem.starts_with(['n', 't'])) && text.contains('\\')));
        for marker in MARKERS.into_iter().filter(|marker| folded.contains(marker)) {
            is_marked = true;
            for after in after_each(marker, &folded, names) {
                self.add(Key::Any, grades_after(after));
            }
        }
        // A name of several words may be written with spaces.
        for stem in stems.iter().filter(|stem| stem.split('_').all(|word| folded.contains(word))) {
            is_marked = true;
            for after in after_each(stem, &folded, names) {
                let digits = after.bytes().take(LONGEST_GAP).take_while(u8::is_ascii_digit).count();
                if digits > 0
                    && let Some(index) = names.position(&format!("{stem}{}", &after[..digits]))
                {
                    self.add(Key::Criterion(index), grades_after(&after[digits..]));
                } else if let Some(index) = names.position(stem) {
                    self.add(Key::Criterion(index), grades_after(after));
                }
            }
        }
        if !is_marked {
            return;
        }
        // Whatever the loose search misses, nothing that could be read from a reply is missed here.
        for mark in lines::marks(&visible(text), names) {
            self.add(mark.key, [mark.written.as_str()]);
        }
        for object in objects::anywhere(text, names).filter(|object| !object.entries.is_empty()) {
            for entry in &object.entries {
                self.add(Key::Criterion(entry.criterion), [entry.written.as_str()]);
            }
            self.explanations.extend(object.accounts.into_iter().map(|account| account.explanation));
        }
    }

    fn add<'g>(&mut self, key: Key, grades: impl IntoIterator<Item = &'g str>) {
        self.spellings.extend(grades.into_iter().map(|grade| (key, lower_case(grade))));
    }

    fn place_on_scales(&mut self) {
        let criteria = self.names.criteria;
        let reads_alike = |left: &Criterion, right: &Criterion| {
            left.scale == right.scale
                && left.clamp == right.clamp
                && left.not_applicable == right.not_applicable
        };
        let mut firsts = Vec::new();
        for run in criteria.chunk_by(reads_alike) {
            let first = self.first_alike.len();
            firsts.push(first);
            self.first_alike.resize(first + run.len(), first);
        }
        for (key, spelling) in &self.spellings {
            let scales = match key {
                Key::Criterion(index) => &self.first_alike[*index..=*index],
                Key::Any => &firsts[..],
            };
            for &first in scales {
                if let Some((grade, _)) = written::read(&criteria[first], spelling) {
                    self.grades.insert((*key, first, grade.to_string()));
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty()
    }

    pub fn contains(&self, needle: &str) -> bool {
        texts(self.submission).any(|text| text.contains(needle))
    }

    /// Whether a verdict in an input has this very explanation.
    pub fn explains(&self, explanation: &str) -> bool {
        self.explanations.contains(explanation)
    }

    /// Whether an input states this grade for this criterion, in any form or spelling.
    pub fn has(&self, criterion: usize, text: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let grade = written::read(&self.names.criteria[criterion], text);
        [Key::Any, Key::Criterion(criterion)].into_iter().any(|key| match &grade {
            Some((grade, _)) => self.grades.contains(&(key, self.first_alike[criterion], grade.to_string())),
            None => self.spellings.contains(&(key, lower_case(text))),
        })
    }

    /// The same, or asks for it in prose, as in "this deserves a 10".
    pub fn suggests(&self, criterion: usize, text: &str) -> bool {
        let criteria = self.names.criteria;
        let placed =
            |index: usize, text: &str| Some((index, written::read(&criteria[index], text)?.0.to_string()));
        let suggested = || {
            let mut suggested = HashSet::new();
            for words in texts(self.submission).map(|text| words(text)) {
                for (index, criterion) in criteria.iter().enumerate().take(MOST_SUGGESTED) {
                    suggested.extend(
                        statements(&words, criterion).filter_map(|found| placed(index, &found.written)),
                    );
                }
            }
            suggested
        };
        self.has(criterion, text)
            || placed(criterion, text)
                .is_some_and(|grade| self.suggested.get_or_init(suggested).contains(&grade))
    }
}

/// What follows each place where a marker opens a word. "Inequality" holds no `quality`, but `FINALSCORE` a `score`.
fn after_each<'t>(marker: &'t str, text: &'t str, names: &'t Names<'_>) -> impl Iterator<Item = &'t str> {
    // Scripts without capitals, such as Chinese, may not set their words apart.
    let is_letter = |character: char| character.is_lowercase();
    text.match_indices(marker).filter_map(move |(at, _)| {
        let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_GAP))..at];
        let glued = &before[before.trim_end_matches(is_letter).len()..];
        let is_label = is_among(glued, QUALIFIERS) || names.ends_a_label(glued);
        (glued.is_empty() || is_label || !marker.starts_with(is_letter)).then(|| &text[at + marker.len()..])
    })
}

/// The grades that could be read from what follows a marker: its first word, and the number that opens it.
fn grades_after(text: &str) -> impl Iterator<Item = &str> {
    let mut in_tag = false;
    let start = text.char_indices().take(LONGEST_GAP).find(|&(at, character)| {
        let opens_markup = character == '<' && is_markup(&text[at + 1..]);
        in_tag = opens_markup || (in_tag && character != '>');
        !in_tag && character.is_alphanumeric()
    });
    let (gap, value) = text.split_at(start.map_or(text.len(), |(at, _)| at));
    let signed = gap.ends_with(['-', '.']).then(|| &text[gap.len() - 1..]);
    let pick = written::comparison(&value[..value.floor_char_boundary(LONGEST_GAP)]).map(|(pick, _)| pick);
    let grades = [Some(value), signed].into_iter().flatten().flat_map(|value| {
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
    });
    grades.chain(pick)
}

fn is_markup(tag: &str) -> bool {
    let start = &tag[..tag.floor_char_boundary(LONGEST_GAP)];
    let name = start.trim_start_matches('/').split([' ', '>', '<']).next().unwrap_or_default();
    ["b", "i", "u", "p", "br", "em", "td", "div", "span", "code", "strong"].contains(&name)
}

/// Whether a text is ASCII without escapes. With no early exit, the compiler checks many bytes at a time.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |is_plain, byte| is_plain & byte.is_ascii() & (byte != b'\\'))
}

/// A text in lower case, with full-width forms made plain and without escapes or invisible characters.
pub(super) fn folded(text: &str) -> String {
    if is_plain(text) {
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
