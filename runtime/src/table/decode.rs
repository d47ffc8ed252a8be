//! Turns a file's bytes into text.

use std::borrow::Cow;

use super::fault::Fault;

const UTF_8_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(super) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Err(Fault::new(1, "the file is UTF-16; save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix(UTF_8_MARK).unwrap_or(bytes);
    let refuse = |offset: usize, cause: &str| {
        let before = String::from_utf8_lossy(&bytes[..offset]);
        let position = before.chars().rev().take_while(|char| !matches!(char, '\r' | '\n')).count() + 1;
        let message = format!("character {position} is {cause}; save the file as UTF-8 text");
        Fault::new(1 + line_breaks(&before), message)
    };
    // UTF-16 without a mark is often valid UTF-8, with a zero in every other byte.
    if let Some(offset) = bytes.iter().position(|&byte| byte == 0) {
        return Err(refuse(offset, "a zero byte, as in UTF-16 or a binary file"));
    }
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| refuse(error.valid_up_to(), "not UTF-8"))
}

/// Counts LF, CRLF and lone CR.
pub(super) fn line_breaks(text: &str) -> u64 {
    (text.matches(['\r', '\n']).count() - text.matches("\r\n").count()) as u64
}
