//! Gemini's `generateContent`. Its replies leave out any field that is zero or empty.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::instructions;
use crate::model::{Finish, Request, Response, Schema, Speaker, Token, Usage};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Turn<'a>>,
    contents: Vec<Turn<'a>>,
    generation_config: Config<'a>,
}

#[derive(Serialize)]
struct Turn<'a> {
    role: &'static str,
    parts: [Text<'a>; 1],
}

#[derive(Serialize)]
struct Text<'a> {
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    response_mime_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_json_schema: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_logprobs: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logprobs: Option<u8>,
}

pub(super) fn encode(request: &Request, temperature: Option<f64>) -> serde_json::Result<Vec<u8>> {
    let system = instructions(request);
    let turns = request.messages.iter().filter_map(|message| {
        let role = match message.role {
            Speaker::System => return None,
            Speaker::User => "user",
            Speaker::Assistant => "model",
        };
        Some(Turn { role, parts: [Text { text: &message.text }] })
    });
    serde_json::to_vec(&Body {
        system_instruction: system.as_deref().map(|text| Turn { role: "user", parts: [Text { text }] }),
        contents: turns.collect(),
        generation_config: Config {
            response_mime_type: request.schema.as_ref().map(|_| "application/json"),
            response_json_schema: request.schema.as_ref().map(Schema::raw),
            temperature,
            max_output_tokens: request.max_tokens,
            seed: request.seed,
            response_logprobs: request.logprobs.map(|_| true),
            logprobs: request.logprobs,
        },
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    candidates: Vec<Candidate>,
    prompt_feedback: Feedback,
    usage_metadata: Tokens,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
    /// Read apart, so that an unknown shape loses the weights and not the reply.
    logprobs_result: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    text: String,
    thought: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Logprobs {
    chosen_candidates: Vec<Sampled>,
    top_candidates: Vec<Alternatives>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Alternatives {
    candidates: Vec<Sampled>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sampled {
    token: String,
    log_probability: f64,
}

pub(super) fn read(body: &[u8], with_logprobs: bool) -> Option<Response> {
    let answer = serde_json::from_slice::<Answer>(body).ok().filter(|answer| answer.error.is_none())?;
    let tokens = answer.usage_metadata;
    let usage = Usage::new(
        tokens.prompt_token_count.saturating_sub(tokens.cached_content_token_count),
        tokens.cached_content_token_count,
        tokens.candidates_token_count.saturating_add(tokens.thoughts_token_count),
    );
    if answer.prompt_feedback.block_reason.is_some() {
        return Some(Response::new("").finish(Finish::Refused).usage(usage));
    }
    let candidate = answer.candidates.into_iter().next()?;
    let finish = match candidate.finish_reason?.as_str() {
        "STOP" => Finish::Complete,
        "MAX_TOKENS" | "CONTINUATION" => Finish::Truncated,
        "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "ESCALATION" => {
            Finish::Refused
        }
        other => Finish::Other(other.to_owned()),
    };
    let text: String =
        candidate.content.parts.into_iter().filter(|part| !part.thought).map(|part| part.text).collect();
    let logprobs = candidate.logprobs_result.filter(|_| with_logprobs);
    let logprobs: Logprobs =
        logprobs.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
    let mut places = logprobs.top_candidates.into_iter();
    let token = |chosen: Sampled| {
        let others = places.next().unwrap_or_default().candidates.into_iter();
        Token::new(chosen.token, chosen.log_probability)
            .alternatives(others.map(|other| (other.token, other.log_probability)))
    };
    let sampled: Vec<Token> = logprobs.chosen_candidates.into_iter().map(token).collect();
    Some(Response::new(text).finish(finish).usage(usage).logprobs(&sampled))
}
