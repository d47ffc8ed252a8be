//! The recorder's tests, and the project and model that they share.

mod fallbacks;
mod files;
mod keys;
mod modes;
mod own_code;
mod stopping;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tempfile::TempDir;

use super::*;
use crate::{ErrorKind, Mode};

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn store(&self) -> PathBuf {
        self.0.path().join(".gradus")
    }

    fn recording(&self) -> PathBuf {
        self.0.path().join("recordings/support.jsonl")
    }

    fn recorded(&self) -> String {
        std::fs::read_to_string(self.recording()).unwrap()
    }

    fn open(&self, mode: Mode) -> Arc<Recorder> {
        self.open_with(mode, Terms::default())
    }

    fn open_with(&self, mode: Mode, terms: Terms) -> Arc<Recorder> {
        let terms = Terms { study: "support".to_owned(), ..terms };
        Recorder::open(mode, &self.store(), &self.recording(), terms).unwrap()
    }

    /// A whole run that asks each question in a trial of its own.
    async fn run(&self, mode: Mode, model: &Served, questions: &[&str]) -> (Vec<String>, Sources) {
        let recorder = self.open(mode);
        let mut replies = Vec::new();
        for question in questions {
            replies.push(model.client(&judging(&recorder)).ask(*question).await.unwrap());
        }
        recorder.finish(Unreached::Drop).unwrap();
        (replies, recorder.sources())
    }
}

fn judging(recorder: &Arc<Recorder>) -> Scope {
    Scope::new(Arc::clone(recorder), Role::Judge, 0, 0)
}

/// A scripted model that claims an endpoint, so that it is cached. The reply `fail` is a failure.
#[derive(Clone)]
struct Served {
    script: Scripted,
    name: &'static str,
    endpoint: &'static str,
}

impl Served {
    fn new<R: Into<Response>>(replies: impl IntoIterator<Item = R>) -> Self {
        Self { script: Scripted::new(replies), name: "served", endpoint: "here" }
    }

    /// Replies `0`, `1`, `2` and so on.
    fn counting() -> Self {
        Self::new((0..100).map(|number| number.to_string()))
    }

    fn calls(&self) -> usize {
        self.script.requests().len()
    }

    fn client(&self, scope: &Scope) -> Client {
        scope.client(self.clone()).unwrap()
    }
}

impl Model for Served {
    fn name(&self) -> &str {
        self.name
    }

    fn endpoint(&self) -> Option<&str> {
        Some(self.endpoint)
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Response, CallError>> {
        Box::pin(async {
            tokio::task::yield_now().await;
            let mut response = self.script.complete(request).await?;
            response.latency = Duration::from_micros(7_400);
            if response.text == "fail" { Err(CallError::Failed("it failed".into())) } else { Ok(response) }
        })
    }
}

fn stop_of<T: std::fmt::Debug>(outcome: Result<T, CallError>) -> crate::Error {
    match outcome {
        Err(CallError::Stopped(error)) => error,
        other => panic!("expected a stop, got {other:?}"),
    }
}
