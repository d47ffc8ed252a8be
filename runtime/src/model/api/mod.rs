//! The providers' APIs.

mod anthropic;
mod batch;
mod chat;
mod collision;
mod complaint;
mod content;
mod extra;
mod family;
mod gemini;
mod headers;
mod marks;
mod media;
mod ollama;
mod ollama_senses;
mod outgoing;
mod presets;
mod profile;
mod rejection;
mod responses;
mod tools;
mod usage;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use gradus_core::{ModelName, Provider};
use reqwest::header::HeaderMap;

pub(super) use self::batch::{
    BatchApi, Conceded, Ending, Limits, LineFault, LineResult, Marks, Search, Setback, Stage, Status,
};
use self::chat::LengthField;
pub(super) use self::chat::read as read_chat;
pub(super) use self::collision::output_limit;
use self::complaint::Complaint;
use self::content::Marking;
pub(super) use self::media::Allowance;
use self::outgoing::{Concession, Concessions, Outgoing};
#[cfg(feature = "cli")]
pub(crate) use self::profile::Access;
use self::profile::{Dialect, Profile};
use super::caller::Options;
use super::http::{Fault, Reply, Transport};
use super::json::mended;
use super::secrets::Secrets;
use super::{CallError, Finish, Request, Response, Speaker, lock};
use crate::error::Error;

/// One model at one provider.
pub(super) struct Api {
    profile: Profile,
    model: String,
    /// The URL without its user, password and query. It is only ever hashed, since its path may hold a key.
    endpoint: String,
    transport: Transport,
    /// For Ollama's own API. `transport` is then for its chat API, whose address stands for both in keys.
    ollama_transport: Option<Transport>,
    ollama_senses: ollama_senses::Senses,
    /// The error waits for a real call, since the cache answers without a key.
    headers: Result<HeaderMap, Error>,
    key_variable: &'static str,
    secrets: Secrets,
    length_field: LengthField,
    is_at_openai: bool,
    /// Those that got an answer.
    concessions: Mutex<Concessions>,
    has_answered: AtomicBool,
    /// Whether a judge's default temperature was left out on the vendor's advice.
    spared_temperature: AtomicBool,
}

impl Api {
    pub(super) fn new(name: ModelName, options: &Options) -> Result<Self, Error> {
        let profile = Profile::of(name);
        let url = profile.url(name.model, options.base_url.as_deref())?;
        let credential = profile.credential(options.api_key.as_deref())?;
        let mut secrets = Secrets::new(credential.key.as_deref(), Some(&url));
        let headers = profile.headers(name.model, &url, &credential, &options.headers, &mut secrets);
        secrets.clone().make_known();
        let host = url.host_str().unwrap_or_default();
        let transport = |url| Transport::new(url, &secrets, profile.if_unreachable);
        Ok(Self {
            profile,
            model: name.model.to_owned(),
            headers,
            key_variable: credential.variable,
            length_field: match name.provider {
                Provider::Azure | Provider::Bedrock | Provider::Groq => LengthField::MaxCompletionTokens,
                _ => LengthField::for_host(host),
            },
            is_at_openai: host.ends_with(".openai.com"),
            endpoint: url.origin().ascii_serialization() + url.path(),
            ollama_transport: (profile.dialect == Dialect::Ollama)
                .then(|| transport(profile::ollama_url(&url))),
            ollama_senses: Default::default(),
            transport: transport(url),
            secrets,
            concessions: Mutex::default(),
            has_answered: AtomicBool::new(false),
            spared_temperature: AtomicBool::new(false),
        })
    }

