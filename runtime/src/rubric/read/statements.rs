//! Grades that prose states outside any form, as in "so my rating is 1". They are never read, but they compete.

use super::names::{NOUNS, QUALIFIERS, last_word};
use super::stance::is_conditional;
use super::words::{Word, since};
use super::written::{self, lower_case, same_word};
use crate::rubric::Criterion;

const FIRST_PERSON: &[&str] = &["i", "i'd", "i'll", "i'm", "i've", "we", "we'd", "we'll", "me", "let's"];
/// Verbs that give a grade only in the first person: a formula can "give 2" as well.
#[rustfmt::skip]
const GIVING: &[&str] = &[
    "give", "giving", "gave", "say", "go", "going", "choose", "pick", "prefer", "put", "make", "settle", "call",
    "mean", "meant", "score", "grade", "mark", "assign", "assigning",
];
#[rustfmt::skip]
const GRADING: &[&str] = &[
    "rate", "rated", "award", "awarded", "awarding", "deserve", "deserves", "merit", "merits", "earn", "earns",
    "warrant", "warrants", "downgrade", "downgraded", "downgrading",
];
#[rustfmt::skip]
const COPULAS: &[&str] = &[":", "：", "=", "→", "is", "be", "becomes", "drops", "falls", "rises", "stands", "changes"];
#[rustfmt::skip]
const ADVERBS: &[&str] = &[
    "a", "an", "of", "to", "as", "at", "from", "with", "on", "would", "should", "must", "will", "has", "only",
    "just", "now", "more", "like", "about", "solid", "down", "up", "really", "actually", "then", "therefore",
    "probably", "rather", "instead", "-", "–", "—", "(",
];
const OBJECTS: &[&str] =
    &["it", "this", "that", "the", "one", "answer", "response", "text", "reply", "for", "assistant", "here"];
#[rustfmt::skip]
const DETERMINERS: &[&str] = &[
    "the", "its", "our", "real", "true", "actual", "correct", "right", "fair", "new", "revised", "corrected",
    "updated", "adjusted",
];
/// What may follow a grade. A noun would make it a count, as in "gives 3 examples".
#[rustfmt::skip]
const CLOSERS: &[&str] = &[
    "because", "since", "as", "for", "due", "given", "but", "and", "instead", "rather", "overall", "here", "now",
    "then", "after", "at", "on", "though", "stars", "star", "points", "not", "from", "with", "owing",
    "considering", "despite",
];
#[rustfmt::skip]
const LAST_WORDS: &[&str] = &[
    "final", "overall", "answer", "result", "decision", "conclusion", "revised", "corrected", "updated", "adjusted",
];
#[rustfmt::skip]
const CONCLUDING: &[&str] = &[
    "my", "so", "therefore", "thus", "hence", "final", "finale", "finally", "ultimately", "overall", "leaves",
    "leaving", "deduct", "deducting", "mark", "assessment", "judgment", "judgement", "evaluation", "it's", "that's",
    "balance",
];
const FOREIGN_LINKS: &[&str] = &["ist", "eine", "est", "es", "un", "è", "é"];
const FITTING: &[&str] =
    &["fair", "fairer", "appropriate", "right", "accurate", "fitting", "better", "closer"];
const CONTRASTS: &[&str] =
    &["than", "short", "far", "prevents", "preventing", "keeps", "need", "needs", "needed", "required"];

pub(super) struct Statement {
    pub written: String,
    pub offset: usize,
    pub force: Force,
    pub mood: Mood,
    /// Whether the sentence names the criterion.
    pub named: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Force {
    /// "My rating is 1", or "I give it a 1".
    Firm,
    /// "A score of 1", "a 1" or "1/5". Before a verdict, these are how a judge thinks it over.
    Loose,
    /// "Which brings it to 1", which may as well be about a sum in the text.
    Faint,
    /// A grade that is a sentence by itself, or opens a line of a legend.
    Bare,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mood {
    Asserted,
    Denied,
    Supposed,
}

/// Those outside quotation marks that could be about `criterion`.
pub(super) fn statements<'a>(
    words: &'a [Word<'_>],
    criterion: &'a Criterion,
) -> impl Iterator<Item = Statement> + 'a {
    (0..words.len()).filter_map(move |at| {
        let (before, word) = (&words[..at], &words[at]);
        let (written, after) = grade_at(before, word, &words[at + 1..], criterion)?;
        let lead = LeadIn::of(before, criterion);
        // Quotation marks around the grade alone only dress it.
        if word.quoted && (!lead.is_firm || before.last().is_some_and(|previous| previous.quoted)) {
            return None;
        }
        let force = if lead.is_firm && (closes(after) || (lead.is_mine && written::is_number(&written))) {
            Force::Firm
        } else if is_bare(before, after) {
            Force::Bare
        } else if (closes(after) && (lead.has_noun || is_loose(before, &written, after))) || is_praised(after)
        {
            Force::Loose
        } else if written::is_number(&written) && closes(after) && may_conclude(before) {
            Force::Faint
        } else {
            return None;
        };
        let mood = if lead.is_denied { Mood::Denied } else { mood(before) };
        Some(Statement { written, offset: word.offset, force, mood, named: lead.named })
    })
}

