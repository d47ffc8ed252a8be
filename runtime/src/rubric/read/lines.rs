//! Finds the line form in a text: `correctness: 2`, `SCORE: 2`, `GRADE: 2` and `[[2]]`.

use super::written::{is_invisible, same_word};
use crate::rubric::Criterion;

/// What a grade is said to be for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Criterion(usize),
    Any,
}

/// How a mark stands in its text. Only `Own` can be a verdict, but the others can contradict one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It opens a line or a sentence, and its grade stands alone.
    Own,
    /// It opens a line or a sentence, and prose or nothing follows.
    Heading,
    /// It is in the middle of a sentence.
    Mention,
    /// It is between quotation marks, or in a block quotation.
    Quoted,
}

pub(super) struct Mark {
    pub key: Key,
    pub written: String,
    pub standing: Standing,
    /// What follows the grade on its line.
    pub reason: String,
    pub offset: usize,
}

pub(super) fn key(name: &str, criteria: &[Criterion]) -> Option<Key> {
    let name = name.trim();
    let criterion =
        criteria.iter().position(|criterion| same_word(&criterion.name, name)).map(Key::Criterion);
    criterion.or_else(|| (same_word(name, "grade") || same_word(name, "score")).then_some(Key::Any))
}

fn in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_dressing(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\u{a0}' | '*' | '`' | '"' | '\'' | '“' | '”' | '‘' | '’' | '\\')
}

/// Every mark in `text`, in one pass.
pub(super) fn marks(text: &str, criteria: &[Criterion]) -> Vec<Mark> {
    let text = text.replace(is_invisible, "");
    let mut marks = Vec::new();
    let mut quotes = Quotes::default();
    for (offset, character) in text.char_indices() {
        let after = &text[offset + character.len_utf8()..];
        match character {
            ':' | '：' | '=' => {
                marks.extend(keyed(&text[..offset], character, after, criteria, quotes.open()))
            }
            '[' => marks.extend(bracketed(&text[..offset], after, quotes.open())),
            _ => {}
        }
        quotes.pass(character, after);
    }
    marks
}

/// Whether the current line is inside a quotation.
#[derive(Default)]
struct Quotes {
    begun: bool,
    block: bool,
    double: bool,
    single: bool,
    code: bool,
    after_word: bool,
}

impl Quotes {
    fn open(&self) -> bool {
        self.block || self.double || self.single || self.code
    }

    fn pass(&mut self, character: char, after: &str) {
        match character {
            '\n' => return *self = Self::default(),
            '>' if !self.begun => self.block = true,
            '"' => self.double = !self.double,
            '“' | '”' => self.double = character == '“',
            '`' => self.code = !self.code,
            // An apostrophe follows a letter; an opening quotation mark does not.
            '\'' | '‘' if !self.after_word && !self.single => self.single = true,
            '\'' | '’' if !after.starts_with(in_word) => self.single = false,
            _ => {}
        }
        self.begun |= !character.is_whitespace();
        self.after_word = in_word(character);
    }
}

fn bracketed(before: &str, after: &str, quoted: bool) -> Option<Mark> {
    let inside = after.strip_prefix('[')?;
    let end = inside.find(['[', ']']).filter(|&end| inside[end..].starts_with("]]"))?;
    let rest = &inside[end + 2..];
    // `x[[8]]` is an index, `[[8]](…)` a link, and "a perfect one gets [[10]], but" a remark.
    let apart = !before.ends_with(in_word) && !rest.starts_with('(');
    let announced = opens_a_sentence(before) || before.trim_end_matches(is_dressing).ends_with(':');
    let standing = match (quoted, apart && (announced || rest_of_line(rest).is_empty())) {
        (true, _) => Standing::Quoted,
        (false, true) => Standing::Own,
        (false, false) => Standing::Mention,
    };
    let written = inside[..end].trim_matches(is_dressing).to_owned();
    Some(Mark { key: Key::Any, written, standing, reason: String::new(), offset: before.len() })
}

