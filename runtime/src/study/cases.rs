//! Where a study's cases come from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind};
use crate::table::{self, Row};

/// What a study accepts as its cases: the path of a file from the crate's root, or a `Vec` of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give cases of type `{C}`",
    note = "give the path of a CSV, TSV or JSON file, with `#[derive(serde::Deserialize)]` on the case type",
    note = "or give a `Vec` of cases, with `#[derive(serde::Serialize)]`"
)]
pub trait IntoCases<C> {
    #[doc(hidden)]
    fn into_cases(self) -> Cases<C>;
}

/// Cases that have not been read yet.
#[doc(hidden)]
pub struct Cases<C> {
    file: Option<PathBuf>,
    read: ReadRows<C>,
}

type ReadRows<C> = Box<dyn FnOnce(&Path) -> Result<Vec<Row<C>>, Error> + Send>;

impl<C: DeserializeOwned + 'static> IntoCases<C> for PathBuf {
    fn into_cases(self) -> Cases<C> {
        Cases { file: Some(self), read: Box::new(table::read) }
    }
}

macro_rules! paths_are_cases {
    ($($path:ty),*) => {$(
        impl<C: DeserializeOwned + 'static> IntoCases<C> for $path {
            fn into_cases(self) -> Cases<C> {
                PathBuf::from(self).into_cases()
            }
        }
    )*};
}

paths_are_cases!(&str, String, &String, &Path, &PathBuf);

impl<C: Serialize + Send + 'static> IntoCases<C> for Vec<C> {
    fn into_cases(self) -> Cases<C> {
        Cases { file: None, read: Box::new(|_| table::rows(self)) }
    }
}

impl<C> Cases<C> {
    /// Reads the cases. Each has an id of its own, and there is at least one.
    pub(super) fn read(self, root: &Path) -> Result<impl Iterator<Item = (String, Row<C>)> + use<C>, Error> {
        let path = self.file.as_ref().map(|file| root.join(file));
        let refuse = |message: String| match &path {
            Some(path) => Error::in_file(ErrorKind::Data, path, message),
            None => Error::new(ErrorKind::Data, message),
        };
        let rows = (self.read)(path.as_deref().unwrap_or(root))?;
        if rows.is_empty() {
            return Err(refuse(
                "there are no cases, so nothing would be tested; add at least one".to_owned(),
            ));
        }
        let place = if path.is_some() { "line" } else { "case" };
        let mut lines: HashMap<&str, u64> = HashMap::new();
        for row in &rows {
            if let Some((id, first)) =
                row.id.as_deref().and_then(|id| Some((id, lines.insert(id, row.line)?)))
            {
                let line = row.line;
                return Err(refuse(format!(
                    "{place} {line}: the id `{id}` is also on {place} {first}; give each case its own"
                )));
            }
        }
        let identified = |(index, mut row): (usize, Row<C>)| {
            (row.id.take().unwrap_or_else(|| (index + 1).to_string()), row)
        };
        Ok(rows.into_iter().enumerate().map(identified))
    }
}
