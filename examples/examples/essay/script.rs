//! A scripted writer and a scripted judge, which read their replies from `evals/essay/script.json`.

use gradus::model::{CallError, Client, Request, Response, Usage, from_fn};
use gradus::{Error, Judge};
use serde_json::json;

#[derive(serde::Deserialize)]
struct Script {
    query: String,
    direct: Essay,
    draft: Essay,
    critique: String,
    rewrite: Option<Essay>,
}

#[derive(serde::Deserialize)]
struct Essay {
    text: String,
    /// For explanation, sources and clarity.
    grades: [u8; 3],
}

pub fn writer() -> Result<Client, Error> {
    Client::new(from_fn("scripted-writer", async |request: Request| Ok(metered(&request, write(&request)?))))
}

pub fn judge() -> Result<Judge, Error> {
    Judge::new(from_fn("scripted-judge", async |request: Request| Ok(metered(&request, grade(&request)?))))
}

fn write(request: &Request) -> Result<Response, CallError> {
    let [role, question, later @ ..] = request.messages.as_slice() else { return Err(unscripted()) };
    let script = scripts()?.into_iter().find(|script| question.text.contains(&script.query));
    let script = script.ok_or_else(unscripted)?;
    // Each step adds two messages: the writer's reply, and what it is told next.
    Ok(match later.len() / 2 {
        0 => Response::new("").tool_call("search", json!({ "query": script.query })),
        1 if role.text.contains(super::WILL_REVIEW) => script.draft.text.into(),
        1 => script.direct.text.into(),
        2 => script.critique.into(),
        _ => script.rewrite.ok_or_else(unscripted)?.text.into(),
    })
}

fn grade(request: &Request) -> Result<Response, CallError> {
    let [explanation, sources, clarity] = scripts()?
        .into_iter()
        .flat_map(|script| [Some(script.direct), Some(script.draft), script.rewrite])
        .flatten()
        .find(|essay| request.messages.iter().any(|message| message.text.contains(&essay.text)))
        .ok_or_else(unscripted)?
        .grades
        .map(|grade| json!({ "explanation": "This grade is scripted.", "grade": grade }));
    Ok(json!({ "explanation": explanation, "sources": sources, "clarity": clarity }).to_string().into())
}

/// Counts each word as a token.
fn metered(request: &Request, response: Response) -> Response {
    let words = |text: &str| text.split_whitespace().count() as u64;
    let input = request.messages.iter().map(|message| words(&message.text)).sum();
    let output = words(&response.text);
    response.usage(Usage::new(input, 0, output))
}

fn scripts() -> Result<Vec<Script>, CallError> {
    serde_json::from_str(include_str!("../../evals/essay/script.json"))
        .map_err(|error| CallError::stopped(format!("evals/essay/script.json: {error}")))
}

fn unscripted() -> CallError {
    CallError::stopped("evals/essay/script.json has no reply to this request; add one, or use `--live`")
}
