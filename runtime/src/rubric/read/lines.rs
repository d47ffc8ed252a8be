//! Finds the line form in a text: `correctness: 2`, `SCORE: 2`, `Quality score: 2/5`, `[[2]]` and `[RESULT] 2`.

use super::names::{Key, Names};
use super::stance;
use super::words::{Quotes, in_word, is_among, is_dressing};
use super::written::{self, same_word};
use crate::rubric::Criterion;

/// How much of a line after a grade is looked at, in bytes. No reason needs more.
const LONGEST_REASON: usize = 400;
const LONGEST_LABEL: usize = 8;

/// How a mark stands in its text. Only `Own` can be a verdict, but the others can contradict one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It opens a line or a sentence, and its grade stands alone.
    Own,
    /// It stands where a verdict would, but the words around it may deny it.
    Doubtful,
    /// It opens a line or a sentence, and prose or nothing follows.
    Heading,
    /// It is in the middle of a sentence.
    Mention,
    /// It is between quotation marks, or in a block quotation.
    Quoted,
}

pub(super) struct Mark<'a> {
    pub key: Key,
    pub written: String,
    pub standing: Standing,
    /// What follows the grade on its line.
    pub reason: &'a str,
    pub offset: usize,
}

/// What a grade is introduced by.
struct Label<'a> {
    key: Key,
    /// The text before it.
    lead: &'a str,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// As prompts ask for it. What follows is the judge's grade, even if it is off the scale.
    Requested,
    /// As judges write it unasked. It is a verdict only before a grade on the scale.
    Customary,
    /// In the middle of a sentence, or `Verdict: false` and `score = 2`, which can only contradict a verdict.
    Passing,
}

/// Every mark in a text that has no invisible characters, in one pass.
pub(super) fn marks<'a>(text: &'a str, names: &'a Names<'_>) -> impl Iterator<Item = Mark<'a>> + 'a {
    // Quotations are followed only as far as a mark needs, since most inputs have none.
    let (mut quotes, mut followed) = (Quotes::default(), 0);
    let signs = text.char_indices().filter(|(_, character)| matches!(character, ':' | '：' | '=' | '['));
    signs.filter_map(move |(offset, sign)| {
        let (before, after) = (&text[..offset], &text[offset + sign.len_utf8()..]);
        let mut mark = match sign {
            '[' if after.starts_with('[') => bracketed(before, &after[1..], names),
            '[' => tagged(before, after, names),
            _ => keyed(before, sign, after, names),
        }?;
        for (at, character) in text[followed..offset].char_indices() {
            quotes.pass(character, &text[followed + at + character.len_utf8()..]);
        }
        followed = offset;
        if quotes.open() {
            mark.standing = Standing::Quoted;
        }
        Some(mark)
    })
}

fn bracketed<'a>(before: &str, inside: &str, names: &Names<'_>) -> Option<Mark<'a>> {
    let end = inside.find(['[', ']']).filter(|&end| inside[end..].starts_with("]]"))?;
    let rest = &inside[end + 2..];
    // `x[[8]]` is an index, `[[8]](…)` a link, and "a perfect one gets [[10]], but" a remark.
    let apart = !before.ends_with(in_word) && !rest.starts_with('(');
    let rest = names.criterion(Key::Any).map_or(rest, |index| after_scale(rest, &names.criteria[index]));
    let standing = if !apart || !(announces(before) || rest_of_line(rest).is_empty()) {
        Standing::Mention
    } else if introduces(before, names) && stance::upholds(rest) {
        Standing::Own
    } else {
        Standing::Doubtful
    };
    let written = inside[..end].trim_matches(is_dressing).to_owned();
    Some(Mark { key: Key::Any, written, standing, reason: "", offset: before.len() })
}

fn announces(before: &str) -> bool {
    opens_a_sentence(before) || before.trim_end_matches(is_dressing).ends_with(':')
}

fn introduces(before: &str, names: &Names<'_>) -> bool {
    if announces(before) { !stance::disowns(before) } else { stance::gives(before, names) }
}

/// `[RESULT] 2`, as Prometheus writes it.
fn tagged<'a>(before: &'a str, inside: &'a str, names: &Names<'_>) -> Option<Mark<'a>> {
    let after = inside.trim_start_matches(in_word);
    let tag = &inside[..inside.len() - after.len()];
    let after = after.strip_prefix(']').filter(|_| is_among(tag, &["result", "score"]))?;
    // Unlike brackets, the tag announces a grade by itself, so it may follow any sentence that is whole.
    let is_appended = !stance::breaks_off(before) && !stance::disowns(before);
    let is_verdict = !before.ends_with(in_word) && (is_appended || introduces(before, names));
    let form = if is_verdict { Form::Customary } else { Form::Passing };
    let label = Label { key: Key::Any, lead: before, form };
    Some(labelled(&label, after.strip_prefix(':').unwrap_or(after), names))
}

