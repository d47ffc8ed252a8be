//! The tool calls that a system reports, and those that it does not.

use gradus::Results;
use gradus::agent::{Adapter, Transcript};
use gradus::check::{Call, calls_at_most, tool_called, tool_succeeded, tools_forbidden, trajectory};
use gradus_tests::{Project, Reply, Server};

use super::{outage, talking, transcript};

async fn run(reply: &str, output: &str) -> Results {
    let server = Server::replying([Reply::status(200, reply)]);
    let adapter = Adapter::json(server.url()).fields("session", "input", output);
    Project::default().run(talking(adapter, "a")).await.unwrap()
}

async fn calling(fields: &str) -> Transcript {
    transcript(
        &run(&format!(r#"{{"output": "a", "tools": [{{"name": "refund", {fields}}}]}}"#), "output").await,
    )
}

#[tokio::test]
async fn a_call_succeeds_only_with_a_result_and_no_sign_of_failure() {
    for (fields, succeeded) in [
        (r#""result": "paid", "error": null, "is_error": false"#, true),
        (r#""status": "OK""#, true),
        (r#""result": "no", "is_error": true"#, false),
        (r#""result": "no", "status": "error""#, false),
        (r#""result": "no", "success": false"#, false),
        (r#""result": "no", "error": """#, false),
        (r#""result": null, "error": null"#, false),
        (r#""arguments": {}"#, false),
    ] {
        let talk = calling(fields).await;
        assert!(tool_called(&talk, "refund").passed());
        assert_eq!(tool_succeeded(&talk, "refund").passed(), succeeded, "{fields}");
    }
}

#[tokio::test]
async fn a_reply_that_could_hide_a_call_or_an_error_is_refused() {
    for (beside, cause) in [
        (r#""error": """#, "reports an error"),
        (r#""status": "failed""#, "reports an error under `status`"),
        (r#""tool_calls": [{"name": "delete"}]"#, "tool calls under `tool_calls`"),
        (r#""tools": [], "trace": [{"toolCalls": [1]}]"#, "tool calls under `toolCalls`"),
        (r#""tools": [{"name": "delete"}], "tools": []"#, "is there twice"),
        (r#""tools": [{"name": "delete", "payload": {"id": 7}}]"#, "`payload` and no `arguments`"),
        (r#""tools": [{"name": "delete", "args": [1], "kwargs": {"id": 7}}]"#, "both `args` and `kwargs`"),
        (r#""tools": [{"name": "delete", "status": "pending"}]"#, "a `status` that is neither"),
    ] {
        let flat = run(&format!(r#"{{"text": "a", {beside}}}"#), "text").await;
        let nested = run(&format!(r#"{{"data": [{{"text": "a", {beside}}}]}}"#), "/data/0/text").await;
        assert!(outage(&flat).contains(cause) && outage(&nested).contains(cause), "{flat}\n{nested}");
    }
    let nested = run(r#"{"data": {"text": "a", "tools": [{"name": "delete"}]}}"#, "/data/text").await;
    assert!(tools_forbidden(&transcript(&nested), ["delete"]).failed());
}

#[tokio::test]
async fn arguments_are_read_under_their_other_names_and_to_the_last_digit() {
    let talk = calling(r#""args": {"id": 89014103211118510721}, "result": "paid""#).await;
    let check = |arguments: &str| {
        let call: Call =
            serde_json::from_str(&format!(r#"{{"name": "refund", "arguments": {arguments}}}"#)).unwrap();
        trajectory([call]).exact(&talk)
    };
    assert!(check(r#""{\"id\": 89014103211118510721}""#).passed());
    assert!(check(r#""{\"id\": 89014103211118510720}""#).failed() && check("{}").failed());
    let rounded = check(r#"{"id": 89014103211118510720}"#);
    assert!(rounded.is_broken() && rounded.explanation().contains("as JSON text"));
}

#[tokio::test]
async fn a_chat_endpoint_cannot_show_that_a_tool_was_avoided() {
    let server = Server::replying([Reply::chat("a")]);
    let results = Project::default().run(talking(Adapter::chat(server.url(), "desk"), "a")).await.unwrap();
    let talk = transcript(&results);
    assert!(results.passed() && tools_forbidden(&talk, ["delete"]).is_broken(), "{results}");
    assert!(calls_at_most(&talk, 0).is_broken());
    assert_eq!((talk.to_string().as_str(), talk.turns().len()), ("User:\n| a\nAgent answers:\n| a\n", 1));
}

#[tokio::test]
async fn nor_can_a_reply_without_a_list_of_tools() {
    for (reply, is_shown) in [
        (serde_json::json!({ "output": "a", "tools": [] }), true),
        (serde_json::json!({ "output": "a", "tools": null }), false),
        (serde_json::json!({ "output": "a" }), false),
        (serde_json::json!({ "output": "a", "did": ["delete"] }), false),
    ] {
        let server = Server::replying([Reply::json(200, &reply)]);
        let results = Project::default().run(talking(Adapter::json(server.url()), "a")).await.unwrap();
        assert_eq!(!tools_forbidden(&transcript(&results), ["delete"]).is_broken(), is_shown, "{reply}");
    }
}
