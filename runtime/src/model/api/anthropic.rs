//! Anthropic's Messages API.

use gradus_core::Provider;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::instructions;
use super::tools::{arguments, echoed, grouped, with_calls, written};
use super::usage::{Count, usage};
use crate::model::{Finish, Message, Request, Response, Speaker, Tool, ToolCall, Usage};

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Declared<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: Speaker,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Blocks(Vec<Sent<'a>>),
    Echoed(&'a RawValue),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Sent<'a> {
    Text { text: &'a str },
    ToolUse { id: &'a str, name: &'a str, input: &'a RawValue },
    ToolResult { tool_use_id: &'a str, content: &'a str, is_error: bool },
}

#[derive(Serialize)]
struct Declared<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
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
        messages: grouped(&request.messages).map(turn).collect::<Result<_, _>>()?,
        tools: request.tools.iter().map(declared).collect(),
        output_config: request
            .schema
            .as_ref()
            .map(|schema| OutputConfig { format: Format::JsonSchema { schema: schema.raw() } }),
        temperature,
    })
}

fn turn(group: &[Message]) -> serde_json::Result<Turn<'_>> {
    let message = &group[0];
    let content = if message.tool_result.is_some() {
        return Ok(Turn {
            role: Speaker::User,
            content: Content::Blocks(group.iter().filter_map(result).collect()),
        });
    } else if let Some(blocks) = echoed(message, Provider::Anthropic) {
        Content::Echoed(blocks)
    } else if message.tool_calls.is_empty() {
        Content::Text(&message.text)
    } else {
        let mut blocks =
            Vec::from_iter((!message.text.is_empty()).then_some(Sent::Text { text: &message.text }));
        for call in &message.tool_calls {
            blocks.push(Sent::ToolUse { id: &call.id, name: &call.name, input: arguments(call)? });
        }
        Content::Blocks(blocks)
    };
    Ok(Turn { role: message.speaker, content })
}

fn result(message: &Message) -> Option<Sent<'_>> {
    let result = message.tool_result.as_ref()?;
    Some(Sent::ToolResult { tool_use_id: &result.id, content: &message.text, is_error: result.failed })
}

fn declared(tool: &Tool) -> Declared<'_> {
    Declared { name: tool.name(), description: tool.description(), input_schema: tool.schema().raw() }
}

#[derive(Deserialize)]
struct Answer {
    content: Box<RawValue>,
    stop_reason: String,
    usage: Option<Box<RawValue>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    text: Option<String>,
    id: Option<String>,
    name: Option<String>,
    input: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Count,
    cache_creation_input_tokens: Option<Count>,
    cache_read_input_tokens: Option<Count>,
    output_tokens: Count,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let fresh =
            tokens.input_tokens.0.saturating_add(tokens.cache_creation_input_tokens.unwrap_or_default().0);
        Self::new(fresh, tokens.cache_read_input_tokens.unwrap_or_default().0, tokens.output_tokens.0)
    }
}

pub(super) fn read(body: &str) -> Option<Response> {
    let answer = serde_json::from_str::<Answer>(body).ok().filter(|answer| answer.error.is_none())?;
    let (calls, blocks): (Vec<Block>, Vec<Block>) = serde_json::from_str::<Vec<Block>>(answer.content.get())
        .ok()?
        .into_iter()
        .partition(|block| block.r#type == "tool_use");
    let finish = match answer.stop_reason.as_str() {
        "end_turn" | "stop_sequence" => Finish::Complete,
        "tool_use" if !calls.is_empty() => Finish::Complete,
        "max_tokens" | "model_context_window_exceeded" => Finish::Truncated,
        "refusal" => Finish::Refused,
        other => Finish::Other(other.to_owned()),
    };
    let spoken = blocks.into_iter().filter(|block| block.r#type == "text");
    let text: String = spoken.filter_map(|block| block.text).collect();
    let call = |Block { id, name, input, .. }| {
        ToolCall::new(id.unwrap_or_default(), name.unwrap_or_default(), written(input.as_deref()))
    };
    let response = Response::new(text).finish(finish).usage(usage::<Tokens>(answer.usage.as_deref()));
    let calls = calls.into_iter().map(call).collect();
    Some(with_calls(response, calls, Provider::Anthropic, || Some(answer.content.get().to_owned())))
}
