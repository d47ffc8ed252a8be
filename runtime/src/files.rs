//! Writing a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 64 << 10;
const DRAFT_PREFIX: &str = ".gradus-draft-";
/// An older gradus did not lock its drafts, so only their age shows that nobody is writing them.
const OLDEST_LIVE_DRAFT: Duration = Duration::from_secs(60);

pub(crate) fn replace(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let draft = draft(path, content)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

/// For a file that can be made again, and so is not worth a wait for the disk.
pub(crate) fn replace_derived(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    Ok(draft(path, content)?.persist(path).map(drop)?)
}

/// Keeps other threads and processes that call this waiting, until the result is dropped.
///
/// `None` if the file system has no locks, or the folder cannot be made, which the write then reports.
pub(crate) fn wait_for_turn(path: &Path) -> Option<File> {
    fs::create_dir_all(folder_of(path)).ok()?;
    // The file itself will be replaced. Locking its folder leaves nothing behind, but only Unix can.
    let lock =
        if cfg!(unix) { File::open(folder_of(path)) } else { File::create(path.with_extension("lock")) };
    lock.ok().filter(|lock| lock.lock().is_ok())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let mut draft = empty_draft(folder_of(path))?;
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, draft.as_file_mut());
    content(&mut out)?;
    out.into_inner()?;
    Ok(draft)
}

fn empty_draft(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        _ = remove_if_left_over(&entry);
    }
    // Made by hand because a temporary file is private by default, and these are ordinary files.
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| {
        let file = File::create_new(path)?;
        // The lock tells other writers that this one lives. If one removed the file first, another name is tried.
        _ = file.lock();
        if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    })
}

/// Removes the draft of a writer that was killed.
fn remove_if_left_over(entry: &fs::DirEntry) -> io::Result<()> {
    let name = entry.file_name();
    let name = name.to_string_lossy();
    let may_be_older = name.starts_with(".tmp") && name.len() == ".tmpXXXXXX".len();
    if !(name.starts_with(DRAFT_PREFIX) || may_be_older) || !entry.file_type()?.is_file() {
        return Ok(());
    }
    let mut file = File::open(entry.path())?;
    if may_be_older {
        // Other programs name their temporary files so too.
        let mut start = [0; 18];
        file.read_exact(&mut start)?;
        let age = file.metadata()?.modified()?.elapsed().unwrap_or_default();
        if start != *br#"{"format":"gradus-"# || age < OLDEST_LIVE_DRAFT {
            return Ok(());
        }
    }
    file.try_lock()?;
    fs::remove_file(entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_spares_the_draft_of_one_that_is_under_way() {
        let folder = tempfile::tempdir().unwrap();
        let [slow, quick] = ["slow", "quick"].map(|name| folder.path().join(name));
        replace(&slow, |out| replace(&quick, |out| out.write_all(b"2")).and(out.write_all(b"1"))).unwrap();
        assert_eq!([slow, quick].map(|path| fs::read_to_string(path).unwrap()), ["1", "2"]);
    }
}
