//! Knows which texts are credentials, and keeps them out of messages, replies and files.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, Mutex};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::leak::Leak;
use super::spelling::places;
use super::{Finish, Response, lock};
use crate::printable::safe;
use crate::sorting::Sorting;

pub(super) const MASK: &str = "[redacted]";
const EXCERPT_CHARACTERS: usize = 500;
/// Local servers are given stand-in keys such as `ollama`, which are ordinary words too.
const SHORTEST_IN_REPLY: usize = 12;
const SHORTEST_IN_ERROR: usize = 4;
const SHORTEST_RANDOM_RUN: usize = 20;
/// How the names of query parameters that carry a credential end.
const PARAMETERS: [&str; 11] = [
    "key",
    "token",
    "secret",
    "password",
    "passwd",
    "pwd",
    "auth",
    "authorization",
    "credential",
    "sig",
    "signature",
];
/// How the names of variables end that hold a credential, and of those that hold a provider's address.
const KEY_VARIABLES: [&str; 8] =
    ["API_KEY", "APIKEY", "ACCESS_KEY", "SECRET_KEY", "_SECRET", "_TOKEN", "_TOKEN_BEDROCK", "PASSWORD"];
const URL_VARIABLES: [&str; 3] = ["_BASE_URL", "_ENDPOINT", "OLLAMA_HOST"];

/// Those of the environment, and of every client in the process. A system's own SDK may use any of them.
static KNOWN: LazyLock<Mutex<Secrets>> = LazyLock::new(|| {
    let mut known = Secrets::default();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if KEY_VARIABLES.iter().any(|ending| name.ends_with(ending)) {
            known.learn(Secrets::new(Some(&value), None));
        } else if URL_VARIABLES.iter().any(|ending| name.ends_with(ending)) {
            known.learn(Secrets::new(None, Url::parse(&value).ok().as_ref()));
        }
    }
    Mutex::new(known)
});

/// A message with every known credential masked, and any that a URL in it carries.
pub(crate) fn mask(message: &str) -> String {
    let mut found = lock(&KNOWN).in_message(message);
    for place in urls(message) {
        let mut own = Secrets::default();
        own.learn(Secrets::new(None, Url::parse(&message[place.clone()]).ok().as_ref()));
        own.suspects.clear();
        let inside = own.in_message(&message[place.clone()]);
        found.extend(inside.into_iter().map(|inner| place.start + inner.start..place.start + inner.end));
    }
    replaced(message, found, MASK)
}

pub(crate) fn holds_credential(text: &str) -> bool {
    !lock(&KNOWN).in_reply(text).is_empty()
}

/// The start of a text, on one line and with every known credential masked.
pub(crate) fn excerpt(text: &str) -> String {
    Secrets::default().excerpt(&mask(text))
}

/// Whether a header or a variable of this name carries a credential.
pub(crate) fn is_credential_name(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "cookie" || PARAMETERS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a header or a variable of this name says where something is served.
pub(crate) fn is_address_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let last_word = name.rsplit(['_', '-']).next();
    matches!(last_word, Some("url" | "uri" | "endpoint" | "host" | "port"))
}

/// From now on it is masked in every message.
pub(crate) fn learn_credential(value: &str) {
    Secrets::new(Some(value), None).make_known();
}

/// A message as a recording may hold it: the same on every machine, and with no address.
pub(super) fn without_urls(message: &str) -> String {
    mask(&replaced(message, urls(message), "[URL]"))
}

pub(super) fn mask_known(response: &mut Response) {
    lock(&KNOWN).mask_reply(response);
}

#[derive(Clone, Default)]
pub(super) struct Secrets {
    credentials: BTreeSet<String>,
    /// Parts of a URL that may be credentials. They are masked in messages, where a mistake changes no result.
    suspects: BTreeSet<String>,
    /// Those of `credentials` that each header holds, by its name.
    headers: Vec<(Box<str>, Secrets)>,
}

impl Secrets {
    pub(super) fn new(key: Option<&str>, url: Option<&Url>) -> Self {
        let mut secrets = Self::default();
        secrets.add(key.unwrap_or_default().trim());
        let Some(url) = url else { return secrets };
        if let Some(password) = url.password().or(Some(url.username())).filter(|text| !text.is_empty()) {
            secrets.add(password);
            secrets.add_if_odd(url.username());
            let basic = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            secrets.credentials.insert(BASE64_STANDARD_NO_PAD.encode(decoded(&basic)));
        }
        for pair in url.query().unwrap_or_default().split('&') {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            let name = name.to_lowercase();
            if PARAMETERS.iter().any(|ending| name.ends_with(ending)) {
                secrets.add(value);
                secrets.add(&value.replace('+', " "));
            } else if name != "api-version" {
                secrets.add_if_odd(value);
            }
        }
        let segments: Vec<&str> = url.path().split('/').collect();
        for pair in segments.windows(2).filter(|pair| !matches!(pair[0], "models" | "deployments")) {
            secrets.add_if_odd(pair[1]);
        }
        secrets
    }

    /// From now on these are masked in every message, whichever client it comes from.
    pub(super) fn make_known(self) {
        lock(&KNOWN).learn(self);
    }