    pub(super) fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub(super) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// Of the ways in which calls were not made as gradus prefers, those that can change a reply.
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let concessions = lock(&self.concessions);
        let warnings = [
            (
                concessions.contains(&Concession::NoDefaultTemperature),
                "rejected the default temperature and was called without one, so its replies may vary more",
            ),
            (
                self.spared_temperature.load(Ordering::Relaxed),
                "was called at its own temperature, as Google advises, so its replies may vary more",
            ),
            (
                concessions.contains(&Concession::ChatApi),
                "has no /api/chat, so a prompt longer than its context may have been cut without a word",
            ),
        ];
        let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
        warnings.map(|(_, warning)| format!("`{}` {warning}", self.name()))
    }

    /// `status` is set to the reply's, or for an error inside a 200, to the one that it stands for.
    pub(super) async fn complete(
        &self,
        request: &Request,
        status: &mut Option<u64>,
    ) -> Result<Response, Fault> {
        if self.profile.dialect == Dialect::Ollama && request.has_media() {
            Box::pin(self.require_ollama_senses(request)).await?;
        }
        let mut concessions = lock(&self.concessions).clone();
        loop {
            let outgoing = self.outgoing(request, &concessions);
            let body = outgoing.encode()?;
            let reply = self.transport(outgoing.dialect).post(self.headers.clone()?, body).await?;
            *status = Some(reply.status.into());
            if let Some(response) = self.read(&reply, &outgoing) {
                // Only an answer shows that a concession was needed: a complaint may just quote the prompt.
                lock(&self.concessions).extend(concessions);
                self.has_answered.store(true, Ordering::Relaxed);
                return Ok(self.accept(response)?);
            }
            let complaint = Complaint::read(&reply);
            if !outgoing.concession(&complaint).is_some_and(|concession| concessions.insert(concession)) {
                *status = Some(complaint.status);
                return Ok(self.accept(complaint.outcome(&reply, self, &outgoing)?)?);
            }
        }
    }

    fn name(&self) -> String {
        format!("{}:{}", self.profile.provider.prefix(), self.model)
    }

    fn transport(&self, dialect: Dialect) -> &Transport {
        self.ollama_transport.as_ref().filter(|_| dialect == Dialect::Ollama).unwrap_or(&self.transport)
    }

    /// Its `encode` gives the body, with no need to send it.
    fn outgoing<'a>(&'a self, request: &'a Request, concessions: &Concessions) -> Outgoing<'a> {
        let is_made = |concession| concessions.contains(&concession);
        let dialect = if is_made(Concession::ChatApi) { Dialect::Chat } else { self.profile.dialect };
        let takes_default = dialect != Dialect::Anthropic && !is_made(Concession::NoDefaultTemperature);
        let mut default =
            request.default_temperature.filter(|_| takes_default && request.temperature.is_none());
        if default.take_if(|_| family::keeps_its_own_temperature(&self.model)).is_some() {
            self.spared_temperature.store(true, Ordering::Relaxed);
        }
        Outgoing {
            profile: &self.profile,
            dialect,
            model: &self.model,
            request,
            temperature: request.temperature.or(default),
            length_field: match is_made(Concession::OtherLengthField) {
                true => self.length_field.other(),
                false => self.length_field,
            },
            marking: match is_made(Concession::NoCacheMarks) {
                true => Marking::Unmarked,
                false => family::marking(&self.profile, &self.model, request.end_of_opening().is_some()),
            },
            is_at_openai: self.is_at_openai,
        }
    }

    /// The response, or `None` if the reply is anything but a finished one that is free of errors.
    fn read(&self, reply: &Reply, outgoing: &Outgoing) -> Option<Response> {
        if !(200..300).contains(&reply.status) {
            return None;
        }
        let with_logprobs = outgoing.request.logprobs.is_some();
        let read = |body: &str| match outgoing.dialect {
            Dialect::Chat => chat::read(body, with_logprobs, self.profile.provider),
            Dialect::Responses => responses::read(body, with_logprobs),
            Dialect::Anthropic => anthropic::read(body),
            Dialect::Gemini => gemini::read(body, with_logprobs),
            Dialect::Ollama => ollama::read(body, with_logprobs),
        };
        // A lone surrogate in a tool call or in logprobs would not fail the first reading, but spoil it.
        let as_sent =
            str::from_utf8(&reply.body).ok().filter(|body| !body.contains("\\ud") && !body.contains("\\uD"));
        as_sent.and_then(read).or_else(|| read(&mended(&reply.body)))
    }

    /// Every response passes through here before it is used.
    fn accept(&self, mut response: Response) -> Result<Response, CallError> {
        if matches!(&response.finish, Finish::Other(reason) if reason == gemini::ACCOUNT_LIMITED) {
            return Err(CallError::stopped(format!(
                "`{}` says that the account is limited or disabled under Google's Prohibited Use Policy; \
                 have it restored, or use another key",
                self.name()
            )));
        }
        self.secrets.mask_reply(&mut response);
        Ok(response)
    }
}

/// Every system message as one text, for an API that takes them apart from the turns.
fn instructions(request: &Request) -> Option<String> {
    let system = request.messages.iter().filter(|message| message.speaker == Speaker::System);
    let texts: Vec<&str> = system.map(|message| message.text.as_str()).collect();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes no connection.
    fn api(base_url: &str, key: &str) -> Api {
        let options =
            Options { base_url: Some(base_url.into()), api_key: Some(key.into()), ..Options::default() };
        Api::new(ModelName::parse("openai:m").unwrap(), &options).unwrap()
    }

    #[test]
    fn only_the_default_host_needs_a_key() {
        assert!(
            api("https://api.openai.com/v1", "")
                .headers
                .unwrap_err()
                .to_string()
                .contains("set OPENAI_API_KEY")
        );
        assert!(api("http://localhost", "").headers.unwrap().is_empty());
        assert!(!api("http://localhost", "two\nlines").headers.unwrap_err().to_string().contains("lines"));
    }

    #[test]
    fn the_cap_on_output_has_the_name_that_the_host_takes() {
        assert_eq!(api("https://api.openai.com/v1", "").length_field, LengthField::MaxCompletionTokens);
    }

    #[test]
    fn only_openai_itself_is_told_not_to_store_a_chat() {
        for (base_url, is_told) in [("https://api.openai.com/v1", true), ("http://localhost", false)] {
            let body = api(base_url, "").outgoing(&Request::new("q"), &Concessions::new()).encode().unwrap();
            assert_eq!(String::from_utf8(body).unwrap().contains(r#""store":false"#), is_told);
        }
    }

    #[test]
    fn an_address_that_means_every_interface_is_called_on_loopback_and_keeps_its_keys() {
        for (given, called) in [("0.0.0.0", "127.0.0.1"), ("[::]", "[::1]")] {
            let api = api(&format!("http://{given}:81"), "");
            assert_eq!(api.transport.endpoint(), format!("http://{called}:81/chat/completions"));
            assert_eq!(api.endpoint(), format!("http://{given}:81/chat/completions"));
        }
    }

    #[test]
    fn the_endpoint_holds_no_credentials() {
        let api = api("http://me:secret@localhost:81/v1/?key=secret", "");
        assert_eq!(api.endpoint(), "http://localhost:81/v1/chat/completions");
    }
}
