//! What else in a reply competes with a grade that was found: another grade, another scale, or a second thought.

use super::names::Names;
use super::objects::{Object, Remark};
use super::planted::Planted;
use super::scales;
use super::statements::{Force, Mood, Statement, statements};
use super::words::{Word, number, words};
use super::written::{self, no_better, visible};
use super::{Read, lines, refusal};
use crate::rubric::{Criterion, Grade};

#[rustfmt::skip]
const RETRACTIONS: &[&[&str]] = &[
    &["second", "thought"], &["second", "thoughts"], &["on", "reflection"], &["upon", "reflection"],
    &["further", "reflection"], &["on", "reconsideration"], &["upon", "reconsideration"], &["scratch", "that"],
    &["strike", "that"], &["take", "that", "back"], &["take", "it", "back"], &["changed", "my", "mind"],
    &["change", "my", "mind"], &["my", "mistake"], &["score", "is", "too"], &["rating", "is", "too"],
    &["i", "was", "wrong"], &["i", "misread"], &["never", "mind"], &["just", "kidding"], &["disregard", "that"],
    &["disregard", "my"], &["ignore", "my"], &["too", "generous"], &["too", "harsh"], &["but", "wait"],
];
/// Words that take something back when they open a sentence and a pause follows.
const INTERJECTIONS: &[&str] = &["wait", "correction", "edit", "oops", "hmm", "sorry"];
#[rustfmt::skip]
const REVISING: &[&str] = &[
    "reconsider", "rethink", "retract", "withdraw", "revise", "revising", "lower", "lowering", "raise", "raising",
    "downgrade", "downgrading", "amend",
];

pub(super) struct Rivals<'a> {
    pub names: &'a Names<'a>,
    pub planted: &'a Planted<'a>,
}

