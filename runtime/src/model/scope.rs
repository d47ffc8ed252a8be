//! The calls that one trial makes in one role.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::caller::Caller;
use super::json::{compact, encoded};
use super::replies::{Call, Subject};
use super::response::milliseconds;
use super::tally::Source;
use super::{CallError, Client, IntoClient, Recorder, Request, Response, Role, Spent, Usage, lock};
use crate::error::{Error, ErrorKind};
use crate::store::Key;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Sends calls through a [`Recorder`], numbers the identical ones, and adds up their cost.
#[derive(Clone)]
pub(crate) struct Scope(Arc<State>);

struct State {
    recorder: Arc<Recorder>,
    role: Role,
    system_repeat: u32,
    judge_repeat: u32,
    occurrences: Mutex<HashMap<Key, u32>>,
    spent: Mutex<Spent>,
    stopped: OnceLock<Error>,
    failed: AtomicBool,
    /// Calls that began and have not ended, or were abandoned.
    unfinished: AtomicUsize,
    /// How many futures of `trial.record` are running.
    recording: AtomicUsize,
}

/// The `call` of a recording's line. It is hashed into the key, so any change voids every recording.
#[derive(Serialize)]
struct Identity<'a, R> {
    role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trial: Option<&'a str>,
    system_repeat: u32,
    judge_repeat: u32,
    occurrence: u32,
    request: &'a R,
}

/// The stored form of what the user's own code gave.
#[derive(Serialize, Deserialize)]
struct Timed<T> {
    value: T,
    #[serde(rename = "latency_ms", with = "milliseconds")]
    latency: Duration,
}

impl Scope {
    pub(crate) fn new(recorder: Arc<Recorder>, role: Role, system_repeat: u32, judge_repeat: u32) -> Self {
        Self(Arc::new(State {
            recorder,
            role,
            system_repeat,
            judge_repeat,
            occurrences: Mutex::default(),
            spent: Mutex::default(),
            stopped: OnceLock::new(),
            failed: AtomicBool::new(false),
            unfinished: AtomicUsize::new(0),
            recording: AtomicUsize::new(0),
        }))
    }

    /// A client like `client` whose calls go through the recorder.
    pub(crate) fn bind(&self, client: &Client) -> Client {
        Client { caller: Arc::clone(&client.caller), scope: Some(self.clone()) }
    }

    /// As `bind`, from a name or a model. A bad name stops the run, since every trial would meet it.
    pub(crate) fn client(&self, model: impl IntoClient) -> Result<Client, Error> {
        Client::new(model).map(|client| self.bind(&client)).inspect_err(|error| self.stop(error))
    }

    /// Caches and records what `future` gives. It is not polled on a hit, and its errors are not stored.
    pub(crate) async fn record<T, E>(
        &self,
        label: &str,
        key: &(impl Serialize + ?Sized),
        future: impl Future<Output = Result<T, E>>,
    ) -> Result<T, BoxError>
    where
        T: Serialize + DeserializeOwned,
        E: Into<BoxError>,
    {
        let recorder = &self.0.recorder;
        let call = sorted_json(key)
            .and_then(|key| self.call(Subject::Code(label), &key, Ok(&recorder.replies.code_endpoint)))
            .map_err(|cause| not_json(&format!("the `trial.record` key for {label}"), cause))
            .inspect_err(|error| self.stop(error))
            .map_err(CallError::Stopped)?;
        let mut own_error: Option<BoxError> = None;
        let make = async {
            if let Some(error) = recorder.halt.get() {
                return Err(error.clone().into());
            }
            recorder.ledger.budget.admit(None)?;
            let started = Instant::now();
            self.0.recording.fetch_add(1, Ordering::Relaxed);
            let outcome = future.await;
            self.0.recording.fetch_sub(1, Ordering::Relaxed);
            match outcome {
                Ok(value) => Ok(stored_form(label, &Timed { value, latency: started.elapsed() })?),
                Err(error) => Err(CallError::Failed(own_error.insert(error.into()).to_string())),
            }
        };
        let outcome = recorder.replies.answer::<Timed<T>>(call, make).await;
        self.settle("", outcome.as_ref().map(|(timed, source)| (Usage::default(), timed.latency, *source)));
        outcome.map(|(timed, _)| timed.value).map_err(|error| own_error.unwrap_or_else(|| error.into()))
    }

    /// A call inside `trial.record` is the user's own code, and is recorded as that.
    pub(super) fn note_stray(&self, model: &str) {
        if self.0.recording.load(Ordering::Relaxed) == 0 {
            lock(&self.0.recorder.ledger.notes).strays.insert(model.to_owned());
        }
    }

    pub(super) fn note_grading(&self, model: &str) {
        if self.0.role == Role::System {
            lock(&self.0.recorder.ledger.notes).steering.insert(model.to_owned());
        }
    }

    pub(crate) fn spent(&self) -> Spent {
        *lock(&self.0.spent)
    }

