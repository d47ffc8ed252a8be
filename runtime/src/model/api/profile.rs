//! What sets each provider apart: where it is served, how a key is shown to it, and what it speaks.

use std::net::Ipv6Addr;

use gradus_core::Provider;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::error::{Error, ErrorKind};
use crate::settings::variable;

const BEARER: &str = "authorization";
const OLLAMA_PORT: u16 = 11434;

/// The shape of requests and replies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub(super) provider: Provider,
    pub(super) dialect: Dialect,
    url_variable: &'static str,
    default_url: Option<&'static str>,
    /// The usual variable for the key, and the header that carries it.
    key: (&'static str, &'static str),
    /// Every such pair, in the order of precedence that the provider's own client has.
    keys: &'static [(&'static str, &'static str)],
}

/// A key, and where it came from and goes.
pub(super) struct Credential {
    pub(super) key: Option<String>,
    pub(super) variable: &'static str,
    header: &'static str,
}

impl Profile {
    pub(super) fn of(provider: Provider) -> Self {
        let openai = Some("https://api.openai.com/v1");
        let (dialect, url_variable, default_url, usual, keys): (_, _, _, usize, &'static [_]) = match provider
        {
            Provider::OpenAi => (Dialect::Chat, "OPENAI_BASE_URL", openai, 0, &[("OPENAI_API_KEY", BEARER)]),
            Provider::OpenAiResponses => {
                (Dialect::Responses, "OPENAI_BASE_URL", openai, 0, &[("OPENAI_API_KEY", BEARER)])
            }
            Provider::Azure => (
                Dialect::Chat,
                "AZURE_OPENAI_ENDPOINT",
                None,
                1,
                &[("AZURE_OPENAI_AD_TOKEN", BEARER), ("AZURE_OPENAI_API_KEY", "api-key")],
            ),
            Provider::Anthropic => (
                Dialect::Anthropic,
                "ANTHROPIC_BASE_URL",
                Some("https://api.anthropic.com"),
                0,
                &[("ANTHROPIC_API_KEY", BEARER), ("ANTHROPIC_AUTH_TOKEN", BEARER)],
            ),
            Provider::Gemini => (
                Dialect::Gemini,
                "GOOGLE_GEMINI_BASE_URL",
                Some("https://generativelanguage.googleapis.com"),
                1,
                &[("GOOGLE_API_KEY", "x-goog-api-key"), ("GEMINI_API_KEY", "x-goog-api-key")],
            ),
            Provider::OpenRouter => (
                Dialect::Chat,
                "OPENROUTER_BASE_URL",
                Some("https://openrouter.ai/api/v1"),
                0,
                &[("OPENROUTER_API_KEY", BEARER)],
            ),
            Provider::Ollama => (
                Dialect::Chat,
                "OLLAMA_HOST",
                Some("http://localhost:11434"),
                0,
                &[("OLLAMA_API_KEY", BEARER)],
            ),
            Provider::Vllm => (
                Dialect::Chat,
                "VLLM_BASE_URL",
                Some("http://localhost:8000"),
                0,
                &[("VLLM_API_KEY", BEARER)],
            ),
            Provider::LlamaCpp => (
                Dialect::Chat,
                "LLAMA_BASE_URL",
                Some("http://localhost:8080"),
                0,
                &[("LLAMA_API_KEY", BEARER)],
            ),
        };
        Self { provider, dialect, url_variable, default_url, key: keys[usual], keys }
    }

    /// Where to post.
    pub(super) fn url(&self, model: &str, given: Option<&str>) -> Result<Url, Error> {
        let name = self.url_variable;
        let set = match given {
            Some(given) => Some(given.trim().to_owned()),
            None => variable(name)?,
        };
        let base = set.as_deref().or(self.default_url).ok_or_else(|| {
            let message = format!(
                "`{}:{model}` has no default address; set {name} or `base_url`",
                self.provider.prefix()
            );
            Error::new(ErrorKind::Setting, message)
        })?;
        let parsed = if self.provider == Provider::Ollama && given.is_none() {
            ollama_host(base)
        } else {
            Url::parse(base).ok()
        };
        // The value is not quoted, since it may hold a password or be a misplaced key.
        let mut url = parsed.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
            let message = format!(
                "the base URL ({name} or `base_url`) is not an http or https URL; \
                 write it as in `http://localhost:8080/v1`"
            );
            Error::new(ErrorKind::Setting, message)
        })?;
        url.set_path(&self.path(url.path().trim_end_matches('/'), model));
        Ok(url)
    }

    fn path(&self, base: &str, model: &str) -> String {
        match self.dialect {
            Dialect::Chat => match base.trim_end_matches("/chat/completions") {
                root if self.provider == Provider::Azure && !root.contains("/openai/") => {
                    format!(
                        "{}/openai/v1/chat/completions",
                        root.trim_end_matches("/v1").trim_end_matches("/openai")
                    )
                }
                "" if self.is_local() => "/v1/chat/completions".to_owned(),
                root => format!("{root}/chat/completions"),
            },
            Dialect::Responses => format!("{}/responses", base.trim_end_matches("/responses")),
            Dialect::Anthropic => {
                format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1"))
            }
            Dialect::Gemini => {
                let versioned = ["/v1", "/v1beta", "/v1alpha"].iter().any(|version| base.ends_with(version));
                let version = if versioned { "" } else { "/v1beta" };
                format!("{base}{version}/models/{}:generateContent", model.trim_start_matches("models/"))
            }
        }
    }

    /// The given key, or the first of this provider's own variables that is set.
    pub(super) fn credential(&self, given: Option<&str>) -> Result<Credential, Error> {
        if given.is_none() {
            for &(name, header) in self.keys {
                if let Some(key) = variable(name)? {
                    return Ok(Credential { key: Some(key), variable: name, header });
                }
            }
        }
        let key = given.map(str::trim).filter(|key| !key.is_empty()).map(str::to_owned);
        Ok(Credential { key, variable: self.key.0, header: self.key.1 })
    }

    pub(super) fn headers(
        &self,
        model: &str,
        url: &Url,
        credential: &Credential,
    ) -> Result<HeaderMap, Error> {
        let Credential { key, variable, header } = credential;
        let mut headers = HeaderMap::new();
        if self.dialect == Dialect::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(super::anthropic::VERSION));
        }
        let Some(key) = key else {
            let default_url = self.default_url.and_then(|default| Url::parse(default).ok());
            if self.is_local() || default_url.is_none_or(|default| default.host_str() != url.host_str()) {
                return Ok(headers);
            }
            let message = format!(
                "calling `{}:{model}` needs a key; set {variable}, or point {} at a server of your own",
                self.provider.prefix(),
                self.url_variable
            );
            return Err(Error::new(ErrorKind::Provider, message));
        };
        let scheme = if *header == BEARER { "Bearer " } else { "" };
        let mut value = HeaderValue::try_from(format!("{scheme}{key}")).map_err(|_| {
            let message = format!(
                "the key ({variable} or `api_key`) holds a line break or a control character; set it again"
            );
            Error::new(ErrorKind::Setting, message)
        })?;
        value.set_sensitive(true);
        headers.insert(HeaderName::from_static(header), value);
        Ok(headers)
    }

    fn is_local(&self) -> bool {
        matches!(self.provider, Provider::Ollama | Provider::Vllm | Provider::LlamaCpp)
    }
}

