//! The crate that a command acts on.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::error::{Error, ErrorKind};
use crate::store::store_folder;

#[derive(Args)]
pub(super) struct Root {
    /// The crate's folder [default: the nearest, from here up]
    #[arg(long, value_name = "DIR", display_order = 899)]
    root: Option<PathBuf>,
}

impl Root {
    pub fn is_given(&self) -> bool {
        self.root.is_some()
    }

    pub fn find(&self) -> Result<PathBuf, Error> {
        let refuse = |path: &Path, message: &str| Error::in_file(ErrorKind::Setting, path, message);
        match &self.root {
            Some(root) if root.is_dir() => Ok(std::path::absolute(root).unwrap_or_else(|_| root.clone())),
            Some(root) => {
                Err(refuse(root, "there is no such folder; give `--root` the one that holds Cargo.toml"))
            }
            None => {
                let here = std::env::current_dir()
                    .map_err(|cause| refuse(Path::new("."), &format!("{cause}; go to the crate's folder")))?;
                let is_root =
                    |folder: &&Path| folder.join("Cargo.toml").is_file() || store_folder(folder).is_dir();
                let message =
                    "there is no Cargo.toml here or above; go to the crate's folder, or pass `--root`";
                here.ancestors().find(is_root).map(Path::to_owned).ok_or_else(|| refuse(&here, message))
            }
        }
    }
}

/// A path as it can be typed from the current folder.
pub(super) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let near = path.strip_prefix(here).ok().filter(|near| !near.as_os_str().is_empty());
    near.unwrap_or(path).display().to_string()
}

/// A folder's entries, in the order of their names. A folder that is not there has none.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
