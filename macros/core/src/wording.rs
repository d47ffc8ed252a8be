//! The phrases that error messages share.

use std::ops::Range;

/// Joins names as "`a`, `b` or `c`".
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.pop() {
        None => "nothing".to_owned(),
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", names.join(", ")),
    }
}

/// The repair for an unknown name: the known one that it resembles, or else all of them.
pub fn suggestion<S: AsRef<str>>(unknown: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let unknown = unknown.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::osa_distance(&unknown, &name.as_ref().to_lowercase()), name.as_ref()))
        .min_by_key(|(distance, _)| *distance)
        .filter(|(distance, name)| distance * 3 <= name.len().max(unknown.len()));
    match nearest {
        Some((_, name)) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "none is declared".to_owned(),
        None => format!("use {}", listed(&known, "or")),
    }
}

/// The line and column of `at` in `text`, both from 1, and that line with `at` underlined.
pub fn excerpt(text: &str, at: &Range<usize>) -> (usize, usize, String) {
    const CONTEXT: usize = 40;
    let before = text.get(..at.start).unwrap_or(text);
    let line = before.matches('\n').count() + 1;
    let lead: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
    let rest = text.get(at.start..).unwrap_or_default().lines().next().unwrap_or_default();
    let width = rest.get(..at.len()).unwrap_or(rest).chars().count().clamp(1, CONTEXT);
    let shown_lead = &lead[lead.len().saturating_sub(CONTEXT)..];
    let shown: String = (shown_lead.iter().copied().chain(rest.chars().take(width + CONTEXT)))
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect();
    let underline = format!("{}{}", " ".repeat(shown_lead.len()), "^".repeat(width));
    (line, lead.len() + 1, format!("| {}\n| {underline}", shown.trim_end()))
}

/// The position of the first item that `same` pairs with an earlier one.
pub(crate) fn first_repeat<T>(items: &[T], same: impl Fn(&T, &T) -> bool) -> Option<usize> {
    (0..items.len()).find(|&index| items[..index].iter().any(|earlier| same(earlier, &items[index])))
}

/// Whether `name` can stand unquoted in a prompt, a JSON key, a tag and a claim.
pub(crate) fn check_name(what: &str, name: &str) -> Result<(), String> {
    let starts_well = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    if starts_well && name.chars().all(|character| character.is_alphanumeric() || character == '_') {
        return Ok(());
    }
    Err(format!("`{name}` cannot name {what}; use letters, digits and `_`, starting with a letter"))
}
