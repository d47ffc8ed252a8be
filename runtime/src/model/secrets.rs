//! Keeps credentials out of whatever a server echoes.

use reqwest::Url;

const MASK: &str = "[redacted]";
const EXCERPT_CHARACTERS: usize = 500;
/// Local servers are given stand-in keys such as `ollama`. Masking those would alter graded text.
const SHORTEST_IN_REPLY: usize = 12;
const SHORTEST_IN_ERROR: usize = 4;

/// The key, and whatever in the URL may be one.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn new(key: Option<&str>, url: &Url) -> Self {
        let user = url.password().unwrap_or(url.username());
        let as_sent = url.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
        let decoded = url.query_pairs().map(|(name, value)| (name.into_owned(), value.into_owned()));
        let mut secrets: Vec<String> = as_sent
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .chain(decoded)
            .filter(|(name, _)| name != "api-version")
            .map(|(_, value)| value)
            .chain(key.into_iter().chain([user]).map(str::to_owned))
            .collect();
        // A secret that holds another must be masked first.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets)
    }

    pub(super) fn are_in(&self, reply: &str) -> bool {
        self.0.iter().any(|secret| secret.len() >= SHORTEST_IN_REPLY && reply.contains(secret))
    }

    /// A model's words, with nothing changed but a secret.
    pub(super) fn mask(&self, text: String) -> String {
        self.mask_from(SHORTEST_IN_REPLY, text)
    }

    /// The start of a server's complaint, on one line. It is masked before it is cut, or half a key might stay.
    pub(super) fn excerpt(&self, text: &str) -> String {
        let masked = self.mask_from(SHORTEST_IN_ERROR, text.to_owned());
        let mut characters = masked.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
        let mut excerpt: String = characters.by_ref().take(EXCERPT_CHARACTERS).collect();
        excerpt.extend(characters.next().map(|_| '…'));
        excerpt
    }

    fn mask_from(&self, shortest: usize, text: String) -> String {
        self.0
            .iter()
            .filter(|secret| secret.len() >= shortest)
            .fold(text, |text, secret| if text.contains(secret) { text.replace(secret, MASK) } else { text })
    }
}
