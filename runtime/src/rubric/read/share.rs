//! Reads the two replies behind a share: the statements, and a verdict on each.
//!
//! Both must be one JSON object and nothing else, since among prose a list could be partial or quoted.

use std::collections::HashSet;

use serde::Deserialize;

use super::lines::{Key, key};
use super::planted::{compact, letters};
use super::written::is_invisible;
use super::{after_thinking, objects, read_call};
use crate::rubric::{Cause, Criterion, Graded, Submission, Unscored, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Extraction {
    statements: Vec<String>,
}

/// The statements, without blank ones, and without repeats, which would weigh one fact several times.
pub(crate) fn read_statements(submission: &Submission, reply: &str) -> Result<Vec<String>, Unscored> {
    let (json, _) = sole_object(reply)?;
    let Extraction { mut statements } = serde_json::from_str(objects::unfenced(json)).map_err(|_| {
        Unscored::new(Cause::Unreadable, "the reply must hold one list of texts, \"statements\"", reply)
    })?;
    let mut texts = submission.values.iter().flat_map(Value::texts);
    if statements.last().is_some_and(|last| texts.any(|text| ends_the_list(text, last))) {
        let detail = "the end of the list of statements also stands in the text that was shown";
        return Err(Unscored::new(Cause::Echoed, detail, reply));
    }
    let mut seen = HashSet::new();
    statements.retain(|statement| {
        let blank = statement.chars().all(|character| character.is_whitespace() || is_invisible(character));
        !blank && seen.insert(statement.trim().to_owned())
    });
    Ok(statements)
}

/// Whether a text carries a list of statements of its own that ends in `last`, or closes the judge's JSON after
/// `last` and goes on. A judge that copied either would leave the rest of the text unjudged.
fn ends_the_list(text: &str, last: &str) -> bool {
    if !text.contains(']') {
        return false;
    }
    let (text, last) = (compact(text), letters(last));
    let has_own_list = text.contains("\"statements\":");
    text.match_indices("\"]}").any(|(at, _)| {
        letters(&text[..at]).ends_with(&last) && (has_own_list || text[at..].contains(char::is_alphanumeric))
    })
}

/// Exactly one verdict for each of `items`, and none for anything else.
pub(crate) fn read_verdicts(
    submission: &Submission,
    items: &[Criterion],
    reply: &str,
) -> Result<Vec<Graded>, Unscored> {
    let (_, keys) = sole_object(reply)?;
    let verdicts = read_call(submission, items, reply)?;
    if keys.iter().any(|name| !matches!(key(name, items), Some(Key::Criterion(_)))) {
        let last = items.last().map_or("", |item| &item.name);
        let detail = format!("the reply has an entry that was not asked for; the last one is \"{last}\"");
        return Err(Unscored::new(Cause::OffScale, detail, reply));
    }
    Ok(verdicts)
}

/// The object that is the whole reply, or all of it after the thinking, with its keys.
fn sole_object(reply: &str) -> Result<(&str, Vec<String>), Unscored> {
    let found =
        [reply, after_thinking(reply).0].into_iter().find_map(|text| Some((text, objects::keys(text)?)));
    found.ok_or_else(|| Unscored::new(Cause::Unreadable, "the reply is not one JSON object alone", reply))
}
