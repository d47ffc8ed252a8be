//! Hands a record's fields to the user's type.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::slice::from_ref;

use gradus_core::{listed, suggestion};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};

use super::cell::Mismatch;
use super::csv::DELIMITERS;
use super::fault::{Fault, excerpt};
use super::header::Title;
use super::raw::RawRecord;
use super::record::{Cell, Record};
use super::shape::Shape;
use crate::names::{folded, same_name};

/// Reads the records of one table as `T`.
pub(super) struct Reader<T> {
    title: Option<Title>,
    shape: Shape,
    /// The names of `T`'s fields, as far as they are known.
    wanted: Vec<String>,
    read: PhantomData<T>,
}

impl<T: DeserializeOwned> Reader<T> {
    pub(super) fn new(title: Option<Title>) -> Self {
        let shape = Shape::of::<T>();
        let wanted = shape.names().iter().map(|&name| name.to_owned()).collect();
        Self { title, shape, wanted, read: PhantomData }
    }

    pub(super) fn read(&mut self, record: &Record) -> Result<T, Fault> {
        if self.shape == Shape::Open {
            self.discover(record);
        }
        let mut fields = Fields::new(record, &self.wanted);
        let value = T::deserialize(&mut fields);
        fields.check_header(self.title.as_ref())?;
        let value = value.map_err(|mismatch| fields.locate(mismatch))?;
        // An optional field under a misspelt name would be read as absent, without a word.
        for wanted in self.wanted.iter().filter(|wanted| !fields.names.contains(&wanted.as_str())) {
            if let Some(name) = fields.unused().find(|name| is_misspelling(name, wanted)) {
                let fix = format!("rename it to `{wanted}`, or to something unlike it if it is not that");
                return Err(Fault::in_field(record.line, name, format!("`{wanted}` is missing; {fix}")));
            }
        }
        Ok(value)
    }

    /// A record that has been read, in a form that gives the same value without this reader.
    pub(super) fn raw<'a>(&'a self, record: &'a Record) -> RawRecord<'a> {
        RawRecord::new(Fields::new(record, &self.wanted).names, record)
    }

    /// `#[serde(flatten)]` hides a struct's names, so they are found by trial: a struct objects when one of its
    /// fields is missing or given twice, and a map does not.
    fn discover(&mut self, record: &Record) {
        let is_settled = |name: &str| {
            self.wanted.iter().any(|wanted| same_name(wanted, name))
                || (self.title.is_none() && name == folded(name))
        };
        let doubtful = record.names().filter(|name| !is_settled(name));
        let mut spellings: Vec<_> =
            doubtful.flat_map(|name| [(name, name.to_owned()), (name, folded(name))]).collect();
        while !spellings.is_empty() {
            match self.try_twice(record, &spellings) {
                Ok(()) => return,
                Err(Mismatch::Missing(name) | Mismatch::Twice(name))
                    if !self.wanted.iter().any(|wanted| wanted == name) =>
                {
                    self.wanted.push(name.to_owned());
                    spellings.retain(|(column, _)| !same_name(column, name));
                }
                Err(_) => break,
            }
        }
        // A field that refuses its value does so before it is given twice.
        if !spellings.is_empty() && self.try_twice(record, &[]).is_ok() {
            spellings.retain(|spelling| self.try_twice(record, from_ref(spelling)).is_err());
            spellings.dedup_by_key(|(column, _)| *column);
            self.wanted.extend(spellings.into_iter().map(|(_, spelling)| spelling));
        }
    }

    /// Reads a copy of the record, with each of these columns added twice under another spelling.
    fn try_twice(&self, record: &Record, spellings: &[(&str, String)]) -> Result<(), Mismatch> {
        let cells: HashMap<&str, &Cell> = record.fields.iter().map(|(name, cell)| (&**name, cell)).collect();
        let mut copy = record.clone();
        for (column, spelling) in spellings {
            copy.fields.extend(vec![(spelling.as_str().into(), cells[column].clone()); 2]);
        }
        T::deserialize(&mut Fields::new(&copy, &self.wanted)).map(drop)
    }
}

