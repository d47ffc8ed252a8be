//! What every format is split into.

use std::collections::HashSet;
use std::rc::Rc;

use super::fault::{Fault, excerpt};

pub(super) struct Record {
    pub(super) line: u64,
    pub(super) fields: Vec<(Rc<str>, Cell)>,
}

pub(super) enum Cell {
    /// Text that has no type until the user's field gives it one.
    Text(String),
    /// One JSON value as it was written, so that a number keeps its digits.
    Json(String),
}

impl Record {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|(name, _)| &**name)
    }

    pub(super) fn id(&self) -> Result<Option<String>, Fault> {
        let exact = self.fields.iter().find(|(name, _)| &**name == "id");
        let loose = || self.fields.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case("id"));
        let Some((name, cell)) = exact.or_else(loose) else { return Ok(None) };
        let refuse = |message: String| Fault::in_field(self.line, name, message);
        let id = match cell {
            Cell::Text(text) => text.clone(),
            Cell::Json(json) if json == "null" => return Ok(None),
            Cell::Json(json) if is_number(json) => json.clone(),
            Cell::Json(json) => serde_json::from_str(json)
                .map_err(|_| refuse(format!("`{}` cannot be an id; use text or a number", excerpt(json))))?,
        };
        if id.trim().is_empty() {
            return Err(refuse("the id is empty; give every record one".into()));
        }
        Ok(Some(id))
    }
}

pub(super) fn is_number(json: &str) -> bool {
    json.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

pub(super) fn first_repeated<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}
