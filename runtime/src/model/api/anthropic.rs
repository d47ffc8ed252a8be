//! Anthropic's Messages API.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::chat::{Turn, turns};
use super::instructions;
use crate::model::{Finish, Request, Response, Speaker, Usage};

pub(super) const VERSION: &str = "2026-10-21";
/// The API demands a cap, and thinking counts against it.
const DEFAULT_MAX_TOKENS: u32 = 16_000;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<String>,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    format: Format<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Format<'a> {
    JsonSchema { schema: &'a RawValue },
}

pub(super) fn encode(
    model: &str,
    request: &Request,
    temperature: Option<f64>,
) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Body {
        model,
        max_tokens: request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        system: instructions(request),
        messages: turns(request).filter(|turn| turn.role != Speaker::System).collect(),
        output_config: request
            .schema
            .as_ref()
            .map(|schema| OutputConfig { format: Format::JsonSchema { schema: schema.raw() } }),
        temperature,
    })
}

#[derive(Deserialize)]
struct Answer {
    content: Vec<Block>,
    stop_reason: String,
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    text: Option<String>,
}

#[derive(Default, Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

pub(super) fn read(body: &[u8]) -> Option<Response> {
    let answer = serde_json::from_slice::<Answer>(body).ok().filter(|answer| answer.error.is_none())?;
    let finish = match answer.stop_reason.as_str() {
        "end_turn" | "stop_sequence" => Finish::Complete,
        "max_tokens" | "model_context_window_exceeded" => Finish::Truncated,
        "refusal" => Finish::Refused,
        other => Finish::Other(other.to_owned()),
    };
    let spoken = answer.content.into_iter().filter(|block| block.r#type == "text");
    let text: String = spoken.filter_map(|block| block.text).collect();
    let tokens = answer.usage.unwrap_or_default();
    let fresh =
        tokens.input_tokens.unwrap_or(0).saturating_add(tokens.cache_creation_input_tokens.unwrap_or(0));
    let usage =
        Usage::new(fresh, tokens.cache_read_input_tokens.unwrap_or(0), tokens.output_tokens.unwrap_or(0));
    Some(Response::new(text).finish(finish).usage(usage))
}