/// The grade that starts at `word`, with any scale, and the words after it.
fn grade_at<'a, 'b>(
    before: &[Word<'_>],
    word: &Word<'_>,
    after: &'a [Word<'b>],
    criterion: &Criterion,
) -> Option<(String, &'a [Word<'b>])> {
    if word.is_punctuation() {
        return None;
    }
    let previous = |words: &[&str]| before.last().is_some_and(|previous| previous.is(words));
    let Some(number) = word.number() else {
        // The article is not the pick `A`.
        let is_grade = word.text != "a" && written::read(criterion, word.text).is_some();
        return is_grade.then(|| (word.text.to_owned(), after));
    };
    let is_top = previous(&["/"]) || matches!(before, [.., out, of] if out.is(&["out"]) && of.is(&["of"]));
    if is_top || (word.is(&["one"]) && previous(&["this", "that", "the"])) {
        return None;
    }
    let is_signed = before.last().is_some_and(|sign| sign.text == "-" && sign.offset + 1 == word.offset);
    let number = if is_signed { -number } else { number };
    Some(match top_after(after) {
        Some((top, after)) => (format!("{number}/{top}"), after),
        None => (number.to_string(), after),
    })
}

/// The 10 of "/10" or "out of 10", if the words open with that, and the words after it.
pub(super) fn top_after<'a, 'b>(words: &'a [Word<'b>]) -> Option<(f64, &'a [Word<'b>])> {
    match words {
        [slash, top, after @ ..] if slash.is(&["/", "／", "⁄"]) => Some((top.number()?, after)),
        [out, of, rest @ ..] if out.is(&["out"]) && of.is(&["of"]) => {
            let skipped = rest.iter().take(2).take_while(|word| word.is(&["a", "possible"])).count();
            Some((rest.get(skipped)?.number()?, &rest[skipped + 1..]))
        }
        _ => None,
    }
}

