//! Notices a system that calls a model without its trial, where no cap, recording or count can see the call.

use std::cell::RefCell;

use super::Scope;
use super::caller::Caller;

thread_local! {
/// The scope of the system that runs on this thread.
static WATCHING: RefCell<Option<Scope>> = const { RefCell::new(None) };
}

/// Restores what the thread was watching.
pub(crate) struct Watch(Option<Scope>);

impl Watch {
    /// Until it is dropped, a call on this thread that goes round `scope` is noted.
    pub(crate) fn over(scope: Option<Scope>) -> Self {
        Self(WATCHING.replace(scope))
    }

    pub(super) fn note_stray(caller: &Caller) {
        WATCHING.with_borrow(|scope| {
            if let Some(scope) = scope.as_ref().filter(|_| caller.endpoint().is_some()) {
                scope.note_stray(caller.name());
            }
        });
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHING.set(self.0.take());
    }
}
