//! What a table may hold by mistake, though it can be read.

use std::collections::HashMap;
use std::rc::Rc;

use encoding_rs::Encoding;

use super::fault::{Fault, excerpt};
use super::record::Record;
use crate::names::{composed, folded};

const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "totale",
    "totaal",
    "sum",
    "summe",
    "gesamt",
    "average",
    "avg",
    "mean",
];

/// The first of each kind, since one is enough to send a person to the file.
#[derive(Default)]
pub(super) struct Doubts {
    /// The encoding, if it is not Unicode.
    pub legacy: Option<&'static Encoding>,
    pub total: Option<Fault>,
    affected_cell: Option<Fault>,
    alike_names: Option<Fault>,
    of_format: Option<Fault>,
    /// Those of the last record, which need no second look.
    names: Vec<Rc<str>>,
}

impl Doubts {
    pub fn note(&mut self, record: &mut Record) {
        if let (Some(encoding), None) = (self.legacy, &self.affected_cell) {
            self.affected_cell = affected_cell(record, encoding);
        }
        if self.alike_names.is_none() && !record.fields.iter().map(|(name, _)| name).eq(&self.names) {
            self.names = record.fields.iter().map(|(name, _)| Rc::clone(name)).collect();
            self.alike_names = alike_names(record);
        }
        if self.of_format.is_none() {
            self.of_format = record.doubt.take();
        }
    }

    pub fn into_warnings(self) -> impl Iterator<Item = Fault> {
        let without_cell = |encoding| Fault::of_file(format!("{}; save it as UTF-8", not_unicode(encoding)));
        let encoding = self.affected_cell.or(self.legacy.map(without_cell));
        [encoding, self.alike_names, self.of_format, self.total].into_iter().flatten()
    }
}

fn not_unicode(encoding: &'static Encoding) -> String {
    format!("the file is not Unicode, and was read as {}", encoding.name())
}

fn affected_cell(record: &Record, encoding: &'static Encoding) -> Option<Fault> {
    let (name, cell) = record.fields.iter().find(|(_, cell)| !cell.source.is_ascii())?;
    let start = cell.source.find(|char: char| !char.is_ascii())?.saturating_sub(20);
    let shown = format!("{}{}", if start > 0 { "…" } else { "" }, excerpt(&cell.source[start..]));
    let fix = "check that, and save the file as UTF-8";
    Some(Fault::in_field(
        record.line,
        name,
        format!("{}, which gives `{shown}` here; {fix}", not_unicode(encoding)),
    ))
}

fn alike_names(record: &Record) -> Option<Fault> {
    let mut seen = HashMap::new();
    let (first, second) =
        record.names().find_map(|name| Some((seen.insert(folded(&composed(name)), name)?, name)))?;
    let cause = format!("`{}` and `{}` differ only in case or spacing", excerpt(first), excerpt(second));
    Some(Fault::new(record.line, format!("{cause}, so one may go unread; rename or remove one")))
}

/// A last row that seems to sum up the others: a word such as `Total`, and no other text. It is fatal where the
/// row also has gaps, since `sum,5` may be a real record.
pub(super) fn total(record: &Record) -> Option<Fault> {
    let cells = || record.fields.iter().map(|(_, cell)| cell.source.trim());
    let mut texts = cells().filter(|cell| cell.contains(char::is_alphabetic));
    let label = texts.next().filter(|_| texts.next().is_none())?;
    let word = label.to_lowercase().replace(|char: char| !char.is_alphabetic(), "");
    if !TOTALS.contains(&word.as_str()) {
        return None;
    }
    let fix = "remove it, or move it up if it is a record";
    let fault = Fault::new(
        record.line,
        format!("the last row, `{}`, seems to sum up the others; {fix}", excerpt(label)),
    );
    Some(if word.contains("total") && cells().any(str::is_empty) { fault.fatal() } else { fault })
}
