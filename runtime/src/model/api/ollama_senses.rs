//! Ollama can answer as if it had seen media that its model has no way to read, so it is first asked what that takes.

use reqwest::Method;
use serde::Deserialize;
use tokio::sync::OnceCell;

use super::Api;
use super::complaint::Complaint;
use super::outgoing::Concessions;
use super::profile::Dialect;
use crate::media::MediaKind;
use crate::model::http::{Exchange, Fault};
use crate::model::{CallError, Request};

const LARGEST_REPLY_MIB: usize = 16;

/// The model's capabilities, as Ollama spells them.
#[derive(Default)]
pub(super) struct Senses(OnceCell<Vec<String>>);

#[derive(Deserialize)]
struct Shown {
    capabilities: Vec<String>,
}

impl Api {
    pub(super) async fn require_ollama_senses(&self, request: &Request) -> Result<(), Fault> {
        let capabilities = self.ollama_senses.0.get_or_try_init(|| self.capabilities(request)).await?;
        for media in request.all_media() {
            let needed = if media.kind() == MediaKind::Audio { "audio" } else { "vision" };
            if !capabilities.iter().any(|capability| capability == needed) {
                let message = format!(
                    "Ollama does not list `{needed}` among the capabilities of `{}`, which would answer without the \
                     {} {}; choose a model that has it",
                    self.name(),
                    media.kind().noun(),
                    media.described()
                );
                return Err(CallError::stopped(message).into());
            }
        }
        Ok(())
    }

    async fn capabilities(&self, request: &Request) -> Result<Vec<String>, Fault> {
        let transport = self.transport(Dialect::Ollama);
        let mut url = transport.url().clone();
        url.set_path(&format!("{}/show", transport.url().path().trim_end_matches("/chat")));
        let body =
            Some(("application/json", serde_json::json!({ "model": self.model }).to_string().into_bytes()));
        let headers = self.headers.clone()?;
        let exchange = Exchange { method: Method::POST, url, headers, body, largest_mib: LARGEST_REPLY_MIB };
        let reply = transport.send(exchange).await?;
        if let Ok(Shown { capabilities }) = serde_json::from_str(&String::from_utf8_lossy(&reply.body)) {
            return Ok(capabilities);
        }
        let complaint = Complaint::read(&reply);
        if reply.status >= 300 && !complaint.is_of_an_unknown_path() {
            complaint.outcome(&reply, self, &self.outgoing(request, &Concessions::new()))?;
        }
        let message = format!(
            "`{}` does not say at /api/show whether it takes media; upgrade Ollama, or if you know that it does, \
             call it as `openai:{}` with its base URL",
            self.name(),
            self.model
        );
        Err(CallError::stopped(message).into())
    }
}
