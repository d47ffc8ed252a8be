//! YAML's values as cells. At any depth, a scalar has no type until the user's field gives it one.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde_json::value::RawValue;
use serde_json::{Number, Value};

use super::cell::Mismatch;
use super::json::Members;
use super::record::{Cell, Kind};

/// The JSON for a scalar without quotes. One that has a type in YAML but not in JSON, such as `True` or `.5`,
/// becomes a string whose first character is needlessly escaped, which is how [`Cell::of_yaml`] knows it.
#[cfg_attr(not(feature = "yaml"), allow(dead_code))]
pub(super) fn spelled(scalar: &str) -> String {
    match scalar {
        "" | "~" | "null" | "Null" | "NULL" => "null".to_owned(),
        "true" | "false" => scalar.to_owned(),
        _ if scalar.parse::<Number>().is_ok() => scalar.to_owned(),
        _ if typed(scalar).is_some() => format!("\"\\u{:04x}{}\"", scalar.as_bytes()[0], &scalar[1..]),
        _ => Value::from(scalar).to_string(),
    }
}

/// The flag or the number that YAML 1.2 takes a scalar for. `007` stays text, as it does in any table.
fn typed(scalar: &str) -> Option<Value> {
    match scalar.as_bytes() {
        b"true" | b"True" | b"TRUE" => Some(true.into()),
        b"false" | b"False" | b"FALSE" => Some(false.into()),
        [b'0', b'0'..=b'9', ..] => None,
        _ => scalar
            .parse::<i64>()
            .ok()
            .map(Number::from)
            .or(Number::from_f64(scalar.parse().ok()?))
            .map(Value::from),
    }
}

impl Cell {
    /// From the JSON that the value was rewritten as.
    pub(super) fn of_yaml(json: &str) -> Self {
        match serde_json::from_str::<String>(json) {
            Ok(text) if json.starts_with("\"\\u") && typed(&text).is_some() => {
                Self::new(Kind::YamlScalar, text)
            }
            // An empty cell of text would be no value.
            Ok(text) if !text.is_empty() => Self::new(Kind::Text, text),
            _ if json.starts_with(['[', '{']) => Self::new(Kind::YamlCollection, json.replace('\n', "")),
            _ if json.starts_with(['t', 'f']) => Self::new(Kind::YamlScalar, json.to_owned()),
            _ => Self::new(Kind::Json, json.to_owned()),
        }
    }

    /// A [`Kind::YamlScalar`] for a field that takes anything.
    pub(super) fn yaml_value(&self) -> Value {
        typed(&self.source).unwrap_or_default()
    }

    /// Reads a [`Kind::YamlCollection`].
    pub(super) fn visit_yaml<'de, V: Visitor<'de>>(&'de self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.source.starts_with('{') {
            return self.yaml_entries()?.deserialize_any(visitor);
        }
        let items: Vec<&RawValue> =
            serde_json::from_str(&self.source).map_err(<Mismatch as de::Error>::custom)?;
        let items = self.parts.get_or_init(|| items.iter().map(|item| Self::of_yaml(item.get())).collect());
        SeqDeserializer::new(items.iter()).deserialize_any(visitor)
    }

    pub(super) fn yaml_entries(
        &self,
    ) -> Result<MapDeserializer<'_, impl Iterator<Item = (&Self, &Self)>, Mismatch>, Mismatch> {
        let Members(members) = serde_json::from_str(&self.source).map_err(<Mismatch as de::Error>::custom)?;
        let entry =
            |(key, value): (String, &RawValue)| [Self::new(Kind::Text, key), Self::of_yaml(value.get())];
        let parts = self.parts.get_or_init(|| members.into_iter().flat_map(entry).collect());
        Ok(MapDeserializer::new(parts.chunks_exact(2).map(|entry| (&entry[0], &entry[1]))))
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for &'de Cell {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
