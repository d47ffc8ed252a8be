//! OpenAI's chat API, as OpenAI and compatible servers speak it.

mod body;
mod complaint;
mod completion;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};

use self::body::LengthField;
use self::complaint::Complaint;
use super::http::{Fault, Transport};
use super::secrets::Secrets;
use super::{CallError, Finish, Request, Response};
use crate::error::{Error, ErrorKind};
use crate::settings::variable;

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";
const DEFAULT_HOST: &str = "api.openai.com";

pub(super) struct OpenAi {
    model: String,
    transport: Transport,
    /// The error waits for a real call, since the cache answers without a key.
    headers: Result<HeaderMap, Error>,
    secrets: Secrets,
    length_field: LengthField,
}

impl OpenAi {
    pub(super) fn new(model: &str, base_url: Option<&str>, key: Option<&str>) -> Result<Self, Error> {
        let given_or = |given: Option<&str>, name| match given {
            Some(given) => Ok(Some(given.trim().to_owned())),
            None => variable(name),
        };
        let url = chat_url(given_or(base_url, "OPENAI_BASE_URL")?.as_deref().unwrap_or(DEFAULT_BASE_URL))?;
        let key = given_or(key, "OPENAI_API_KEY")?.filter(|key| !key.is_empty());
        let host = url.host_str().unwrap_or_default();
        Ok(Self {
            model: model.to_owned(),
            headers: headers(model, host, key.as_deref()),
            secrets: Secrets::new(key.as_deref(), &url),
            length_field: LengthField::for_host(host),
            transport: Transport::new(url),
        })
    }

    pub(super) fn endpoint(&self) -> &str {
        self.transport.endpoint()
    }

    pub(super) async fn complete(&self, request: &Request) -> Result<Response, Fault> {
        let body = body::encode(&self.model, request, self.length_field).map_err(CallError::Failed)?;
        let reply = self.transport.post(self.headers.clone()?, body).await?;
        let mut response = match completion::read(&reply, request.logprobs.is_some()) {
            Some(response) => response,
            None => Complaint::read(&reply).outcome(&reply, self)?,
        };
        let masked = self.secrets.mask(response.text.clone());
        if masked != response.text {
            // The tokens no longer line up with the text, and may hold parts of the secret.
            (response.text, response.forks) = (masked, response.forks.map(|_| Vec::new()));
        }
        if let Finish::Other(reason) = &mut response.finish {
            *reason = self.secrets.excerpt(reason);
        }
        Ok(response)
    }
}

fn chat_url(base: &str) -> Result<Url, Error> {
    // The value is not quoted, since it may hold a password or be a misplaced key.
    let mut url =
        Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
            let message = "the base URL (OPENAI_BASE_URL or `base_url`) is not an http or https URL; \
                       write it as in `http://localhost:8080/v1`";
            Error::new(ErrorKind::Setting, message)
        })?;
    let base_path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{base_path}/chat/completions"));
    Ok(url)
}

fn headers(model: &str, host: &str, key: Option<&str>) -> Result<HeaderMap, Error> {
    let Some(key) = key else {
        if host != DEFAULT_HOST {
            return Ok(HeaderMap::new());
        }
        let message = format!(
            "calling `openai:{model}` needs a key; set OPENAI_API_KEY, or point OPENAI_BASE_URL at a server of your own"
        );
        return Err(Error::new(ErrorKind::Provider, message));
    };
    let mut bearer = HeaderValue::try_from(format!("Bearer {key}")).map_err(|_| {
        let message =
            "the key (OPENAI_API_KEY or `api_key`) holds a line break or a control character; set it again";
        Error::new(ErrorKind::Setting, message)
    })?;
    bearer.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_host_needs_a_key() {
        assert!(headers("m", DEFAULT_HOST, None).unwrap_err().to_string().contains("set OPENAI_API_KEY"));
        assert!(headers("m", "localhost", None).unwrap().is_empty());
        assert!(!headers("m", "localhost", Some("two\nlines")).unwrap_err().to_string().contains("lines"));
    }

    #[test]
    fn the_cap_on_output_has_the_name_that_the_host_takes() {
        let body = body::encode("m", &Request::new("q").max_tokens(9), LengthField::for_host(DEFAULT_HOST));
        assert!(body.unwrap().ends_with(br#"}],"max_completion_tokens":9}"#));
    }

    #[test]
    fn the_endpoint_holds_no_credentials() {
        let api = OpenAi::new("m", Some("http://me:secret@localhost:81/v1/?key=secret"), Some("")).unwrap();
        assert_eq!(api.endpoint(), "http://localhost:81/v1/chat/completions");
    }
}
