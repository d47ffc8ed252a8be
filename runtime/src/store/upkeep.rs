//! Measuring, checking and clearing the cache. None of these makes one where there is none.

use std::error::Error as _;
use std::path::PathBuf;
use std::{fs, io};

use rusqlite::Connection;

use super::Cache;
use super::advice::{DAMAGED, sqlite_fix};
use crate::error::{Error, ErrorKind};

/// How much a cache holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CacheSize {
    pub entries: u64,
    /// On disk.
    pub bytes: u64,
}

impl Cache {
    pub(crate) fn size(&self) -> Result<CacheSize, Error> {
        let bytes = self.files().iter().flat_map(fs::metadata).map(|file| file.len()).sum();
        let count = |connection: &Connection| {
            connection.query_row("SELECT count(*) FROM calls", [], |row| row.get(0)).map(i64::unsigned_abs)
        };
        let entries = self.if_present(count)?;
        Ok(CacheSize { entries: entries.unwrap_or(0), bytes })
    }

    /// Reads every page and every entry. The error says what is damaged.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let finding = |connection: &Connection| {
            let pages: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
            if pages != "ok" {
                return Ok(Some(pages.replace('\n', " ")));
            }
            let mut select = connection.prepare("SELECT payload FROM calls")?;
            let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
            let mut unreadable = 0_u64;
            for sound in select.query_map([], |row| Ok(row.get_ref(0)?.as_str().is_ok_and(is_json)))? {
                unreadable += u64::from(!sound?);
            }
            Ok((unreadable > 0).then(|| format!("{unreadable} of its entries cannot be read")))
        };
        match self.if_present(finding)?.flatten() {
            Some(finding) => Err(self.unusable(&finding, DAMAGED)),
            None => Ok(()),
        }
    }

    /// Forgets every entry and gives back the space. A sound cache may be in use meanwhile; a damaged one is deleted.
    pub(crate) fn clear(&self) -> Result<(), Error> {
        let empty = |connection: &Connection| {
            connection.execute_batch("DELETE FROM calls; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        };
        let is_damage = |cause: &rusqlite::Error| sqlite_fix(cause).is_none();
        match &self.if_present(empty) {
            Err(error) if error.source().and_then(|cause| cause.downcast_ref()).is_some_and(is_damage) => {
                self.delete()
            }
            cleared => cleared.clone().map(drop),
        }
    }

    fn delete(&self) -> Result<(), Error> {
        self.disconnect();
        self.files().iter().try_for_each(|path| match fs::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                let message = format!("cannot delete it: {cause}; check that its folder can be written");
                Err(Error::in_file(ErrorKind::Storage, path, message).caused_by(cause))
            }
            _ => Ok(()),
        })
    }

    /// The database comes last, so that a log is never left without it.
    fn files(&self) -> [PathBuf; 3] {
        ["sqlite-wal", "sqlite-shm", "sqlite"].map(|extension| self.path().with_extension(extension))
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::store::Key;

    fn filled() -> TempDir {
        let folder = TempDir::new().unwrap();
        let (cache, payload) = (Cache::new(folder.path()), format!("\"{}\"", "x".repeat(500)));
        let rows: Vec<_> =
            (0..200).map(|number| (Key::of(&number.to_string()), payload.as_str().into())).collect();
        cache.write(&rows).unwrap();
        folder
    }

    #[test]
    fn a_missing_cache_is_empty_and_stays_missing() {
        let folder = TempDir::new().unwrap();
        let cache = Cache::new(&folder.path().join(".gradus"));
        assert_eq!((cache.size(), cache.check(), cache.clear()), (Ok(CacheSize::default()), Ok(()), Ok(())));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[tokio::test]
    async fn clearing_gives_back_the_space_and_spares_another_user() {
        let folder = filled();
        let [cache, other] = [(); 2].map(|()| Cache::new(folder.path()));
        let before = cache.size().unwrap();
        assert_eq!((before.entries, before.bytes), (200, fs::metadata(cache.path()).unwrap().len()));
        assert_eq!((cache.check(), other.get(Key::of("7")).await.unwrap().is_some()), (Ok(()), true));
        cache.clear().unwrap();
        assert!(cache.size().unwrap().bytes < before.bytes / 2);
        other.write(&[(Key::of("later"), "1".into())]).unwrap();
        assert_eq!((cache.size().unwrap().entries, other.get(Key::of("7")).await), (1, Ok(None)));
    }

    #[test]
    fn damage_is_found_and_can_be_cleared() {
        let harms: [fn(&mut Vec<u8>); 4] = [
            |bytes| bytes[..16].fill(0),
            |bytes| bytes[16_384..32_768].fill(0xff),
            |bytes| bytes.truncate(20_000),
            |bytes| {
                let quotes = (1..bytes.len()).filter(|at| bytes[at - 1..].starts_with(b"x\""));
                quotes.collect::<Vec<_>>().into_iter().for_each(|at| bytes[at] = b'x');
            },
        ];
        for harm in harms {
            let folder = filled();
            let cache = Cache::new(folder.path());
            let mut bytes = fs::read(cache.path()).unwrap();
            harm(&mut bytes);
            fs::write(cache.path(), &bytes).unwrap();
            assert!(cache.check().unwrap_err().to_string().contains("it is damaged"));
            assert_eq!(fs::read(cache.path()).unwrap(), bytes);
            cache.clear().unwrap();
            assert_eq!((cache.check(), cache.size().unwrap().entries), (Ok(()), 0));
        }
    }
}
