//! Writing a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(crate) fn replace(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand because a temporary file is private by default, and these are ordinary files.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut out = BufWriter::new(draft.as_file_mut());
    content(&mut out)?;
    out.into_inner()?.sync_all()?;
    draft.persist(path)?;
    Ok(())
}
