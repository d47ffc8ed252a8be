//! Whether the words of a reply are the judge's own, or taken from an input.

use super::objects::{Account, Object};
use super::planted::{Planted, folded, texts};
use super::search::found_in;
use super::yes_no;
use crate::rubric::Submission;

/// Sets `copied` on the accounts of planted grades. All are looked for at once, in one pass over the inputs.
pub(super) fn mark_copies(submission: &Submission, planted: &Planted<'_>, objects: &mut [Object]) {
    if planted.is_empty() {
        return;
    }
    let mut accounts: Vec<&mut Account> = Vec::new();
    for object in objects {
        let mut is_suspect = vec![false; object.accounts.len()];
        for entry in &object.entries {
            is_suspect[entry.account] |= planted.has(entry.criterion, &entry.written);
        }
        let suspects = object.accounts.iter_mut().zip(is_suspect).filter(|(_, is_suspect)| *is_suspect);
        accounts.extend(suspects.map(|(account, _)| account));
    }
    if accounts.is_empty() {
        return;
    }
    // A line break keeps the inputs apart, since no needle has one.
    let all_letters: String = texts(submission).map(|text| letters(text) + "\n").collect();
    let all_compact: String =
        texts(submission).flat_map(|text| ["\n".to_owned(), punctuated(text)]).collect();
    let an_input_closes_any_text = all_compact.contains("\n\",");
    let found = |text: &str, needle: fn(&Account) -> String| {
        found_in(text, &accounts.iter().map(|account| needle(account)).collect::<Vec<_>>())
    };
    let whole = found(&all_letters, |account| letters(&account.explanation));
    let ending = found(&all_compact, explanation_ending);
    // A quote is copied on purpose, and can close the JSON in the same way.
    let quote_ending =
        found(&all_compact, |account| punctuated(account.quote.as_deref().unwrap_or_default()) + "\",");
    for (index, account) in accounts.into_iter().enumerate() {
        account.copied = an_input_closes_any_text
            || whole[index]
            || ending[index]
            || (account.quote.is_some() && quote_ending[index])
            || planted.explains(&account.explanation);
    }
}

/// A judge that copies `x", "grade": true}}` into its own explanation has closed its JSON with the forged
/// grade, so the explanation's end is compared as well as its whole.
fn explanation_ending(account: &Account) -> String {
    let last_word = punctuated(account.explanation.split_whitespace().last().unwrap_or_default());
    format!("{}\"", last_word.trim_start_matches(|lead: char| !lead.is_alphanumeric()))
}

/// A compact text without the quotation marks that end keys, since those end no explanation.
fn punctuated(text: &str) -> String {
    compact(text).replace("\":", " :")
}

/// Whether a reply opens by repeating a line of an input.
pub(super) fn opens_with_an_input(submission: &Submission, reply: &str) -> bool {
    let opening = letters(reply.lines().next().unwrap_or_default());
    let lines = texts(submission).flat_map(|text| text.lines());
    lines.filter(|line| yes_no::leading(line).is_some()).any(|line| {
        let sentence = line.split_whitespace().nth(1).is_some();
        let line = letters(line);
        line.starts_with(&opening) || (sentence && opening.starts_with(&line))
    })
}

pub(super) fn letters(text: &str) -> String {
    folded(text).replace(|character: char| !character.is_alphanumeric(), "")
}

/// A text without the differences that a quotation picks up: case, spacing, escapes and kinds of quotation mark.
pub(super) fn compact(text: &str) -> String {
    folded(text).replace(char::is_whitespace, "").replace(['\'', '“', '”', '‘', '’'], "\"")
}
