//! A text of a run, which in a large one stays on a shelf until it is used.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Shelf, Slot};

/// A part of a run that may be large. Use it as the `T` that it dereferences to.
///
/// In a large run it is kept in a temporary file, and is read back when it is first used.
///
/// # Panics
/// If the disk then fails to give it back.
#[derive(Clone)]
pub struct Kept<T>(Place<T>);

#[derive(Clone)]
enum Place<T> {
    Memory(T),
    Shelf { shelf: Arc<Shelf>, slot: Slot, loaded: OnceLock<Box<T>> },
}

impl<T: Clone + Serialize + DeserializeOwned> Kept<T> {
    /// The value, without holding on to it. For passes over a whole run.
    pub(crate) fn peek(&self) -> Cow<'_, T> {
        match &self.0 {
            Place::Memory(value) => Cow::Borrowed(value),
            Place::Shelf { shelf, slot, .. } => Cow::Owned(shelf.get(*slot)),
        }
    }

    pub(crate) fn shelve(&mut self, shelf: &Arc<Shelf>) {
        if let Place::Memory(value) = &self.0 {
            self.0 =
                Place::Shelf { shelf: Arc::clone(shelf), slot: shelf.put(value), loaded: OnceLock::new() };
        }
    }

    pub(crate) fn is_shelved(&self) -> bool {
        matches!(self.0, Place::Shelf { .. })
    }
}

impl<T> From<T> for Kept<T> {
    fn from(value: T) -> Self {
        Self(Place::Memory(value))
    }
}

impl<T: DeserializeOwned> Deref for Kept<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match &self.0 {
            Place::Memory(value) => value,
            Place::Shelf { shelf, slot, loaded } => loaded.get_or_init(|| Box::new(shelf.get(*slot))),
        }
    }
}

impl<'a, T: DeserializeOwned> IntoIterator for &'a Kept<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Clone + Serialize + DeserializeOwned + PartialEq> PartialEq for Kept<T> {
    fn eq(&self, other: &Self) -> bool {
        self.peek() == other.peek()
    }
}

impl<T: Clone + Serialize + DeserializeOwned + fmt::Debug> fmt::Debug for Kept<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.peek().fmt(f)
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Kept<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Place::Memory(value) => value.serialize(serializer),
            Place::Shelf { shelf, slot, .. } => shelf.get::<Box<RawValue>>(*slot).serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Kept<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}
