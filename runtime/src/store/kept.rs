//! The texts of a run. In a large one they wait in a temporary file, so that memory does not grow with them.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::make_store_folder;

/// Values are written and read this many bytes at a time.
const BLOCK: usize = 64 << 10;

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
    Shelf { shelf: Arc<Shelf>, start: u64, length: u32, loaded: OnceLock<Box<T>> },
}

impl<T: Clone + Serialize + DeserializeOwned> Kept<T> {
    /// The value, without holding on to it. For passes over a whole run.
    pub(crate) fn peek(&self) -> Cow<'_, T> {
        match &self.0 {
            Place::Memory(value) => Cow::Borrowed(value),
            Place::Shelf { shelf, start, length, .. } => Cow::Owned(shelf.load(*start, *length)),
        }
    }

    /// If the shelf cannot take it, it stays in memory.
    pub(crate) fn shelve(&mut self, shelf: &Arc<Shelf>) {
        if let Place::Memory(value) = &self.0
            && let Ok((start, length)) = shelf.add(value)
        {
            self.0 = Place::Shelf { shelf: Arc::clone(shelf), start, length, loaded: OnceLock::new() };
        }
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
            Place::Shelf { shelf, start, length, loaded } => {
                loaded.get_or_init(|| Box::new(shelf.load(*start, *length)))
            }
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
            Place::Shelf { shelf, start, length, .. } => {
                shelf.load::<Box<RawValue>>(*start, *length).serialize(serializer)
            }
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Kept<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}

/// A temporary file of JSON values, which goes when the last of them does.
pub(crate) struct Shelf(Mutex<Blocks>);

struct Blocks {
    file: File,
    /// The file's length. `pending` follows it.
    written: u64,
    pending: Vec<u8>,
    /// The block that was read last, and where it starts. Passes read in nearly the order of writing.
    read: (u64, Vec<u8>),
}

impl Shelf {
    /// It is made in the store, since the system's temporary folder may itself be in memory.
    pub fn new(store: &Path) -> Option<Arc<Self>> {
        let file = make_store_folder(store).ok().and_then(|()| tempfile::tempfile_in(store).ok())?;
        Some(Arc::new(Self(Mutex::new(Blocks {
            file,
            written: 0,
            pending: Vec::new(),
            read: (0, Vec::new()),
        }))))
    }

    fn add(&self, value: &impl Serialize) -> io::Result<(u64, u32)> {
        let Blocks { file, written, pending, .. } =
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if pending.len() >= BLOCK {
            file.seek(SeekFrom::Start(*written))?;
            file.write_all(pending)?;
            *written += pending.len() as u64;
            pending.clear();
        }
        let before = pending.len();
        serde_json::to_writer(&mut *pending, value)?;
        Ok((*written + before as u64, u32::try_from(pending.len() - before).map_err(io::Error::other)?))
    }

    fn load<T: DeserializeOwned>(&self, start: u64, length: u32) -> T {
        let mut blocks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = blocks.bytes(start, length as usize).and_then(|json| Ok(serde_json::from_slice(json)?));
        value.unwrap_or_else(|cause| panic!("the disk did not give back a text of this run: {cause}"))
    }
}

impl Blocks {
    fn bytes(&mut self, start: u64, length: usize) -> io::Result<&[u8]> {
        let within = |from: u64, block: &[u8]| {
            Some(usize::try_from(start.checked_sub(from)?).ok()?)
                .filter(|offset| offset + length <= block.len())
        };
        if let Some(offset) = within(self.written, &self.pending) {
            return Ok(&self.pending[offset..][..length]);
        }
        let (from, block) = &mut self.read;
        if within(*from, block).is_none() {
            *from = start.saturating_sub(BLOCK as u64);
            let size = (start - *from + length.max(3 * BLOCK) as u64).min(self.written - *from);
            block.resize(size as usize, 0);
            let filled = self.file.seek(SeekFrom::Start(*from)).and_then(|_| self.file.read_exact(block));
            filled.inspect_err(|_| block.clear())?;
        }
        Ok(&block[(start - *from) as usize..][..length])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_shelved_comes_back_the_same_in_any_order() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
        let shelf = Shelf::new(folder.path()).unwrap();
        let length = |index: usize| if index.is_multiple_of(97) { 5 * BLOCK } else { index % 13 * 100 };
        let texts: Vec<String> =
            (0..500).map(|index| format!("{index}\"é\n{}", "x".repeat(length(index)))).collect();
        let mut kept: Vec<Kept<String>> = Vec::new();
        for text in &texts {
            kept.push(text.clone().into());
            kept.last_mut().unwrap().shelve(&shelf);
            let earlier = random.usize(..kept.len());
            assert!(
                matches!(kept[earlier].0, Place::Shelf { .. }) && *kept[earlier].peek() == texts[earlier]
            );
        }
        assert!(kept.iter().map(Deref::deref).eq(&texts));
        assert_eq!(serde_json::to_string(&kept).unwrap(), serde_json::to_string(&texts).unwrap());
    }
}
