//! What a client sends, and what it makes of each thing that a server can do.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use gradus::ErrorKind;
use gradus::model::{CallError, Client, Finish, Message, Request, Response, Schema, Usage};
use gradus_tests::{Reply, Server};
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use tokio::task::JoinSet;

const KEY: &str = "canary-not-a-real-key";

/// The outcome of one call with one retry, and how many attempts it took.
async fn call(reply: Reply) -> (Result<Response, CallError>, usize) {
    let server = Server::replying([reply.header("retry-after", "0")]);
    let outcome = server.client().api_key(KEY).retries(1).complete(Request::new("hello")).await;
    (outcome, server.requests().len())
}

fn choice(choice: Value) -> Reply {
    Reply::json(200, &json!({ "choices": [choice] }))
}

/// Holds a loopback port without listening on it, so that connections to it are refused.
fn deaf_socket(address: SocketAddr) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(address.port() != 0).unwrap();
    socket.bind(address).unwrap();
    socket
}

#[tokio::test]
async fn a_plain_request_carries_its_text_unchanged_and_nothing_else() {
    let server = Server::replying([Reply::chat("hi")]);
    let text = "if n < 3 && city == \"Łódź\" {{reference}}";
    assert_eq!(server.client().ask(text).await.unwrap(), "hi");
    let sent = &server.requests()[0];
    assert_eq!(sent.path, "/v1/chat/completions");
    assert_eq!(sent.header("authorization"), None);
    assert_eq!(sent.header("content-type"), Some("application/json"));
    assert_eq!(sent.json(), json!({ "model": "mock", "messages": [{ "role": "user", "content": text }] }));
}

#[tokio::test]
async fn every_setting_is_sent_and_the_schema_keeps_its_order() {
    let server = Server::replying([Reply::chat("{}")]);
    let schema = Schema::new("my verdict", "{ \"why\": \"a \\\" b\",\n \"grade\": 1 }").unwrap();
    let mut request = Request::new("q").system("s").schema(schema).max_tokens(7).seed(3);
    request.messages.push(Message::assistant("a"));
    request.default_temperature = Some(0.0);
    let client = server.client().api_key(KEY);
    client.complete(request.clone()).await.unwrap();
    client.complete(request.temperature(0.5)).await.unwrap();
    let sent = server.requests();
    assert_eq!(sent[0].header("authorization"), Some(&*format!("Bearer {KEY}")));
    assert_eq!(
        sent[0].body,
        concat!(
            r#"{"model":"mock","messages":[{"role":"system","content":"s"},{"role":"user","content":"q"},"#,
            r#"{"role":"assistant","content":"a"}],"response_format":{"type":"json_schema","json_schema":"#,
            r#"{"name":"my_verdict","strict":true,"schema":{"why":"a \" b","grade":1}}},"#,
            r#""temperature":0.0,"max_tokens":7,"seed":3}"#
        )
    );
    assert_eq!(sent[1].json()["temperature"], 0.5);
    assert_eq!(sent[1].connection, sent[0].connection);
}

#[tokio::test]
async fn a_base_url_is_taken_as_people_write_it() {
    let server = Server::replying([Reply::chat("hi")]);
    for ending in ["/", "/chat/completions", " \n"] {
        server.client().base_url(server.url() + ending).ask("q").await.unwrap();
    }
    assert!(server.requests().iter().all(|request| request.path == "/v1/chat/completions"));
    let error = server.client().base_url(KEY).ask("q").await.unwrap_err();
    assert!(matches!(&error, CallError::Stopped(error) if error.kind() == ErrorKind::Setting), "{error}");
    assert!(!error.to_string().contains(KEY));
}

#[tokio::test]
async fn each_way_of_finishing_is_told_apart() {
    let parts = json!([{ "type": "thinking", "text": "draft" }, { "type": "text", "text": "final" }]);
    let reasoned = json!({ "content": "final", "refusal": "", "reasoning_content": "a", "reasoning": "b" });
    let cases = [
        (Reply::finished("cut of", "length"), "cut of", Finish::Truncated),
        (Reply::finished("", "content_filter"), "", Finish::Refused),
        (Reply::error(400, "content_filter", "blocked"), "blocked", Finish::Refused),
        (choice(json!({ "message": { "refusal": "no" }, "finish_reason": "stop" })), "no", Finish::Refused),
        (choice(json!({ "message": { "content": null }, "finish_reason": "length" })), "", Finish::Truncated),
        (choice(json!({ "message": reasoned, "finish_reason": "stop" })), "final", Finish::Complete),
        (choice(json!({ "message": { "content": parts }, "error": null })), "final", Finish::Complete),
    ];
    for (reply, text, finish) in cases {
        let (outcome, attempts) = call(reply).await;
        let response = outcome.unwrap();
        assert_eq!((response.text.as_str(), response.finish, attempts), (text, finish, 1));
    }
}

