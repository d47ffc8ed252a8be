//! A crate's `Cargo.toml`, which keeps its comments and layout when it is added to.

use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value};

use crate::error::{Error, ErrorKind};

pub(super) struct Manifest {
    pub path: PathBuf,
    document: DocumentMut,
    has_crlf: bool,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("Cargo.toml");
        let refuse = |message: String| Error::in_file(ErrorKind::Setting, &path, message);
        let text = std::fs::read_to_string(&path)
            .map_err(|cause| refuse(format!("cannot be read: {cause}; make a crate with `cargo new`")))?;
        let document: DocumentMut =
            text.parse().map_err(|cause| refuse(format!("{cause}").trim_end().to_owned()))?;
        if !document.contains_key("package") {
            return Err(refuse("this is a workspace and no crate; go to a member's folder".to_owned()));
        }
        Ok(Self { path, document, has_crlf: text.contains("\r\n") })
    }

    /// A key of `[package]`.
    pub fn package(&self, key: &str) -> Option<&Item> {
        self.document.get("package")?.get(key)
    }

    /// Whether its tests can use the crate with this name.
    pub fn depends_on(&self, name: &str) -> bool {
        let dependency = |kind: &&str| self.document.get(kind)?.get(name);
        let is_optional =
            |dependency: &Item| dependency.get("optional").and_then(Item::as_bool) == Some(true);
        ["dependencies", "dev-dependencies"].iter().filter_map(dependency).any(|it| !is_optional(it))
    }

    /// The text with these among its dev-dependencies, and a `[[test]]` of this name.
    pub fn with(&self, dependencies: &[(&str, Value)], test: Option<&str>) -> Result<String, Error> {
        let mut document = self.document.clone();
        let refuse = |key: &str, form: &str| {
            let message = format!("cannot add to `{key}`; write it as `{form}`, and run again");
            Error::in_file(ErrorKind::Setting, &self.path, message)
        };
        for (name, source) in dependencies {
            let table = document.entry("dev-dependencies").or_insert(Table::new().into()).as_table_like_mut();
            table
                .ok_or_else(|| refuse("dev-dependencies", "[dev-dependencies]"))?
                .insert(name, source.into());
        }
        if let Some(name) = test {
            let tests =
                document.entry("test").or_insert(ArrayOfTables::new().into()).as_array_of_tables_mut();
            tests.ok_or_else(|| refuse("test", "[[test]]"))?.push(Table::from_iter([("name", name)]));
        }
        let text = document.to_string();
        Ok(if self.has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
    }
}