    /// A short word may be another client's stand-in for a key, and says nothing here.
    fn learn(&mut self, other: Self) {
        let is_telling =
            |text: &String| text.len() >= SHORTEST_IN_REPLY || (text.len() >= 6 && is_mixed(text));
        self.credentials.extend(other.credentials.into_iter().filter(is_telling));
        self.suspects.extend(other.suspects);
    }

    pub(super) fn add_header(&mut self, name: &str, value: &str) {
        let mut own = Self::default();
        own.add_parts(value);
        self.add_parts(value);
        self.headers.push((name.into(), own));
    }

    /// For a header's value, such as `Bearer KEY` or `id=KEY; theme=dark`.
    pub(super) fn add_parts(&mut self, value: &str) {
        self.add(value.trim());
        for part in value.split(';') {
            self.add(part.trim().split_once([' ', '=']).map_or(part, |(_, key)| key).trim());
        }
    }

    fn add(&mut self, credential: &str) {
        let plain = decoded(credential);
        if plain.len() >= SHORTEST_IN_REPLY {
            self.credentials.insert(BASE64_STANDARD_NO_PAD.encode(&plain));
        }
        self.credentials.extend([credential.to_owned(), plain]);
    }

    /// For a part of a URL that nothing names as a credential. Plain words, such as a team's name, are none.
    fn add_if_odd(&mut self, part: &str) {
        if part.len() < SHORTEST_IN_REPLY {
            return;
        }
        let gives_itself_away = |word: &str| {
            matches!(word.to_lowercase().as_str(), "sk" | "key" | "token" | "secret")
                || (word.len() >= SHORTEST_RANDOM_RUN && is_mixed(word))
        };
        if part.split(|character: char| !character.is_ascii_alphanumeric()).any(gives_itself_away) {
            self.add(part);
        } else if is_mixed(part) || part.len() >= SHORTEST_RANDOM_RUN && part.chars().all(char::is_alphabetic)
        {
            self.suspects.extend([part.to_owned(), decoded(part)]);
        }
    }

    fn in_reply(&self, text: &str) -> Vec<Range<usize>> {
        places(
            text,
            self.credentials.iter().map(String::as_str).filter(|word| word.len() >= SHORTEST_IN_REPLY),
        )
    }

    pub(super) fn are_in(&self, text: &str) -> bool {
        !self.in_reply(text).is_empty()
    }

    fn in_message(&self, text: &str) -> Vec<Range<usize>> {
        let all = self.credentials.iter().chain(&self.suspects).map(String::as_str);
        places(text, all.filter(|word| word.len() >= SHORTEST_IN_ERROR))
    }

    pub(super) fn mask_reply(&self, response: &mut Response) {
        let mask = |text: &mut String| {
            let found = self.in_reply(text);
            if found.is_empty() {
                return None;
            }
            let header = self.headers.iter().find(|(_, own)| own.are_in(text));
            *text = replaced(text, found, MASK);
            Some(header.map_or(Leak::Key, |(name, _)| Leak::Header(name.clone())))
        };
        if let Some(leak) = mask(&mut response.text) {
            response.masked = Some(leak);
            // The tokens no longer line up with the text, and may hold parts of the secret.
            if let Some(forks) = &mut response.forks {
                forks.clear();
            }
        }
        match &mut response.finish {
            Finish::Other(reason) => *reason = self.excerpt(reason),
            Finish::ToolCalls(calls) => {
                for call in calls {
                    for text in [&mut call.id, &mut call.name, &mut call.arguments] {
                        response.masked = mask(text).or(response.masked.take());
                    }
                }
            }
            _ => {}
        }
        response.version = response.version.as_deref().map(|version| self.excerpt_of_reply(version));
        if let Some(echo) = &mut response.echo {
            mask(&mut echo.json);
        }
    }

    /// The start of a server's complaint, on one line. It is masked before it is cut, or half a key might stay.
    pub(super) fn excerpt(&self, text: &str) -> String {
        first_line(&replaced(text, self.in_message(text), MASK))
    }

    /// A short key, or a model's name in the URL, is left alone.
    fn excerpt_of_reply(&self, text: &str) -> String {
        first_line(&replaced(text, self.in_reply(text), MASK))
    }
}

fn first_line(text: &str) -> String {
    let line = safe(text);
    match line.char_indices().nth(EXCERPT_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}

fn is_mixed(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit()) && text.contains(char::is_alphabetic)
}

fn decoded(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

/// Where the text has a URL, without the punctuation that may follow it.
fn urls(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    let ends_a_url = |character: char| character.is_whitespace() || "\"'`<>()".contains(character);
    for word in text.split_inclusive(ends_a_url) {
        if let Some(start) = word.find("http://").or_else(|| word.find("https://")) {
            let kept = word.trim_end_matches(ends_a_url).trim_end_matches(['.', ',', ';', ':']);
            found.push(at + start..at + kept.len());
        }
        at += word.len();
    }
    found
}

fn replaced(text: &str, mut places: Vec<Range<usize>>, stand_in: &str) -> String {
    places.order_by_key(|place| place.start);
    let (mut replaced, mut done) = (String::new(), 0);
    for place in places {
        if place.start >= done {
            replaced.extend([&text[done..place.start], stand_in]);
        }
        done = done.max(place.end);
    }
    replaced + &text[done..]
}
