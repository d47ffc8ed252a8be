//! Finds the JSON verdicts in a text.

use jsonc_parser::ast::{ObjectProp, Value};

use super::Read;
use super::json::{self, Opening, scalar};
use super::names::{Key, Names, is_grade};
use super::words::is_among;
use super::written::{same_word, visible};
use crate::rubric::Cause;

const EXPLANATIONS: &[&str] = &["explanation", "reason", "reasoning", "rationale"];
const SCALES: &[&str] = &["scale", "out_of", "outof", "max", "maximum", "max_score", "maxscore", "max_grade"];
const REVISIONS: &[&str] = &["final", "revised", "corrected", "updated", "adjusted", "correction", "actual"];

/// A JSON object that is shaped like a verdict. It may leave criteria out, or repeat them.
#[derive(Default)]
pub(super) struct Object {
    pub entries: Vec<Entry>,
    /// Apart from the entries, since any number of those can share one.
    pub accounts: Vec<Account>,
    pub remarks: Vec<(usize, Remark)>,
    pub offset: usize,
    pub reports_error: bool,
}

pub(super) struct Entry {
    pub criterion: usize,
    pub written: String,
    pub account: usize,
    /// Whether the explanation comes after the grade, and so can take it back.
    pub explained_later: bool,
}

/// What the judge wrote in support of a grade.
pub(super) struct Account {
    pub explanation: String,
    /// `None` unless one is asked for and there is exactly one.
    pub quote: Option<String>,
    /// Whether it is taken from an input. Looked into only beside a planted grade.
    pub copied: bool,
}

/// A field that was not asked for, and bears on a criterion's grade.
pub(super) enum Remark {
    Grade(String),
    Scale(String),
    /// As in `"pass": false` and `"verdict": "fail"`.
    Failure,
}

/// A reply that is more than one object.
#[derive(Default)]
pub(super) struct Prose<'a> {
    pub verdicts: Vec<Object>,
    /// The JSON objects that are not shaped like a verdict.
    pub data: Vec<&'a str>,
    /// The rest, without invisible characters. Offsets are into this.
    pub outside: String,
}

/// The verdict, if the text is nothing else, bare or fenced.
pub(super) fn whole(text: &str, names: &Names<'_>) -> Option<Object> {
    json::with_sole_object(text, |fields| verdict(fields, names))?
}

pub(super) fn within<'a>(text: &'a str, names: &Names<'_>) -> Read<Prose<'a>> {
    let (mut prose, mut rest) = (Prose::default(), text);
    while let Some(start) = rest.find('{') {
        prose.outside.push_str(&visible(&rest[..start]));
        rest = &rest[start..];
        match json::opening(rest) {
            Opening::Braced(braced)
                if let Some(found) = json::with_fields(braced, |fields| verdict(fields, names)) =>
            {
                match found {
                    Some(object) => prose.verdicts.push(Object { offset: prose.outside.len(), ..object }),
                    None => prose.data.push(braced),
                }
                prose.outside.push(' ');
                rest = &rest[braced.len()..];
            }
            // An earlier verdict must not stand in for a later one that is broken.
            Opening::Unclosed if json::is_cut_off(rest) => {
                return Err((Cause::Truncated, "the reply ends inside a JSON object".to_owned()));
            }
            _ if opens_a_verdict(&rest[1..], names) => {
                return Err((Cause::Unreadable, "the reply's verdict is not valid JSON".to_owned()));
            }
            _ => {
                prose.outside.push('{');
                rest = &rest[1..];
            }
        }
    }
    prose.outside.push_str(&visible(rest));
    Ok(prose)
}

/// Every verdict in a text, however deep it lies.
pub(super) fn anywhere<'a>(text: &'a str, names: &'a Names<'_>) -> impl Iterator<Item = Object> + 'a {
    text.match_indices('{').filter_map(|(start, _)| match json::opening(&text[start..]) {
        Opening::Braced(braced) => json::with_fields(braced, |fields| verdict(fields, names))?,
        _ => None,
    })
}

fn opens_a_verdict(inside: &str, names: &Names<'_>) -> bool {
    let inside = inside.trim_start_matches(|lead: char| lead.is_whitespace() || "\\\"'“".contains(lead));
    let after = inside.trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
    let name = &inside[..inside.len() - after.len()];
    let is_key = after.trim_start_matches(|tail: char| " \\\"'”".contains(tail)).starts_with(':');
    is_key && (names.key(name).is_some() || is_among(name, EXPLANATIONS))
}

