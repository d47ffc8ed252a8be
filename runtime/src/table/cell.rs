//! Reads one cell as the type that the user's field asks for.

use std::fmt;

use gradus_core::suggestion;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, Visitor};
use serde_json::de::StrRead;

use super::fault::excerpt;
use super::json::{self, Tree};
use super::python::python_as_json;
use super::record::{Cell, Kind, is_number};
use crate::names;

/// Why a record does not fit the user's type.
#[derive(Debug, thiserror::Error)]
pub(super) enum Mismatch {
    #[error("`{0}` is missing; add it")]
    Missing(&'static str),
    #[error("more than one name means `{0}`; rename or remove one")]
    Twice(&'static str),
    /// The cause, then the fix.
    #[error("{0}")]
    Other(String),
}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::Other(format!("{cause}; correct the value, or the type that reads it"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Twice(field)
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        Self::Other(format!(
            "`{}` is not a known value; {}",
            excerpt(found),
            suggestion(&excerpt(found), known)
        ))
    }

    fn unknown_field(found: &str, known: &'static [&'static str]) -> Self {
        Self::Other(format!("`{}` is not a known name; {}", excerpt(found), suggestion(found, known)))
    }
}

impl Cell {
    fn source(&self) -> &str {
        &self.source
    }

    fn means(&self, value: impl serde::Serialize) {
        if let Ok(json) = serde_json::to_string(&value) {
            self.meaning.get_or_init(|| json.into());
        }
    }

    /// The cell's text, or a JSON number's digits.
    fn plain(&self) -> Option<&str> {
        Some(self.source()).filter(|source| !self.kind.is_json() || is_number(source))
    }

    /// The digits of a whole number, which a table of floats writes as `3.0`. `1.000` may be a thousand.
    fn whole(&self) -> Result<&str, Mismatch> {
        if self.kind == Kind::Rounded {
            self.check_text().map_err(Mismatch::Other)?;
        }
        let text = self.source().trim();
        let mark = if self.kind == Kind::DecimalComma { ',' } else { '.' };
        Ok(text
            .split_once(mark)
            .filter(|(_, zeros)| matches!(*zeros, "0" | "00"))
            .map_or(text, |(whole, _)| whole))
    }

    fn not(&self, expected: &str) -> Mismatch {
        Mismatch::Other(match self.source().trim() {
            "" => format!("the cell is empty; write {expected}, or make the field an `Option`"),
            found => format!("cannot read `{}`; write {expected}", excerpt(found)),
        })
    }

    fn through_json<'de, T>(
        &'de self,
        read: impl FnOnce(&mut serde_json::Deserializer<StrRead<'de>>) -> serde_json::Result<T>,
    ) -> Result<T, Mismatch> {
        let json = match Tree::parse(self.source()) {
            Ok(_) => self.source(),
            Err(message) => {
                let json = python_as_json(self.source()).filter(|json| Tree::parse(json).is_ok());
                let json = json.ok_or(Mismatch::Other(message))?;
                self.meaning.get_or_init(|| json.into())
            }
        };
        self.meaning.get_or_init(|| json.into());
        read(&mut serde_json::Deserializer::from_str(json))
            .map_err(|error| de::Error::custom(json::cause(&error)))
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let refuse = || self.not(&format!("a whole number from {} to {}", <$type>::MIN, <$type>::MAX));
            let number: $type = self.whole()?.parse().map_err(|_| refuse())?;
            self.means(number);
            visitor.$visit(number)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let number = self.number().map_err(Mismatch::Other)?.parse::<$type>().ok();
            let number = number.filter(|number| number.is_finite());
            let number = number.ok_or_else(|| self.not("a finite number, such as 1234.5"))?;
            self.means(number);
            visitor.$visit(number)
        }
    )*};
}

macro_rules! texts {
    ($($method:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            self.check_text().map_err(Mismatch::Other)?;
            match self.plain() {
                Some(text) => {
                    // Any other cell's digest is that of its text already.
                    if self.kind == Kind::Json {
                        self.means(text);
                    }
                    visitor.visit_borrowed_str(text)
                }
                None => self.through_json(|json| json.$method(visitor)),
            }
        }
    )*};
}

macro_rules! structures {
    ($($method:ident($($argument:ident: $type:ty),*)),*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Mismatch> {
            match self.kind {
                Kind::YamlCollection => self.visit_yaml(visitor),
                _ => self.through_json(|json| json.$method($($argument,)* visitor)),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &'de Cell {
    type Error = Mismatch;

    // Text is never guessed to be a number: that would turn 007 into 7.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.check_text().map_err(Mismatch::Other)?;
        match self.kind {
            Kind::Json => self.through_json(|json| json.deserialize_any(visitor)),
            Kind::YamlCollection => self.visit_yaml(visitor),
            Kind::YamlScalar => {
                self.means(self.yaml_value());
                self.yaml_value().deserialize_any(visitor).map_err(de::Error::custom)
            }
            _ => visitor.visit_borrowed_str(self.source()),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let flag = match self.whole()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "1" => true,
            "false" | "no" | "n" | "0" => false,
            _ => return Err(self.not("true or false")),
        };
        self.means(flag);
        visitor.visit_bool(flag)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.source() == if self.kind == Kind::Json { "null" } else { "" } {
            self.means(());
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.plain() {
            Some(text) if !text.starts_with('{') => {
                let variant =
                    names::position(text, variants.iter().copied()).map_or(text, |index| variants[index]);
                self.means(variant);
                visitor.visit_enum(variant.into_deserializer())
            }
            _ if self.kind == Kind::YamlCollection => {
                let mut entries = self.yaml_entries()?;
                let variant = visitor.visit_enum(MapAccessDeserializer::new(&mut entries))?;
                entries.end().map(|()| variant)
            }
            _ => self.through_json(|json| json.deserialize_enum(name, variants, visitor)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        // A spreadsheet respells these in columns that nothing reads, too.
        match (self.kind, self.source()) {
            (Kind::DecimalComma, number) => self.means(number.replace(',', ".")),
            (Kind::Text, flag @ ("TRUE" | "FALSE")) => self.means(flag.to_lowercase()),
            (Kind::YamlScalar, _) => self.means(self.yaml_value()),
            _ => {}
        }
        visitor.visit_unit()
    }

    integers! {
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64, deserialize_i128 visit_i128 i128,
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_u128 visit_u128 u128
    }

    floats! { deserialize_f32 visit_f32 f32, deserialize_f64 visit_f64 f64 }

    texts! {
        deserialize_char, deserialize_str, deserialize_string, deserialize_identifier,
        deserialize_bytes, deserialize_byte_buf
    }

    structures! {
        deserialize_seq(), deserialize_map(), deserialize_unit(),
        deserialize_unit_struct(name: &'static str),
        deserialize_tuple(length: usize),
        deserialize_tuple_struct(name: &'static str, length: usize),
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }
}