/// What the variables say of a provider, with nothing that could be a secret.
#[cfg(feature = "cli")]
pub(crate) struct Access {
    /// The one that holds the key.
    pub key_variable: Option<&'static str>,
    pub url_variable: &'static str,
    /// The scheme, the host and the port.
    pub origin: String,
}

#[cfg(feature = "cli")]
impl Access {
    /// `None` if none of the provider's variables is set.
    pub fn if_set(provider: Provider) -> Result<Option<Self>, Error> {
        let profile = Profile::of(provider);
        let credential = profile.credential(None)?;
        if credential.key.is_none() && variable(profile.url_variable)?.is_none() {
            return Ok(None);
        }
        let url = profile.url("MODEL", None)?;
        profile.headers("MODEL", &url, &credential)?;
        Ok(Some(Self {
            key_variable: credential.key.map(|_| credential.variable),
            url_variable: profile.url_variable,
            origin: url.origin().ascii_serialization(),
        }))
    }
}

/// `OLLAMA_HOST` is usually a bare host, a host and a port, or a port alone. Ollama ignores quotes around it.
fn ollama_host(value: &str) -> Option<Url> {
    let value = value.trim_matches(['"', '\'', ' ']);
    if value.contains("://") {
        return Url::parse(value).ok();
    }
    let (address, path) = value.split_once('/').unwrap_or((value, ""));
    let (host, port) = match address.rsplit_once(':') {
        _ if address.parse::<Ipv6Addr>().is_ok() => (&*format!("[{address}]"), OLLAMA_PORT),
        Some((host, port)) if !address.ends_with(']') => (host, port.parse().ok()?),
        _ => (address, OLLAMA_PORT),
    };
    let host = if host.is_empty() { "127.0.0.1" } else { host };
    Url::parse(&format!("http://{host}:{port}/{path}")).ok()
}

#[cfg(test)]
mod tests {
    use super::ollama_host;

    /// The addresses are those that Ollama's own clients make. No connection is made.
    #[test]
    fn ollama_host_is_read_as_ollama_reads_it() {
        for (value, address) in [
            ("localhost", "http://localhost:11434/"),
            (":5678", "http://127.0.0.1:5678/"),
            ("localhost:80/under", "http://localhost/under"),
            ("localhost/under", "http://localhost:11434/under"),
            ("\"http://localhost\"", "http://localhost/"),
            ("::1", "http://[::1]:11434/"),
            ("[::1]", "http://[::1]:11434/"),
            ("[::1]:5678", "http://[::1]:5678/"),
        ] {
            assert_eq!(ollama_host(value).unwrap().as_str(), address, "{value}");
        }
        assert_eq!(ollama_host("localhost:port"), None);
    }
}