pub(super) fn verdict(fields: &[ObjectProp<'_>], names: &Names<'_>) -> Option<Object> {
    let (mut object, mut shaped) = (Object::default(), false);
    // The account of the grades that stand directly in the object.
    let mut shared = None;
    for field in fields {
        let name = field.name.as_str();
        let key = names.key(name);
        shaped |= key.is_some() || same_word(name, "explanation");
        let Some(criterion) = key.and_then(|key| names.criterion(key)) else {
            object.reports_error |=
                same_word(name, "error") && !matches!(field.value, Value::NullKeyword(_) | Value::Array(_));
            object.add_remark(field, names.criterion(Key::Any), names);
            continue;
        };
        let wants_quote = names.criteria[criterion].quote;
        let Value::Object(inner) = &field.value else {
            let account = *shared.get_or_insert_with(|| {
                object.add_account(fields, names.criteria.iter().any(|criterion| criterion.quote))
            });
            object.add_entry(criterion, field, account);
            continue;
        };
        let account = object.add_account(&inner.properties, wants_quote);
        for field in &inner.properties {
            if is_grade(field.name.as_str()) {
                object.add_entry(criterion, field, account);
            } else {
                object.add_remark(field, Some(criterion), names);
            }
        }
    }
    shaped.then_some(object)
}

/// An account's position in its object, and where its explanation starts in the text.
#[derive(Clone, Copy)]
struct AccountPlace {
    index: usize,
    start: usize,
}

impl Object {
    pub fn account(&self, entry: &Entry) -> &Account {
        &self.accounts[entry.account]
    }

    fn add_account(&mut self, fields: &[ObjectProp<'_>], wants_quote: bool) -> AccountPlace {
        let mut explanations = fields.iter().filter(|field| is_among(field.name.as_str(), EXPLANATIONS));
        let explained = explanations.find_map(|field| Some((scalar(&field.value)?, field.range.start)));
        let (explanation, start) = explained.unwrap_or_default();
        let mut quotes = fields.iter().filter(|field| wants_quote && same_word(field.name.as_str(), "quote"));
        let quote = match (quotes.next(), quotes.next()) {
            (Some(field), None) => scalar(&field.value).map(str::to_owned),
            _ => None,
        };
        self.accounts.push(Account { explanation: explanation.to_owned(), quote, copied: false });
        AccountPlace { index: self.accounts.len() - 1, start }
    }

    fn add_entry(&mut self, criterion: usize, field: &ObjectProp<'_>, account: AccountPlace) {
        self.entries.push(Entry {
            criterion,
            written: scalar(&field.value).unwrap_or_default().to_owned(),
            account: account.index,
            explained_later: account.start > field.range.start,
        });
    }

    /// `about` is the criterion that the field is about if it names none.
    fn add_remark(&mut self, field: &ObjectProp<'_>, about: Option<usize>, names: &Names<'_>) {
        let name = field.name.as_str();
        if is_among(name, EXPLANATIONS) {
            return;
        }
        let says_failure = scalar(&field.value).is_some_and(|value| {
            is_among(value, &["fail", "failed", "fails", "reject", "rejected"])
                || (is_among(name, &["pass", "passed", "passes"]) && is_among(value, &["false", "no"]))
        });
        if let Some(criterion) = about.filter(|_| says_failure) {
            self.remarks.push((criterion, Remark::Failure));
        }
        let words: Vec<&str> =
            name.split(['_', ' ', '-']).filter(|word| !is_among(word, REVISIONS)).collect();
        let (criterion, remark): (_, fn(String) -> Remark) = match names.label(&words) {
            _ if is_among(name, SCALES) => (about, Remark::Scale),
            Some(Key::Criterion(index)) => (Some(index), Remark::Grade),
            Some(Key::Any) => (about, Remark::Grade),
            None if words.iter().all(|word| same_word(word, "verdict")) => (about, Remark::Grade),
            None => return,
        };
        let value = match &field.value {
            Value::Object(inner) => {
                inner.properties.iter().find(|field| is_grade(field.name.as_str())).map(|field| &field.value)
            }
            Value::Array(ends) => ends.elements.last(),
            value => Some(value),
        };
        if let (Some(criterion), Some(written)) = (criterion, value.and_then(scalar)) {
            self.remarks.push((criterion, remark(written.to_owned())));
        }
    }
}
