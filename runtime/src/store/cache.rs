//! The SQLite cache, which several processes may share.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};

use super::Key;
use crate::error::{Error, ErrorKind};

const VERSION: i64 = 1;
const FILE_NAME: &str = "calls.sqlite";
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Makes `.gradus/`, which keeps itself out of version control.
pub(crate) fn make_store_folder(folder: &Path) -> Result<(), Error> {
    let ignore = folder.join(".gitignore");
    let made = fs::create_dir_all(folder)
        .and_then(|()| if ignore.exists() { Ok(()) } else { fs::write(ignore, "*\n") });
    made.map_err(|cause| {
        let message = format!("cannot make the store's folder: {cause}; check that it can be written");
        Error::in_file(ErrorKind::Storage, folder, message)
    })
}

/// Payloads by key. Nothing exists on disk before the first `put`.
pub(crate) struct Cache {
    folder: PathBuf,
    path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

impl Cache {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), path: folder.join(FILE_NAME), connection: Mutex::new(None) }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get(&self, key: Key) -> Result<Option<String>, Error> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.is_none() && !self.path.exists() {
            return Ok(None);
        }
        self.connected(&mut slot)?
            .prepare_cached("SELECT payload FROM calls WHERE key = ?1")
            .and_then(|mut select| select.query_row([key.to_bytes()], |row| row.get(0)).optional())
            .map_err(|cause| self.fault(&cause))
    }

    pub(crate) fn put(&self, key: Key, payload: &str) -> Result<(), Error> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        self.connected(&mut slot)?
            .prepare_cached("INSERT OR REPLACE INTO calls (key, payload) VALUES (?1, ?2)")
            .and_then(|mut insert| insert.execute((key.to_bytes(), payload)))
            .map(drop)
            .map_err(|cause| self.fault(&cause))
    }

    fn connected<'a>(&self, slot: &'a mut Option<Connection>) -> Result<&'a Connection, Error> {
        match slot {
            Some(connection) => Ok(connection),
            None => Ok(slot.insert(self.connect()?)),
        }
    }

    fn connect(&self) -> Result<Connection, Error> {
        make_store_folder(&self.folder)?;
        let mut connection = Connection::open(&self.path).map_err(|cause| self.fault(&cause))?;
        let deadline = Instant::now() + BUSY_TIMEOUT;
        loop {
            match prepare(&mut connection) {
                Ok(version) if version > VERSION => {
                    let message = format!(
                        "the store has format version {version}, and this gradus reads up to {VERSION}; \
                         upgrade gradus"
                    );
                    return Err(Error::in_file(ErrorKind::NewerFormat, &self.path, message));
                }
                Ok(_) => return Ok(connection),
                // SQLite does not wait out the busy timeout when two processes turn WAL on at once.
                Err(cause)
                    if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && Instant::now() < deadline =>
                {
                    thread::sleep(Duration::from_millis(fastrand::u64(2..20)));
                }
                Err(cause) => return Err(self.fault(&cause)),
            }
        }
    }

    fn fault(&self, cause: &rusqlite::Error) -> Error {
        let fix = match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                "another program holds it; close that, and run again"
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "check that the disk has room",
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                "check that it and its folder can be written"
            }
            _ => "it is damaged; move its folder away, and calls that no recording holds will be made again",
        };
        Error::in_file(ErrorKind::Storage, &self.path, format!("cannot use the store: {cause}; {fix}"))
    }
}

/// Readies the database and returns its format version. A newer one is left untouched.
fn prepare(connection: &mut Connection) -> rusqlite::Result<i64> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > VERSION {
        return Ok(version);
    }
    // With WAL, NORMAL survives a killed process, and spares each call a wait for the disk.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
    if version == 0 {
        let setup = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        setup.execute_batch(
            "CREATE TABLE IF NOT EXISTS calls (key BLOB PRIMARY KEY, payload TEXT NOT NULL)",
        )?;
        setup.pragma_update(None, "user_version", VERSION)?;
        setup.commit()?;
    }
    Ok(VERSION)
}