/// Whether names differ only in case and punctuation, or by one dropped or swapped letter. A changed letter
/// or digit does not count: `answer_a` and `answer_b` are different things.
fn is_misspelling(found: &str, wanted: &str) -> bool {
    let fold = |name: &str| name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<Vec<_>>();
    let (found, wanted) = (fold(found), fold(wanted));
    let shared = found.iter().zip(&wanted).take_while(|(left, right)| left == right).count();
    let dropped = |long: &[char], short: &[char]| matches!(long, [first, rest @ ..] if first.is_alphabetic() && rest == short);
    let (left, right) = (&found[shared..], &wanted[shared..]);
    let swapped = matches!((left, right), ([a, b, x @ ..], [c, d, y @ ..]) if a == d && b == c && x == y);
    found == wanted || (wanted.len() >= 4 && (swapped || dropped(left, right) || dropped(right, left)))
}

pub(super) struct Fields<'a> {
    record: &'a Record,
    /// The record's names, spelt as the user's struct spells them.
    names: Vec<&'a str>,
    wanted: &'a [String],
    next: usize,
    /// The field being read, which an error is about.
    current: Option<&'a str>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(record: &'a Record, wanted: &'a [String]) -> Self {
        let mut names: Vec<&str> = record.names().collect();
        for absent in wanted.iter().filter(|wanted| record.names().all(|name| name != *wanted)) {
            // Of fields that differ only in case, a column fills the one that it names exactly.
            if wanted.iter().filter(|other| same_name(other, absent)).count() == 1 {
                names.iter_mut().filter(|name| same_name(name, absent)).for_each(|name| *name = absent);
            }
        }
        Self { record, names, wanted, next: 0, current: None }
    }

    fn unused(&self) -> impl Iterator<Item = &str> {
        self.names.iter().copied().filter(|name| !self.wanted.iter().any(|wanted| wanted == name))
    }

    /// Refuses a record whose names came from the wrong row, or may have.
    fn check_header(&self, title: Option<&Title>) -> Result<(), Fault> {
        let is_wanted = |name: &str| self.wanted.iter().any(|wanted| same_name(wanted, name));
        let names_a_field = |text: &str| text.split(DELIMITERS).any(is_wanted);
        let recognised = self.unused().count() < self.names.len();
        if let Some(title) = title.filter(|title| !recognised || names_a_field(&title.text)) {
            return Err(title.doubt());
        }
        if !recognised && self.record.fields.iter().any(|(_, cell)| names_a_field(&cell.source)) {
            return Err(Fault::new(
                self.record.line,
                "this row looks like the header; remove the rows above it",
            ));
        }
        Ok(())
    }

    fn locate(&self, mismatch: Mismatch) -> Fault {
        let line = self.record.line;
        match (mismatch, self.current) {
            (Mismatch::Missing(wanted), None) => {
                let near = self.unused().find(|name| is_misspelling(name, wanted));
                let hint = suggestion(wanted, near.into_iter().chain(self.unused()).map(excerpt));
                let message = if hint.starts_with("did you mean") {
                    format!("it is missing; {hint} Rename that to `{wanted}`")
                } else {
                    let found = listed(self.record.names().map(excerpt), "and");
                    format!("it is missing, and the record has {found}; add it, or rename one of those")
                };
                Fault::in_field(line, wanted, message)
            }
            (mismatch, field) => Fault::in_field(line, field.unwrap_or_default(), mismatch.to_string()),
        }
    }
}

impl<'de> de::Deserializer<'de> for &mut Fields<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_map(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Fields<'de> {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Mismatch> {
        self.current = self.record.fields.get(self.next).map(|(name, _)| &**name);
        self.names.get(self.next).map(|&name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let (_, cell) = self.record.fields.get(self.next).ok_or(Mismatch::Missing("a value"))?;
        self.next += 1;
        seed.deserialize(cell)
    }
}
