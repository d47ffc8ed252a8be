//! The phrases that error messages share.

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
