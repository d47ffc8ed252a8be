//! Which code a run was made with, as far as Git can tell.

use std::path::Path;
use std::process::{Command, Stdio};

/// `None` without a repository, or Git to ask.
fn git(root: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let asked =
        Command::new("git").arg("-C").arg(root).args(arguments).stderr(Stdio::null()).output().ok()?;
    asked.status.success().then_some(asked.stdout)
}

/// The commit that is checked out.
pub(crate) fn commit(root: &Path) -> Option<String> {
    git(root, &["rev-parse", "--verify", "HEAD"]).map(|hash| String::from_utf8_lossy(&hash).trim().to_owned())
}

/// A hash of the changes to tracked files since that commit, if there are any.
pub(crate) fn uncommitted(root: &Path) -> Option<String> {
    // Cargo may rewrite its lock file in a job that builds, and not in one that only merges.
    let files = [":/", ":(top,exclude,glob)**/Cargo.lock"];
    let patch = git(root, &[&["diff-index", "--patch", "--full-index", "HEAD", "--"][..], &files].concat())?;
    (!patch.is_empty()).then(|| crate::hash::short(blake3::hash(&patch)))
}
