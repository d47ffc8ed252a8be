//! Decides, for each call of a run, whether the recording, the cache or the model answers it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use super::budget::Budget;
use super::caller::Caller;
use super::{CallError, Price, Rehearsal, Role, Sources, lock};
use crate::error::{Error, ErrorKind};
use crate::settings::{Cap, Mode};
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

/// What a run may pay, and for what.
#[derive(Default)]
pub(crate) struct Terms {
    /// The study's name, which tells its lines from another's in a shared recording.
    pub study: String,
    /// Whether the study tests its fallbacks, so that a replay gives the system the failures that were recorded.
    pub fallbacks_count: bool,
    /// A later price takes the place of an earlier one.
    pub prices: Vec<(String, Price)>,
    pub cap: Cap,
    pub rehearsal: Option<Rehearsal>,
}

/// What becomes of the old recording's calls that a run did not reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreached {
    Drop,
    /// For a run in which a trial failed or met an outage, and so may have stopped short of them.
    Keep,
}

/// The calls of one run.
pub(crate) struct Recorder {
    mode: Mode,
    cache: Cache,
    path: PathBuf,
    /// Stands for the endpoint of the user's own code, so that two studies never share its results.
    code_endpoint: String,
    recording: Option<Recording>,
    halt: OnceLock<Error>,
    prices: HashMap<String, Price>,
    budget: Budget,
    /// Set in a dry run, which makes no call.
    rehearsal: Option<Mutex<Rehearsal>>,
    callers: Mutex<Vec<Arc<Caller>>>,
    flights: Mutex<HashMap<Key, Arc<Flight>>>,
    /// The cache key behind each key of the recording.
    claims: Mutex<HashMap<Key, Key>>,
    used: Mutex<BTreeMap<Key, Entry>>,
    sources: Mutex<Sources>,
    models: Mutex<BTreeSet<(Role, String)>>,
    steering: Mutex<BTreeSet<String>>,
    strays: Mutex<BTreeSet<String>>,
}

impl Recorder {
    /// Reads the recording, if the mode uses it. Nothing is created on disk.
    pub(crate) fn open(
        mode: Mode,
        store_dir: &Path,
        recording: &Path,
        terms: Terms,
    ) -> Result<Arc<Self>, Error> {
        let from_root = store_dir.parent().and_then(|root| recording.strip_prefix(root).ok());
        Ok(Arc::new(Self {
            mode,
            cache: Cache::new(store_dir),
            path: recording.to_owned(),
            code_endpoint: from_root.unwrap_or(recording).to_string_lossy().into_owned(),
            recording: if mode == Mode::Live { None } else { Recording::read(recording)? },
            halt: OnceLock::new(),
            prices: terms.prices.into_iter().collect(),
            budget: Budget::new(terms.cap),
            rehearsal: terms.rehearsal.map(Mutex::new),
            callers: Mutex::default(),
            flights: Mutex::default(),
            claims: Mutex::default(),
            used: Mutex::default(),
            sources: Mutex::default(),
            models: Mutex::default(),
            steering: Mutex::default(),
            strays: Mutex::default(),
        }))
    }

    /// In `Record` mode, rewrites the recording to hold this run's calls. A stopped run leaves it alone.
    pub(crate) fn finish(&self, _unreached: Unreached) -> Result<(), Error> {
        if let Some(error) = self.halt.get() {
            return Err(error.clone());
        }
        let used = lock(&self.used);
        if self.mode != Mode::Record || (used.is_empty() && self.recording.is_none()) {
            return Ok(());
        }
        Recording::write(&self.path, &used)
    }

    pub(super) fn price(&self, model: &str) -> Option<Price> {
        self.prices.get(model).copied()
    }

    pub(super) fn budget(&self) -> &Budget {
        &self.budget
    }