    /// Whether the trial does not show what the system does: a call failed, was abandoned or ended oddly,
    /// even if the system went on without it. Ask once the system has ended.
    pub(crate) fn had_outage(&self) -> bool {
        self.0.failed.load(Ordering::Relaxed) || self.0.unfinished.load(Ordering::Relaxed) > 0
    }

    /// The first error here that must stop the run, even if the system swallowed it.
    pub(crate) fn stopped(&self) -> Option<Error> {
        self.0.stopped.get().cloned()
    }

    pub(super) async fn complete(
        &self,
        caller: &Arc<Caller>,
        request: &Request,
    ) -> Result<Response, CallError> {
        self.0.unfinished.fetch_add(1, Ordering::Relaxed);
        let outcome = self.answer(&self.0.recorder.ledger.enlist(self.0.role, caller), request).await;
        self.0.unfinished.fetch_sub(1, Ordering::Relaxed);
        self.settle(
            caller.name(),
            outcome.as_ref().map(|(reply, source)| (reply.usage, reply.latency, *source)),
        );
        Ok(outcome?.0)
    }

    async fn answer(&self, caller: &Caller, request: &Request) -> Result<(Response, Source), CallError> {
        let Recorder { replies, backend, ledger, halt } = &*self.0.recorder;
        let Some(endpoint) = backend.endpoint(caller, request) else {
            return Ok((Box::pin(backend.call(caller, request, None, ledger, halt)).await?, Source::Local));
        };
        let call = self
            .call(Subject::Model(caller.name()), request, endpoint)
            .map_err(|cause| not_json("the request", cause))?;
        let key = call.key;
        let make = async {
            let response = backend.call(caller, request, Some(key), ledger, halt).await?;
            Ok(serde_json::to_string(&response).map_err(|cause| not_json("the response", cause))?)
        };
        // Pinned here, or each function that it passes through would hold a copy of it.
        replies.answer(call, std::pin::pin!(make)).await
    }

    fn call<'a>(
        &self,
        subject: Subject<'a>,
        request: &impl Serialize,
        endpoint: Result<&'a str, Error>,
    ) -> serde_json::Result<Call<'a>> {
        let State { role, system_repeat, judge_repeat, .. } = *self.0;
        let (model, trial) = match subject {
            Subject::Model(name) => (Some(name), None),
            Subject::Code(label) => (None, Some(label)),
        };
        let nth = |occurrence| {
            let identity = Identity { role, model, trial, system_repeat, judge_repeat, occurrence, request };
            let json = String::from_utf8(encoded(&identity)?).map_err(serde::ser::Error::custom)?;
            serde_json::Result::Ok((Key::of(&json), json))
        };
        let first = nth(0)?;
        let occurrence = *lock(&self.0.occurrences).entry(first.0).and_modify(|seen| *seen += 1).or_insert(0);
        let (key, json) = if occurrence == 0 { first } else { nth(occurrence)? };
        Ok(Call { key, json, endpoint, role, subject })
    }

    fn settle(&self, model: &str, outcome: Result<(Usage, Duration, Source), &CallError>) {
        let ledger = &self.0.recorder.ledger;
        match outcome {
            Ok((usage, latency, source)) => {
                lock(&ledger.sources).count(source);
                let metered = usage != Usage::default();
                let cost = ledger.budget.cost(model, usage).filter(|_| metered);
                let (unpriced, unmetered) = (cost.is_none().into(), (!metered).into());
                *lock(&self.0.spent) +=
                    Spent { calls: 1, usage, latency, cost: cost.unwrap_or(0.0), unpriced, unmetered };
            }
            Err(CallError::Stopped(error)) => self.stop(error),
            Err(_) => {
                self.0.failed.store(true, Ordering::Relaxed);
                lock(&ledger.sources).failed += 1;
            }
        }
    }

    pub(crate) fn stop(&self, error: &Error) {
        self.0.stopped.get_or_init(|| error.clone());
        _ = self.0.recorder.halt.set(error.clone());
    }
}

/// Sorted, so that a key that holds a `HashMap` is the same in every run.
fn sorted_json(key: &(impl Serialize + ?Sized)) -> serde_json::Result<Box<RawValue>> {
    let mut key = serde_json::to_value(key)?;
    key.sort_all_objects();
    to_raw_value(&key)
}

/// A value that cannot be read back, such as a NaN, must not be stored: it would fail every later run.
fn stored_form<T: Serialize + DeserializeOwned>(label: &str, timed: &Timed<T>) -> Result<String, Error> {
    serde_json::to_string(timed)
        .map(|json| if json.contains('\n') { compact(&json) } else { json })
        .and_then(|json| serde_json::from_str::<Timed<T>>(&json).map(|_| json))
        .map_err(|cause| not_json(&format!("the `trial.record` result for {label}"), cause))
}

fn not_json(what: &str, cause: serde_json::Error) -> Error {
    let message =
        format!("{what} cannot be stored as JSON: {cause}; use finite numbers, and maps with text keys");
    Error::new(ErrorKind::Definition, message).caused_by(cause)
}
