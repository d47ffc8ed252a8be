//! Turns a file's bytes into text.

use std::borrow::Cow;

use super::fault::Fault;

const UTF_8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Bytes 0x80 to 0x9F of Windows-1252, with a zero where it has no character. The rest are Latin-1.
const WINDOWS_1252: &str = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";

pub(super) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf_16(rest, u16::from_le_bytes)?.into(),
        [0xFE, 0xFF, rest @ ..] => utf_16(rest, u16::from_be_bytes)?.into(),
        _ => eight_bit(bytes)?,
    };
    // UTF-16 without a mark is often valid UTF-8, with a zero in every other byte.
    match text.find('\0') {
        Some(offset) => Err(after(&text[..offset], "a zero byte, as in UTF-16 or a binary file")),
        None => Ok(text),
    }
}

/// As [`text`], without a copy of a file that is UTF-8 already.
pub(super) fn owned(mut bytes: Vec<u8>) -> Result<String, Fault> {
    let length = match text(&bytes)? {
        Cow::Owned(text) => return Ok(text),
        Cow::Borrowed(text) => text.len(),
    };
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).map_err(|_| after("", "not UTF-8"))
}

fn after(before: &str, cause: &str) -> Fault {
    let position = before.chars().rev().take_while(|char| !matches!(char, '\r' | '\n')).count() + 1;
    Fault::new(
        1 + line_breaks(before),
        format!("character {position} is {cause}; save the file as UTF-8 text"),
    )
}

fn utf_16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Fault> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for char in char::decode_utf16(pairs.iter().copied().map(unit)) {
        let char = char.map_err(|_| after(&text, "not UTF-16"))?;
        text.push(char);
    }
    if odd.is_empty() { Ok(text) } else { Err(after(&text, "cut short")) }
}

fn eight_bit(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let unmarked = bytes.strip_prefix(UTF_8_MARK).unwrap_or(bytes);
    str::from_utf8(unmarked).map(Cow::Borrowed).or_else(|error| {
        let before = String::from_utf8_lossy(&unmarked[..error.valid_up_to()]);
        windows_1252(bytes).map(Cow::Owned).ok_or_else(|| after(&before, "not UTF-8"))
    })
}

/// Almost any bytes are valid Windows-1252, so this gives nothing where they look like something else.
fn windows_1252(bytes: &[u8]) -> Option<String> {
    let partly_utf_8 = bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let other_script = bytes.split(u8::is_ascii).any(|run| run.len() > 3);
    // Accented small letters of Mac Roman and DOS would become capitals and signs inside a word.
    let other_page =
        bytes.windows(2).any(|pair| matches!(pair, [b'a'..=b'z', 0x82..=0x84 | 0x87..=0x8C | 0x8E | 0x9F]));
    if partly_utf_8 || other_script || other_page {
        return None;
    }
    let decode = |&byte: &u8| match byte {
        0x80..=0x9F => WINDOWS_1252.chars().nth(usize::from(byte - 0x80)).filter(|&char| char != '\0'),
        _ => Some(char::from(byte)),
    };
    bytes.iter().map(decode).collect()
}

/// Counts LF, CRLF and lone CR.
pub(super) fn line_breaks(text: &str) -> u64 {
    (text.matches('\n').count() + text.split('\r').skip(1).filter(|after| !after.starts_with('\n')).count())
        as u64
}