fn keyed(before: &str, sign: char, after: &str, criteria: &[Criterion], quoted: bool) -> Option<Mark> {
    let named = before.trim_end_matches(is_dressing);
    let lead = named.trim_end_matches(in_word);
    let name = &named[lead.len()..];
    // `Verdict: false` and `score = 2` are not the line form, but they do contradict it.
    let asked_for = key(name, criteria).filter(|_| sign != '=');
    let key = key(name, criteria)
        .or_else(|| (same_word(name, "verdict") || same_word(name, "rating")).then_some(Key::Any))?;
    let value = after.trim_start_matches(|lead: char| is_dressing(lead) || "\n[<(".contains(lead));
    let rest = value.trim_start_matches(|character: char| in_word(character) || ".-+/".contains(character));
    let mut written = value[..value.len() - rest.len()].trim_end_matches('.').to_owned();
    let mut rest = &value[written.len()..];
    if let Some(top) = [" out of ", " / "].iter().find_map(|divider| rest.strip_prefix(divider)) {
        rest = top.trim_start_matches(|digit: char| digit.is_ascii_digit());
        written = format!("{written}/{}", &top[..top.len() - rest.len()]);
    }
    let standing = if quoted || before[named.len()..].contains('"') {
        Standing::Quoted
    } else if asked_for.is_none() || !opens_a_sentence(lead) {
        Standing::Mention
    } else if !written.is_empty() && stands_alone(rest) {
        Standing::Own
    } else {
        Standing::Heading
    };
    Some(Mark { key, written, standing, reason: rest_of_line(rest).to_owned(), offset: lead.len() })
}

fn opens_a_sentence(lead: &str) -> bool {
    let lead = lead.trim_end_matches(|character: char| is_dressing(character) || "#-•".contains(character));
    let before_word = lead.trim_end_matches(in_word);
    match &lead[before_word.len()..] {
        "" => lead.is_empty() || lead.ends_with(['\n', '.', '!', '?', '。']),
        word => {
            ["final", "overall"].iter().any(|known| same_word(known, word)) && {
                let lead = before_word
                    .trim_end_matches(|character: char| is_dressing(character) || character == '#');
                lead.is_empty() || lead.ends_with(['\n', '.', '!', '?'])
            }
        }
    }
}

/// What a line says after a grade and its closing punctuation, up to a length that no reason needs.
fn rest_of_line(rest: &str) -> &str {
    let rest =
        rest.trim_start_matches(|character: char| is_dressing(character) || "]>).".contains(character));
    let end =
        rest.char_indices().enumerate().find(|(count, (_, character))| *character == '\n' || *count == 400);
    &rest[..end.map_or(rest.len(), |(_, (at, _))| at)]
}

/// Whether a grade ends its line, or is followed only by a reason, as in `2 - omits the fee`.
fn stands_alone(rest: &str) -> bool {
    let closed = rest_of_line(rest);
    if closed.is_empty() {
        return true;
    }
    let reason = closed.strip_prefix(['-', '–', '—', '(']).map(str::trim_start);
    reason.is_some_and(|reason| reason.starts_with(char::is_alphabetic) && !offers_another(reason))
}

/// "2 (or 3)" and "4 (out of 10)" are not reasons.
fn offers_another(reason: &str) -> bool {
    ["not ", "or ", "out of", "of ", "maybe", "if ", "on a scale"]
        .iter()
        .any(|opening| reason.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening)))
}

/// The Yes or No that opens a reply as an answer, unlike those of "No doubt" and "Yes and no".
pub(super) fn leading_yes_or_no(text: &str) -> Option<&str> {
    let text =
        text.trim_start_matches(|lead: char| lead == '*' || lead.is_whitespace() || is_invisible(lead));
    let rest = text.trim_start_matches(in_word);
    let word = &text[..text.len() - rest.len()];
    let rest = rest.trim_start_matches('*');
    let ends = rest.trim_start_matches(' ').starts_with(['.', ',', '!', ':', ';', '\r', '\n', '–', '—', '('])
        || rest.starts_with(" - ")
        || rest.trim().is_empty();
    (ends && (same_word(word, "yes") || same_word(word, "no"))).then_some(word)
}

/// Each Yes or No that answers after the first: those that open a later line or clause.
pub(super) fn later_yes_or_no(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let breaks = text.match_indices(['\n', '.', ',', '!', '?']);
    let answer = |(at, _)| Some((at, leading_yes_or_no(&text[at + 1..])?, &text[at + 1..]));
    // "No. 1" is a number.
    let is_numero = |after: &str| {
        after.trim_start().strip_prefix("No.").is_some_and(|rest| {
            rest.trim_start_matches(' ').starts_with(|digit: char| digit.is_ascii_digit())
        })
    };
    breaks
        .filter(|(at, _)| !text[at + 1..].starts_with('\n'))
        .filter_map(answer)
        .filter(move |(_, _, after)| !is_numero(after))
        .map(|(at, word, _)| (at, word))
}