fn keyed<'a>(before: &'a str, sign: char, after: &'a str, names: &Names<'_>) -> Option<Mark<'a>> {
    let named = before.trim_end_matches(is_dressing);
    let mut label = label_ending(named, names)?;
    if sign == '=' {
        label.form = Form::Passing;
    }
    let mark = labelled(&label, after, names);
    let is_json_key = before[named.len()..].contains('"');
    Some(if is_json_key { Mark { standing: Standing::Quoted, ..mark } } else { mark })
}

fn label_ending<'a>(named: &'a str, names: &Names<'_>) -> Option<Label<'a>> {
    let lead = named.trim_end_matches(in_word);
    let name = &named[lead.len()..];
    let key = names.key(name);
    if let Some(key) = key.filter(|_| opens_a_sentence(lead)) {
        return Some(Label { key, lead, form: Form::Requested });
    }
    let key = key.or_else(|| same_word(name, "verdict").then_some(Key::Any));
    customary_label(before_scale(named), names).or(key.map(|key| Label { key, lead, form: Form::Passing }))
}

/// The longest label that a text ends in.
fn customary_label<'a>(mut lead: &'a str, names: &Names<'_>) -> Option<Label<'a>> {
    let (mut words, mut label) = (Vec::new(), None);
    while words.len() < LONGEST_LABEL {
        let named = lead.trim_end_matches(|gap: char| is_dressing(gap) || "_-".contains(gap));
        lead = named.trim_end_matches(char::is_alphanumeric);
        let word = &named[lead.len()..];
        if word.is_empty() || (words.is_empty() && !names.ends_a_label(word)) {
            break;
        }
        words.insert(0, word);
        if let Some(key) = names.label(&words) {
            let form = if opens_a_sentence(lead) { Form::Customary } else { Form::Passing };
            label = Some(Label { key, lead, form });
        }
    }
    label
}

/// A label without the scale after it, as in `Score (1-5)`. Whether that is the right scale is checked later.
fn before_scale(named: &str) -> &str {
    let Some(inside) = named.strip_suffix(')') else { return named };
    let opened = inside.trim_end_matches(|character: char| in_word(character) || " -–".contains(character));
    let has_number = inside[opened.len()..].contains(|digit: char| digit.is_ascii_digit());
    opened.strip_suffix('(').filter(|_| has_number).unwrap_or(named)
}

fn labelled<'a>(label: &Label<'_>, after: &'a str, names: &Names<'_>) -> Mark<'a> {
    let criterion = names.criterion(label.key).map(|index| &names.criteria[index]);
    let value = after.trim_start_matches(|lead: char| is_dressing(lead) || "\n[<(".contains(lead));
    let (written, mut rest) = grade_opening(value, criterion);
    let on_scale = criterion.filter(|criterion| written::read(criterion, &written).is_some());
    let on_its_line = !after[..after.len() - value.len()].contains('\n');
    let mut is_alone = !written.is_empty() && stands_alone(rest);
    if let Some(criterion) = on_scale {
        rest = after_scale(rest, criterion);
        let opens_a_list = written == "1" && start_of(rest).contains("\n2");
        is_alone = stands_alone(rest) || (on_its_line && !opens_a_list && ends_a_sentence(rest));
    }
    // `<4>` is a grade, and `<4` a bound.
    is_alone &= !after[..after.len() - value.len()].contains('<') || rest.starts_with('>');
    let standing = match label.form {
        Form::Passing => Standing::Mention,
        Form::Customary if on_scale.is_none() => Standing::Mention,
        _ if !is_alone => Standing::Heading,
        _ if stance::disowns(label.lead) || (!on_its_line && opens_a_legend(rest)) => Standing::Doubtful,
        _ => Standing::Own,
    };
    Mark { key: label.key, written, standing, reason: rest_of_line(rest), offset: label.lead.len() }
}

/// The grade that a text opens with, and the rest of the text.
fn grade_opening<'a>(value: &'a str, criterion: Option<&Criterion>) -> (String, &'a str) {
    if criterion.is_some_and(written::is_pick)
        && let Some((pick, rest)) = written::comparison(value)
    {
        return (pick.to_owned(), rest);
    }
    let rest = value.trim_start_matches(|character: char| in_word(character) || ".-+/".contains(character));
    let written = value[..value.len() - rest.len()].trim_end_matches('.');
    let rest = &value[written.len()..];
    let Some(top) = [" out of ", " / "].iter().find_map(|divider| rest.strip_prefix(divider)) else {
        return (written.to_owned(), rest);
    };
    let rest = top.trim_start_matches(|digit: char| digit.is_ascii_digit());
    (format!("{written}/{}", &top[..top.len() - rest.len()]), rest)
}

