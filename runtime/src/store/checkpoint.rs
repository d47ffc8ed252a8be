//! Moves the cache's log into its database on a thread of its own, since that waits for the disk and calls must not.

use std::path::Path;
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, OpenFlags};

/// Each row adds about a page of the index to the log.
const ROWS_IN_LOG: usize = 6_000;
/// Each pass moves what was added during the one before, and so is shorter.
const PASSES: usize = 4;

#[derive(Default)]
pub(super) struct Checkpoints {
    rows: usize,
    running: Option<JoinHandle<()>>,
}

impl Checkpoints {
    /// To be called after each commit. A checkpoint that fails loses nothing, and SQLite makes its own in the end.
    pub fn after(&mut self, rows: usize, writer: &Connection, path: &Path) {
        self.rows += rows;
        if self.running.take_if(|thread| thread.is_finished()).is_some() {
            // The log starts afresh only once all of it is moved, and little has been added since the last pass began.
            checkpoint(writer);
            self.rows = 0;
        } else if self.running.is_none() && self.rows >= ROWS_IN_LOG {
            let path = path.to_owned();
            let work = move || {
                if let Ok(connection) = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE) {
                    for _ in 0..PASSES {
                        checkpoint(&connection);
                    }
                }
            };
            self.running = thread::Builder::new().name("gradus-store".to_owned()).spawn(work).ok();
        }
    }
}

fn checkpoint(connection: &Connection) {
    _ = connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        _ = self.running.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Cache, Key};

    #[tokio::test]
    async fn no_row_is_lost_and_the_log_is_gone_at_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let rows: Vec<_> =
            (0..2 * ROWS_IN_LOG).map(|row| (Key::of(&row.to_string()), row.to_string().into())).collect();
        let cache = Cache::new(folder.path());
        rows.chunks(500).for_each(|batch| cache.write(batch).unwrap());
        drop(cache);
        assert!(!folder.path().join("calls.sqlite-wal").exists());
        let cache = Cache::new(folder.path());
        for (key, payload) in &rows {
            assert_eq!(cache.get(*key).await.unwrap().as_deref(), Some(&**payload));
        }
    }
}
