//! The body of a chat request.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::model::{Request, Schema, Speaker};

const LONGEST_SCHEMA_NAME: usize = 64;

/// What the cap on output is called. OpenAI's reasoning models reject the old name; Ollama ignores the new.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LengthField {
    MaxTokens,
    MaxCompletionTokens,
}

impl LengthField {
    pub(super) fn for_host(host: &str) -> Self {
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
}

#[derive(Serialize)]
struct Turn<'a> {
    role: Speaker,
    content: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { name: String, strict: bool, schema: &'a RawValue },
}

pub(super) fn encode(model: &str, request: &Request, length_field: LengthField) -> Result<Vec<u8>, String> {
    let temperature = request.temperature.or(request.default_temperature);
    if let Some(temperature) = temperature.filter(|temperature| !temperature.is_finite()) {
        return Err(format!("the temperature is {temperature}; give a finite number"));
    }
    let body = Body {
        model,
        messages: request.messages.iter().map(|turn| Turn { role: turn.role, content: &turn.text }).collect(),
        response_format: request.schema.as_ref().map(response_format),
        temperature,
        max_tokens: request.max_tokens.filter(|_| length_field == LengthField::MaxTokens),
        max_completion_tokens: request
            .max_tokens
            .filter(|_| length_field == LengthField::MaxCompletionTokens),
        seed: request.seed,
        logprobs: request.logprobs.map(|_| true),
        top_logprobs: request.logprobs,
    };
    serde_json::to_vec(&body).map_err(|cause| format!("cannot write the request: {cause}"))
}

fn response_format(schema: &Schema) -> ResponseFormat<'_> {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let name = if schema.name().is_empty() { "reply" } else { schema.name() };
    let name = name.chars().map(allowed).take(LONGEST_SCHEMA_NAME).collect();
    ResponseFormat::JsonSchema { name, strict: true, schema: schema.raw() }
}
