//! The one way to keep texts out of memory: JSON values in a temporary file, each found again by its slot.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::make_store_folder;

/// A shelf that stays below this never touches the disk.
const BYTES_IN_MEMORY: usize = 8 << 20;
const BYTES_IN_A_WRITE: usize = 256 << 10;
/// Each value is preceded by its length, so that a slot can be small.
const LENGTH_BYTES: usize = size_of::<usize>();

/// Where a value is on its shelf.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(u64);

/// Values that wait in memory while they are few, and then in a file that goes when the shelf does.
///
/// If the file cannot be written they stay in memory. Reading panics if the disk fails to give one back.
pub(crate) struct Shelf {
    folder: Folder,
    content: Mutex<Content>,
}

/// Where the file is made. The system's temporary folder may itself be in memory.
enum Folder {
    Store(PathBuf),
    Existing(PathBuf),
}

struct Content {
    file: Option<BufReader<File>>,
    /// Where the reader stands.
    position: u64,
    /// The file's length. `pending` follows it.
    written: u64,
    pending: Vec<u8>,
    most_pending: usize,
}

impl Shelf {
    pub fn new(store: &Path) -> Arc<Self> {
        Self::within(Folder::Store(store.to_owned()))
    }

    pub fn beside(file: &Path) -> Arc<Self> {
        Self::within(Folder::Existing(file.with_file_name(".")))
    }

    fn within(folder: Folder) -> Arc<Self> {
        let content = Content {
            file: None,
            position: 0,
            written: 0,
            pending: Vec::new(),
            most_pending: BYTES_IN_MEMORY,
        };
        Arc::new(Self { folder, content: Mutex::new(content) })
    }

    /// For gradus's own types, which can always be written as JSON.
    pub fn put(&self, value: &impl Serialize) -> Slot {
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        if content.pending.len() >= content.most_pending {
            content.most_pending = match content.write(&self.folder) {
                Ok(()) => BYTES_IN_A_WRITE,
                Err(_) => 2 * content.pending.len(),
            };
        }
        let start = content.pending.len();
        content.pending.extend([0; LENGTH_BYTES]);
        _ = serde_json::to_writer(&mut content.pending, value);
        let length = content.pending.len() - start - LENGTH_BYTES;
        content.pending[start..][..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
        Slot(content.written + start as u64)
    }

    pub fn get<T: DeserializeOwned>(&self, slot: Slot) -> T {
        let value = self
            .json(slot)
            .and_then(|json| Ok(serde_json::from_str(str::from_utf8(&json).map_err(io::Error::other)?)?));
        value.unwrap_or_else(|cause| panic!("the disk did not give back a text of this run: {cause}"))
    }

    pub fn json(&self, slot: Slot) -> io::Result<Vec<u8>> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner).read(slot)
    }

    pub fn is_on_disk(&self) -> bool {
        self.content.lock().unwrap_or_else(PoisonError::into_inner).written > 0
    }
}

impl Folder {
    fn make_file(&self) -> io::Result<File> {
        let (Self::Store(path) | Self::Existing(path)) = self;
        if let Self::Store(store) = self {
            make_store_folder(store).map_err(io::Error::other)?;
        }
        tempfile::tempfile_in(path)
    }
}

impl Content {
    fn write(&mut self, folder: &Folder) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufReader::new(folder.make_file()?)),
        };
        file.seek(SeekFrom::Start(self.written))?;
        let outcome = file.get_mut().write_all(&self.pending);
        self.position = file.stream_position()?;
        outcome?;
        self.written = self.position;
        self.pending.clear();
        self.pending.shrink_to(2 * BYTES_IN_A_WRITE);
        Ok(())
    }

    fn read(&mut self, Slot(start): Slot) -> io::Result<Vec<u8>> {
        let Some(file) = self.file.as_mut().filter(|_| start < self.written) else {
            return read_value(&mut &self.pending[(start - self.written) as usize..]);
        };
        // Passes read in nearly the order of writing, and a relative seek keeps the buffer.
        file.seek_relative(start as i64 - self.position as i64)?;
        let json = read_value(file)?;
        self.position = start + (LENGTH_BYTES + json.len()) as u64;
        Ok(json)
    }
}

fn read_value(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; LENGTH_BYTES];
    from.read_exact(&mut length)?;
    let mut json = vec![0; usize::from_le_bytes(length)];
    from.read_exact(&mut json)?;
    Ok(json)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comes_back_in_any_order(shelf: &Shelf) {
        let mut random = fastrand::Rng::with_seed(7);
        let length = |index: usize| if index.is_multiple_of(97) { 2 << 20 } else { index % 13 * 100 };
        let mut kept = Vec::new();
        for index in 0..700 {
            let text = format!("{index}\"é\n{}", "x".repeat(length(index)));
            kept.push((shelf.put(&text), text));
            let (slot, text) = &kept[random.usize(..kept.len())];
            assert!(shelf.get::<String>(*slot) == *text);
        }
    }

    #[test]
    fn values_come_back_from_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(folder.path());
        comes_back_in_any_order(&shelf);
        assert!(shelf.is_on_disk());
    }

    #[test]
    fn values_stay_in_memory_if_no_file_can_be_made() {
        let shelf = Shelf::beside(Path::new("no such folder/run.jsonl"));
        comes_back_in_any_order(&shelf);
        assert!(!shelf.is_on_disk());
    }
}
