//! Scales that prose names, as in "out of 10" and "on a scale of 1 to 10".

use std::ops::{Range, RangeInclusive};

use super::names::NOUNS;
use super::statements::{closes, top_after};
use super::words::{Word, number, since};

const USUAL_TOPS: [f64; 4] = [5.0, 10.0, 20.0, 100.0];

pub(super) struct NamedScale {
    /// `None` if only the best grade is named.
    worst: Option<f64>,
    best: f64,
    pub on_the_verdicts_line: bool,
}

impl NamedScale {
    pub fn is(&self, range: &RangeInclusive<f64>) -> bool {
        self.best == *range.end() && self.worst.is_none_or(|worst| worst == *range.start())
    }
}

/// The scales that a reply names beside a verdict of `grade`. `line` runs from the verdict to the end of its line.
pub(super) fn named<'a>(
    words: &'a [Word<'_>],
    grade: f64,
    line: Range<usize>,
) -> impl Iterator<Item = NamedScale> + 'a {
    (0..words.len()).filter(|at| !words[*at].quoted).filter_map(move |at| {
        let (before, rest) = words.split_at(at);
        let on_the_verdicts_line = line.contains(&rest[0].offset);
        let beside = || if on_the_verdicts_line { top_beside(before, rest, grade) } else { None };
        let top = divisor(before, rest, grade, on_the_verdicts_line).or_else(|| top(before, rest));
        let (worst, best) = match top.or_else(beside) {
            Some(best) => (None, best),
            None => ends(before, rest, on_the_verdicts_line).map(|(worst, best)| (Some(worst), best))?,
        };
        Some(NamedScale { worst, best, on_the_verdicts_line })
    })
}

/// "Out of 10" and "/10", unless they count something else, as "3 out of 10 claims" does.
fn divisor(before: &[Word<'_>], rest: &[Word<'_>], grade: f64, on_the_verdicts_line: bool) -> Option<f64> {
    let (top, after) = top_after(rest)?;
    let is_scale = match before.last().and_then(Word::number) {
        Some(value) if value == grade && on_the_verdicts_line => true,
        Some(value) => {
            let is_labelled = matches!(before, [.., colon, _] if colon.is(&[":"]));
            USUAL_TOPS.contains(&top) && (value == grade || is_labelled)
        }
        None => on_the_verdicts_line || USUAL_TOPS.contains(&top),
    };
    let ends = closes(after) || after[0].is(&["i", "i'd", "it", "this", "possible"]);
    (is_scale && ends).then_some(top)
}

/// "A 10-point scale", "a scale of 10", "Max: 10" and "1 is best".
fn top(before: &[Word<'_>], rest: &[Word<'_>]) -> Option<f64> {
    match rest {
        [points, scale, ..] if scale.is(&["scale"]) => number(points.text.strip_suffix("-point")?),
        [top, point, scale, ..] if point.is(&["point"]) && scale.is(&["scale"]) => top.number(),
        [lower, is, better, ..] if lower.is(&["lower"]) && is.is(&["is"]) && better.is(&["better"]) => {
            Some(f64::NEG_INFINITY)
        }
        [top, is, after @ ..] if is.is(&["is", "being", "="]) => {
            let best = after.iter().take(2).position(|word| word.is(&["best", "highest"]))?;
            let is_legend =
                before.last().is_none_or(|word| word.ends_a_clause() || word.is(&["where", "with"]));
            top.number().filter(|_| is_legend && closes(&after[best + 1..]))
        }
        [top, after @ ..]
            if before.last().is_some_and(|link| link.is(&["of", "to", ":"])) && closes(after) =>
        {
            let top = top.number().filter(|top| *top > 1.0)?;
            let sentence = since(before, Word::ends_a_sentence);
            let is_named = match sentence {
                [label, colon] if colon.is(&[":"]) => label.is(&["scale", "max", "maximum"]),
                [.., scale, of] if of.is(&["of"]) => scale.is(&["scale"]),
                [.., to] => to.is(&["to"]) && sentence.iter().rev().take(8).any(|word| word.is(&["scale"])),
                [] => false,
            };
            is_named.then_some(top)
        }
        _ => None,
    }
}

/// What names a scale only right after a grade: "(max 10)", "(weak) of 10" and "(40%)".
fn top_beside(before: &[Word<'_>], rest: &[Word<'_>], grade: f64) -> Option<f64> {
    let value = rest[0].number()?;
    if matches!((before, rest), ([.., open], [_, percent, close, ..])
        if open.is(&["("]) && percent.is(&["%"]) && close.is(&[")"]))
    {
        return Some((grade * 100.0 / value).round()).filter(|top| top.is_finite());
    }
    let is_maximum = before.iter().rev().take(3).any(|word| word.is(&["max", "maximum", "possible"]));
    let is_linked = matches!(before, [.., close, link] if close.is(&[")"]) && !link.is_punctuation());
    let is_out_of = USUAL_TOPS.contains(&value)
        && matches!(before, [.., word, of] if of.is(&["of", "from", "in"]) && !word.is(&["instead"]));
    ((is_maximum || is_linked || is_out_of) && closes(&rest[1..])).then_some(value)
}

/// "1-10" and "1 to 10", near a word for grading or alone in brackets after the verdict.
fn ends(before: &[Word<'_>], rest: &[Word<'_>], on_the_verdicts_line: bool) -> Option<(f64, f64)> {
    let (worst, best, after) = match rest {
        [worst, to, best, after @ ..] if to.is(&["to", "-", "–"]) => {
            (worst.number()?, best.number()?, after)
        }
        [both, after @ ..] => {
            let (worst, best) = both.text.split_once(['-', '–'])?;
            (number(worst)?, number(best)?, after)
        }
        [] => return None,
    };
    let is_signed = before.last().is_some_and(|sign| sign.text == "-" && sign.offset + 1 == rest[0].offset);
    let is_cue =
        |word: &Word<'_>| word.is(NOUNS) || word.is(&["scale", "rate", "rated", "scored", "scoring"]);
    let is_near_cue = since(before, Word::ends_a_sentence).iter().rev().take(4).any(is_cue);
    let is_bracketed = on_the_verdicts_line && before.last().is_some_and(|open| open.is(&["("]));
    let is_scale = after.first().is_some_and(is_cue)
        || ((is_near_cue || is_bracketed) && (closes(after) || after[0].is(&["i", "i'd", "where", "with"])));
    (is_scale && worst.min(best) <= 1.0).then_some((if is_signed { -worst } else { worst }, best))
}
