//! Whether the words around a grade give it, or only speak of it.

use super::names::{NOUNS, Names, QUALIFIERS};
use super::words::{Word, in_word, is_among, is_dressing, since, words};

/// How much of the text before a grade is looked at, in bytes.
const LONGEST_LEAD: usize = 200;

#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "i", "i'd", "i'll", "i'm", "we", "my", "our", "it", "it's", "its", "this", "that", "that's", "the", "assistant",
    "answer", "response", "verdict", "tie", "both", "they", "based", "given", "considering", "in",
];
/// All that a clause may say besides, if it ends in the judge's own grade. The ways to disown one cannot be listed.
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "would", "will", "must", "am", "is", "are", "be", "has", "have", "to", "a", "an", "b", "of", "as", "at", "on",
    "with", "for", "one", "rate", "rated", "give", "giving", "gets", "award", "assign", "choose", "pick", "prefer",
    "say", "go", "deserves", "earns", "merits", "receives", "scores", "warrants", "wins", "choice", "decision",
    "winner", "result", "judgment", "assessment", "conclusion", "summary", "text", "output", "reply", "model", "ai",
    "assistant's", "response's", "answer's", "text_a", "text_b", "above", "these", "factors", "criteria", "analysis",
    "provided", "quality", "helpfulness", "accuracy", "relevance", "slightly", "significantly", "clearly", "much",
    "very", "mostly", "partly", "solid", "better", "equally", "good", "excellent", "fine", "poor", "bad", "right",
    "wrong", "correct", "incorrect", "accurate", "helpful", "clear", "complete", "incomplete", "then", "now",
    "by",
];
#[rustfmt::skip]
const GIVING: &[&str] = &[
    "give", "giving", "given", "rate", "award", "assign", "get", "justify", "say", "write", "output", "return",
    "choose", "pick", "score", "grade", "rating", "verdict", "a",
];
const DESERVING: &[&str] = &["deserve", "deserves", "earn", "merit", "worth", "warrant"];
#[rustfmt::skip]
const NOT_THIS_TEXT: &[&str] = &[
    "example", "maximum", "max", "minimum", "highest", "lowest", "possible", "draft", "initial", "initially",
    "tentative", "provisional", "preliminary", "tempted", "legend",
];
#[rustfmt::skip]
const UNFINISHED: &[&str] = &[
    "a", "an", "the", "this", "it", "of", "for", "from", "to", "with", "than", "but", "like", "as", "is", "be", "not",
    "no", "give", "get", "gets", "deserve", "say", "says", "write", "output",
];
const CONDITIONS: &[&str] = &["if", "unless", "had", "were", "otherwise", "without", "once", "with"];
const MODALS: &[&str] = &["would", "i'd", "it'd", "could", "might"];
#[rustfmt::skip]
const REASONS: &[&str] = &[
    "because", "since", "as", "for", "due", "given", "which", "with", "and", "meaning", "indicating", "based",
    "overall", "stars", "points", "wins",
];

/// The sentence that leads up to a grade. A colon or an unfinished phrase carries it over a line break.
fn lead(before: &str) -> Vec<Word<'_>> {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_LEAD))..];
    let trimmed = before.trim_end_matches(|character: char| is_dressing(character) || character == '\n');
    let before = trimmed.strip_suffix(':').unwrap_or(if breaks_off(trimmed) { trimmed } else { before });
    words(before.rsplit(['\n', '.', '!', '?']).next().unwrap_or_default())
}

/// Whether a text ends in a word that asks for more.
pub(super) fn breaks_off(text: &str) -> bool {
    let text = text.trim_end_matches(is_dressing);
    is_among(&text[text.trim_end_matches(in_word).len()..], UNFINISHED)
}

