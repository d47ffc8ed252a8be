//! Valid JSON of a given type.

use std::cell::Cell;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Value};

use super::Checked;
use super::shown::{clipped, tail};
use super::tree::Tree;

/// Passes if the whole answer is JSON that deserialises as `T`, with no prose or code fence around it.
///
/// A field given twice fails, and so does a list in place of a struct. Unknown fields fail only if `T` has
/// `#[serde(deny_unknown_fields)]`.
pub fn json<T: DeserializeOwned>(answer: impl AsRef<str>) -> Checked {
    let answer = answer.as_ref();
    if let Err(fault) = Tree::parse(answer) {
        return Checked::fail(fault);
    }
    let fault = match serde_json::from_str::<T>(answer) {
        // Serde quotes the offending value in full, and puts what it expected after it.
        Err(error) => match error.to_string() {
            long if long.len() > 300 => clipped(&long, 80) + &tail(&long, 160),
            message => message,
        },
        Ok(_) if has_list_for_struct::<T>(answer) => "a list stands where an object should".to_owned(),
        Ok(_) => return Checked::pass("the answer is JSON of the expected type"),
    };
    Checked::fail(format!("the JSON is not of the expected type: {fault}"))
}

/// Serde fills a struct from a list by position, which no other reader of the JSON would accept.
fn has_list_for_struct<T: DeserializeOwned>(json: &str) -> bool {
    let found = Cell::new(false);
    if let Ok(value) = serde_json::from_str(json) {
        let _ = T::deserialize(Watched { value: &value, found: &found });
    }
    found.get()
}

#[derive(Clone, Copy)]
struct Watched<'a> {
    value: &'a Value,
    found: &'a Cell<bool>,
}

impl<'a> Watched<'a> {
    fn entries(
        self,
        fields: &'a serde_json::Map<String, Value>,
    ) -> MapDeserializer<'a, impl Iterator<Item = (Key<'a>, Self)>, Error> {
        MapDeserializer::new(fields.iter().map(move |(name, value)| (Key(name), Self { value, ..self })))
    }
}

impl<'a> IntoDeserializer<'a, Error> for Watched<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Watched<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Array(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.iter().map(|value| Self { value, ..self })))
            }
            Value::Object(fields) => visitor.visit_map(self.entries(fields)),
            leaf => leaf.deserialize_any(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.found.set(self.found.get() || self.value.is_array());
        self.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value {
            Value::Object(fields) => visitor.visit_enum(MapAccessDeserializer::new(self.entries(fields))),
            other => other.deserialize_enum(name, variants, visitor),
        }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq
        tuple tuple_struct identifier ignored_any
    }
}

/// The key of a map, which JSON quotes even when it is a number.
struct Key<'a>(&'a str);

impl<'a> IntoDeserializer<'a, Error> for Key<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! unquoted {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            serde_json::Deserializer::from_str(self.0).$method(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Key<'a> {
    type Error = Error;

    unquoted!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 deserialize_bool);
    unquoted!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