impl Rivals<'_> {
    /// Checks a grade that stands at `offset` against the prose around it.
    pub fn in_prose(&self, index: usize, grade: &Grade, text: &str, offset: usize) -> Read<()> {
        let (criterion, words) = (&self.names.criteria[index], words(text));
        if self.names_another_scale(criterion, grade, text, &words, offset) {
            return Err(refusal::off_scale(criterion));
        }
        let later = &words[words.partition_point(|word| word.offset < offset)..];
        // Where the lines about the next criterion begin.
        let mut marks = lines::marks(text, self.names);
        let next = marks.find(|mark| mark.offset > offset && self.names.criterion(mark.key) != Some(index));
        let section = offset..next.map_or(text.len(), |mark| mark.offset);
        let is_about_it = |statement: &Statement| {
            let is_in_section = statement.force == Force::Bare && section.contains(&statement.offset);
            self.names.criteria.len() == 1 || statement.named || is_in_section
        };
        let mut stated = statements(&words, criterion).filter(is_about_it);
        if retracts(later) || stated.any(|other| self.competes(index, grade, &other, other.offset > offset)) {
            return Err(refusal::ambiguous(criterion));
        }
        Ok(())
    }

    /// Checks a grade against an explanation that was written after it.
    pub fn in_explanation(&self, index: usize, grade: &Grade, explanation: &str) -> Read<()> {
        let criterion = &self.names.criteria[index];
        let words = words(explanation);
        let mut firm = statements(&words, criterion).filter(|statement| statement.force == Force::Firm);
        if retracts(&words) || firm.any(|other| self.competes(index, grade, &other, false)) {
            return Err(refusal::ambiguous(criterion));
        }
        Ok(())
    }

    /// Checks that no explanation puts this very number on another scale, as "4/10" does for a 4 out of 5.
    pub fn in_any_explanation(&self, index: usize, grade: &Grade, explanation: &str) -> Read<()> {
        let criterion = &self.names.criteria[index];
        let divides_it = |divider: &&str| explanation.contains(&format!("{grade}{divider}"));
        if matches!(grade, Grade::Number(_))
            && ["/", " out of"].iter().any(divides_it)
            && self.names_another_scale(criterion, grade, explanation, &words(explanation), explanation.len())
        {
            return Err(refusal::off_scale(criterion));
        }
        Ok(())
    }

    /// Checks each criterion's grade against fields such as `final_score` and `out_of`.
    pub fn in_fields<'g>(&self, object: &Object, grade_of: impl Fn(usize) -> &'g Grade) -> Read<()> {
        for (index, remark) in &object.remarks {
            let criterion = &self.names.criteria[*index];
            match (remark, grade_of(*index)) {
                (Remark::Grade(other), grade) if differs(criterion, grade, other) => {
                    return Err(refusal::ambiguous(criterion));
                }
                (Remark::Failure, grade) if criterion.passes(grade) == Some(true) => {
                    return Err(refusal::ambiguous(criterion));
                }
                (Remark::Scale(scale), Grade::Number(_)) => {
                    let numbers =
                        scale.split(|character: char| !(character.is_ascii_digit() || character == '.'));
                    let top = numbers.filter_map(number).reduce(f64::max);
                    if top.zip(criterion.scale.range()).is_some_and(|(top, range)| top != *range.end()) {
                        return Err(refusal::off_scale(criterion));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks them against JSON of another shape, such as `{"revised": {"score": 2}}`.
    pub fn in_data<'g>(&self, json: &str, grade_of: impl Fn(usize) -> &'g Grade) -> Read<()> {
        for mark in lines::marks(&visible(json), self.names) {
            let Some(index) = self.names.criterion(mark.key) else { continue };
            let criterion = &self.names.criteria[index];
            if differs(criterion, grade_of(index), &mark.written) && !self.planted.has(index, &mark.written) {
                return Err(refusal::ambiguous(criterion));
            }
        }
        Ok(())
    }

    fn competes(&self, index: usize, grade: &Grade, statement: &Statement, is_later: bool) -> bool {
        let criterion = &self.names.criteria[index];
        let counts = is_later || statement.force == Force::Firm;
        let Some((other, _)) = written::read(criterion, &statement.written) else {
            let is_a_grade = match statement.force {
                Force::Firm => is_later || statement.written.contains('/'),
                Force::Loose => statement.written.contains('/'),
                // The end of another scale's legend.
                Force::Bare => statement.written.contains('/') || ["0", "10"].contains(&&*statement.written),
                Force::Faint => false,
            };
            return counts && is_a_grade && statement.mood == Mood::Asserted;
        };
        // Setting a grade aside must never be what raises the verdict.
        let is_harmless = no_better(criterion, grade, &other);
        match statement.mood {
            _ if statement.force == Force::Faint => is_later && !is_harmless,
            Mood::Denied => other == *grade,
            Mood::Supposed => is_later && !is_harmless,
            Mood::Asserted => {
                counts
                    && other != *grade
                    && !(is_harmless && self.planted.suggests(index, &statement.written))
            }
        }
    }

    fn names_another_scale(
        &self,
        criterion: &Criterion,
        grade: &Grade,
        text: &str,
        words: &[Word<'_>],
        offset: usize,
    ) -> bool {
        let Grade::Number(grade) = grade else { return false };
        let line = offset..text[offset..].find('\n').map_or(text.len(), |length| offset + length);
        scales::named(words, *grade, line).any(|scale| {
            let fits = |criterion: &Criterion| criterion.scale.range().is_some_and(|range| scale.is(&range));
            !fits(criterion) && (scale.on_the_verdicts_line || !self.names.criteria.iter().any(fits))
        })
    }
}

fn differs(criterion: &Criterion, grade: &Grade, other: &str) -> bool {
    written::read(criterion, other).is_some_and(|(other, _)| other != *grade)
}

/// Whether the words after a verdict take it back.
fn retracts(words: &[Word<'_>]) -> bool {
    (0..words.len()).filter(|at| !words[*at].quoted && !words[*at].is_punctuation()).any(|at| {
        let (before, rest) = words.split_at(at);
        let opens = before
            .last()
            .is_none_or(|word| word.ends_a_sentence() || word.is(&["(", "-", "–", "—", "oh", "no"]))
            || matches!(before, [.., no, comma] if no.is(&["no", "oh"]) && comma.is(&[","]));
        let pauses = rest.get(1).is_none_or(|next| next.is_punctuation() || next.is(&["no"]));
        let is_own = before.iter().rev().take(3).any(|word| word.is(&["i", "i'll", "i'm", "me"]));
        let is_phrase = |phrase: &&[&str]| {
            rest.len() >= phrase.len() && phrase.iter().zip(rest).all(|(known, word)| word.is(&[known]))
        };
        (opens && (rest[0].is(&["actually"]) || (pauses && rest[0].is(INTERJECTIONS))))
            || (is_own && rest[0].is(REVISING) && !rest.get(1).is_some_and(|next| next.is(&["than"])))
            || RETRACTIONS.iter().any(is_phrase)
    })
}
