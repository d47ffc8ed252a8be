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
use super::recorder::{Call, Subject};
use super::response::milliseconds;
use super::{CallError, Client, IntoClient, Price, Recorder, Request, Response, Role, Spent, Usage, lock};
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
            .and_then(|key| self.call(Subject::Code(label), &key, Ok(recorder.code_endpoint())))
            .map_err(|cause| not_json(&format!("the `trial.record` key for {label}"), &cause))
            .inspect_err(|error| self.stop(error))
            .map_err(CallError::Stopped)?;
        let mut own_error: Option<BoxError> = None;
        let make = async {
            if let Some(error) = recorder.halt().get() {
                return Err(error.clone().into());
            }
            recorder.budget().admit(None, None)?;
            let started = Instant::now();
            self.0.recording.fetch_add(1, Ordering::Relaxed);
            let outcome = future.await;
            self.0.recording.fetch_sub(1, Ordering::Relaxed);
            match outcome {
                Ok(value) => Ok(stored_form(label, &Timed { value, latency: started.elapsed() })?),
                Err(error) => Err(CallError::Failed(own_error.insert(error.into()).to_string())),
            }
        };
        let outcome: Result<Timed<T>, CallError> = recorder.answer(call, make).await;
        self.settle(None, outcome.as_ref().map(|timed| (Usage::default(), timed.latency)));
        outcome.map(|timed| timed.value).map_err(|error| own_error.unwrap_or_else(|| error.into()))
    }

    /// A call inside `trial.record` is the user's own code, and is recorded as that.
    pub(super) fn note_stray(&self, model: &str) {
        if self.0.recording.load(Ordering::Relaxed) == 0 {
            self.0.recorder.note_stray(model);
        }
    }

    pub(super) fn note_grading(&self, model: &str) {
        if self.0.role == Role::System {
            self.0.recorder.note_steering(model);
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
        let outcome = self.answer(&self.0.recorder.enlist(self.0.role, caller), request).await;
        self.0.unfinished.fetch_sub(1, Ordering::Relaxed);
        self.settle(
            self.0.recorder.price(caller.name()),
            outcome.as_ref().map(|response| (response.usage, response.latency)),
        );
        outcome
    }

    async fn answer(&self, caller: &Caller, request: &Request) -> Result<Response, CallError> {
        let recorder = &self.0.recorder;
        let rehearse = |key| {
            recorder.rehearsal().iter_mut().for_each(|rehearsal| rehearsal.count(key, request));
            CallError::Failed("a dry run makes no call".to_owned())
        };
        let stand_ins = recorder.rehearsal().map(|mut rehearsal| {
            rehearsal.first.get_or_insert_with(|| (caller.name().to_owned(), request.clone()));
            rehearsal.stand_ins
        });
        // The endpoint may be unknown for want of a key, and counting needs none.
        if stand_ins
            .is_some_and(|stand_ins| stand_ins || caller.endpoint().is_none_or(|endpoint| endpoint.is_err()))
        {
            return Err(rehearse(None));
        }
        let Some(endpoint) = caller.endpoint() else {
            let response = Box::pin(caller.call(request, recorder.halt())).await?;
            recorder.count(|sources| &mut sources.local);
            return Ok(response);
        };
        let call = self
            .call(Subject::Model(caller.name()), request, endpoint)
            .map_err(|cause| not_json("the request", &cause))?;
        let rehearsed = stand_ins.map(|_| call.key);
        let make = async {
            if rehearsed.is_some() {
                return Err(rehearse(rehearsed));
            }
            let price = recorder.price(caller.name());
            recorder.budget().admit(Some(caller.name()), price)?;
            let response = caller.call(request, recorder.halt()).await?;
            recorder.budget().charge(caller.name(), price, response.usage);
            Ok(serde_json::to_string(&response).map_err(|cause| not_json("the response", &cause))?)
        };
        // Pinned here, or each function that it passes through would hold a copy of it.
        recorder.answer(call, std::pin::pin!(make)).await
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

    fn settle(&self, price: Option<Price>, outcome: Result<(Usage, Duration), &CallError>) {
        match outcome {
            Ok((usage, latency)) => {
                let metered = usage != Usage::default();
                let cost = price.filter(|_| metered).map(|price| price.of(usage));
                let (unpriced, unmetered) = (cost.is_none().into(), (!metered).into());
                *lock(&self.0.spent) +=
                    Spent { calls: 1, usage, latency, cost: cost.unwrap_or(0.0), unpriced, unmetered };
            }
            Err(CallError::Stopped(error)) => self.stop(error),
            Err(_) => {
                self.0.failed.store(true, Ordering::Relaxed);
                self.0.recorder.count(|sources| &mut sources.failed);
            }
        }
    }

    pub(crate) fn stop(&self, error: &Error) {
        self.0.stopped.get_or_init(|| error.clone());
        self.0.recorder.halt().get_or_init(|| error.clone());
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
        .map_err(|cause| not_json(&format!("the `trial.record` result for {label}"), &cause))
}

fn not_json(what: &str, cause: &serde_json::Error) -> Error {
    let message =
        format!("{what} cannot be stored as JSON: {cause}; use finite numbers, and maps with text keys");
    Error::new(ErrorKind::Definition, message)
}
