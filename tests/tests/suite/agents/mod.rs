//! The agent and its loops, with scripted models.

mod loops;
mod real;
mod studies;
mod turns;
mod typed;

use gradus::agent::Agent;
use gradus::model::{Client, Response, Scripted};
use schemars::JsonSchema;
use serde::Deserialize;

/// Looks in the library.
#[derive(Deserialize, JsonSchema)]
struct Find {
    /// The words to look for.
    q: String,
    limit: Option<u32>,
}

fn scripted<'a, R: Into<Response>>(replies: impl IntoIterator<Item = R>) -> (Agent<'a>, Scripted) {
    let model = Scripted::new(replies);
    (Agent::new(Client::new(model.clone()).unwrap()), model)
}

fn find(query: &str) -> Response {
    Response::new("").tool_call("find", serde_json::json!({ "q": query }))
}

/// The last message of each request.
fn told(model: &Scripted) -> Vec<String> {
    model.requests().into_iter().map(|mut request| request.messages.pop().unwrap().text).collect()
}
