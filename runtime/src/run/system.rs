//! Runs the user's code so that its errors, panics and hangs harm no other case.

use std::any::Any;
use std::cell::Cell;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Once, OnceLock};
use std::time::Duration;

use serde::Serialize;
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use super::{FailureKind, SystemFailure, early_exit};
use crate::agent::{AgentError, Unanswered};
use crate::error::{Error, ErrorKind, panic_message};
use crate::model::{SYSTEM_THREADS, holds_credential, mask};
use crate::printable::{defused, spaced};

/// Whatever a system fails with. `?` converts any error, and a string, into it.
pub type SystemError = Box<dyn std::error::Error + Send + Sync>;

/// Each system that blocks for ever keeps a thread, and must not leave the later ones without.
const MOST_THREADS: usize = 10_000;
/// As on a program's main thread. Unoptimised futures are large.
const STACK_BYTES: usize = 8 << 20;

/// One runtime for the process, never shut down: shutting down would wait for a hung system, and would
/// break an HTTP client that the user's tests share.
fn runtime() -> Result<&'static Runtime, Error> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    mask_panics();
    let build = || {
        Builder::new_multi_thread()
            .thread_name(SYSTEM_THREADS)
            .max_blocking_threads(MOST_THREADS)
            .thread_stack_size(STACK_BYTES)
            .on_thread_start(early_exit::forbid)
            .on_thread_stop(early_exit::allow)
            .enable_all()
            .build()
    };
    let started = RUNTIME.get_or_init(build).as_ref();
    started.map_err(|cause| {
        Error::new(ErrorKind::Setting, format!("cannot start the threads that run a study: {cause}"))
            .caused_by(cause)
    })
}

thread_local! {
    static IS_TRYING: Cell<bool> = const { Cell::new(false) };
}

/// A panic's message is printed before anything can catch it, so one that holds a credential or a command to a CI
/// runner is printed here.
fn mask_panics() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if IS_TRYING.get() {
                return;
            }
            let message = panic.payload_as_str().unwrap_or_default();
            let shown = |text: &str| defused(&mask(text), spaced);
            if shown(message) == message {
                previous(panic);
            } else {
                _ = writeln!(io::stderr(), "{}", shown(&panic.to_string()));
            }
        }));
    });
}

pub(crate) fn block_on<F: Future>(future: F) -> Result<F::Output, Error> {
    let runtime = runtime()?;
    Ok(early_exit::forbidden_during(|| runtime.block_on(future)))
}

/// Runs `work` on a thread of its own, where it may block and need not be `Send`.
pub(crate) async fn supervised<T, F>(
    limit: Duration,
    work: impl FnOnce() -> F + Send + 'static,
) -> Result<Result<T, SystemFailure>, Error>
where
    T: Send + 'static,
    F: Future<Output = Result<T, SystemFailure>>,
{
    let timed_out = move || SystemFailure {
        kind: FailureKind::TimedOut,
        message: format!("no output within {limit:?}; the study's `timeout` sets this limit"),
    };
    let runtime = runtime()?;
    // The inner limit drops a future that is waiting. The outer one gives up on a thread that is blocked.
    let thread = runtime.spawn_blocking(move || runtime.block_on(async { timeout(limit, work()).await }));
    Ok(match timeout(limit, thread).await {
        Ok(Ok(Ok(outcome))) => outcome,
        Ok(Ok(Err(_))) | Err(_) => Err(timed_out()),
        Ok(Err(ended)) => Err(panicked(ended.try_into_panic().unwrap_or_else(|_| Box::new("cancelled")))),
    })
}

pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, SystemFailure> {
    mask_panics();
    catch_unwind(AssertUnwindSafe(work)).map_err(panicked)
}

/// For the user's code on a made-up value, where a panic says nothing of that code and is not printed.
pub(crate) fn tried<T>(work: impl FnOnce() -> T) -> Option<T> {
    let before = IS_TRYING.replace(true);
    let outcome = caught(work);
    IS_TRYING.set(before);
    outcome.ok()
}

fn panicked(payload: Box<dyn Any + Send>) -> SystemFailure {
    SystemFailure { kind: FailureKind::Panicked, message: mask(&panic_message(payload)) }
}

/// A system's output as JSON. Masking a credential in it could make it pass a check, so that is a failure.
pub(crate) fn saved_output(output: &impl Serialize) -> Result<String, SystemFailure> {
    let json = serde_json::to_string(output).map_err(SystemError::from)?;
    if holds_credential(&json) {
        return Err(SystemError::from(format!(
            "the output holds a credential, so it cannot be saved: {json}"
        ))
        .into());
    }
    Ok(json)
}

impl From<SystemError> for SystemFailure {
    fn from(error: SystemError) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()).take(8) {
            let cause = cause.to_string();
            if !message.contains(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        let unanswered = match error.downcast_ref() {
            Some(AgentError::Unanswered(unanswered)) => Some(unanswered),
            _ => error.downcast_ref(),
        };
        let kind = if matches!(unanswered, Some(Unanswered::StepLimit { .. })) {
            FailureKind::StepLimit
        } else {
            FailureKind::Errored
        };
        Self { kind, message: mask(&message) }
    }
}
