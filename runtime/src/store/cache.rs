//! The SQLite cache, which several processes may share.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::{Connection, ErrorCode, MAIN_DB, OptionalExtension, TransactionBehavior, ffi};

use super::Key;
use crate::error::{Error, ErrorKind};

const VERSION: i64 = 1;
const FILE_NAME: &str = "calls.sqlite";
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const FULL: &str = "check that the disk has room, and run again (stored calls are kept)";
pub(super) const DAMAGED: &str =
    "it is damaged; move its folder away, and calls that no recording holds will be made again";

/// Makes `.gradus/`, which keeps itself out of version control.
pub(crate) fn make_store_folder(folder: &Path) -> Result<(), Error> {
    let ignore = folder.join(".gitignore");
    // A full disk or a kill can leave the file empty.
    let written = fs::metadata(&ignore).is_ok_and(|file| file.len() > 0);
    let made =
        fs::create_dir_all(folder).and_then(|()| if written { Ok(()) } else { fs::write(ignore, "*\n") });
    made.map_err(|cause| unwritable(folder, &cause))
}

/// Writes where the folder is or would be, and leaves nothing.
fn try_writing(folder: &Path) -> Result<(), Error> {
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    let written = tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b"?"));
    written.map_err(|cause| unwritable(folder, &cause))
}

fn unwritable(folder: &Path, cause: &io::Error) -> Error {
    let fix = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => FULL,
        _ => "check that it can be written",
    };
    Error::in_file(ErrorKind::Storage, folder, format!("cannot make the store: {cause}; {fix}"))
}

/// Payloads by key. Nothing exists on disk before the first `put`.
pub(crate) struct Cache {
    folder: PathBuf,
    path: PathBuf,
    connection: Mutex<Option<Connection>>,
    ready: OnceLock<Result<(), Error>>,
}

/// Why the cache could not be used.
pub(super) enum Fault {
    Sqlite(rusqlite::Error),
    Other(Error),
}

impl Cache {
    pub(crate) fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            path: folder.join(FILE_NAME),
            connection: Mutex::new(None),
            ready: OnceLock::new(),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get(&self, key: Key) -> Result<Option<String>, Error> {
        let select = |connection: &Connection| {
            let mut select = connection.prepare_cached("SELECT payload FROM calls WHERE key = ?1")?;
            select.query_row([key.to_bytes()], |row| row.get(0)).optional()
        };
        self.if_present(select).map(Option::flatten).map_err(|fault| self.explain(fault))
    }

    /// Fails if a `put` is bound to, so that nothing is paid for that cannot be kept.
    pub(crate) fn ready(&self) -> Result<(), Error> {
        let writable = |connection: &Connection| match connection.is_readonly(MAIN_DB)? {
            true => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_READONLY), None)),
            false => Ok(()),
        };
        let check = || {
            let present = self.if_present(writable).map_err(|fault| self.explain(fault))?;
            present.map_or_else(|| try_writing(&self.folder), Ok)
        };
        self.ready.get_or_init(check).clone()
    }

    /// Once this returns, the payload outlives the process.
    pub(crate) fn put(&self, key: Key, payload: &str) -> Result<(), Error> {
        let insert = |connection: &Connection| {
            let mut insert =
                connection.prepare_cached("INSERT OR REPLACE INTO calls (key, payload) VALUES (?1, ?2)")?;
            insert.execute((key.to_bytes(), payload)).map(drop)
        };
        self.with(&mut self.slot(), insert).map_err(|fault| self.explain(fault))
    }

    /// `None` if there is no cache yet.
    pub(super) fn if_present<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, Fault> {
        let mut slot = self.slot();
        if slot.is_none() && !self.path.exists() {
            return Ok(None);
        }
        self.with(&mut slot, work).map(Some)
    }

    #[cfg(feature = "cli")]
    pub(super) fn disconnect(&self) {
        *self.slot() = None;
    }

    fn slot(&self) -> MutexGuard<'_, Option<Connection>> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(
        &self,
        slot: &mut Option<Connection>,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let connection = match slot {
            Some(connection) => connection,
            None => slot.insert(self.connect()?),
        };
        work(connection).map_err(Fault::Sqlite)
    }

    fn connect(&self) -> Result<Connection, Fault> {
        make_store_folder(&self.folder).map_err(Fault::Other)?;
        let mut connection = Connection::open(&self.path).map_err(Fault::Sqlite)?;
        let deadline = Instant::now() + BUSY_TIMEOUT;
        loop {
            match prepare(&mut connection) {
                Ok(version) if version > VERSION => {
                    let message = format!(
                        "the store has format version {version}, and this gradus reads up to {VERSION}; \
                         upgrade gradus"
                    );
                    return Err(Fault::Other(Error::in_file(ErrorKind::NewerFormat, &self.path, message)));
                }
                Ok(_) => return Ok(connection),
                // SQLite does not wait out the busy timeout when two processes turn WAL on at once.
                Err(cause)
                    if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && Instant::now() < deadline =>
                {
                    thread::sleep(Duration::from_millis(fastrand::u64(2..20)));
                }
                Err(cause) => return Err(Fault::Sqlite(cause)),
            }
        }
    }

    pub(super) fn explain(&self, fault: Fault) -> Error {
        match fault {
            Fault::Sqlite(cause) => self.unusable(&cause.to_string(), fix(&cause).unwrap_or(DAMAGED)),
            Fault::Other(error) => error,
        }
    }

    pub(super) fn unusable(&self, cause: &str, fix: &str) -> Error {
        Error::in_file(ErrorKind::Storage, &self.path, format!("cannot use the store: {cause}; {fix}"))
    }
}

/// `None` if the fault is in the file itself.
pub(super) fn fix(cause: &rusqlite::Error) -> Option<&'static str> {
    match cause.sqlite_error_code()? {
        ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed => {
            Some("another program holds it; close that, and run again")
        }
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => Some(FULL),
        ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied => {
            Some("check that it and its folder can be written")
        }
        ErrorCode::OutOfMemory => Some("free some memory, and run again"),
        ErrorCode::TooBig => Some("record a smaller value"),
        _ => None,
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