#[tokio::test]
async fn ask_gives_only_a_finished_reply() {
    for (reason, cause) in [("length", "was cut off"), ("content_filter", "is a refusal")] {
        let server = Server::replying([Reply::finished("The answer is", reason)]);
        let outcome = server.client().ask("q").await;
        let says_so = |why: &str| why.contains(cause) && why.contains("call `complete`");
        assert!(matches!(&outcome, Err(CallError::Failed(why)) if says_so(why)), "{outcome:?}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn cached_input_is_not_counted_as_fresh() {
    let usage = json!({
        "prompt_tokens": 500, "completion_tokens": 700, "prompt_tokens_details": { "cached_tokens": 200 },
    });
    let reply = Reply::json(200, &json!({ "choices": [{ "message": { "content": "hi" } }], "usage": usage }));
    let response = call(reply.delay(Duration::from_millis(20))).await.0.unwrap();
    assert_eq!(response.usage, Usage::new(300, 200, 700));
    assert!(response.latency >= Duration::from_millis(20));
}

#[tokio::test]
async fn transient_faults_are_retried_and_then_fail() {
    let partial = json!({ "content": "{\"grade\": 5}" });
    let replies = [408, 409, 429, 500, 503, 529].map(|status| Reply::error(status, "busy", "later"));
    let others = [
        Reply::status(502, "<html>Bad gateway</html>"),
        Reply::status(200, "<html>Sign in</html>"),
        Reply::status(200, "[".repeat(10_000)),
        Reply::json(200, &json!({ "choices": [] })),
        Reply::json(200, &json!({ "error": { "code": 429, "message": "slow down" } })),
        Reply::json(200, &json!({ "choices": [{ "message": partial }], "error": "broke" })),
        choice(json!({ "message": partial, "finish_reason": "error" })),
        choice(json!({ "message": partial, "finish_reason": "stop", "error": { "code": 502 } })),
        Reply::error(400, "odd", "again").header("x-should-retry", "true"),
    ];
    for reply in replies.into_iter().chain(others) {
        let (outcome, attempts) = call(reply).await;
        assert!(matches!(&outcome, Err(CallError::Failed(why)) if why.contains("2 attempts")), "{outcome:?}");
        assert_eq!(attempts, 2);
    }
}

#[tokio::test]
async fn a_reset_a_cut_body_and_a_stall_are_survived() {
    let stall = Reply::chat("late").delay(Duration::from_secs(60));
    let mut calls = JoinSet::new();
    for fault in [Reply::reset(), Reply::chat("half").cut(), stall] {
        calls.spawn(async {
            let server = Server::replying([fault, Reply::chat("whole")]);
            server.client().timeout(Duration::from_millis(500)).ask("q").await
        });
    }
    assert_eq!(calls.join_all().await, vec![Ok("whole".to_owned()); 3]);
}

#[tokio::test]
async fn a_fault_of_one_call_is_not_retried() {
    let cases = [
        (Reply::error(400, "exceed_context_size_error", "too long"), "too long"),
        (Reply::json(200, &json!({ "error": { "code": 400, "message": "too long" } })), "too long"),
        (Reply::error(500, "odd", "hopeless").header("x-should-retry", "false"), "hopeless"),
        (Reply::error(429, "busy", "later").header("retry-after-ms", "86400000"), "86400 s"),
        (Reply::status(200, "x".repeat((16 << 20) + 1)), "more than 16 MiB"),
    ];
    for (reply, expected) in cases {
        let (outcome, attempts) = call(reply).await;
        assert!(matches!(&outcome, Err(CallError::Failed(why)) if why.contains(expected)), "{outcome:?}");
        assert_eq!(attempts, 1);
    }
}

#[tokio::test]
async fn a_fault_of_every_call_stops_at_once_with_its_fix() {
    let elsewhere = Server::replying([Reply::chat("followed")]);
    let unpaid = json!({ "error": { "type": "insufficient_quota", "code": null, "message": "pay" } });
    let cases = [
        (Reply::error(401, "invalid_api_key", "who?"), "OPENAI_API_KEY"),
        (Reply::json(200, &json!({ "error": { "code": 401, "message": "who?" } })), "OPENAI_API_KEY"),
        (Reply::json(429, &unpaid), "quota"),
        (Reply::error(429, "project_spend_limit_exceeded", "pay"), "quota"),
        (Reply::status(402, ""), "quota"),
        (Reply::status(404, "Not Found"), "model's name"),
        (Reply::error(400, "model_not_found", "which?"), "model's name"),
        (Reply::status(307, "").header("location", elsewhere.url()), "no redirects"),
    ];
    for (reply, fix) in cases {
        let (outcome, attempts) = call(reply).await;
        let Err(CallError::Stopped(error)) = outcome else { panic!("{outcome:?}") };
        assert!(error.to_string().contains(fix), "{error}");
        assert_eq!((error.kind(), attempts), (ErrorKind::Provider, 1));
    }
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn the_servers_delay_is_honoured_and_zero_retries_is_one_attempt() {
    let busy = Reply::error(429, "rate_limit_exceeded", "later").header("retry-after", "1");
    let server = Server::replying([busy.clone(), busy, Reply::chat("hi")]);
    assert!(matches!(server.client().retries(0).ask("q").await, Err(CallError::Failed(_))));
    assert_eq!(server.requests().len(), 1);
    let started = Instant::now();
    assert_eq!(server.client().ask("q").await.unwrap(), "hi");
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_server_that_was_never_reached_stops_the_run() {
    let socket = deaf_socket(([127, 0, 0, 1], 0).into());
    let url = format!("http://user:{KEY}@{}/v1?key={KEY}", socket.local_addr().unwrap());
    let client = Client::new("openai:mock").unwrap().base_url(url).api_key("").retries(1);
    let Err(CallError::Stopped(error)) = client.ask("q").await else { panic!("it must stop") };
    assert!(error.to_string().contains("server is running"), "{error}");
    assert!(!format!("{error} {client:?}").contains(KEY));
}

#[tokio::test]
async fn a_server_that_goes_away_fails_only_the_call() {
    let server = Server::replying([Reply::chat("hi").header("connection", "close")]);
    let client = server.client().retries(0);
    client.ask("q").await.unwrap();
    let address = server.url().trim_start_matches("http://").trim_end_matches("/v1").parse().unwrap();
    drop(server);
    let _held = deaf_socket(address);
    assert!(matches!(client.ask("q").await, Err(CallError::Failed(why)) if why.contains("cannot reach")));
}

#[tokio::test]
async fn an_echoed_key_is_masked_wherever_it_stands() {
    let escaped = KEY.replace('-', "\\u002d");
    let replies = [
        Reply::chat(format!("your key is {KEY}")),
        Reply::finished("", KEY),
        Reply::error(401, "invalid_api_key", &format!("wrong key {KEY}")),
        Reply::error(400, "content_filter", KEY),
        Reply::status(500, format!("{}{KEY}", "x".repeat(490))),
        Reply::status(400, format!(r#"{{"detail":"{escaped}"}}"#)),
    ];
    for reply in replies {
        let shown = format!("{:?}", call(reply).await.0);
        assert!(shown.contains("[redacted]") && !shown.contains("canary"), "{shown}");
    }
}

#[tokio::test]
async fn a_stand_in_key_does_not_alter_a_reply() {
    let server = Server::replying([Reply::chat("I run on ollama")]);
    assert_eq!(server.client().api_key("ollama").ask("q").await.unwrap(), "I run on ollama");
}

#[tokio::test]
async fn clones_share_the_bound_on_concurrency() {
    let server = Server::start(|request| Reply::chat(request.prompt()).delay(Duration::from_millis(100)));
    let client = server.client().concurrency(3);
    let mut calls = JoinSet::new();
    for number in 0..9 {
        let client = client.clone();
        calls.spawn(async move { assert_eq!(client.ask(number.to_string()).await, Ok(number.to_string())) });
    }
    calls.join_all().await;
    assert_eq!(server.most_at_once(), 3);
}

#[test]
fn one_client_serves_several_runtimes() {
    let server = Server::replying([Reply::chat("hi")]);
    let client = server.client().retries(0).timeout(Duration::from_secs(20));
    let runtimes =
        [(); 2].map(|()| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap());
    for runtime in runtimes.iter().cycle().take(4) {
        assert_eq!(runtime.block_on(client.ask("q")).unwrap(), "hi");
    }
}
