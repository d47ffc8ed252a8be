//! Notices a system that calls a model without its trial, where no cap, recording or count can see the call.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Weak};

use super::Scope;
use super::outage::Outages;
use super::scope::State;

/// The name of the threads that run systems, and the tasks that systems spawn.
pub(crate) const SYSTEM_THREADS: &str = "gradus";

/// The calls on those threads that no trial is known to have made, as by a `static` client in a spawned task. Any trial
/// under way may have hidden the failure of one, so it is an outage in them all.
pub(super) static OWNERLESS: LazyLock<Outages> = LazyLock::new(Outages::default);

thread_local! {
    /// The scope of the system that runs on this thread.
    static WATCHING: RefCell<Weak<State>> = const { RefCell::new(Weak::new()) };
}

/// Restores what the thread was watching.
pub(super) struct Watch(Weak<State>);

impl Watch {
    /// Until it is dropped, a call on this thread that goes round `scope` is noted.
    pub fn over(scope: &Scope) -> Self {
        Self(WATCHING.replace(Arc::downgrade(&scope.0)))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHING.set(std::mem::take(&mut self.0));
    }
}

/// The trial in which a client was made or cloned, so that it is still watched in a task that the system spawns.
pub(super) struct HomeTrial(Weak<State>);

impl HomeTrial {
    pub fn here() -> Self {
        Self(WATCHING.try_with(|watching| watching.borrow().clone()).unwrap_or_default())
    }

    /// The trial on whose behalf the client calls now.
    pub fn scope(&self) -> Option<Scope> {
        Self::here().0.upgrade().or_else(|| self.0.upgrade()).map(Scope)
    }
}

impl Clone for HomeTrial {
    fn clone(&self) -> Self {
        let here = Self::here();
        if here.0.strong_count() > 0 { here } else { Self(self.0.clone()) }
    }
}
