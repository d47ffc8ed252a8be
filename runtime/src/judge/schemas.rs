//! A judge's schemas, each checked once and not for every call.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Error;
use crate::model::Schema;

/// A judge that is given new rubrics without end must not keep them all.
const MOST_KEPT: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Schemas(Arc<Mutex<HashMap<String, Schema>>>);

impl Schemas {
    pub fn get(&self, name: &str, json: impl AsRef<str>) -> Result<Schema, Error> {
        let (mut kept, json) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), json.as_ref());
        if let Some(schema) = kept.get(json).filter(|schema| schema.name() == name) {
            return Ok(schema.clone());
        }
        let schema = Schema::new(name, json)?;
        if kept.len() < MOST_KEPT {
            kept.insert(json.to_owned(), schema.clone());
        }
        Ok(schema)
    }
}
