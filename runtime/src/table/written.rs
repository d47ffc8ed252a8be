//! A record that can wait outside memory, and be read as the user's type again.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fault::Nouns;
use super::fields::Reader;
use super::record::{Cell, Kind, Record};

/// The line of a record, and each field's name, kind and text.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Written(u64, Vec<(String, Kind, String)>);

impl Written {
    pub(super) fn of(record: Record) -> Self {
        let fields = record.fields.into_iter().map(|(name, cell)| (name.to_string(), cell.kind, cell.source));
        Self(record.line, fields.collect())
    }

    /// It fails only if `T` does not read the same record in the same way twice.
    pub(crate) fn read<T: DeserializeOwned>(self) -> Result<T, String> {
        let Self(line, fields) = self;
        let fields =
            fields.into_iter().map(|(name, kind, text)| (name.into(), Cell::new(kind, text))).collect();
        Reader::new(None)
            .read(&Record { line, fields })
            .map_err(|fault| fault.describe(Nouns("line", "field")))
    }
}
