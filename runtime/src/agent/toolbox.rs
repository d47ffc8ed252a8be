//! Runs an agent's tools, and turns whatever goes wrong into words for the model.

use std::error::Error as StdError;
use std::iter::successors;
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::AgentError;
use crate::error::{Error, panic_message};
use crate::judge::GradeError;
use crate::media::refuse_spelled_media;
use crate::model::{CallError, ToolCall, mask};

/// Whatever a tool fails with. `?` converts any error, and a string, into it.
pub type ToolError = Box<dyn StdError + Send + Sync>;

/// Bounds the walk down an error's causes, which may be a ring.
const MOST_CAUSES: usize = 8;

#[derive(Default)]
pub(super) struct Toolbox<'a>(Vec<(String, Box<dyn Run + 'a>)>);

trait Run {
    fn run<'s>(&'s mut self, arguments: &'s str) -> LocalBoxFuture<'s, Result<String, ToolError>>;
}

/// The second field only names the types that the closure takes and gives.
struct Typed<F, A, R>(F, PhantomData<fn(A) -> R>);

impl<F: AsyncFnMut(A) -> Result<R, ToolError>, A: DeserializeOwned, R: Serialize> Run for Typed<F, A, R> {
    fn run<'s>(&'s mut self, arguments: &'s str) -> LocalBoxFuture<'s, Result<String, ToolError>> {
        Box::pin(async move {
            // Some servers write nothing for a call without arguments.
            let arguments = read_object(if arguments.trim().is_empty() { "{}" } else { arguments })
                .map_err(|cause| format!("the arguments do not fit the tool's schema: {cause}"))?;
            let output = self.0(arguments).await?;
            let text = text(&output)?;
            refuse_spelled_media("a tool's result", &text)?;
            Ok(text)
        })
    }
}

impl<'a> Toolbox<'a> {
    pub(super) fn add<A: DeserializeOwned + 'a, R: Serialize + 'a>(
        &mut self,
        name: &str,
        tool: impl AsyncFnMut(A) -> Result<R, ToolError> + 'a,
    ) {
        self.0.push((name.to_owned(), Box::new(Typed(tool, PhantomData))));
    }

    /// What the model is told. The outer error is a fault inside the tool that must stop the run.
    pub(super) async fn run(&mut self, call: &ToolCall) -> Result<Result<String, String>, Error> {
        let Some((_, tool)) = self.0.iter_mut().find(|(name, _)| *name == call.name) else {
            let known: Vec<&str> = self.0.iter().map(|(name, _)| name.as_str()).collect();
            return Ok(Err(format!("there is no tool named {:?}; the tools are {known:?}", call.name)));
        };
        let error = match AssertUnwindSafe(tool.run(&call.arguments)).catch_unwind().await {
            Ok(Ok(output)) => return Ok(Ok(output)),
            Ok(Err(error)) => error,
            Err(payload) => return Ok(Err(format!("the tool panicked: {}", mask(&panic_message(payload))))),
        };
        let first: &(dyn StdError + 'static) = &*error;
        let causes = successors(Some(first), |&cause| cause.source()).take(MOST_CAUSES);
        match causes.clone().find_map(stopping) {
            Some(fault) => Err(fault.clone()),
            None => Ok(Err(mask(&causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")))),
        }
    }
}

/// serde would also fill a struct from a list, by position.
pub(super) fn read_object<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    if !json.trim_start().starts_with('{') {
        return Err("it is not a JSON object".to_owned());
    }
    serde_json::from_str(json).map_err(|cause| cause.to_string())
}

/// A string as it is, and anything else as JSON. Keys are sorted, or a `HashMap` could not be replayed.
fn text(output: &impl Serialize) -> serde_json::Result<String> {
    // `to_value` would widen an `f32`, and give 0.1 a tail of digits.
    match serde_json::from_str(&serde_json::to_string(output)?)? {
        Value::String(text) => Ok(text),
        mut json => {
            json.sort_all_objects();
            Ok(json.to_string())
        }
    }
}

fn stopping<'e>(error: &'e (dyn StdError + 'static)) -> Option<&'e Error> {
    match (error.downcast_ref(), error.downcast_ref(), error.downcast_ref()) {
        (Some(CallError::Stopped(fault)), _, _)
        | (_, Some(GradeError::Stopped(fault)), _)
        | (_, _, Some(AgentError::Call(CallError::Stopped(fault)))) => Some(fault),
        _ => error.downcast_ref(),
    }
}
