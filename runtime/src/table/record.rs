//! What every format is split into.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::fault::{Fault, excerpt};
use super::header::Header;

const MAX_RECORD_MIB: usize = 16;
pub(super) const MAX_FIELDS: usize = 10_000;

pub(super) type Records = Box<dyn Iterator<Item = Result<Record, Fault>>>;

pub(super) struct Content {
    pub(super) header: Header,
    pub(super) records: Records,
}

impl Content {
    pub(super) fn new(
        header: Header,
        mut next: impl FnMut() -> Result<Option<Record>, Fault> + 'static,
    ) -> Self {
        Self { header, records: Box::new(std::iter::from_fn(move || next().transpose())) }
    }
}

#[derive(Clone)]
pub(super) struct Record {
    pub(super) line: u64,
    pub(super) fields: Vec<(Rc<str>, Cell)>,
    /// How the file may have been meant otherwise here.
    pub(super) doubt: Option<Fault>,
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub(super) source: String,
    pub(super) kind: Kind,
    /// As JSON, the value that the user's field took, where it has many spellings. The digest is of this.
    pub(super) meaning: OnceCell<Box<str>>,
    /// The items of a YAML collection, or its keys and values by turns, once a field has asked for them.
    pub(super) parts: OnceCell<Box<[Cell]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum Kind {
    /// Text that has no type until the user's field gives it one.
    Text,
    /// Text whose comma is a decimal mark, if it is read as a number.
    DecimalComma,
    /// Text whose comma or point could be a decimal mark or separate thousands, if it is read as a number.
    AmbiguousNumber,
    /// A workbook's number that is shown in a format, such as 0.5 as `50%`, so that its text is not known.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
    Formatted,
    /// A workbook's number with more digits than a spreadsheet keeps.
    Rounded,
    /// One JSON value as it was written, so that a number keeps its digits.
    Json,
    /// Text such as `true` or `.5`, which is a flag or a number to a field that takes anything.
    YamlScalar,
    /// A list or a mapping as JSON, whose scalars are read as cells are.
    YamlCollection,
}

impl Kind {
    pub(super) fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::YamlCollection)
    }
}

impl Cell {
    pub(super) fn new(kind: Kind, source: String) -> Self {
        Self { source, kind, meaning: OnceCell::new(), parts: OnceCell::new() }
    }

    /// Refuses a workbook's number whose text is not what its author saw or typed.
    pub(super) fn check_text(&self) -> Result<(), String> {
        let cause = match self.kind {
            Kind::Formatted => "is shown in a format, so its text is in doubt",
            Kind::Rounded => "has more digits than a spreadsheet keeps",
            _ => return Ok(()),
        };
        Err(format!(
            "the number `{}` {cause}; format the cell as text, and enter it again",
            excerpt(&self.source)
        ))
    }

    /// The cell as text. JSON's `null` is empty.
    pub(super) fn text(&self) -> String {
        match self.kind {
            Kind::Json => serde_json::from_str::<Option<String>>(&self.source)
                .map_or_else(|_| self.source.clone(), Option::unwrap_or_default),
            _ => self.source.clone(),
        }
    }
}

impl Record {
    pub(super) fn new(line: u64, fields: Vec<(Rc<str>, Cell)>) -> Self {
        Self { line, fields, doubt: None }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|(name, _)| &**name)
    }

    pub(super) fn id(&self) -> Result<Option<String>, Fault> {
        let exact = self.fields.iter().find(|(name, _)| &**name == "id");
        let loose = || self.fields.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case("id"));
        let Some((name, cell)) = exact.or_else(loose) else { return Ok(None) };
        let refuse = |message: String| Fault::in_field(self.line, name, message);
        cell.check_text().map_err(refuse)?;
        let id = match cell.source.as_str() {
            text if !cell.kind.is_json() || is_number(text) => text.to_owned(),
            "null" => return Ok(None),
            json => serde_json::from_str(json)
                .map_err(|_| refuse(format!("`{}` cannot be an id; use text or a number", excerpt(json))))?,
        };
        if id.trim().is_empty() {
            return Err(refuse("the id is empty; give every record one".into()));
        }
        Ok(Some(id))
    }
}

pub(super) fn check_size(line: u64, bytes: usize, fields: usize) -> Result<(), Fault> {
    let excess = if bytes > MAX_RECORD_MIB << 20 {
        format!("is over {MAX_RECORD_MIB} MiB")
    } else if fields > MAX_FIELDS {
        format!("has over {MAX_FIELDS} fields")
    } else {
        return Ok(());
    };
    Err(Fault::new(line, format!("the record {excess}; check where it ends, or make it smaller")))
}

pub(super) fn is_number(json: &str) -> bool {
    json.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

pub(super) fn first_repeated<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}
