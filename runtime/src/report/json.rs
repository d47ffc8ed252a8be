//! JSON that is safe to print, and to put inside a `<script>` element. It reads back as the same value.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::printable::{defused, is_unsafe, json_escape};

/// Writes the value and a line break.
pub(super) fn write_line(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Escaper))?;
    out.write_all(b"\n")
}

struct Escaper;

impl Formatter for Escaper {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        // No line of JSON starts inside a string, so only a command with a `#` could be obeyed.
        let text = if text.contains('#') { &defused(text, json_escape) } else { text };
        // These scans are fast even in an unoptimised build, where a loop over the text is not.
        if text.is_ascii() && !text.contains('<') && !text.contains('\x7f') {
            return out.write_all(text.as_bytes());
        }
        let mut written = 0;
        for (at, byte) in text.bytes().enumerate() {
            // Every character that needs an escape starts with one of these.
            if !matches!(byte, b'<' | 0x7f | 0xc2 | 0xe2 | 0xef) {
                continue;
            }
            if let Some(character) = text[at..].chars().next().filter(|&it| it == '<' || is_unsafe(it)) {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(character))?;
                written = at + character.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }

    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        self.write_string_fragment(out, json)
    }
}
