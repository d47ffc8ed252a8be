//! Which replies count as failed calls, and which are kept however oddly they are written.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gradus::Mode;
use gradus::model::{CallError, Client, Finish, Request, Response, Scripted, Usage, from_fn};
use gradus_tests::{Project, Reply, Server};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::outages::{apologising, outages, study};
use crate::providers::{answer, body, client};

const DIALECTS: [&str; 4] = ["openai", "openai-responses", "anthropic", "gemini"];

fn aborted(provider: &str) -> Reply {
    let mut body = body(provider, "half", true);
    *match provider {
        "anthropic" => &mut body["stop_reason"],
        "gemini" => &mut body["candidates"][0]["finishReason"],
        "openai-responses" => &mut body["incomplete_details"]["reason"],
        _ => &mut body["choices"][0]["finish_reason"],
    } = json!("abort");
    Reply::json(200, &body)
}

async fn read(provider: &str, body: String) -> Response {
    let server = Server::replying([Reply::status(200, body)]);
    client(provider, &server).retries(0).complete(Request::new("q")).await.unwrap()
}

#[tokio::test]
async fn an_unknown_ending_or_an_empty_reply_is_retried_and_then_fails() {
    let mut calls = JoinSet::new();
    for provider in DIALECTS {
        let odd = [
            (aborted(provider), "`abort`"),
            (answer(provider, ""), "is empty"),
            (answer(provider, " \n"), "is empty"),
            (Reply::status(200, ""), "not a finished"),
        ];
        for (reply, cause) in odd {
            calls.spawn(async move {
                let server =
                    Server::replying([reply.clone(), reply.clone(), reply, answer(provider, "whole")]);
                let client = client(provider, &server);
                let outcome = client.complete(Request::new("q")).await;
                assert!(
                    matches!(&outcome, Err(CallError::Failed(why)) if why.contains(cause)),
                    "{outcome:?}"
                );
                assert_eq!(client.ask("q").await.unwrap(), "whole");
            });
        }
    }
    calls.join_all().await;
}

#[tokio::test]
async fn a_model_of_ones_own_is_held_to_the_same_and_a_script_is_an_outage() {
    for odd in [Response::new("half").finish(Finish::Other("abort".into())), Response::new("")] {
        let (script, calls) = (Scripted::always(odd.clone()), Arc::new(AtomicUsize::new(0)));
        let model = from_fn("own", move |_| {
            let first = calls.fetch_add(1, Ordering::Relaxed) == 0;
            std::future::ready(Ok(if first { odd.clone() } else { "whole".into() }))
        });
        assert_eq!(Client::new(model).unwrap().complete(Request::new("q")).await.unwrap().text, "whole");
        let reading = study(async move |_, trial| {
            Ok(trial.model(script.clone())?.complete(Request::new("q")).await?.text)
        });
        assert_eq!(outages(&Project::default().run(reading).await.unwrap()), 3);
    }
}

#[tokio::test]
async fn an_aborted_reply_is_never_kept() {
    let server =
        Server::start(|request| Reply::finished("so", if request.index < 3 { "abort" } else { "stop" }));
    let project = Project::default();
    for (expected, calls) in [(3, 3), (0, 6), (0, 6)] {
        let results = project.run_in(Mode::Record, apologising(server.client().retries(0))).await.unwrap();
        assert_eq!((outages(&results), server.requests().len()), (expected, calls));
    }
}

#[tokio::test]
async fn the_usual_endings_of_real_servers_are_complete() {
    let reasons = ["stop", "STOP", "eos", "eos_token", "stop_sequence", "end_turn", "COMPLETE", ""];
    for reason in reasons.map(Value::from).into_iter().chain([Value::Null]) {
        let body = json!({ "choices": [{ "message": { "content": "hi" }, "finish_reason": reason }] });
        assert_eq!(read("openai", body.to_string()).await.finish, Finish::Complete, "{reason}");
    }
    let message = json!({ "content": null, "tool_calls": [{ "function": { "name": "now" } }] });
    for reason in ["tool_calls", "tool_use", "function_call", "stop"] {
        let body = json!({ "choices": [{ "message": message, "finish_reason": reason }] });
        assert!(matches!(read("openai", body.to_string()).await.finish, Finish::ToolCalls(_)), "{reason}");
    }
}

#[tokio::test]
async fn an_odd_count_of_tokens_is_read_or_unknown_and_costs_no_reply() {
    let (known, unknown) = (Usage::new(300, 200, 700), Usage::default());
    for provider in DIALECTS {
        let counts = [("500.0", known), ("\"500\"", known), ("5e2", known)];
        let others = ["-1", "0.5", "NaN", "null", "\"many\"", "{}", "1e999"].map(|count| (count, unknown));
        for (count, usage) in counts.into_iter().chain(others) {
            let mut body = body(provider, "paid", false);
            if provider == "anthropic" {
                body["usage"] =
                    json!({ "input_tokens": 500, "cache_read_input_tokens": 200, "output_tokens": 700 });
            }
            let response = read(provider, body.to_string().replace("500", count)).await;
            let fresh = if provider == "anthropic" && usage == known { 500 } else { usage.input };
            let usage = Usage::new(fresh, usage.cached_input, usage.output);
            assert_eq!((&*response.text, response.usage), ("paid", usage), "{provider} {count}");
        }
    }
}

#[tokio::test]
async fn half_a_character_costs_no_reply() {
    let texts = [
        (r"a\ud83d", "a\u{fffd}"),
        (r"\uDE00\ud83d\ud83d\ude00 NaN", "\u{fffd}\u{fffd}😀 NaN"),
        (r#"\\ud83d \" NaN"#, r#"\ud83d " NaN"#),
    ];
    for provider in DIALECTS {
        for (written, text) in texts {
            let body = body(provider, "TEXT", false).to_string().replace("TEXT", written);
            assert_eq!(read(provider, body).await.text, text, "{provider}");
        }
    }
}
