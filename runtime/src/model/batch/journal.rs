//! The batches that are not yet collected, one file each. A file is written before its batch is submitted.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind};
use crate::model::api::Marks;
use crate::sorting::Sorting;
use crate::store::{Format, Key, make_store_folder};

const FORMAT: Format = Format {
    name: "gradus-batch",
    version: 1,
    noun: "record of a batch",
    repair: "delete the file, and its calls will be submitted again",
};
const LOCK_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Entry {
    pub head: Head,
    pub lines: Vec<Submitted>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    /// Random. It names the file, and ends the id of each line.
    pub name: String,
    pub study: String,
    pub model: String,
    /// A hash of the model's address.
    pub endpoint: Key,
    /// In seconds since 1970.
    pub submitted: u64,
    pub anchor: Option<String>,
    /// `None` until the provider is known to have the batch.
    pub id: Option<String>,
    /// The names of the headers that it was sent with. Only who knows their values can keep them out of the cache.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Submitted {
    /// The call's key in the cache.
    pub key: Key,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub logprobs: bool,
}

impl Entry {
    pub fn marks(&self) -> Marks<'_> {
        Marks { name: &self.head.name, anchor: self.head.anchor.as_deref(), lines: self.lines.len() }
    }
}

/// Not from `fastrand`, which a user's test may have seeded.
pub(super) fn new_name() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now()))
}

pub(super) fn line_id(key: Key, name: &str) -> String {
    format!("{key}-{name}")
}

pub(super) struct Journal {
    store: PathBuf,
    folder: PathBuf,
}

impl Journal {
    pub fn new(store: &Path) -> Self {
        Self { store: store.to_owned(), folder: store.join("batches") }
    }

    /// Whoever submits holds this from reading the entries until the last id is saved.
    pub async fn lock(&self) -> Result<File, Error> {
        make_store_folder(&self.store)?;
        let unusable = |cause| self.unusable("lock", cause);
        fs::create_dir_all(&self.folder).map_err(unusable)?;
        let file = File::create(self.folder.join("lock")).map_err(unusable)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_PAUSE).await,
                Err(TryLockError::Error(cause)) => return Err(unusable(cause)),
            }
        }
    }

    /// Oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let files = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(|cause| self.unusable("read", cause))?,
        };
        let mut entries = Vec::new();
        for file in files {
            let path = file.map_err(|cause| self.unusable("read", cause))?.path();
            if path.extension().is_some_and(|extension| extension == "jsonl")
                && let Some((head, lines)) = FORMAT.read_typed::<Head, Submitted>(&path)?
            {
                if self.path(&head.name) != path {
                    return Err(FORMAT.damage(&path, 2, "the batch's name is not the file's"));
                }
                entries.push(Entry { head, lines });
            }
        }
        entries.order_by_key(|entry| (entry.head.submitted, entry.head.name.clone()));
        Ok(entries)
    }

    pub fn write(&self, entry: &Entry) -> Result<(), Error> {
        FORMAT.write_typed(&self.path(&entry.head.name), &entry.head, &entry.lines)
    }

    /// Another process may have removed it first.
    pub fn remove(&self, entry: &Entry) -> Result<(), Error> {
        match fs::remove_file(self.path(&entry.head.name)) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.unusable("change", cause)),
            _ => Ok(()),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.jsonl"))
    }

    fn unusable(&self, verb: &str, cause: io::Error) -> Error {
        let message = format!(
            "cannot {verb} the records of batches: {cause}; keep the crate in a writable folder on a local disk"
        );
        Error::in_file(ErrorKind::Storage, &self.folder, message).caused_by(cause)
    }
}
