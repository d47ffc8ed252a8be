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

/// As [`printable`], and with a space inside whatever a CI runner would take for a command.
pub(crate) fn for_log(text: &str) -> String {
    defused(&printable(text), spaced)
}

pub(crate) fn spaced(mark: char) -> String {
    format!(" {mark}")
}

/// Rewrites the last character of whatever opens a command in a CI log.
///
/// GitHub takes `::` at the start of a line, after any white space. It takes `##[` anywhere, as Azure does `##vso[`,
/// TeamCity `##teamcity[`, and readers of JUnit `[[ATTACHMENT|`. GitLab's and Jenkins's own need control characters.
pub(crate) fn defused(text: &str, rewrite: impl Fn(char) -> String) -> String {
    let (mut defused, mut written) = (String::with_capacity(text.len()), 0);
    for (at, mark) in text.char_indices() {
        let before = &text[..at];
        let opens_a_command = match mark {
            ':' => before.strip_suffix(':').is_some_and(is_at_a_lines_start),
            '[' => before.trim_end_matches(|it: char| it.is_ascii_alphabetic()).ends_with("##"),
            '|' => before.ends_with("[[ATTACHMENT"),
            _ => false,
        };
        if opens_a_command {
            defused += &text[written..at];
            defused += &rewrite(mark);
            written = at + 1;
        }
    }
    defused + &text[written..]
}

fn is_at_a_lines_start(before: &str) -> bool {
    let text = before.trim_end();
    text.is_empty() || before[text.len()..].contains(['\n', '\r'])
}

/// How JSON spells any character of the basic plane.
pub(crate) fn json_escape(character: char) -> String {
    format!("\\u{:04x}", u32::from(character))
}
