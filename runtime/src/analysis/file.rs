//! Ratings from a file.

use std::path::Path;

use super::Ratings;
use crate::{Error, table};

impl Ratings {
    /// Reads a CSV, TSV, JSON Lines or JSON file, as its extension says.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut ratings = Self::of_file(path.as_ref().to_owned());
        table::read_text(path.as_ref(), |line, fields| {
            ratings.push_row(line, fields.iter().map(|(name, text)| (*name, text.as_str())));
        })?;
        Ok(ratings)
    }
}
