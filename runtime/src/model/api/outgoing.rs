//! A request as it goes to one server, and what gradus gives up for a server that rejects it.

use std::collections::HashSet;

use super::chat::LengthField;
use super::complaint::Complaint;
use super::content::Marking;
use super::profile::{Dialect, Profile};
use super::{anthropic, chat, collision, extra, gemini, ollama, responses};
use crate::error::{Error, ErrorKind};
use crate::model::{CallError, Effort, Request};

/// A choice of gradus's own that a server turned down. The user's settings are never given up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Concession {
    NoDefaultTemperature,
    OtherLengthField,
    NoCacheMarks,
    /// In place of Ollama's own API, which a gateway may not pass on.
    ChatApi,
}

pub(super) type Concessions = HashSet<Concession>;

pub(super) struct Outgoing<'a> {
    pub profile: &'a Profile,
    pub dialect: Dialect,
    pub model: &'a str,
    pub request: &'a Request,
    pub temperature: Option<f64>,
    pub length_field: LengthField,
    pub marking: Marking,
    /// Whether the server is OpenAI's own, and no imitation that may reject a field of OpenAI's.
    pub is_at_openai: bool,
}

impl Outgoing<'_> {
    pub fn encode(&self) -> Result<Vec<u8>, CallError> {
        if let Some(temperature) = self.temperature.filter(|temperature| !temperature.is_finite()) {
            return Err(CallError::Failed(format!("the temperature is {temperature}; give a finite number")));
        }
        if let Some(mistake) = self.mistake() {
            let message = format!("`{}:{}` {mistake}", self.profile.provider.prefix(), self.model);
            return Err(Error::new(ErrorKind::Setting, message).into());
        }
        let request = self.request.with_loaded_media()?;
        let loaded = &Outgoing { request: &request, ..*self };
        let body = match self.dialect {
            Dialect::Chat => chat::encode(loaded),
            Dialect::Responses => responses::encode(loaded),
            Dialect::Anthropic => anthropic::encode(loaded),
            Dialect::Gemini => gemini::encode(loaded),
            Dialect::Ollama => ollama::encode(loaded),
        };
        let with_extra = |body: Vec<u8>| {
            if self.request.extra.is_empty() {
                return Ok(body);
            }
            Ok(extra::merged(&String::from_utf8_lossy(&body), &self.request.extra)?.get().into())
        };
        body.and_then(with_extra)
            .map_err(|cause| CallError::Failed(format!("cannot write the request: {cause}")))
    }

    /// A setting that this API has no way to take.
    fn mistake(&self) -> Option<String> {
        let Request { seed, effort, extra, .. } = self.request;
        if let Some(name) = extra::RESERVED.into_iter().find(|name| extra.contains_key(*name)) {
            return Some(format!("is given the extra field `{name}`, which only gradus may set; remove it"));
        }
        if seed.is_some() && matches!(self.dialect, Dialect::Anthropic | Dialect::Responses) {
            return Some("takes no seed; leave `seed` unset".to_owned());
        }
        // The nearest level in its place would make two levels of a factor the same.
        match (self.dialect, effort) {
            (Dialect::Anthropic, Some(Effort::Minimal)) => {
                Some("has no effort `minimal`; use `low`".to_owned())
            }
            (Dialect::Gemini, Some(Effort::Max)) => Some("has no effort `max`; use `xhigh`".to_owned()),
            _ => collision::mistake(self.request),
        }
    }

    /// What is worth giving up after this complaint.
    pub fn concession(&self, complaint: &Complaint) -> Option<Concession> {
        let has_default_temperature = self.temperature.is_some() && self.request.temperature.is_none();
        let has_length_field = self.dialect == Dialect::Chat && self.request.max_tokens.is_some();
        if self.dialect == Dialect::Ollama && complaint.is_of_an_unknown_path() {
            Some(Concession::ChatApi)
        } else if has_default_temperature && complaint.rejects("temperature") {
            Some(Concession::NoDefaultTemperature)
        } else if has_length_field && complaint.rejects("max_completion_tokens") {
            Some(Concession::OtherLengthField)
        } else if self.is_marked() && complaint.may_be_about_cache_marks() {
            Some(Concession::NoCacheMarks)
        } else {
            (has_default_temperature && complaint.names_no_parameter())
                .then_some(Concession::NoDefaultTemperature)
        }
    }
}
