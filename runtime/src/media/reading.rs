//! Where a `Media` that is being deserialised comes from. serde hands a type no context, so the thread holds it.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Media, Name};
use crate::names::{composed, decomposed};

const LONGEST_QUOTED: usize = 200;

#[derive(Clone, Default)]
pub(super) enum Reading {
    /// What gradus itself serialised. No path is followed, since the JSON may be a model's.
    #[default]
    Stored,
    Table(TableFiles),
    StandIn,
}

thread_local! {
    static READING: RefCell<Reading> = RefCell::default();
}

impl Reading {
    pub fn current() -> Self {
        READING.with_borrow(Clone::clone)
    }

    /// A case's own code may open a file while the case is read. Those bytes belong in its digest too.
    pub fn note_made(&self, name: Name) {
        if let Self::Table(files) = self {
            files.opened().latest.insert(name.to_string(), name);
        }
    }

    fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Reading);
        impl Drop for Restore {
            fn drop(&mut self) {
                READING.set(std::mem::take(&mut self.0));
            }
        }
        let _restore = Restore(READING.replace(self));
        work()
    }
}

/// Every `Media` that `read` deserialises is a stand-in.
pub(crate) fn standing_in<T>(read: impl FnOnce() -> T) -> T {
    Reading::StandIn.during(read)
}

/// The files that one table names. Each is opened once, so a record that is read again has the bytes of its digest.
#[derive(Clone)]
pub(crate) struct TableFiles(Arc<Mutex<Opened>>);

struct Opened {
    folder: PathBuf,
    by_path: HashMap<String, Media>,
    /// Those that were asked for since the last digest.
    latest: BTreeMap<String, Name>,
}

impl TableFiles {
    pub fn of(table: &Path) -> Self {
        let folder = table.parent().unwrap_or(Path::new("")).to_owned();
        Self(Arc::new(Mutex::new(Opened { folder, by_path: HashMap::new(), latest: BTreeMap::new() })))
    }

    /// Every `Media` that `read` deserialises is a path from the table's folder.
    pub fn reading<T>(&self, read: impl FnOnce() -> T) -> T {
        Reading::Table(self.clone()).during(read)
    }

    /// The digest of the record that was just read, with the bytes of the files that it names.
    pub fn add_to_digest(&self, digest: &mut String) {
        let named = std::mem::take(&mut self.opened().latest);
        if named.is_empty() {
            return;
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(digest.as_bytes());
        for (path, name) in named {
            hasher.update(format!("\0{path}\0{name}").as_bytes());
        }
        *digest = crate::hash::short(hasher.finalize());
    }

    /// A cell as a path that means the same on every system.
    pub fn path_in(cell: &str) -> String {
        cell.trim().replace('\\', "/")
    }

    /// The error names the path, the cause and the fix.
    pub fn open(&self, cell: &str) -> Result<Media, String> {
        let (path, mut opened) = (Self::path_in(cell), self.opened());
        let media = match opened.by_path.get(&path) {
            Some(media) => media.clone(),
            None => {
                let media = open_from(&opened.folder, &path)?;
                opened.by_path.insert(path.clone(), media.clone());
                media
            }
        };
        opened.latest.insert(path, media.name());
        Ok(media)
    }

    fn opened(&self) -> MutexGuard<'_, Opened> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn open_from(folder: &Path, path: &str) -> Result<Media, String> {
    if path.is_empty() {
        return Err(
            "the cell is blank; write the path of a file, or leave it empty for a field that is an `Option`"
                .to_owned(),
        );
    }
    // A URL may hold a credential, so it is not quoted.
    if path.contains("://") || path.starts_with("data:") {
        return Err("this is a URL, and gradus fetches none; save the file, and write its path".to_owned());
    }
    let quoted = &path[..path.floor_char_boundary(LONGEST_QUOTED)];
    let has_drive = path.get(1..3) == Some(":/");
    if has_drive
        || matches!(Path::new(path).components().next(), Some(Component::RootDir | Component::Prefix(_)))
    {
        return Err(format!("`{quoted}` is a path on one machine; write it from the table's folder"));
    }
    // A table and a folder may come from systems that write an accent in different ways.
    let spellings = [path.into(), composed(path), decomposed(path)];
    let mut files = spellings.iter().map(|path| folder.join(&**path));
    let Some(file) = files.find(|file| file.try_exists().unwrap_or(true)) else {
        return Err(format!(
            "there is no file `{quoted}`; write its path from the table's folder, with the same capitals"
        ));
    };
    Media::of_file(&file).map_err(|cause| format!("`{quoted}`: {cause}"))
}
