//! Where a study's cases come from.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lent::{CaseValues, Held, Reread};
use crate::error::{Error, ErrorKind};
use crate::run::Case;
use crate::store::{Kept, Shelf, store_folder};
use crate::table::{self, Row, Written};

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

type ReadRows<C> = Box<dyn FnOnce(&Path, Keep<'_, C>) -> Result<Vec<Row<Described<C>>>, Error> + Send>;
type Keep<'a, C> = &'a mut dyn FnMut(C, Option<(Written, Reread<C>)>) -> Described<C>;
/// The case lacks its id and digest.
type Described<C> = (Case, Held<C>);

type Trait<C, T> = Option<Box<dyn Fn(&C) -> T + Send>>;

/// What the study wants to know of each case.
pub(super) struct CaseTraits<C> {
    pub tags: Trait<C, Vec<String>>,
    pub cluster: Trait<C, String>,
    pub critical: Trait<C, bool>,
}

impl<C> CaseTraits<C> {
    fn describe(&self, value: &C) -> Case {
        Case {
            id: String::new(),
            digest: String::new(),
            tags: self.tags.as_ref().map(|tags| tags(value)).unwrap_or_default(),
            cluster: self.cluster.as_ref().map(|cluster| cluster(value)),
            critical: self.critical.as_ref().is_some_and(|critical| critical(value)),
        }
    }
}

impl<C: DeserializeOwned + 'static> IntoCases<C> for PathBuf {
    fn into_cases(self) -> Cases<C> {
        let read: ReadRows<C> = Box::new(|path, keep| {
            table::read_keeping(path, |value, record| {
                keep(value, record.map(|record| (record, Written::read as Reread<C>)))
            })
        });
        Cases { file: Some(self), read }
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
        Cases { file: None, read: Box::new(|_, keep| table::rows_keeping(self, |value| keep(value, None))) }
    }
}

/// A study's cases, read and checked.
pub(super) struct LoadedCases<C> {
    pub cases: Vec<Case>,
    /// The user's value of each case, for [`Lent`](super::lent::Lent).
    pub values: CaseValues<C>,
    pub warnings: Vec<String>,
}

impl<C> LoadedCases<C> {
    /// Keeps the cases whose flag is set.
    pub fn narrow(&mut self, taken: &[bool]) {
        retain_flagged(&mut self.cases, taken);
        retain_flagged(&mut self.values.0, taken);
    }
}

fn retain_flagged<T>(items: &mut Vec<T>, flags: &[bool]) {
    let mut flags = flags.iter();
    items.retain(|_| flags.next() == Some(&true));
}

impl<C> Cases<C> {
    /// Reads the cases. Each has an id of its own, and there is at least one.
    pub(super) fn read(self, root: &Path, traits: &CaseTraits<C>) -> Result<LoadedCases<C>, Error> {
        let path = self.file.as_ref().map(|file| root.join(file));
        let refuse = |message: String| match &path {
            Some(path) => Error::in_file(ErrorKind::Data, path, message),
            None => Error::new(ErrorKind::Data, message),
        };
        let shelf = LazyCell::new(|| Shelf::new(&store_folder(root)));
        let mut keep = |value: C, record: Option<(Written, Reread<C>)>| {
            let case = traits.describe(&value);
            let Some((record, read)) = record else { return (case, Held::Value(Arc::new(value))) };
            let mut record = Kept::from(record);
            record.shelve(&shelf);
            (case, Held::Record(Box::new(record), read))
        };
        let rows = (self.read)(path.as_deref().unwrap_or(root), &mut keep)?;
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
        let identified =
            |(index, Row { id, digest, value: (case, held), .. }): (usize, Row<Described<C>>)| {
                (Case { id: id.unwrap_or_else(|| (index + 1).to_string()), digest, ..case }, held)
            };
        let (cases, values) = rows.into_iter().enumerate().map(identified).unzip();
        Ok(LoadedCases { cases, values: CaseValues(values), warnings: Vec::new() })
    }
}
