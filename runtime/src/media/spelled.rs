//! Media that was turned into text, by `json!` or `{:?}`, is only a hash. Whoever gets that text gets no file.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::Name;
use crate::error::{Error, ErrorKind};

/// What stands before the name, in each form.
const OPENINGS: [&str; 2] = ["gradus_media", "Media("];
/// With the quotes and spaces of JSON between the two.
const LONGEST_SPELLING: usize = 60;

/// The files that this process has spelled. A text that only looks like one is any other text.
static SPELLED: LazyLock<Mutex<HashSet<Name>>> = LazyLock::new(Mutex::default);

fn spelled() -> MutexGuard<'static, HashSet<Name>> {
    SPELLED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn note(name: Name) {
    spelled().insert(name);
}

/// `what` is the text, for the message.
pub(crate) fn refuse_spelled_media(what: &str, text: &str) -> Result<(), Error> {
    if spelled().is_empty() || !names_in(text).any(|name| spelled().contains(&name)) {
        return Ok(());
    }
    let message = format!(
        "{what} holds a `Media`, and can carry only text; send it with `Request::media` or in a `#[media]` input, or \
         encode its `bytes` yourself"
    );
    Err(Error::new(ErrorKind::Definition, message))
}

fn names_in(text: &str) -> impl Iterator<Item = Name> {
    let starts = OPENINGS.into_iter().flat_map(|opening| text.match_indices(opening));
    starts.filter_map(|(start, _)| {
        let spelling = &text[start..text.floor_char_boundary(start + LONGEST_SPELLING)];
        spelling.split(|it: char| !it.is_ascii_alphanumeric() && it != '.').find_map(Name::parse)
    })
}
