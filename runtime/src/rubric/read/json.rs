//! JSON as models write it: also with single quotes, bare keys, trailing commas, raw line breaks and LaTeX.
//!
//! Nothing is completed or dropped. A comment, a missing comma or a missing brace could hide a second thought.

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::IgnoredAny;

/// Every `{` of a text is tried as the start of an object, so this also bounds how often a byte is looked at.
const DEEPEST: usize = 32;

const LENIENT: ParseOptions = ParseOptions {
    allow_loose_object_property_names: true,
    allow_single_quoted_strings: true,
    allow_trailing_commas: true,
    allow_bare_decimal_point_numbers: true,
    allow_unary_plus_numbers: true,
    allow_comments: false,
    allow_missing_commas: false,
    allow_hexadecimal_numbers: false,
    allow_non_finite_numbers: false,
    // These would drop the backslashes of `\(x\)`.
    allow_extended_string_escapes: false,
};

/// What a text opens with, by its brackets and quotation marks alone.
pub(super) enum Opening<'a> {
    Braced(&'a str),
    Unclosed,
    Other,
}

pub(super) fn opening(text: &str) -> Opening<'_> {
    if !text.starts_with('{') {
        return Opening::Other;
    }
    let (mut depth, mut rest) = (0, text.as_bytes());
    while let [byte, after @ ..] = rest {
        rest = after;
        match byte {
            b'"' | b'\'' => rest = after_string(rest, *byte),
            b'{' | b'[' if depth == DEEPEST => return Opening::Other,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Opening::Braced(&text[..text.len() - rest.len()]),
            b'}' | b']' => depth -= 1,
            b'\\' | b'(' | b';' | b'=' => return Opening::Other,
            _ => {}
        }
    }
    Opening::Unclosed
}

fn after_string(mut inside: &[u8], quote: u8) -> &[u8] {
    while let Some(at) = inside.iter().position(|&byte| byte == quote || byte == b'\\') {
        if inside[at] == quote {
            return &inside[at + 1..];
        }
        inside = inside.get(at + 2..).unwrap_or_default();
    }
    &[]
}

/// Whether an unclosed object is valid as far as it goes.
pub(super) fn is_cut_off(unclosed: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(unclosed).is_err_and(|error| error.is_eof())
}

/// Calls `read` with the fields of an object, repeated ones too. `None` if it cannot be parsed.
pub(super) fn with_fields<T>(braced: &str, read: impl FnOnce(&[ObjectProp<'_>]) -> T) -> Option<T> {
    if let Some(fields) = fields(braced) {
        return Some(read(&fields));
    }
    if !braced.contains('\\') {
        return None;
    }
    let escaped = with_backslashes_escaped(braced);
    Some(read(&fields(&escaped)?))
}

/// The same, if the text is one object and nothing else, bare or fenced.
pub(super) fn with_sole_object<T>(text: &str, read: impl FnOnce(&[ObjectProp<'_>]) -> T) -> Option<T> {
    let text = text.trim().trim_start_matches('\u{feff}');
    let fenced = text.strip_prefix("```").and_then(|inside| inside.strip_suffix("```"));
    let text = fenced.map_or(text, |inside| inside.trim_start_matches(char::is_alphabetic)).trim();
    match opening(text) {
        Opening::Braced(braced) if braced.len() == text.len() => with_fields(braced, read),
        _ => None,
    }
}

fn fields(braced: &str) -> Option<Vec<ObjectProp<'_>>> {
    match parse_to_ast(braced, &CollectOptions::default(), &LENIENT).ok()?.value? {
        Value::Object(object) => Some(object.properties),
        _ => None,
    }
}

/// A text, number or truth value, as it was written.
pub(super) fn scalar<'a>(value: &'a Value<'_>) -> Option<&'a str> {
    match value {
        Value::StringLit(text) => Some(&text.value),
        Value::NumberLit(number) => Some(number.value),
        Value::BooleanLit(truth) => Some(if truth.value { "true" } else { "false" }),
        _ => None,
    }
}

/// Doubles each backslash that the writer meant as itself. Beside `\(`, the `\t` of `\times` is no tab.
fn with_backslashes_escaped(braced: &str) -> String {
    let mut escaped = String::with_capacity(braced.len());
    let (mut rest, mut in_formula) = (braced, false);
    while let Some((before, after)) = rest.split_once('\\') {
        escaped.push_str(before);
        let (escape, length) = match after.as_bytes() {
            [b'\\', ..] => (r"\\", 1),
            // Either mark may be escaped in either kind of string.
            [b'"', ..] => (r"\u0022", 1),
            [b'\'', ..] => (r"\u0027", 1),
            [b'b' | b'f' | b'r' | b't', b'a'..=b'z', ..] => (r"\\", 0),
            [b'n', b'a'..=b'z', ..] if in_formula => (r"\\", 0),
            [b'b' | b'f' | b'n' | b'r' | b't' | b'/', ..] => (r"\", 0),
            [b'u', a, b, c, d, ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) => (r"\", 0),
            _ => (r"\\", 0),
        };
        in_formula = after.starts_with(['(', '[']) || (in_formula && !after.starts_with([')', ']']));
        escaped.push_str(escape);
        rest = &after[length..];
    }
    escaped + rest
}
