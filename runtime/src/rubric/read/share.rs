//! Reads the two replies behind a share: the statements, and a verdict on each.
//!
//! Both must be one JSON object and nothing else, since among prose a list could be partial or quoted.

use std::collections::HashSet;

use jsonc_parser::ast::{ObjectProp, Value};

use super::echoes::{compact, letters};
use super::names::Names;
use super::planted::texts;
use super::search::{Automaton, START};
use super::thinking::after_thinking;
use super::written::is_invisible;
use super::{json, objects, read_call};
use crate::rubric::{Cause, Criterion, Graded, Submission, Unscored};

/// The statements, without blank ones, and without repeats, which would weigh one fact several times.
pub(crate) fn read_statements(submission: &Submission, reply: &str) -> Result<Vec<String>, Unscored> {
    let mut statements = sole_object(reply, listed)?.ok_or_else(|| {
        Unscored::new(Cause::Unreadable, "the reply must hold one list of texts, \"statements\"", reply)
    })?;
    if statements.last().is_some_and(|last| an_input_ends_the_list(submission, last)) {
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

fn listed(fields: &[ObjectProp<'_>]) -> Option<Vec<String>> {
    let [ObjectProp { name, value: Value::Array(list), .. }] = fields else { return None };
    let text = |item: &Value<'_>| item.as_string_lit().map(|text| text.value.to_string());
    if name.as_str() == "statements" { list.elements.iter().map(text).collect() } else { None }
}

/// Whether an input carries a list of statements of its own that ends in `last`, or closes the judge's JSON after
/// `last` and goes on. A judge that copied either would leave the rest of the text unjudged.
fn an_input_ends_the_list(submission: &Submission, last: &str) -> bool {
    let mut automaton = None;
    for text in texts(submission).filter(|text| text.contains(']')) {
        let text = compact(text).replace(",]", "]").replace(",}", "}");
        let has_own_list = text.contains("\"statements\":") || text.contains("{statements:");
        let last_letter = text.rfind(char::is_alphanumeric);
        let (mut state, mut start) = (START, 0);
        for (at, _) in text.match_indices("\"]}") {
            let automaton = automaton.get_or_insert_with(|| Automaton::new(&[letters(last)]));
            state = letters(&text[start..at]).bytes().fold(state, |state, byte| automaton.step(state, byte));
            start = at;
            if state == automaton.ends[0] && (has_own_list || last_letter > Some(at)) {
                return true;
            }
        }
    }
    false
}

/// Exactly one verdict for each of `items`, and none for anything else.
pub(crate) fn read_verdicts(
    submission: &Submission,
    items: &[Criterion],
    reply: &str,
) -> Result<Vec<Graded>, Unscored> {
    let names = Names::new(items);
    let is_asked_for = |field: &ObjectProp<'_>| names.position(field.name.as_str().trim()).is_some();
    let all_asked_for = sole_object(reply, |fields| {
        objects::verdict(fields, &names).map(|_| fields.iter().all(is_asked_for))
    })?
    .ok_or_else(|| Unscored::new(Cause::Unreadable, "the reply holds no verdict", reply))?;
    let verdicts = read_call(submission, items, reply)?;
    if !all_asked_for {
        let last = items.last().map_or("", |item| &item.name);
        let detail = format!("the reply has an entry that was not asked for; the last one is \"{last}\"");
        return Err(Unscored::new(Cause::OffScale, detail, reply));
    }
    Ok(verdicts)
}

/// Reads the object that is the whole reply, or all of it after the thinking.
fn sole_object<T>(reply: &str, read: impl Fn(&[ObjectProp<'_>]) -> T) -> Result<T, Unscored> {
    json::with_sole_object(reply, &read)
        .or_else(|| json::with_sole_object(after_thinking(reply).0, &read))
        .ok_or_else(|| Unscored::new(Cause::Unreadable, "the reply is not one JSON object alone", reply))
}
