//! What the mock server sends back.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

/// One HTTP reply, or one way of failing to give it.
#[derive(Clone, Debug)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
    pub(crate) delay: Duration,
    delivery: Delivery,
}

#[derive(Clone, Copy, Debug)]
enum Delivery {
    Whole,
    Cut,
    Stalled,
    Reset,
}

impl Reply {
    /// A finished chat completion, which reports 10 input tokens and 5 output tokens.
    pub fn chat(text: impl AsRef<str>) -> Self {
        Self::finished(text, "stop")
    }

    /// As `chat`, with this finish reason.
    pub fn finished(text: impl AsRef<str>, finish_reason: &str) -> Self {
        let message = json!({ "role": "assistant", "content": text.as_ref() });
        let completion = json!({
            "object": "chat.completion",
            "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
            "usage": { "prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15 },
        });
        Self::json(200, &completion)
    }

    /// An error in OpenAI's shape.
    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::json(status, &json!({ "error": { "message": message, "type": code, "code": code } }))
    }

    /// Any JSON.
    pub fn json(status: u16, body: &Value) -> Self {
        Self::status(status, body.to_string()).header("content-type", "application/json")
    }

    /// Any status and body.
    pub fn status(status: u16, body: impl Into<String>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: body.into(),
            delay: Duration::ZERO,
            delivery: Delivery::Whole,
        }
    }

    /// Closes the connection without a word.
    pub fn reset() -> Self {
        Self { delivery: Delivery::Reset, ..Self::status(200, "") }
    }

    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    /// Waits before replying.
    #[must_use]
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Closes the connection half way through the body.
    #[must_use]
    pub fn cut(self) -> Self {
        Self { delivery: Delivery::Cut, ..self }
    }

    /// Sends half of the body, and then nothing for a minute.
    #[must_use]
    pub fn stalled(self) -> Self {
        Self { delivery: Delivery::Stalled, ..self }
    }

    /// An error means that the connection is to be closed.
    pub(crate) fn write(&self, mut stream: impl Write) -> io::Result<()> {
        let mut message = format!("HTTP/1.1 {} Mock\r\ncontent-length: {}\r\n", self.status, self.body.len());
        message.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        message.extend(["\r\n", &self.body]);
        let sent = match self.delivery {
            Delivery::Whole => return stream.write_all(message.as_bytes()),
            Delivery::Cut | Delivery::Stalled => message.len() - self.body.len().div_ceil(2),
            Delivery::Reset => 0,
        };
        stream.write_all(&message.as_bytes()[..sent])?;
        if matches!(self.delivery, Delivery::Stalled) {
            std::thread::sleep(Duration::from_secs(60));
        }
        Err(io::ErrorKind::ConnectionAborted.into())
    }
}
