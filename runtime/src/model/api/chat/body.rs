//! The body of a chat request.

use std::borrow::Cow;

use gradus_core::Provider;
use serde::Serialize;
use serde_json::value::RawValue;

use super::completion::Reasoning;
use crate::model::api::tools::{arguments, echoed, marked_text};
use crate::model::{Message, Request, Schema, Speaker, Tool, ToolCall};

const LONGEST_SCHEMA_NAME: usize = 64;

/// What the cap on output is called. OpenAI's reasoning models reject the old name; Ollama ignores the new.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LengthField {
    MaxTokens,
    MaxCompletionTokens,
}

impl LengthField {
    pub fn for_host(host: &str) -> Self {
        if host.ends_with(".openai.com") || host.ends_with(".azure.com") {
            Self::MaxCompletionTokens
        } else {
            Self::MaxTokens
        }
    }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Declared<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logprobs: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_logprobs: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<Routing>,
}

/// Without this, OpenRouter may choose a backend that ignores the schema or a setting.
#[derive(Serialize)]
struct Routing {
    require_parameters: bool,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: Speaker,
    content: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Called<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    #[serde(flatten)]
    reasoning: Option<Reasoning>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
enum Declared<'a> {
    Function { name: &'a str, description: &'a str, parameters: &'a RawValue },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Called<'a> {
    id: &'a str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { name: String, strict: bool, schema: &'a RawValue },
}

fn turn(message: &Message, provider: Provider) -> serde_json::Result<Turn<'_>> {
    let only_calls = message.text.is_empty() && !message.tool_calls.is_empty();
    Ok(Turn {
        role: message.speaker,
        content: (!only_calls).then(|| marked_text(message)),
        tool_calls: message.tool_calls.iter().map(called).collect::<Result<_, _>>()?,
        tool_call_id: message.tool_result.as_ref().map(|result| result.id.as_str()),
        reasoning: echoed(message, provider),
    })
}

fn called(call: &ToolCall) -> serde_json::Result<Called<'_>> {
    Ok(Called { id: &call.id, function: Function { name: &call.name, arguments: arguments(call)?.get() } })
}

fn declared(tool: &Tool) -> Declared<'_> {
    Declared::Function { name: tool.name(), description: tool.description(), parameters: tool.schema().raw() }
}

pub fn encode(
    model: &str,
    request: &Request,
    temperature: Option<f64>,
    length_field: LengthField,
    provider: Provider,
) -> serde_json::Result<Vec<u8>> {
    let body = Body {
        model,
        messages: request.messages.iter().map(|message| turn(message, provider)).collect::<Result<_, _>>()?,
        tools: request.tools.iter().map(declared).collect(),
        response_format: request.schema.as_ref().map(response_format),
        temperature,
        max_tokens: request.max_tokens.filter(|_| length_field == LengthField::MaxTokens),
        max_completion_tokens: request
            .max_tokens
            .filter(|_| length_field == LengthField::MaxCompletionTokens),
        seed: request.seed,
        logprobs: request.logprobs.map(|_| true),
        top_logprobs: request.logprobs,
        provider: (provider == Provider::OpenRouter).then_some(Routing { require_parameters: true }),
    };
    crate::model::json::encoded(&body)
}

fn response_format(schema: &Schema) -> ResponseFormat<'_> {
    ResponseFormat::JsonSchema { name: schema_name(schema), strict: true, schema: schema.raw() }
}

/// The schema's name, in the characters and the length that OpenAI allows.
pub fn schema_name(schema: &Schema) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let name = if schema.name().is_empty() { "reply" } else { schema.name() };
    name.chars().map(allowed).take(LONGEST_SCHEMA_NAME).collect()
}