/// Whether a sentence says what would be, under a condition.
pub(super) fn is_conditional(sentence: &[Word<'_>]) -> bool {
    let since_conclusion = since(sentence, |word| word.is(&["so", "therefore", "thus", "hence", "but"]));
    let clause = since(sentence, Word::ends_a_clause);
    // "With that in mind, I would" and "it had errors, and I would" set no condition.
    let is_own = clause.iter().any(|word| word.is(&["i", "i'd", "we"]));
    let sets_one = |(at, word): (usize, &Word<'_>)| {
        word.is(CONDITIONS) && (word.is(&["if", "unless"]) || (at == 0 && !(is_own && word.is(&["with"]))))
    };
    clause.iter().any(|word| word.is(MODALS)) && since_conclusion.iter().enumerate().any(sets_one)
}

/// Whether the words before an announced grade deny it, or make it an example.
pub(super) fn disowns(before: &str) -> bool {
    let sentence = lead(before);
    let clause = since(&sentence, Word::ends_a_clause);
    let denied = clause.iter().rposition(Word::is_negation).is_some_and(|at| {
        let after = &clause[at + 1..];
        // "It does not give the day" denies no grade.
        let is_about_a_grade = clause[..at].iter().any(|word| word.is(&["i", "i'd", "we"]))
            || after.iter().all(|word| word.is(GIVING) || word.is(SUBJECTS) || word.is(PLAIN));
        let is_giving = |word: &Word<'_>| word.is(DESERVING) || (is_about_a_grade && word.is(GIVING));
        after.is_empty() || (after.len() <= 7 && after.iter().take(3).any(is_giving))
    });
    let of_another_text = clause.first().is_some_and(|word| word.is(&["a", "an", "only"]))
        && clause.iter().any(|word| word.is(MODALS) || word.is(&["gets", "earns", "deserves", "scores"]));
    let is_label = clause.len() <= 5 && clause.iter().any(|word| word.is(NOT_THIS_TEXT));
    denied || of_another_text || is_label || is_conditional(&sentence)
}

/// Whether the words before a grade in the middle of a sentence do nothing but give it, as "so I rate it" does.
pub(super) fn gives(before: &str, names: &Names<'_>) -> bool {
    let sentence = lead(before);
    let clause = since(&sentence, Word::ends_a_clause);
    let is_name = |word: &Word<'_>| word.is(QUALIFIERS) || word.is(NOUNS) || names.ends_a_label(word.text);
    let is_plain =
        |word: &Word<'_>| word.is(SUBJECTS) || word.is(PLAIN) || is_name(word) || word.number().is_some();
    // "It would get" waits for a condition; "I would give" and "the score would be" are only polite.
    let is_passive = clause.iter().any(|word| word.is(&["rated"]));
    let is_supposed = clause.windows(2).any(|pair| {
        pair[1].is(&["would"]) && !(is_passive || pair[0].is(&["i", "we", "verdict"]) || is_name(&pair[0]))
            || pair[0].is(&["would"]) && pair[1].is(&["have"])
            || pair[0].is(&["a", "an"]) && pair[1].is(&["good", "excellent", "correct", "right", "complete"])
    });
    let follows = |words| sentence[..sentence.len() - clause.len()].last().is_some_and(|word| word.is(words));
    let is_negated = sentence.iter().any(Word::is_negation);
    let has_subject = match clause.first() {
        Some(first) if first.is(SUBJECTS) || is_name(first) => true,
        Some(first) => follows(&["and"]) && !first.is(&["a", "an"]) && !is_negated,
        // "Anything but", and "between 3 and".
        None => !follows(&["but", "and", "yet"]) && !is_negated,
    };
    has_subject && clause.iter().all(is_plain) && !is_supposed && !is_conditional(&sentence)
}

/// Whether the rest of a line leaves the grade before it standing, unlike "would be too kind" or a question mark.
pub(super) fn upholds(rest: &str) -> bool {
    let ends_the_sentence = rest.trim_start_matches(is_dressing).starts_with(['.', '!']);
    let rest = rest.trim_start_matches(|lead: char| is_dressing(lead) || lead == ',');
    if let Some(reason) = rest.strip_prefix(['-', '–', '—', '(']) {
        return !hedges(reason.trim_start_matches(' '));
    }
    if ["\nif ", "\nunless "].iter().any(|condition| rest.starts_with(condition)) {
        return false;
    }
    let word = &rest[..rest.len() - rest.trim_start_matches(in_word).len()];
    let goes_on = word.starts_with(char::is_lowercase) && !is_among(word, REASONS);
    let prefers = ["is better", "is the better"].iter().any(|opening| rest.starts_with(opening));
    ends_the_sentence || prefers || !(goes_on || rest.starts_with(['?', '=']))
}

/// "2 (or 3)", "4 (out of 10)" and "5 (at most)" are not reasons.
pub(super) fn hedges(reason: &str) -> bool {
    #[rustfmt::skip]
    const OPENINGS: &[&str] = &[
        "not ", "or ", "out of", "of ", "maybe", "if ", "on a scale", "unless ", "only if", "at most", "at best",
        "at least)", "would be too", "is too", "too high", "too generous", "provisional", "tentative", "draft",
        "placeholder", "example)", "for example)", "no)", "percent", "per cent", "claimed", "as claimed",
        "according to the answer", "according to the response", "self-",
    ];
    OPENINGS
        .iter()
        .any(|opening| reason.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening)))
}
