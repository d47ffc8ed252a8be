//! A record that can wait outside memory, and be read as the user's type again.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::record::{Cell, Kind, Record};

/// Each field's name as the user's type spells it, its kind and its text.
#[derive(Deserialize, Serialize)]
pub(crate) struct RawRecord<'a>(Vec<(Cow<'a, str>, Kind, Cow<'a, str>)>);

impl<'a> RawRecord<'a> {
    pub(super) fn new(names: Vec<&'a str>, record: &'a Record) -> Self {
        let fields = names.into_iter().zip(&record.fields);
        Self(fields.map(|(name, (_, cell))| (name.into(), cell.kind, cell.source.as_str().into())).collect())
    }

    /// It fails only if `T` does not read the same record in the same way twice.
    pub(crate) fn read<T: DeserializeOwned>(self) -> Result<T, String> {
        let fields = self.0.into_iter().map(|(name, kind, text)| (name.into(), Cell::new(kind, text.into())));
        let record = Record::new(0, fields.collect());
        T::deserialize(&mut Fields::new(&record, &[])).map_err(|mismatch| mismatch.to_string())
    }
}
