//! A short hash of a record's content. Stored files carry it, so changing it changes their format.

use std::borrow::Cow;

use blake3::Hasher;

use super::fault::Fault;
use super::json::Tree;
use super::record::Record;
use crate::names::folded;

pub(super) fn of(record: &Record) -> Result<String, Fault> {
    let mut fields: Vec<_> = record.fields.iter().map(|(name, cell)| (folded(name), name, cell)).collect();
    fields.sort_by(|left, right| (&left.0, left.1).cmp(&(&right.0, right.1)));
    let mut hasher = Hasher::new();
    for (key, name, cell) in fields {
        add_text(&mut hasher, &key);
        match cell.meaning.get().map(|json| &**json).or(cell.kind.is_json().then_some(&cell.source)) {
            None => add_text(&mut hasher, &cell.source),
            Some(json) => {
                let tree =
                    Tree::parse(json).map_err(|message| Fault::in_field(record.line, name, message))?;
                add_tree(&mut hasher, &tree);
            }
        }
    }
    Ok(crate::hash::short(hasher.finalize()))
}

fn add_tree(hasher: &mut Hasher, tree: &Tree) {
    match tree {
        Tree::Text(text) => add_text(hasher, text),
        Tree::Literal(literal) => {
            open(hasher, b'=', literal.len()).update(literal.as_bytes());
        }
        Tree::List(items) => {
            open(hasher, b'[', items.len());
            items.iter().for_each(|item| add_tree(hasher, item));
        }
        Tree::Object(members) => {
            open(hasher, b'{', members.len());
            for (key, value) in members {
                add_text(hasher, key);
                add_tree(hasher, value);
            }
        }
    }
}

// A checkout on Windows also rewrites the line breaks inside quoted cells.
fn add_text(hasher: &mut Hasher, text: &str) {
    let text = with_line_feeds(text);
    open(hasher, b'"', text.len()).update(text.as_bytes());
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

fn open(hasher: &mut Hasher, kind: u8, length: usize) -> &mut Hasher {
    hasher.update(&[kind]).update(&(length as u64).to_le_bytes())
}
