//! Structured values with nothing lost. `serde_json::Value` makes NaN null, rounds long numbers, and keeps only the
//! last of two fields with one name: each would let different values compare equal.

mod serialize;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Error, Value};

use super::shown::{clipped, quoted, short};

pub(super) enum Tree {
    Null,
    Bool(bool),
    /// As written, which may be `NaN`.
    Number(String),
    Text(String),
    List(Vec<Tree>),
    Object(BTreeMap<String, Tree>),
}

impl Tree {
    pub(super) fn of(value: &impl Serialize) -> Result<Self, String> {
        value.serialize(serialize::ToTree).map_err(|error| format!("a value cannot be serialised: {error}"))
    }

    pub(super) fn parse(json: &str) -> Result<Self, String> {
        // Reading a `Value` first bounds the depth of the recursion below, and places an error in the whole text.
        let tree = serde_json::from_str::<Value>(json).and_then(|_| Self::of_json(json.trim()));
        tree.map_err(|error| {
            format!("{} is not valid JSON: {}", quoted(json), clipped(&error.to_string(), 200))
        })
    }

    fn of_json(json: &str) -> Result<Self, Error> {
        Ok(match json.bytes().next() {
            Some(b'{') => {
                let mut fields = BTreeMap::new();
                for (name, value) in serde_json::Deserializer::from_str(json).deserialize_map(Entries)? {
                    insert(&mut fields, name, Self::of_json(value.get())?)?;
                }
                Self::Object(fields)
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(json)?;
                Self::List(items.iter().map(|item| Self::of_json(item.get())).collect::<Result<_, _>>()?)
            }
            Some(b'"') => Self::Text(serde_json::from_str(json)?),
            Some(b't' | b'f') => Self::Bool(json == "true"),
            Some(b'n') => Self::Null,
            _ => Self::Number(json.to_owned()),
        })
    }
}

fn insert(fields: &mut BTreeMap<String, Tree>, name: String, value: Tree) -> Result<(), Error> {
    match fields.entry(name) {
        Entry::Occupied(taken) => {
            Err(Error::custom(format!("the field {} is given twice", quoted(taken.key()))))
        }
        Entry::Vacant(free) => {
            free.insert(value);
            Ok(())
        }
    }
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(number) => f.write_str(&short(number)),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(_) => f.write_str("a list"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}
