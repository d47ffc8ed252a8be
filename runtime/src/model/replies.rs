//! Decides, for each call of a run, whether the recording, the cache or a fresh reply answers it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use super::tally::Source;
use super::{CallError, Role, lock};
use crate::error::{Error, ErrorKind};
use crate::settings::Mode;
use crate::store::{Cache, Entry, Key, Recording};

/// A call that can be cached and recorded.
pub(super) struct Call<'a> {
    /// Everything that identifies it in a recording, as one line of JSON.
    pub(super) json: String,
    /// The hash of `json`.
    pub(super) key: Key,
    /// A fault here matters only if the recording lacks the call.
    pub(super) endpoint: Result<&'a str, Error>,
    pub(super) role: Role,
    pub(super) subject: Subject<'a>,
}

/// What is called.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Model(&'a str),
    /// The user's own code, in the trial with this label.
    Code(&'a str),
}

/// The stored form of a reply, once the one trial that fetches it has done so.
type Flight = OnceCell<Result<Arc<str>, CallError>>;

pub(super) struct Replies {
    mode: Mode,
    cache: Cache,
    path: PathBuf,
    /// Stands for the endpoint of the user's own code, so that two studies never share its results.
    pub code_endpoint: String,
    recording: Option<Recording>,
    flights: Mutex<HashMap<Key, Arc<Flight>>>,
    /// The cache key behind each key of the recording.
    cache_keys: Mutex<HashMap<Key, Key>>,
    reached: Mutex<BTreeMap<Key, Entry>>,
}

impl Replies {
    pub fn open(mode: Mode, store: &Path, recording: &Path) -> Result<Self, Error> {
        let from_root = store.parent().and_then(|root| recording.strip_prefix(root).ok());
        Ok(Self {
            mode,
            cache: Cache::new(store),
            path: recording.to_owned(),
            code_endpoint: from_root.unwrap_or(recording).to_string_lossy().into_owned(),
            recording: if mode == Mode::Live { None } else { Recording::read(recording)? },
            flights: Mutex::default(),
            cache_keys: Mutex::default(),
            reached: Mutex::default(),
        })
    }

    pub fn finish(&self) -> Result<(), Error> {
        let reached = lock(&self.reached);
        if self.mode != Mode::Record || (reached.is_empty() && self.recording.is_none()) {
            return Ok(());
        }
        Recording::write(&self.path, &reached)
    }

    /// The reply to `call`. `make` gives its stored form, and is polled only if no other source has it.
    ///
    /// A fresh reply too is read back from that form, so that a replay cannot differ from it.
    pub async fn answer<T: DeserializeOwned>(
        &self,
        call: Call<'_>,
        make: impl Future<Output = Result<String, CallError>>,
    ) -> Result<(T, Source), CallError> {
        let cache_key = call.endpoint.clone().map(|endpoint| call.key.and(endpoint));
        let recorded = self.recording.as_ref().and_then(|recording| recording.get(call.key));
        if let Ok(cache_key) = cache_key
            && (recorded.is_some() || self.mode == Mode::Record)
        {
            self.require_one_endpoint(&call, cache_key)?;
        }
        let (response, source) = match recorded {
            Some((response, _)) => (Arc::clone(response), Source::Recording),
            None if self.mode == Mode::Replay => return Err(self.miss(&call).into()),
            None => self.fetch(cache_key?, make).await?,
        };
        let line = recorded.map(|(_, line)| line);
        let reply = serde_json::from_str(&response)
            .map_err(|cause| self.unreadable(call.subject, line, &cause).caused_by(cause))?;
        if self.mode == Mode::Record {
            lock(&self.reached).insert(call.key, Entry { call: call.json.as_str().to_owned(), response });
        }
        Ok((reply, source))
    }

    /// Every trial of the run that makes this call gets the same reply, as it would in a replay.
    async fn fetch(
        &self,
        key: Key,
        make: impl Future<Output = Result<String, CallError>>,
    ) -> Result<(Arc<str>, Source), CallError> {
        let flight = Arc::clone(lock(&self.flights).entry(key).or_default());
        let mut source = Source::Cache;
        let fetch = async || {
            // A live run looks too, so that a damaged store is found before anything is paid for.
            if let Some(response) = self.cache.get(key)?.filter(|_| self.mode != Mode::Live) {
                return Ok(response.into());
            }
            self.cache.ready()?;
            let response: Arc<str> = make.await?.into();
            source = Source::Call;
            self.cache.put(key, Arc::clone(&response)).await?;
            Ok(response)
        };
        let outcome = flight.get_or_init(fetch).await.clone();
        // A later trial finds the reply in the cache. A live run does not look there, and another process
        // could replace it, which a recording must not show.
        if outcome.is_err() || self.mode == Mode::Auto {
            lock(&self.flights).remove(&key);
        }
        Ok((outcome?, source))
    }

    /// A recording cannot tell two servers apart, and would make a comparison of them a tie.
    fn require_one_endpoint(&self, call: &Call, cache_key: Key) -> Result<(), Error> {
        if *lock(&self.cache_keys).entry(call.key).or_insert(cache_key) == cache_key {
            return Ok(());
        }
        let (Subject::Model(name) | Subject::Code(name)) = call.subject;
        let message = format!(
            "`{name}` gets the same request at two endpoints, which a recording cannot tell apart; \
             serve the two models under different names"
        );
        Err(Error::in_file(ErrorKind::Setting, &self.path, message))
    }

    fn miss(&self, call: &Call) -> Error {
        let wanted = match (call.subject, call.role) {
            (Subject::Model(name), Role::Judge) => format!("the judge's call to `{name}`"),
            (Subject::Model(name), Role::System) => format!("the system's call to `{name}`"),
            (Subject::Code(label), _) => format!("the `trial.record` result for {label}"),
        };
        let cause = match self.recording {
            None => format!("the recording does not exist, so {wanted} cannot be replayed"),
            Some(_) => {
                format!(
                    "the recording lacks {wanted}: a prompt, a case, a model or a setting has changed, \
                 or the call failed while recording"
                )
            }
        };
        let mut message = format!("{cause}.");
        if call.role == Role::Judge && self.recording.is_some() {
            message += " A system whose output varies can be replayed only if it calls models through its \
                        trial's client or inside `trial.record`.";
        }
        Error::in_file(ErrorKind::ReplayMiss, &self.path, message)
    }

    fn unreadable(&self, subject: Subject, line: Option<usize>, cause: &serde_json::Error) -> Error {
        let path = if line.is_some() { &self.path } else { self.cache.path() };
        let message = match (subject, line) {
            (Subject::Code(label), _) => format!(
                "the `trial.record` result for {label} no longer fits its type ({cause}); \
                 change the key when the type changes, and record again"
            ),
            (Subject::Model(_), Some(line)) => {
                return Recording::damage(path, line, &format!("the response cannot be read ({cause})"));
            }
            (Subject::Model(name), None) => format!(
                "a cached response from `{name}` cannot be read ({cause}); run with GRADUS_MODE=live to replace it"
            ),
        };
        Error::in_file(ErrorKind::Storage, path, message)
    }
}
