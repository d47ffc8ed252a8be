//! JSON Schemas from Rust types, in a form that every provider takes.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::error::{Error, ErrorKind};
use crate::model::{Schema, Tool};
use crate::sorting::Sorting;

/// The keywords that every provider's structured output takes, beside those that hold other schemas.
const PORTABLE: [&str; 6] = ["$ref", "const", "description", "enum", "required", "type"];
const NESTING: [&str; 8] =
    ["$defs", "additionalProperties", "allOf", "anyOf", "items", "oneOf", "prefixItems", "properties"];

/// A tool that takes an `A`, and is described by the doc comment of `A`.
pub(super) fn tool<A: JsonSchema>(name: &str) -> Result<Tool, Error> {
    let (mut schema, order) = generate::<A>(&format!("the arguments of the tool `{name}`"))?;
    let description = schema.remove("description").unwrap_or_default();
    Tool::new(name, description.as_str().unwrap_or_default(), object(schema, &order, false))
}

/// The strict schema of a reply.
pub(super) fn reply<T: JsonSchema>() -> Result<Schema, Error> {
    let (schema, order) = generate::<T>("a typed reply")?;
    Schema::new(T::schema_name(), object(schema, &order, true))
}

/// The schema, and its twin for writing. Only the twin's `required` lists keep the order of optional fields.
fn generate<T: JsonSchema>(purpose: &str) -> Result<(Map<String, Value>, Value), Error> {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let root = |settings: SchemaSettings| settings.into_generator().into_root_schema_for::<T>().to_value();
    let mut schema = root(settings.clone());
    // Another crate may turn on serde_json's `preserve_order`, which must not change a recording's keys.
    schema.sort_all_objects();
    match schema {
        Value::Object(schema) if schema.get("type").is_some_and(|kind| kind == "object") => {
            Ok((schema, root(settings.for_serialize())))
        }
        _ => {
            let message = format!(
                "`{}` cannot be {purpose}, since providers take only a JSON object; \
                 use a struct with named fields, or `struct Name {{}}` for none",
                T::schema_name()
            );
            Err(Error::new(ErrorKind::Definition, message))
        }
    }
}

fn written(schema: Value, order: &Value, strict: bool) -> String {
    match schema {
        Value::Object(schema) => object(schema, order, strict),
        Value::Array(schemas) => {
            let each = |(index, schema)| written(schema, &order[index], strict);
            format!("[{}]", schemas.into_iter().enumerate().map(each).collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}

fn object(mut schema: Map<String, Value>, order: &Value, strict: bool) -> String {
    schema.remove("title");
    let kind = schema.get("type").cloned().unwrap_or_default();
    let is = |wanted: &str| {
        kind == wanted || kind.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == wanted))
    };
    // Formats such as `uint32` are no part of the standard.
    if !is("string") {
        schema.remove("format");
    }
    if is("object") && !schema.get("additionalProperties").is_some_and(Value::is_object) {
        let names = declared_order(schema.entry("properties").or_insert_with(|| Map::new().into()), order);
        if strict {
            schema.insert("required".to_owned(), names.into());
            schema.entry("additionalProperties").or_insert(false.into());
        }
    }
    if strict {
        describe_limits(&mut schema);
    }
    schema.sort_keys();
    braces(schema.into_iter().map(|(keyword, mut value)| {
        let json = match keyword.as_str() {
            "properties" | "$defs" => {
                let names = declared_order(&value, order);
                braces(names.into_iter().map(|name| {
                    let json = written(value[&name].take(), &order[&keyword][&name], strict);
                    (name, json)
                }))
            }
            nesting if NESTING.contains(&nesting) => written(value, &order[nesting], strict),
            _ => value.to_string(),
        };
        (if keyword == "oneOf" { "anyOf".to_owned() } else { keyword }, json)
    }))
}

/// A model writes fields in the schema's order, so an explanation declared first must come first.
fn declared_order(properties: &Value, order: &Value) -> Vec<String> {
    let declared = order["required"].as_array().map_or(&[][..], Vec::as_slice);
    let mut names: Vec<String> = properties.as_object().into_iter().flat_map(Map::keys).cloned().collect();
    names.order_by_key(|name| declared.iter().position(|known| known == name).unwrap_or(usize::MAX));
    names
}

/// Moves keywords such as `minimum`, which some providers reject, into the description.
fn describe_limits(schema: &mut Map<String, Value>) {
    let mut limits = Vec::new();
    schema.sort_keys();
    schema.retain(|keyword, value| {
        let kept = PORTABLE.contains(&keyword.as_str()) || NESTING.contains(&keyword.as_str());
        if !kept && keyword != "default" {
            limits.push(format!("{keyword}: {value}"));
        }
        kept
    });
    if !limits.is_empty() {
        let said = schema.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = format!("{said} ({})", limits.join(", "));
        schema.insert("description".to_owned(), description.trim_start().into());
    }
}

fn braces(members: impl Iterator<Item = (String, String)>) -> String {
    let members: Vec<String> = members.map(|(name, json)| format!("{}:{json}", Value::from(name))).collect();
    format!("{{{}}}", members.join(","))
}
