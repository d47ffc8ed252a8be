//! The calls that a dry run would have made.

use std::collections::HashSet;

use super::Request;
use crate::store::Key;

#[derive(Default)]
pub(crate) struct Rehearsal {
    /// Whether the requests hold stand-ins, so that no reply can be at hand and equal ones will differ.
    pub stand_ins: bool,
    /// How many would be paid for.
    pub calls: u64,
    /// The length of their messages.
    pub characters: usize,
    /// The first request, with its model's name.
    pub first: Option<(String, Request)>,
    seen: HashSet<Key>,
}

impl Rehearsal {
    pub fn new(stand_ins: bool) -> Self {
        Self { stand_ins, ..Self::default() }
    }

    /// Counts a call, unless an earlier one with this key would answer it.
    pub(super) fn count(&mut self, key: Option<Key>, request: &Request) {
        if key.is_none_or(|key| self.seen.insert(key)) {
            self.calls += 1;
            self.characters +=
                request.messages.iter().map(|message| message.text.chars().count()).sum::<usize>();
        }
    }
}
