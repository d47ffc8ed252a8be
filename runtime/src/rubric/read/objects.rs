//! Finds the JSON verdicts in a text.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Read;
use super::lines::{Key, key};
use super::written::same_word;
use crate::rubric::{Cause, Criterion};

/// A JSON object that is shaped like a verdict. It may leave criteria out, or repeat them.
pub(super) struct Object {
    pub entries: Vec<Entry>,
    pub offset: usize,
    pub reports_error: bool,
}

pub(super) struct Entry {
    pub criterion: usize,
    pub written: String,
    pub explanation: String,
    /// `None` unless the criterion asks for one and there is exactly one.
    pub quote: Option<String>,
}

/// The verdict, if the text is nothing else, bare or fenced.
pub(super) fn whole(text: &str, criteria: &[Criterion]) -> Option<Object> {
    verdict(&whole_fields(text)?, criteria, 0)
}

/// The keys, repeated ones too, if the text is one object and nothing else.
pub(super) fn keys(text: &str) -> Option<Vec<String>> {
    Some(whole_fields(text)?.into_iter().map(|(key, _)| key).collect())
}

fn whole_fields(text: &str) -> Option<Fields> {
    match serde_json::from_str(unfenced(text)) {
        Ok(Node::Object(fields)) => Some(fields),
        _ => None,
    }
}

pub(super) fn unfenced(text: &str) -> &str {
    let text = text.trim().trim_start_matches('\u{feff}');
    let fenced = text.strip_prefix("```").and_then(|inside| inside.strip_suffix("```"));
    fenced.map_or(text, |inside| inside.trim_start_matches(char::is_alphabetic))
}

/// The verdicts among other text, and that text with every JSON object blanked out.
pub(super) fn within(text: &str, criteria: &[Criterion]) -> Read<(Vec<Object>, String)> {
    let (mut objects, mut outside) = (Vec::new(), String::with_capacity(text.len()));
    let mut position = 0;
    while let Some(start) = text[position..].find('{').map(|offset| position + offset) {
        outside.push_str(&text[position..start]);
        match object_at(&text[start..]) {
            Ok((fields, length)) => {
                objects.extend(verdict(&fields, criteria, start));
                outside.extend(std::iter::repeat_n(' ', length));
                position = start + length;
            }
            // An earlier verdict must not stand in for a later one that is broken.
            Err(true) => return Err((Cause::Truncated, "the reply ends inside a JSON object".to_owned())),
            Err(false) if opens_a_verdict(&text[start + 1..], criteria) => {
                return Err((Cause::Unreadable, "the reply's verdict is not valid JSON".to_owned()));
            }
            Err(false) => {
                outside.push('{');
                position = start + 1;
            }
        }
    }
    outside.push_str(&text[position..]);
    Ok((objects, outside))
}

/// The entries of every verdict in a text, however deep it lies.
pub(super) fn anywhere<'a>(text: &'a str, criteria: &'a [Criterion]) -> impl Iterator<Item = Entry> + 'a {
    let object = |(start, _)| verdict(&object_at(&text[start..]).ok()?.0, criteria, start);
    text.match_indices('{').filter_map(object).flat_map(|object| object.entries)
}

/// The fields and length of the object that opens `text`, or whether it failed by running out of text.
fn object_at(text: &str) -> Result<(Fields, usize), bool> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    match stream.next() {
        Some(Ok(Node::Object(fields))) => Ok((fields, stream.byte_offset())),
        Some(Err(error)) => Err(error.is_eof()),
        _ => Err(false),
    }
}

fn opens_a_verdict(inside: &str, criteria: &[Criterion]) -> bool {
    let inside = inside.trim_start_matches(|lead: char| lead.is_whitespace() || "\\\"'“".contains(lead));
    let after = inside.trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
    let name = &inside[..inside.len() - after.len()];
    let is_key = after.trim_start_matches(|tail: char| " \\\"'”".contains(tail)).starts_with(':');
    is_key && (key(name, criteria).is_some() || is_explanation(name))
}

fn is_explanation(name: &str) -> bool {
    ["explanation", "reason", "reasoning", "rationale"].iter().any(|known| same_word(known, name))
}

fn verdict(fields: &Fields, criteria: &[Criterion], offset: usize) -> Option<Object> {
    let mut entries = Vec::new();
    let mut shaped = false;
    for (name, node) in fields {
        let criterion = match key(name, criteria) {
            Some(Key::Criterion(index)) => index,
            Some(Key::Any) if criteria.len() == 1 => 0,
            found => {
                shaped |= found.is_some() || same_word(name, "explanation");
                continue;
            }
        };
        shaped = true;
        let (grades, beside): (Vec<&Node>, _) = match node {
            Node::Object(inner) => (
                inner.iter().filter(|(name, _)| key(name, &[]).is_some()).map(|(_, grade)| grade).collect(),
                inner,
            ),
            _ => (vec![node], fields),
        };
        let explanation = beside.iter().find_map(|(name, node)| match node {
            Node::Scalar(text) if is_explanation(name) => Some(text.as_str()),
            _ => None,
        });
        let mut quotes =
            beside.iter().filter(|(name, _)| criteria[criterion].quote && same_word(name, "quote"));
        let quote = match (quotes.next(), quotes.next()) {
            (Some((_, Node::Scalar(quote))), None) => Some(quote),
            _ => None,
        };
        entries.extend(grades.into_iter().map(|grade| Entry {
            criterion,
            written: if let Node::Scalar(text) = grade { text.clone() } else { String::new() },
            explanation: explanation.unwrap_or_default().to_owned(),
            quote: quote.cloned(),
        }));
    }
    let is_error = |(name, node): &(String, Node)| {
        same_word(name, "error") && key(name, criteria).is_none() && !matches!(node, Node::Other)
    };
    shaped.then(|| Object { entries, offset, reports_error: fields.iter().any(is_error) })
}

type Fields = Vec<(String, Node)>;

/// JSON that keeps repeated keys, of which `serde_json::Value` would silently take the last.
enum Node {
    Scalar(String),
    Object(Fields),
    Other,
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_string()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(Node::Scalar(value.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        // `IgnoredAny` has no limit on depth, so each `{` in nested lists would be read to the end of the text.
        while items.next_element::<Node>()?.is_some() {}
        Ok(Node::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = map.next_entry()? {
            fields.push(field);
        }
        Ok(Node::Object(fields))
    }
}
