//! The body of a chat request.

use gradus_core::Provider;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::model::{Request, Schema, Speaker};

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
pub struct Turn<'a> {
    pub role: Speaker,
    content: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { name: String, strict: bool, schema: &'a RawValue },
}

pub fn turns(request: &Request) -> impl Iterator<Item = Turn<'_>> {
    request.messages.iter().map(|turn| Turn { role: turn.role, content: &turn.text })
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
        messages: turns(request).collect(),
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
    serde_json::to_vec(&body)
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
