//! Asks a type what it is read from.

use std::fmt::Display;

use serde::de::{self, DeserializeOwned, Visitor};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{self:?}")]
pub(super) enum Shape {
    /// A struct with these fields.
    Struct(&'static [&'static str]),
    /// Fields whose names it does not tell: a map, or a struct with `#[serde(flatten)]`.
    Open,
    /// One value, such as a text.
    Single,
}

impl Shape {
    pub(super) fn of<T: DeserializeOwned>() -> Self {
        T::deserialize(Question).err().unwrap_or(Self::Single)
    }

    pub(super) fn names(self) -> &'static [&'static str] {
        if let Self::Struct(names) = self { names } else { &[] }
    }
}

impl de::Error for Shape {
    fn custom<T: Display>(_: T) -> Self {
        Self::Open
    }
}

/// A deserializer that fails at once, with what it was asked for.
struct Question;

macro_rules! answers {
    ($shape:expr => $($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* _: V) -> Result<V::Value, Shape> {
            Err($shape)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Question {
    type Error = Shape;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Shape> {
        Err(Shape::Struct(names))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        inner: V,
    ) -> Result<V::Value, Shape> {
        inner.visit_newtype_struct(self)
    }

    answers! { Shape::Open => deserialize_any() deserialize_map() deserialize_ignored_any() }

    answers! { Shape::Single =>
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_unit_struct(&'static str) deserialize_seq()
        deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize)
        deserialize_enum(&'static str, &'static [&'static str])
    }
}
