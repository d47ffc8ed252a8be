//! What is wrong in a file, and where.

#[derive(Clone)]
pub(super) struct Fault {
    pub(super) line: u64,
    field: Option<String>,
    /// The cause, then the fix.
    message: String,
    /// Whether it hides the rest of the file, and not one record alone.
    pub(super) is_fatal: bool,
}

/// What a source calls its lines and its fields.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nouns(pub(super) &'static str, pub(super) &'static str);

impl Fault {
    pub(super) fn new(line: u64, message: impl Into<String>) -> Self {
        Self { line, field: None, message: message.into(), is_fatal: false }
    }

    /// A fault of the whole file.
    pub(super) fn of_file(message: impl Into<String>) -> Self {
        Self::new(0, message).fatal()
    }

    pub(super) fn in_field(line: u64, field: &str, message: impl Into<String>) -> Self {
        Self { field: Some(field.to_owned()), ..Self::new(line, message) }
    }

    pub(super) fn fatal(self) -> Self {
        Self { is_fatal: true, ..self }
    }

    pub(super) fn describe(&self, Nouns(line_noun, field_noun): Nouns) -> String {
        let Self { line, field, message, .. } = self;
        match field.as_deref() {
            _ if *line == 0 => message.clone(),
            None | Some("") => format!("{line_noun} {line}: {message}"),
            Some(field) => format!("{line_noun} {line}, {field_noun} `{}`: {message}", excerpt(field)),
        }
    }
}

/// The start of a user's text, with what cannot be seen spelled out.
pub(super) fn excerpt(text: &str) -> String {
    let mut chars = text.chars();
    let mut shown = String::new();
    for char in chars.by_ref().take(60) {
        match char {
            '"' | '\'' | '\\' => shown.push(char),
            _ => shown.extend(char.escape_debug()),
        }
    }
    shown.extend(chars.next().map(|_| '…'));
    shown
}
