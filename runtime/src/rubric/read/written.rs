//! From a grade as a judge wrote it to a grade on the scale.

use std::borrow::Cow;

use gradus_core::rubric::{NOT_APPLICABLE, PICKS};

use crate::rubric::{Criterion, Grade, Scale};

/// Characters that take no space, and so can hide inside a marker or a grade.
pub(super) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub(super) fn visible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.replace(is_invisible, "").into() }
}

/// Letter by letter, so that a word is the same wherever it stands.
pub(super) fn lower_case(word: &str) -> String {
    if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        word.chars().flat_map(char::to_lowercase).collect()
    }
}

pub(super) fn same_word(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}

pub(super) fn is_number(written: &str) -> bool {
    written.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
}

/// The grade, and whether it was clamped. `None` if it is off the scale.
pub(super) fn read(criterion: &Criterion, written: &str) -> Option<(Grade, bool)> {
    let visible = visible(written);
    let written = visible.trim();
    let any_of = |words: &[&str]| words.iter().any(|word| same_word(word, written));
    let named = match &criterion.scale {
        Scale::Binary if any_of(&["true", "yes"]) => Some(Grade::Binary(true)),
        Scale::Binary if any_of(&["false", "no"]) => Some(Grade::Binary(false)),
        Scale::Ordinal(levels) => {
            levels.iter().find(|level| any_of(&[&level.name])).map(|level| level.value.into())
        }
        Scale::Nominal(_)
            if is_pick(criterion)
                && let Some((pick, "")) = comparison(written) =>
        {
            Some(pick.into())
        }
        Scale::Nominal(labels) => {
            labels.iter().find(|(label, _)| any_of(&[label])).map(|(label, _)| label.as_str().into())
        }
        _ => None,
    };
    match named {
        Some(grade) => Some((grade, false)),
        None if any_of(&[NOT_APPLICABLE]) => {
            criterion.not_applicable.as_ref().map(|_| (Grade::NotApplicable, false))
        }
        None => read_number(criterion, written),
    }
}

/// Whether the criterion is a preference, as the judge sees it.
pub(super) fn is_pick(criterion: &Criterion) -> bool {
    matches!(&criterion.scale, Scale::Nominal(labels) if labels.iter().map(|(label, _)| label).eq(PICKS))
}

/// The pick that a text opens with as `A>B`, `B>>A` or `A=B`, and the rest of the text.
pub(super) fn comparison(text: &str) -> Option<(&'static str, &str)> {
    let [a, b, tie] = PICKS;
    let (left, right, after_left) = match text.strip_prefix(['A', 'a']) {
        Some(rest) => (a, b, rest),
        None => (b, a, text.strip_prefix(['B', 'b'])?),
    };
    let at_right = after_left.trim_start_matches([' ', '>', '<', '=', '»', '≫']);
    let pick = match after_left[..after_left.len() - at_right.len()].trim() {
        ">" | ">>" | "»" | "≫" => left,
        "<" | "<<" => right,
        "=" | "==" => tie,
        _ => return None,
    };
    let (other, rest) = at_right.split_at_checked(1)?;
    (other.eq_ignore_ascii_case(right) && !rest.starts_with(char::is_alphanumeric)).then_some((pick, rest))
}

pub(super) fn no_better(criterion: &Criterion, grade: &Grade, other: &Grade) -> bool {
    grade == other
        || criterion.merit(grade).zip(criterion.merit(other)).is_some_and(|(grade, other)| grade < other)
}

fn read_number(criterion: &Criterion, written: &str) -> Option<(Grade, bool)> {
    let range = criterion.scale.range()?;
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let value = match written.split_once('/') {
        // 4/5 is a 4 only on a scale that ends at 5.
        Some((value, out_of)) => number(value).filter(|_| number(out_of) == Some(*range.end()))?,
        None => number(written)?,
    };
    let clamped = criterion.clamp && !range.contains(&value);
    let value = if clamped { value.max(*range.start()).min(*range.end()) } else { value };
    // Adding zero turns -0 into 0.
    criterion.scale.place(&Grade::Number(value + 0.0)).ok().map(|grade| (grade, clamped))
}
