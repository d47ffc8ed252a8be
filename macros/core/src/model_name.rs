//! `provider:model` names.

use crate::suggestion;

/// A model API that gradus can call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Provider {
    /// OpenAI's chat API, and any server that speaks it.
    OpenAi,
}

const PREFIXES: [(&str, Provider); 1] = [("openai", Provider::OpenAi)];

/// A checked `provider:model` name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelName<'a> {
    /// The API to call.
    pub provider: Provider,
    /// What the provider calls the model. It may hold colons of its own.
    pub model: &'a str,
}

impl<'a> ModelName<'a> {
    /// Splits `name`, or says what is wrong with it and how to repair it.
    pub fn parse(name: &'a str) -> Result<Self, String> {
        let Some((prefix, model)) = name.split_once(':') else {
            let model = if name.trim().is_empty() { "MODEL" } else { name };
            return Err(format!(
                "`{name}` names no provider; write `provider:model`, as in `openai:{model}`"
            ));
        };
        let Some(&(_, provider)) = PREFIXES.iter().find(|(known, _)| *known == prefix) else {
            let repair = suggestion(prefix, PREFIXES.map(|(known, _)| known));
            return Err(format!("unknown provider `{prefix}`; {repair}"));
        };
        if model.trim().is_empty() {
            return Err(format!(
                "`{name}` names no model, and gradus has no default; write `{prefix}:MODEL`"
            ));
        }
        Ok(Self { provider, model })
    }
}