/// What follows a grade, without a mention of the criterion's own scale, as in `**4**/5` and `4 (out of 5)`.
fn after_scale<'a>(rest: &'a str, criterion: &Criterion) -> &'a str {
    let divided = rest.trim_start_matches(|lead: char| is_dressing(lead) || "](".contains(lead));
    let Some(top) = ["/", "out of"].iter().find_map(|divider| divided.strip_prefix(divider)) else {
        return rest;
    };
    let top = top.trim_start_matches(' ');
    let after = top.trim_start_matches(|character: char| in_word(character) || character == '.');
    let number = top[..top.len() - after.len()].trim_end_matches('.');
    let is_own = criterion.scale.range().is_some_and(|range| number.parse() == Ok(*range.end()));
    if is_own { &top[number.len()..] } else { rest }
}

fn opens_a_sentence(lead: &str) -> bool {
    let lead = lead.trim_end_matches(|character: char| is_dressing(character) || "#-•".contains(character));
    let before_word = lead.trim_end_matches(in_word);
    match &lead[before_word.len()..] {
        "" => lead.is_empty() || lead.ends_with(['\n', '.', '!', '?', '。']),
        word => {
            is_among(word, &["final", "overall"]) && {
                let lead = before_word
                    .trim_end_matches(|character: char| is_dressing(character) || character == '#');
                lead.is_empty() || lead.ends_with(['\n', '.', '!', '?'])
            }
        }
    }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_REASON)]
}

/// What a line says after a grade and its closing punctuation.
fn rest_of_line(rest: &str) -> &str {
    let rest =
        rest.trim_start_matches(|character: char| is_dressing(character) || "]>).".contains(character));
    start_of(rest).split('\n').next().unwrap_or_default()
}

/// Whether a grade ends its line, or is followed only by a reason, as in `2 - omits the fee`.
fn stands_alone(rest: &str) -> bool {
    let closed = rest_of_line(rest);
    if closed.is_empty() {
        return true;
    }
    let reason = closed.strip_prefix(['-', '–', '—', '(']).map(str::trim_start);
    reason.is_some_and(|reason| reason.starts_with(char::is_alphabetic) && !stance::hedges(reason))
}

/// Whether a grade is described, and the next line opens with a number too.
fn opens_a_legend(rest: &str) -> bool {
    let next_line = start_of(rest).lines().skip(1).find(|line| !line.trim().is_empty()).unwrap_or_default();
    let opening = next_line.trim_start_matches(|lead: char| !lead.is_alphanumeric());
    !rest_of_line(rest).is_empty() && written::is_number(opening)
}

/// Whether a new sentence follows a grade, as in `2. It omits the fee`.
fn ends_a_sentence(rest: &str) -> bool {
    let next = rest.trim_start_matches(['*', ']', ')']).strip_prefix(". ");
    next.is_some_and(|next| next.starts_with(char::is_uppercase) && !stance::hedges(next))
}

/// Whether the reason after a grade names a different one, as in `3 (Wrong)` and `5 (worst)`.
pub(super) fn names_another(criterion: &Criterion, mark: &Mark<'_>) -> bool {
    let read = |word| written::read(criterion, word).map(|(grade, _)| grade);
    let own = read(&mark.written);
    let described =
        mark.reason.trim_start_matches(|lead: char| !lead.is_alphabetic()).split([')', ',']).next();
    let end = [(["worst", "lowest"], 0.0), (["best", "highest"], 1.0)]
        .into_iter()
        .find(|(names, _)| described.is_some_and(|described| is_among(described, names)));
    if end.is_some_and(|(_, merit)| {
        own.as_ref().and_then(|own| criterion.merit(own)).is_some_and(|own| own != merit)
    }) {
        return true;
    }
    // The 5 of `4 (good)/5` is the scale.
    let reason = match mark.reason.split_once(')') {
        Some((reason, rest)) => [reason, after_scale(rest, criterion)],
        None => [mark.reason, ""],
    };
    let words = reason
        .into_iter()
        .flat_map(|part| part.split(|character: char| !(in_word(character) || character == '.')));
    words.filter_map(|word| read(word.trim_matches('.'))).any(|grade| Some(grade) != own)
}
