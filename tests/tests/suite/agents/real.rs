//! The agent against a real model, under `scripts/llama-server`.

use gradus::agent::Agent;
use gradus::model::{Client, Finish, Message, Request, Response, Tool, ToolCall};
use schemars::JsonSchema;
use serde::Deserialize;

fn client() -> Client {
    let url = std::env::var("OPENAI_BASE_URL").expect("run this under scripts/llama-server");
    Client::new("llamacpp:any").unwrap().base_url(url)
}

#[tokio::test]
#[ignore = "needs scripts/llama-server"]
async fn a_real_server_enforces_a_typed_reply() {
    #[derive(Deserialize, JsonSchema)]
    struct Capital {
        name: String,
        continent: Option<Continent>,
    }

    #[derive(Deserialize, JsonSchema)]
    enum Continent {
        /// West of the Urals.
        Europe,
        /// Any other.
        Elsewhere,
    }

    let mut agent = Agent::new(client()).temperature(0.0).max_tokens(60);
    let Capital { name, continent } = agent.ask_for("What is the capital of France?").await.unwrap();
    let written = agent.transcript().answer().unwrap();
    assert!(written.find("\"name\"") < written.find("\"continent\"") && written.contains(&name), "{written}");
    assert_eq!(continent.is_none(), written.contains("null"));
}

/// The call is scripted. The answer to its result is the model's.
#[tokio::test]
#[ignore = "needs scripts/llama-server"]
async fn a_real_server_takes_tools_and_their_results() {
    let schema = r#"{"type":"object","properties":{"room":{"type":"string"}}}"#;
    let tool = Tool::new("door_code", "Gives a room's door code.", schema).unwrap();
    let mut request =
        Request::new("What is the door code of the attic?").tool(tool).temperature(0.0).max_tokens(60);
    let call = ToolCall::new("a", "door_code", r#"{"room":"attic"}"#);
    request.messages.push(Response::new("").finish(Finish::ToolCalls(vec![call.clone()])).into());
    request.messages.push(Message::tool(&call, Ok("The door code is 7391.".into())));
    let response = client().complete(request).await.unwrap();
    assert!(response.text.contains("7391"), "{response:?}");
}
