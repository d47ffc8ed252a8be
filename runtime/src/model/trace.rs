//! The `tracing` span of an attempt. It holds no message, since a server's complaint may quote the prompt.

use tracing::field::Empty;
use tracing::{Span, info_span};

use super::http::Fault;
use super::{CallError, Finish, Response};

pub(super) fn span(model: &str, retries: u32) -> Span {
    info_span!(
        target: "gradus",
        "call",
        model,
        attempt = u64::from(retries) + 1,
        status = Empty,
        outcome = Empty,
        input_tokens = Empty,
        cached_input_tokens = Empty,
        output_tokens = Empty,
    )
}

pub(super) fn describe(span: &Span, status: Option<u64>, outcome: &Result<Response, Fault>) {
    if span.is_disabled() {
        return;
    }
    let word = match outcome {
        Ok(Response { finish: Finish::Complete, .. }) => "complete",
        Ok(Response { finish: Finish::ToolCalls(_), .. }) => "tool calls",
        Ok(Response { finish: Finish::Truncated, .. }) => "truncated",
        Ok(Response { finish: Finish::Refused, .. }) => "refused",
        Ok(_) => "other",
        Err(Fault::Unreachable { .. }) => "unreachable",
        Err(Fault::Call(CallError::Transient { .. })) => "transient",
        Err(Fault::Call(CallError::Failed(_))) => "failed",
        Err(Fault::Call(CallError::Stopped(_))) => "stopped",
    };
    span.record("status", status).record("outcome", word);
    if let Ok(Response { usage, .. }) = outcome {
        span.record("input_tokens", usage.input)
            .record("cached_input_tokens", usage.cached_input)
            .record("output_tokens", usage.output);
    }
}
