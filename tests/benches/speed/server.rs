//! A scripted chat server that does as little as it can, so that it takes little from the contenders.

use std::io;
use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

const REASON: &str =
    "The answer gives the same opening hours as the reference, and adds nothing that contradicts it.";

/// Gives its base URL. It serves until the process ends.
pub fn start(latency: Duration) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).expect("a port");
    let url = format!("http://{}/v1", listener.local_addr().expect("an address"));
    std::thread::spawn(move || {
        runtime.block_on(async {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, latency));
            }
        });
    });
    url
}

fn reply(message: serde_json::Value, finish: &str) -> String {
    let body = json!({
        "id": "scripted", "object": "chat.completion", "created": 1, "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 400, "completion_tokens": 30, "total_tokens": 430},
    })
    .to_string();
    format!(
        "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

async fn serve(stream: TcpStream, latency: Duration) -> io::Result<()> {
    let verdict = format!(r#"{{"correct": {{"explanation": "{REASON}", "grade": true}}}}"#);
    let as_text = reply(json!({"role": "assistant", "content": verdict}), "stop");
    // pydantic-evals asks for its verdict as a tool call.
    let function = json!({"name": "final_result", "arguments": json!({"reason": REASON, "pass": true, "score": 1.0}).to_string()});
    let as_call = reply(
        json!({"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}),
        "tool_calls",
    );
    stream.set_nodelay(true)?;
    let (mut stream, mut line, mut body) = (BufReader::new(stream), String::new(), Vec::new());
    loop {
        line.clear();
        if stream.read_line(&mut line).await? == 0 {
            return Ok(());
        }
        line.make_ascii_lowercase();
        if let Some(length) = line.strip_prefix("content-length:") {
            body.resize(length.trim().parse().map_err(io::Error::other)?, 0);
        } else if line == "\r\n" {
            stream.read_exact(&mut body).await?;
            if !latency.is_zero() {
                tokio::time::sleep(latency).await;
            }
            let wants_a_call = str::from_utf8(&body).is_ok_and(|body| body.contains("final_result"));
            stream.write_all(if wants_a_call { &as_call } else { &as_text }.as_bytes()).await?;
        }
    }
}
