//! A crate's `Cargo.toml`, read as TOML and added to as text, so that its comments and layout stay.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::error::{Error, ErrorKind};

const DEV_DEPENDENCIES: &str = "[dev-dependencies]";

pub(super) struct Manifest {
    pub path: PathBuf,
    text: String,
    table: Table,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("Cargo.toml");
        let refuse = |message: String| Error::in_file(ErrorKind::Setting, &path, message);
        let text = std::fs::read_to_string(&path)
            .map_err(|cause| refuse(format!("cannot be read: {cause}; make a crate with `cargo new`")))?;
        let table: Table = text.parse().map_err(|cause| refuse(format!("{cause}").trim_end().to_owned()))?;
        if !table.contains_key("package") {
            return Err(refuse("this is a workspace and no crate; go to a member's folder".to_owned()));
        }
        Ok(Self { path, text, table })
    }

    /// A key of `[package]`.
    pub fn package(&self, key: &str) -> Option<&Value> {
        self.table.get("package")?.get(key)
    }

    /// Whether its tests can use the crate with this name.
    pub fn depends_on(&self, name: &str) -> bool {
        let dependency = |kind: &&str| self.table.get(*kind)?.get(name);
        let is_optional = |dependency: &Value| dependency.get("optional") == Some(&Value::Boolean(true));
        ["dependencies", "dev-dependencies"].iter().filter_map(dependency).any(|it| !is_optional(it))
    }

    /// The text with these lines among its dev-dependencies, and then `more` at its end.
    pub fn with(&self, dependencies: &[(&str, String)], more: &str) -> Result<String, Error> {
        let lines: String =
            dependencies.iter().map(|(name, source)| format!("{name} = {source}\n")).collect();
        let ending = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut parts: Vec<String> = self.text.split_inclusive('\n').map(str::to_owned).collect();
        if let Some(last) = parts.last_mut().filter(|last| !last.ends_with('\n')) {
            *last += ending;
        }
        let is_header =
            |line: &String| line.split('#').next().is_some_and(|code| code.trim() == DEV_DEPENDENCIES);
        match parts.iter().position(is_header) {
            _ if lines.is_empty() => {}
            Some(header) => parts.insert(header + 1, lines.replace('\n', ending)),
            None => parts.push(format!("\n{DEV_DEPENDENCIES}\n{lines}").replace('\n', ending)),
        }
        let text = parts.concat() + &more.replace('\n', ending);
        let has_all = |table: Table| {
            dependencies
                .iter()
                .all(|(name, _)| table.get("dev-dependencies").is_some_and(|it| it.get(name).is_some()))
        };
        if text.parse().is_ok_and(has_all) {
            return Ok(text);
        }
        let message = format!(
            "cannot be added to safely; add this yourself, and run again:\n{DEV_DEPENDENCIES}\n{lines}{more}"
        );
        Err(Error::in_file(ErrorKind::Setting, &self.path, message))
    }
}