    pub(crate) fn rehearsal(&self) -> Option<MutexGuard<'_, Rehearsal>> {
        self.rehearsal.as_ref().map(lock)
    }

    pub(crate) fn sources(&self) -> Sources {
        *lock(&self.sources)
    }

    /// The models that were asked for a reply, sorted.
    pub(crate) fn models(&self) -> Vec<(Role, String)> {
        lock(&self.models).iter().cloned().collect()
    }

    /// The models that graded on the system's behalf, sorted.
    pub(crate) fn steering(&self) -> Vec<String> {
        lock(&self.steering).iter().cloned().collect()
    }

    pub(super) fn note_stray(&self, model: &str) {
        lock(&self.strays).insert(format!(
            "the system called `{model}` without its trial, so those calls are not recorded, \
             capped or counted; use `trial.model` or `trial.judge`"
        ));
    }

    pub(super) fn note_steering(&self, model: &str) {
        lock(&self.steering).insert(model.to_owned());
    }

    /// Of a dropped temperature, and of calls that the cap or the trial could not see.
    pub(crate) fn warnings(&self) -> BTreeSet<String> {
        let warning = |caller: &Arc<Caller>| {
            format!(
                "`{}` rejected the default temperature and was called without one, so its replies may vary more",
                caller.name()
            )
        };
        lock(&self.callers)
            .iter()
            .filter(|caller| caller.dropped_temperature())
            .map(warning)
            .chain(self.budget.warning())
            .chain(lock(&self.strays).clone())
            .collect()
    }

    pub(super) fn halt(&self) -> &OnceLock<Error> {
        &self.halt
    }

    pub(super) fn code_endpoint(&self) -> &str {
        &self.code_endpoint
    }

    pub(super) fn count(&self, source: impl FnOnce(&mut Sources) -> &mut u64) {
        *source(&mut lock(&self.sources)) += 1;
    }

    /// Notes that the model is in use, and gives the caller that the run shares for its name and options.
    pub(super) fn enlist(&self, role: Role, caller: &Arc<Caller>) -> Arc<Caller> {
        let mut models = lock(&self.models);
        if !models.iter().any(|(of, name)| *of == role && name == caller.name()) {
            models.insert((role, caller.name().to_owned()));
        }
        if !caller.is_named() {
            return Arc::clone(caller);
        }
        let mut callers = lock(&self.callers);
        let alike =
            callers.iter().find(|known| (known.name(), known.options()) == (caller.name(), caller.options()));
        alike.cloned().unwrap_or_else(|| {
            callers.push(Arc::clone(caller));
            Arc::clone(caller)
        })
    }

    /// The reply to `call`. `make` gives its stored form, and is polled only if no other source has it.
    ///
    /// A fresh reply too is read back from that form, so that a replay cannot differ from it.
    pub(super) async fn answer<T: DeserializeOwned>(
        &self,
        call: Call<'_>,
        make: impl Future<Output = Result<String, CallError>>,
    ) -> Result<T, CallError> {
        let key = call.key;
        let cache_key = call.endpoint.clone().map(|endpoint| key.and(endpoint));
        let recorded = self.recording.as_ref().and_then(|recording| recording.get(key));
        if let Ok(cache_key) = cache_key
            && (recorded.is_some() || self.mode == Mode::Record)
        {
            self.claim(key, cache_key, call.subject)?;
        }
        let (response, line) = match recorded {
            Some((response, line)) => {
                self.count(|sources| &mut sources.replayed);
                (Arc::clone(response), Some(line))
            }
            None if self.mode == Mode::Replay => return Err(self.miss(&call).into()),
            None => (self.fetch_once(cache_key?, make).await?, None),
        };
        let reply =
            serde_json::from_str(&response).map_err(|cause| self.unreadable(call.subject, line, &cause))?;
        if self.mode == Mode::Record {
            let mut call = call.json;
            call.shrink_to_fit();
            lock(&self.used).insert(key, Entry { call, response });
        }
        Ok(reply)
    }

    /// Every trial of the run that makes this call gets the same reply, as it would in a replay.
    async fn fetch_once(
        &self,
        key: Key,
        make: impl Future<Output = Result<String, CallError>>,
    ) -> Result<Arc<str>, CallError> {
        let flight = Arc::clone(lock(&self.flights).entry(key).or_default());
        let mut called = false;
        let fetch = async {
            let outcome = self.fetch(key, make, &mut called).await;
            // A later trial finds the reply in the cache. A live run does not look there, and another process
            // could replace it, which a recording must not show.
            if outcome.is_err() || self.mode == Mode::Auto {
                lock(&self.flights).remove(&key);
            }
            outcome
        };
        let response = flight.get_or_init(|| fetch).await.clone()?;
        self.count(|sources| if called { &mut sources.called } else { &mut sources.cached });
        Ok(response)
    }

    async fn fetch(
        &self,
        key: Key,
        make: impl Future<Output = Result<String, CallError>>,
        called: &mut bool,
    ) -> Result<Arc<str>, CallError> {
        // A live run looks too, so that a damaged store is found before anything is paid for.
        if let Some(response) = self.cache.get(key)?.filter(|_| self.mode != Mode::Live) {
            return Ok(response.into());
        }
        self.cache.ready()?;
        let response: Arc<str> = make.await?.into();
        *called = true;
        self.cache.put(key, Arc::clone(&response)).await?;
        Ok(response)
    }

    /// A recording cannot tell two servers apart, and would make a comparison of them a tie.
    fn claim(&self, key: Key, cache_key: Key, subject: Subject) -> Result<(), Error> {
        if *lock(&self.claims).entry(key).or_insert(cache_key) == cache_key {
            return Ok(());
        }
        let (Subject::Model(name) | Subject::Code(name)) = subject;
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
