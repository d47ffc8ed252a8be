//! Folders that hold each distinct file once, under its hash, and finding a file again by that name alone.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::{Media, Name, Source};
use crate::error::{Error, ErrorKind};
use crate::files;

const FOLDER: &str = "stored-media";

/// Where this process has seen media. Whatever is found is checked against its hash, so any copy will do.
static SEEN: LazyLock<Mutex<Seen>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Seen {
    folders: HashSet<MediaFolder>,
    files: HashMap<Name, Arc<Path>>,
}

fn seen() -> MutexGuard<'static, Seen> {
    SEEN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn remember_file(name: Name, path: Arc<Path>) {
    seen().files.insert(name, path);
}

pub(super) fn find(name: Name) -> Result<Vec<u8>, Error> {
    let places: Vec<PathBuf> = {
        let Seen { folders, files } = &*seen();
        let opened = files.get(&name).map(|path| path.to_path_buf());
        folders.iter().map(|folder| folder.path_of(name)).chain(opened).collect()
    };
    places.iter().find_map(|path| name.read_from(path).ok()).ok_or_else(|| {
        let message = format!(
            "the stored file {name} is missing or damaged; restore the `{FOLDER}` folder from version control, \
             or run the study with GRADUS_MODE=live to make it again"
        );
        Error::new(ErrorKind::Storage, message)
    })
}

impl Media {
    /// The stored file with this name, if it is at hand.
    pub(crate) fn stored_as(name: Name) -> Option<Self> {
        Self::from_bytes(find(name).ok()?).ok()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MediaFolder(PathBuf);

impl MediaFolder {
    pub fn within(folder: &Path) -> Self {
        let folder = folder.join(FOLDER);
        Self(std::path::absolute(&folder).unwrap_or(folder))
    }

    /// For the media that this file names, so that the two travel together.
    pub fn beside(file: &Path) -> Self {
        Self::within(file.parent().unwrap_or(Path::new("")))
    }

    /// Where a file is, from the folder that holds this one.
    pub fn relative_path(name: Name) -> String {
        // A write lists its folder, so no folder may grow large.
        let name = name.to_string();
        format!("{FOLDER}/{}/{name}", &name[..2])
    }

    fn path_of(&self, name: Name) -> PathBuf {
        self.0.with_file_name(Self::relative_path(name))
    }

    /// From now on, media that is read back from JSON is looked for here too.
    pub fn remember(&self) {
        if self.0.is_dir() {
            let folders = &mut seen().folders;
            if folders.insert(self.clone()) {
                folders.retain(|folder| folder.0.is_dir());
            }
        }
    }

    pub fn has(&self, media: &Media) -> bool {
        self.path_of(media.name()).is_file()
    }

    /// Stores the bytes unless they are here, and gives the same media without holding them.
    pub fn keep(&self, media: &Media) -> Result<Media, Error> {
        let (path, attributes) = (self.path_of(media.name()), self.0.join(".gitattributes"));
        if media.name().read_from(&path).is_err() {
            let bytes = media.bytes()?;
            let written = files::replace_derived(&path, |out| out.write_all(&bytes)).and_then(|()| {
                // Git may take a PDF for text, and change its line endings.
                if attributes.exists() { Ok(()) } else { fs::write(attributes, "* -text\n") }
            });
            written.map_err(|cause| {
                let message =
                    format!("cannot store media: {cause}; check the folder, and the room on its disk");
                Error::in_file(ErrorKind::Storage, &self.0, message).caused_by(cause)
            })?;
        }
        self.remember();
        Ok(Media { identity: media.identity, source: Source::File(path.into()) })
    }

    pub fn keep_all(&self, media: impl IntoIterator<Item = Media>) -> Result<(), Error> {
        media.into_iter().try_for_each(|media| self.keep(&media).map(drop))
    }

    #[cfg(feature = "cli")]
    pub fn existing(self) -> Option<PathBuf> {
        self.0.is_dir().then_some(self.0)
    }

    /// Deletes every file but these.
    #[cfg(feature = "cli")]
    pub fn retain(&self, wanted: &HashSet<Name>) -> Result<(), Error> {
        let listed = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        for file in listed(&self.0).flat_map(|entry| listed(&entry.path())) {
            if Name::parse(&file.file_name().to_string_lossy()).is_some_and(|name| !wanted.contains(&name)) {
                fs::remove_file(file.path()).map_err(|cause| {
                    let message = format!("cannot delete it: {cause}; check that its folder can be written");
                    Error::in_file(ErrorKind::Storage, &file.path(), message).caused_by(cause)
                })?;
            }
        }
        Ok(())
    }
}
