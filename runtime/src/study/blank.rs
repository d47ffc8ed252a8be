//! The emptiest value of a user's type: no text, no items, zero, and the first variant.

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

/// A type may hold itself.
const DEEPEST: u8 = 32;

#[derive(Clone, Copy)]
pub(super) struct Blank {
    depth: u8,
    /// How many items the outermost lists have.
    items: usize,
}

impl Blank {
    pub fn new() -> Self {
        Self { depth: 0, items: 0 }
    }

    pub fn with_one_item() -> Self {
        Self { depth: 0, items: 1 }
    }

    fn inner(self) -> Result<Self, Error> {
        if self.depth == DEEPEST {
            Err(Error::custom("too deep"))
        } else {
            Ok(Self { depth: self.depth + 1, ..self })
        }
    }
}

macro_rules! blanks {
    ($($($method:ident)* => $visit:ident($($value:expr)?);)*) => {$(
        blanks!(@each $visit ($($value)?) $($method)*);
    )*};
    (@each $visit:ident $arguments:tt $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit $arguments
        }
    )*};
}

impl<'de> Deserializer<'de> for Blank {
    type Error = Error;

    blanks! {
        deserialize_any => visit_unit();
        deserialize_option => visit_none();
        deserialize_bool => visit_bool(false);
        deserialize_char => visit_char(' ');
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf => visit_str("");
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128 => visit_u64(0);
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 => visit_i64(0);
        deserialize_f32 deserialize_f64 => visit_f64(0.0);
        deserialize_map => visit_map(MapDeserializer::new(std::iter::empty::<(Self, Self)>()));
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(Self { items: 0, ..self }, self.items)))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.inner()?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self.inner()?, length)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let first = variants.iter().copied().zip([self.inner()?]);
        visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(first)))
    }

    serde::forward_to_deserialize_any!(unit unit_struct tuple_struct identifier ignored_any);
}

impl IntoDeserializer<'_> for Blank {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
