//! The one filter for text that comes from a user, a model or a program.

/// Whether it could drive a terminal or reorder what follows. Tabs and line feeds do neither.
pub(crate) fn drives_a_terminal(character: char) -> bool {
    matches!(
        character,
        '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

/// Whether it drives a terminal, or is one of the two other characters that XML cannot hold.
pub(crate) fn is_unsafe(character: char) -> bool {
    drives_a_terminal(character) || matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// The text with its lines and tabs, and U+FFFD for each unsafe character.
pub(crate) fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}")
}

/// As [`printable`], and on one line.
pub(crate) fn safe(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(is_unsafe, "\u{fffd}")
}