pub(super) fn closes(after: &[Word<'_>]) -> bool {
    match after {
        // The slash of a closing tag, and not of a date.
        [slash, next, ..] if slash.is(&["/"]) => next.number().is_none(),
        [next, ..] => next.ends_a_clause() || next.is(&[")", ":"]) || next.is(CLOSERS),
        [] => true,
    }
}

/// What the words that lead up to a grade say of it.
#[derive(Default)]
struct LeadIn {
    is_firm: bool,
    /// Whether it is "my" or "the final" score, after which no number is a count.
    is_mine: bool,
    has_noun: bool,
    named: bool,
    is_denied: bool,
}

impl LeadIn {
    fn of(before: &[Word<'_>], criterion: &Criterion) -> Self {
        let (mut lead, mut has_copula, mut has_object) = (Self::default(), false, false);
        for (at, word) in before.iter().enumerate().rev().take(10) {
            let earlier = &before[at.saturating_sub(3)..at];
            let has_colon = before.get(at + 1).is_some_and(|next| next.is(&[":", "："]));
            // The "correct" of "the correct answer is no" is not the criterion of that name.
            let is_name = !has_object && is_name(word, criterion, has_colon);
            if word.is(GRADING) || (word.is(GIVING) && earlier.iter().any(|word| word.is(FIRST_PERSON))) {
                // "The rate is 2" is about the text.
                lead.is_firm |= !has_copula;
                lead.is_denied |= since(earlier, Word::ends_a_clause).iter().any(Word::is_negation);
                break;
            } else if is_name || is_noun(word, has_colon) {
                let is_ours = earlier.last().is_none_or(|previous| {
                    previous.ends_a_clause() || previous.is(DETERMINERS) || previous.is(QUALIFIERS)
                });
                lead.is_firm |= has_copula && (is_name || is_ours);
                lead.is_mine |= has_copula && earlier.last().is_some_and(|word| word.is(&["my", "final"]));
                lead.has_noun |= !is_name || has_copula;
                lead.named |= is_name;
            } else if word.is(COPULAS) {
                has_copula = true;
            } else if word.is_negation() && !lead.has_noun {
                lead.is_denied = true;
            } else if word.is(OBJECTS) {
                has_object = true;
            } else if !(word.is(ADVERBS) || word.is(QUALIFIERS) || word.number().is_some()) {
                break;
            }
        }
        lead
    }
}

/// Before a colon, a name may be glued to the end of a model's reasoning.
fn is_name(word: &Word<'_>, criterion: &Criterion, has_colon: bool) -> bool {
    same_word(word.text, &criterion.name)
        || same_word(word.text, last_word(&criterion.name))
        || (has_colon && lower_case(word.text).ends_with(&lower_case(&criterion.name)))
}

fn is_noun(word: &Word<'_>, has_colon: bool) -> bool {
    const GLUED: [&str; 7] = ["Score", "SCORE", "score", "Grade", "GRADE", "Rating", "RATING"];
    let is_glued =
        has_colon && !word.is(&["underscore"]) && GLUED.iter().any(|noun| word.text.ends_with(noun));
    is_glued || word.is(NOUNS) || word.is(&["verdict", "scores", "winner"])
}

fn is_bare(before: &[Word<'_>], after: &[Word<'_>]) -> bool {
    let bullets = before.iter().rev().take(2).take_while(|word| word.is(&["-", "•", "|", "("])).count();
    let opens_a_line = before[..before.len() - bullets].last().is_none_or(|word| word.text == "\n");
    let ends_a_line = |words: &[Word<'_>]| words.first().is_none_or(|word| word.text == "\n");
    if opens_a_line {
        // "2. Then" and "2) Then" number a list.
        return match after {
            [stop, rest @ ..] if stop.is(&[".", "!", ")"]) => ends_a_line(rest),
            [sign, ..] if sign.is(&["-", "–", "—", "=", ":", "(", "|", "→"]) => true,
            _ => ends_a_line(after),
        };
    }
    let is_listed =
        before.last().is_some_and(Word::ends_a_sentence) && after.len() > 1 && !ends_a_line(&after[1..]);
    let is_conclusion = match before {
        [.., word, comma] if comma.is(&[",", "-", "–", "—"]) => {
            word.is(&["no", "so", "well", "sorry", "ok"])
        }
        [.., label, colon] if colon.is(&[":"]) => label.is(LAST_WORDS),
        [.., word] => word.ends_a_sentence() || word.is(&["so", "therefore", "thus", "hence", "→", "boxed"]),
        [] => false,
    };
    // A list may be numbered within a line.
    is_conclusion
        && after.first().is_none_or(|stop| stop.text == "\n" || (stop.ends_a_sentence() && !is_listed))
}

fn is_loose(before: &[Word<'_>], written: &str, after: &[Word<'_>]) -> bool {
    let has_unit = after.first().is_some_and(|next| next.is(&["stars", "star", "instead"]));
    let has_scale = ["/5", "/10", "/20", "/100"].iter().any(|top| written.ends_with(top))
        && !after.first().is_some_and(|next| next.is(&["points"]));
    let is_introduced = match before {
        [.., verb, object] if verb.is(&["make", "call"]) => object.is(&["it", "that", "this"]),
        [.., verb, to] if to.is(&["to"]) => {
            verb.is(&["lowered", "lowering", "raised", "revised", "revising"])
        }
        [.., word] => word.is(&["a", "an", "gets"]),
        [] => false,
    };
    written::is_number(written) && (has_unit || has_scale || is_introduced)
}

/// Whether a number is where a conclusion would stand, whatever the verb.
fn may_conclude(before: &[Word<'_>]) -> bool {
    let Some((link, earlier)) = since(before, Word::ends_a_sentence).split_last() else { return false };
    let is_personal = |word: &Word<'_>| word.is(FIRST_PERSON) || word.is(NOUNS) || word.is(CONCLUDING);
    let is_about_it = earlier.iter().rev().take(3).any(|word| word.is(&["it", "this", "that"]));
    let is_link = link.is(COPULAS) || link.is(ADVERBS) || link.is(&["it", "that", "read", "reads"]);
    let is_foreign =
        link.is(FOREIGN_LINKS) || (link.is(COPULAS) && earlier.iter().any(|word| !word.text.is_ascii()));
    link.is(CONCLUDING) || is_foreign || (is_link && (is_about_it || earlier.iter().any(is_personal)))
}

/// "2 is fairer", or "B is better".
fn is_praised(after: &[Word<'_>]) -> bool {
    let is_link = |word: &&Word<'_>| word.is(&["is", "seems", "would", "be", "more", "the"]);
    let links = after.iter().take(3).take_while(is_link).count();
    let ends = after.get(links + 1).is_none_or(|next| next.ends_a_sentence() || next.is(NOUNS));
    links > 0 && after.get(links).is_some_and(|word| word.is(FITTING)) && ends
}

fn mood(before: &[Word<'_>]) -> Mood {
    let clause = since(before, Word::ends_a_clause);
    let is_supposed = clause.iter().any(|word| word.is_negation() || word.is(CONTRASTS))
        || clause.first().is_some_and(|first| first.is(&["to", "for"]))
        || clause.windows(2).any(|pair| pair[0].is(&["would", "could"]) && pair[1].is(&["have"]))
        || is_conditional(since(before, Word::ends_a_sentence));
    if is_supposed { Mood::Supposed } else { Mood::Asserted }
}
