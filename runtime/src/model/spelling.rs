//! Finds a word in a text that may have escaped it, for a URL, JSON, HTML or Rust's `Debug`.

use std::ops::Range;

/// A text can be escaped again, as when a page quotes JSON that holds a URL.
const MOST_LAYERS: usize = 3;
const ENTITIES: [(&str, char); 12] = [
    ("amp", '&'),
    ("sol", '/'),
    ("plus", '+'),
    ("equals", '='),
    ("lowbar", '_'),
    ("period", '.'),
    ("colon", ':'),
    ("commat", '@'),
    ("quot", '"'),
    ("apos", '\''),
    ("lt", '<'),
    ("gt", '>'),
];
const LONGEST_ESCAPE: usize = 12;

/// Where any of the words stands in `text`, in any spelling. The places are in no order, and may overlap.
pub(super) fn places<'a>(text: &str, words: impl Iterator<Item = &'a str> + Clone) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    if words.clone().next().is_none() {
        return places;
    }
    let mut layer: Option<Unescaped> = None;
    for _ in 0..=MOST_LAYERS {
        let plain = layer.as_ref().map_or(text, |layer| &layer.text);
        let origin = |at: usize| layer.as_ref().map_or(at, |layer| layer.origins[at]);
        for word in words.clone().filter(|word| plain.contains(word)) {
            places.extend(plain.match_indices(word).map(|(at, _)| origin(at)..origin(at + word.len())));
        }
        layer = Unescaped::of(plain, origin);
        if layer.is_none() {
            break;
        }
    }
    places
}

/// A text with one layer of escapes taken off.
struct Unescaped {
    text: String,
    /// For each byte, and for the end, its place in the first text.
    origins: Vec<usize>,
}

impl Unescaped {
    /// `None` if the text has no escapes.
    fn of(escaped: &str, origin: impl Fn(usize) -> usize) -> Option<Self> {
        escaped.match_indices(['%', '\\', '&']).find_map(|(at, _)| escape(&escaped[at..]))?;
        let (mut text, mut origins, mut at) = (String::new(), Vec::new(), 0);
        while let Some(next) = escaped[at..].chars().next() {
            let (character, length) = escape(&escaped[at..]).unwrap_or((next, next.len_utf8()));
            text.push(character);
            origins.resize(text.len(), origin(at));
            at += length;
        }
        origins.push(origin(at));
        Some(Self { text, origins })
    }
}

/// The character that an escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let coded = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    let end = |closer| text.bytes().take(LONGEST_ESCAPE).position(|byte| byte == closer);
    match text.as_bytes() {
        [b'%', ..] => Some((coded(text.get(1..3)?, 16)?, 3)),
        [b'\\', b'u', b'{', ..] => Some((coded(&text[3..end(b'}')?], 16)?, end(b'}')? + 1)),
        [b'\\', b'u', ..] => Some((coded(text.get(2..6)?, 16)?, 6)),
        [b'\\', b'x', ..] => Some((coded(text.get(2..4)?, 16)?, 4)),
        [b'\\', byte, ..] if byte.is_ascii_punctuation() => Some((char::from(*byte), 2)),
        [b'&', ..] => {
            let name = &text[1..end(b';')?];
            let character = match name.as_bytes() {
                [b'#', b'x' | b'X', ..] => coded(&name[2..], 16)?,
                [b'#', ..] => coded(&name[1..], 10)?,
                _ => ENTITIES.iter().find(|(known, _)| *known == name)?.1,
            };
            Some((character, name.len() + 2))
        }
        _ => None,
    }
}
