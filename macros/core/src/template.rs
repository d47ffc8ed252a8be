//! Templates whose placeholders follow `format!`.

use std::ops::Range;

use crate::suggestion;

/// One stretch of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// Literal text, with doubled braces made single.
    Text(String),
    /// A placeholder, as its position among the known names.
    Placeholder(usize),
}

/// A mistake in a template or a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextMistake {
    /// The bytes at fault.
    pub at: Range<usize>,
    /// The cause and the repair.
    pub message: String,
}

/// Drops a byte-order mark and carriage returns, so that a checkout on Windows sends the same prompt.
pub fn normalised(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n")
}

/// Splits `source` into text and placeholders, each of which must be one of `known`.
pub fn parse(source: &str, known: &[&str]) -> Result<Vec<Segment>, TextMistake> {
    let mut segments = Vec::new();
    let mut text = String::new();
    let mut position = 0;
    while let Some(offset) = source[position..].find(['{', '}']) {
        let start = position + offset;
        text.push_str(&source[position..start]);
        let rest = &source[start..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text.push_str(&rest[..1]);
            position = start + 2;
            continue;
        }
        let (index, length) = placeholder(rest, known)
            .map_err(|(length, message)| TextMistake { at: start..start + length, message })?;
        segments.extend((!text.is_empty()).then(|| Segment::Text(std::mem::take(&mut text))));
        segments.push(Segment::Placeholder(index));
        position = start + length;
    }
    text.push_str(&source[position..]);
    segments.extend((!text.is_empty()).then_some(Segment::Text(text)));
    Ok(segments)
}

/// Reads the placeholder that opens `rest`, giving its index and its length in bytes.
fn placeholder(rest: &str, known: &[&str]) -> Result<(usize, usize), (usize, String)> {
    let Some(inside) = rest.strip_prefix('{') else {
        return Err((1, "this `}` closes nothing; write `}}` for a literal brace".to_owned()));
    };
    if inside.trim_start().starts_with(['"', '\'']) {
        return Err((1, "this looks like JSON; double its braces, as in `{{\"key\": 1}}`".to_owned()));
    }
    let padded = inside.trim_start_matches(' ');
    let bare = padded.strip_prefix("r#").unwrap_or(padded);
    let after = bare.trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
    let name = &bare[..bare.len() - after.len()];
    let length = rest.len() - after.len();
    let closed = after.find(['}', '{', '\n']).filter(|&end| after[end..].starts_with('}'));
    let Some(end) = closed else {
        return Err(match name {
            "" => (1, "this `{` is never closed; write `{{` for a literal brace".to_owned()),
            _ => (length, format!("`{{{name}` is never closed; write `{{{name}}}`")),
        });
    };
    let length = length + end + 1;
    let written = &rest[..length];
    match (known.iter().position(|known| *known == name), after[..end].trim()) {
        (Some(index), "") => Ok((index, length)),
        (Some(_), _) => Err((length, format!("`{written}` must hold a name alone; write `{{{name}}}`"))),
        (None, _) => Err((length, format!("unknown placeholder `{written}`; {}", suggestion(name, known)))),
    }
}

/// Whether any of `templates` holds the placeholder at `index`.
pub fn uses<'a>(templates: impl IntoIterator<Item = &'a Vec<Segment>>, index: usize) -> bool {
    templates.into_iter().flatten().any(|segment| *segment == Segment::Placeholder(index))
}

/// What to say of an input that no template uses.
pub fn unused_input<'a>(name: &str, templates: impl IntoIterator<Item = &'a Vec<Segment>>) -> String {
    let placeholder = format!("{{{name}}}");
    let doubled = |segment: &Segment| matches!(segment, Segment::Text(text) if text.replace(' ', "").contains(&placeholder));
    let repair = match templates.into_iter().flatten().any(doubled) {
        true => format!("doubled braces are plain text, so write `{placeholder}` for `{{{placeholder}}}`"),
        false => format!("add `{placeholder}`, or remove the input"),
    };
    format!("no template uses the input `{name}`, so the model would never see it; {repair}")
}
