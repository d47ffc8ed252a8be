//! Walks JSON without losing a digit or a repeated key.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::table::fault::excerpt;
use crate::table::record::first_repeated;

pub(in crate::table) const MAX_DEPTH: usize = 100;

/// Each byte that is not part of a string, with its offset.
pub(super) fn outside_strings(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_text, mut escaped) = (false, false);
    json.bytes().enumerate().filter(move |(_, byte)| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_text => escaped = true,
            b'"' => in_text = !in_text,
            _ => return !in_text,
        }
        false
    })
}

pub(super) fn check_depth(json: &str) -> Result<(), String> {
    let mut depth = 0_usize;
    for (_, byte) in outside_strings(json) {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(format!("the value is nested over {MAX_DEPTH} deep; flatten it"));
        }
    }
    Ok(())
}

/// An error without its position, which counts from the start of a value and not of the file.
pub(in crate::table) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}

/// A JSON value with its keys sorted and its spacing and escapes gone.
pub(in crate::table) enum Tree<'a> {
    Text(String),
    /// A number, `true`, `false` or `null`.
    Literal(&'a str),
    List(Vec<Tree<'a>>),
    Object(Vec<(String, Tree<'a>)>),
}

impl<'a> Tree<'a> {
    /// Refuses a repeated key, of which a map would silently keep the last.
    pub(in crate::table) fn parse(json: &'a str) -> Result<Self, String> {
        check_depth(json)?;
        Self::nested(parse(json)?)
    }

    fn nested(value: &'a RawValue) -> Result<Self, String> {
        let json = value.get();
        let child = Self::nested;
        match json.as_bytes().first() {
            Some(b'"') => parse(json).map(Self::Text),
            Some(b'[') => {
                parse::<Vec<_>>(json)?.into_iter().map(child).collect::<Result<_, _>>().map(Self::List)
            }
            Some(b'{') => {
                let Members(mut members) = parse(json)?;
                if let Some(key) = first_repeated(members.iter().map(|(key, _)| key.as_str())) {
                    return Err(format!("the key `{}` is there twice; remove one", excerpt(key)));
                }
                members.sort_by(|left, right| left.0.cmp(&right.0));
                let members = members.into_iter().map(|(key, value)| Ok((key, child(value)?)));
                members.collect::<Result<_, _>>().map(Self::Object)
            }
            _ => Ok(Self::Literal(json)),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| {
        let fix = r#"write it as JSON, such as ["a", "b"] for a list or [] for an empty one"#;
        format!("`{}` is not valid JSON ({}); {fix}", excerpt(json), cause(&error))
    })
}

/// An object's members, in order, repeats included.
pub(in crate::table) struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
