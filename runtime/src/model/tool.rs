//! Tools that a model may call, and its calls to them.

use serde::{Deserialize, Serialize};

use super::Schema;
use crate::error::{Error, ErrorKind};

const LONGEST_NAME: usize = 64;

/// What a model is told of a tool.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tool {
    description: String,
    /// Named after the tool.
    #[serde(flatten)]
    arguments: Schema,
}

impl Tool {
    /// A tool whose arguments follow this JSON Schema. The name must be one that every provider takes.
    pub fn new(name: &str, description: impl Into<String>, schema: impl AsRef<str>) -> Result<Self, Error> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        let opens_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if !opens_well || name.len() > LONGEST_NAME || !name.chars().all(allowed) {
            let message = format!(
                "{name:?} cannot name a tool; use up to {LONGEST_NAME} ASCII letters, digits, `_` and `-`, \
                 starting with a letter or `_`"
            );
            return Err(Error::new(ErrorKind::Definition, message));
        }
        Ok(Self { description: description.into(), arguments: Schema::new(name, schema)? })
    }

    /// The name that the model calls it by.
    pub fn name(&self) -> &str {
        self.arguments.name()
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The schema of its arguments.
    pub fn schema(&self) -> &Schema {
        &self.arguments
    }
}

/// A model's call to a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// What pairs the call with its result. Empty if the server gave none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// The tool that the model named, which may not exist.
    pub name: String,
    /// The arguments as the model wrote them, which may not be JSON.
    pub arguments: String,
}

impl ToolCall {
    /// A call, for a [`Model`](super::Model) of your own.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }
}

/// Which call a tool's [`Message`](super::Message) answers, and how it went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// Whether the message's text is an error.
    pub failed: bool,
}

/// What a provider must be sent again with a turn that called tools: its reasoning and signatures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Echo {
    /// No other provider is sent it.
    pub(super) provider: String,
    /// Kept as text, since a signature may cover the order of its keys.
    pub(super) json: String,
}
