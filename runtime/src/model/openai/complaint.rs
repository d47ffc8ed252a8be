//! Reading a reply that is no completion, and deciding what follows from it.

use serde_json::Value;

use super::OpenAi;
use crate::model::http::Reply;
use crate::model::{CallError, Finish, Response};

const BLOCKED: [&str; 4] = ["content_filter", "invalid_prompt", "content_policy_violation", "cyber_policy"];
const UNPAID: [&str; 4] =
    ["insufficient_quota", "billing_not_active", "credit_balance_exhausted", "billing_hard_limit_reached"];

/// An error, in whichever shape the server gave it.
pub(super) struct Complaint {
    /// The HTTP status, or for an error inside a 200, the status that it stands for.
    status: u64,
    /// The error's `code` and `type`. Servers differ on which of them says what.
    labels: Vec<String>,
    /// Not yet masked.
    message: String,
}

impl Complaint {
    pub(super) fn read(reply: &Reply) -> Self {
        let json: Option<Value> = serde_json::from_slice(&reply.body).ok();
        let body = json.as_ref().unwrap_or(&Value::Null);
        let error = [&body["error"], &body[0]["error"], &body["choices"][0]["error"]]
            .into_iter()
            .find(|error| !error.is_null());
        let fields = error.unwrap_or(body);
        let labels =
            ["code", "type"].iter().filter_map(|name| fields[name].as_str()).map(str::to_owned).collect();
        let message = match (fields["message"].as_str().or(fields.as_str()), &json) {
            (Some(message), _) => message.to_owned(),
            // Written afresh, so that no escape hides a key from the mask.
            (None, Some(json)) => json.to_string(),
            (None, None) => String::from_utf8_lossy(&reply.body).into_owned(),
        };
        let mut complaint = Self { status: reply.status.into(), labels, message };
        if (200..300).contains(&reply.status) {
            let code = fields["code"].as_u64().or_else(|| fields["code"].as_str()?.parse().ok());
            complaint.status = code.filter(|code| (400..600).contains(code)).unwrap_or_else(|| {
                if complaint.has(&["invalid_request_error"]) || complaint.has(&BLOCKED) { 400 } else { 500 }
            });
            if error.is_none() {
                complaint.message.insert_str(0, "this is not a finished chat completion: ");
            }
        }
        complaint
    }

    /// A blocked prompt is a refusal. Anything else is an error.
    pub(super) fn outcome(self, reply: &Reply, api: &OpenAi) -> Result<Response, CallError> {
        let said = api.secrets.excerpt(&self.message);
        if matches!(self.status, 400 | 403) && self.has(&BLOCKED) {
            return Ok(Response::new(said).finish(Finish::Refused));
        }
        let separator = if said.is_empty() { "" } else { ": " };
        let message = format!(
            "`openai:{}` at {} answered {}{separator}{said}",
            api.model,
            api.endpoint(),
            reply.status
        );
        if let Some(fix) = self.fix_for_every_call() {
            return Err(CallError::stopped(format!("{}; {fix}", message.trim_end_matches('.'))));
        }
        let retry = match reply.header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(self.status, 408 | 409 | 429 | 500..),
        };
        Err(if retry {
            CallError::Transient { message, retry_after: reply.retry_after() }
        } else {
            CallError::Failed(message)
        })
    }

    /// The fix, if every other call would meet the same fault.
    fn fix_for_every_call(&self) -> Option<&'static str> {
        let over_limit = self.labels.iter().any(|label| label.ends_with("spend_limit_exceeded"));
        if self.status == 402 || over_limit || self.has(&UNPAID) {
            Some("the quota is spent, so add credit or raise the limit, and run again")
        } else if matches!(self.status, 401 | 407) || self.has(&["invalid_api_key"]) {
            Some("check the key in OPENAI_API_KEY")
        } else if matches!(self.status, 404 | 405 | 501) || self.has(&["model_not_found"]) {
            Some("check the model's name, and the base URL, which usually ends in /v1")
        } else if self.status == 403 {
            Some("check that the key in OPENAI_API_KEY may use this model")
        } else if (300..400).contains(&self.status) {
            Some("gradus follows no redirects, so set the base URL to the final address")
        } else {
            None
        }
    }

    fn has(&self, labels: &[&str]) -> bool {
        self.labels.iter().any(|label| labels.contains(&label.as_str()))
    }
}
