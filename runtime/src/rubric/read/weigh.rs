//! Weights for a grade, from the tokens that the judge might have written in its place.

use gradus_core::rubric::NOT_APPLICABLE;

use super::names::Names;
use super::words::in_word;
use super::{Reader, written};
use crate::rubric::{Criterion, Grade, Graded, Scale, Submission, Unweighted, Weights};

/// No tokenizer has a token for each number of a longer scale.
const MOST_GRADES: usize = 1001;
/// Tokens that could open several grades are ignored while they hold less than this share of the probability.
const NEGLIGIBLE: f64 = 0.001;
/// A schema can force a grade that the model thought most unlikely. Its rivals are then too unlikely to be listed,
/// and scaling it up would call it certain.
const LEAST_MASS: f64 = 0.01;
/// Several, since the reader may turn one down as planted.
const TRIAL_GRADES: usize = 3;
/// The reply is read again for each place that is tried, so only this many at its two ends are.
const MOST_PLACES: usize = 64;

/// The position of the byte, among `starts`, where the grade of the criterion at `index` is written.
///
/// The same digit may stand in the explanation, or be another criterion's grade. The right place is the one where
/// writing another grade changes what is read, which holds for every form of reply that the reader knows.
pub(crate) fn locate(
    submission: &Submission,
    criteria: &[Criterion],
    index: usize,
    reply: &str,
    graded: &Graded,
    starts: impl Iterator<Item = usize>,
) -> Result<usize, Unweighted> {
    if graded.clamped {
        return Err(Unweighted::Clamped);
    }
    let (names, criterion) = (Names::new(criteria), &criteria[index]);
    let reader = Reader { checks_rivals: false, ..Reader::new(submission, &names) };
    let mut others = criterion.scale.grades(MOST_GRADES).ok_or(Unweighted::SeveralTokens)?;
    others.retain(|other| *other != graded.grade);
    let mut places: Vec<(usize, usize, &str)> = Vec::new();
    for (position, at) in starts.enumerate() {
        if let Some(word) = word_at(reply, at)
            && written::read(criterion, word).is_some_and(|(grade, _)| grade == graded.grade)
        {
            places.push((position, at, word));
        }
    }
    if places.len() > MOST_PLACES {
        places.drain(MOST_PLACES / 2..places.len() - MOST_PLACES / 2);
    }
    let decides = |&(_, at, word): &(usize, usize, &str)| {
        let (before, after) = (&reply[..at], &reply[at + word.len()..]);
        others.iter().take(TRIAL_GRADES).any(|other| {
            let read = reader.read(&format!("{before}{}{after}", in_place_of(word, other)));
            read.is_ok_and(|grades| grades[index].grade == *other)
        })
    };
    places.into_iter().find(decides).map(|(position, ..)| position).ok_or(Unweighted::NotFound)
}

/// The word that starts at a byte, unless another word comes right before it, as none does before a verdict.
fn word_at(reply: &str, at: usize) -> Option<&str> {
    let (before, rest) = reply.split_at_checked(at)?;
    if before.strip_suffix(' ').unwrap_or(before).ends_with(in_word) {
        return None;
    }
    let after = rest
        .strip_prefix(NOT_APPLICABLE)
        .unwrap_or_else(|| rest.strip_prefix('-').unwrap_or(rest).trim_start_matches(in_word));
    Some(&rest[..rest.len() - after.len()])
}

fn in_place_of(word: &str, grade: &Grade) -> String {
    match grade {
        Grade::Binary(value) if word.starts_with(['y', 'Y', 'n', 'N']) => {
            if *value { "yes" } else { "no" }.to_owned()
        }
        _ => grade.to_string(),
    }
}

/// Adds up the probability of each grade among `tokens`, one of which is the `written` start of `grade`.
pub(crate) fn weigh(
    criterion: &Criterion,
    grade: &Grade,
    written: &str,
    tokens: &[(&str, f64)],
) -> Result<Weights, Unweighted> {
    let mut spellings = spellings(criterion);
    // A grade that is seen as one token is not what a shorter token opens: beside `10`, `1` is 1.
    // Nor is any other number of as many digits.
    let digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()).then_some(word.len());
    let alike = |word: &str, spelling: &str| {
        word == spelling || digits(word).is_some_and(|count| digits(spelling) == Some(count))
    };
    spellings.retain(|(spelling, _)| !tokens.iter().any(|(token, _)| alike(bare(token).0, spelling)));
    if meaning(criterion, &spellings, written) != Meaning::Grade(grade.clone()) {
        return Err(Unweighted::SeveralTokens);
    }
    let (mut weights, mut unclear) = (vec![(grade.clone(), 0.0)], 0.0);
    for (token, probability) in tokens {
        match meaning(criterion, &spellings, token) {
            Meaning::Grade(grade) => weights.push((grade, *probability)),
            Meaning::Unclear => unclear += probability,
            Meaning::OffScale => {}
        }
    }
    let mass: f64 = weights.iter().map(|(_, weight)| weight).sum();
    if unclear > NEGLIGIBLE * mass {
        return Err(Unweighted::SeveralTokens);
    }
    let listed = |grade: &Grade| weights.iter().any(|(known, weight)| known == grade && *weight > 0.0);
    if mass < LEAST_MASS && !criterion.scale.grades(MOST_GRADES).is_some_and(|all| all.iter().all(listed)) {
        return Err(Unweighted::NoMass);
    }
    Weights::new(weights)
}

#[derive(PartialEq)]
enum Meaning {
    Grade(Grade),
    Unclear,
    OffScale,
}

fn meaning(criterion: &Criterion, spellings: &[(String, Grade)], token: &str) -> Meaning {
    let (word, closed) = bare(token);
    let whole = written::read(criterion, word).filter(|(_, clamped)| !clamped).map(|(grade, _)| grade);
    let mut opened = spellings.iter().filter(|(spelling, grade)| {
        !closed && !word.is_empty() && spelling.starts_with(word) && whole.as_ref() != Some(grade)
    });
    match (whole.clone(), opened.next(), opened.next()) {
        (whole, None, _) => whole.map_or(Meaning::OffScale, Meaning::Grade),
        // Only one label opens this way. Digits could go on to any number.
        (None, Some((_, grade)), None) if word.starts_with(char::is_alphabetic) => {
            Meaning::Grade(grade.clone())
        }
        _ => Meaning::Unclear,
    }
}

/// A token without the spacing and punctuation around its word, and whether any of that ends the word.
fn bare(token: &str) -> (&str, bool) {
    let dressing = |character: char| !(character.is_alphanumeric() || "-_/".contains(character));
    let opened = token.trim_start_matches(|lead: char| dressing(lead) && lead != '.');
    let word = opened.trim_end_matches(dressing);
    (word, word.len() < opened.len())
}

/// The ways of writing a grade that may take several tokens.
fn spellings(criterion: &Criterion) -> Vec<(String, Grade)> {
    let grades = criterion.scale.grades(MOST_GRADES).filter(|_| criterion.scale != Scale::Binary);
    let not_applicable = criterion.not_applicable.as_ref().map(|_| Grade::NotApplicable);
    let mut spellings = Vec::new();
    for grade in grades.into_iter().flatten().chain(not_applicable) {
        let (plain, name) = (grade.to_string(), criterion.scale.name(&grade));
        spellings.extend((name != plain).then(|| (name, grade.clone())));
        spellings.push((plain, grade));
    }
    spellings
}
