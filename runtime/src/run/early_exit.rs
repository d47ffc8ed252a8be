//! Turns `process::exit` inside a study into a failure, since `cargo test` takes an exit code of 0 for a pass.
//!
//! The C library's `exit` destroys the calling thread's locals, which is the only sign of it that safe code can see.

use std::cell::Cell;
use std::io::{self, Write};

const MESSAGE: &str = "\ngradus: `process::exit` was called while a study was running, so the study has no result; \
                       return an error from that code instead\n";

struct Tripwire(Cell<bool>);

thread_local! {
    static TRIPWIRE: Tripwire = const { Tripwire(Cell::new(false)) };
}

impl Drop for Tripwire {
    fn drop(&mut self) {
        if self.0.get() {
            _ = io::stderr().write_all(MESSAGE.as_bytes());
            std::process::abort();
        }
    }
}

/// On this thread, until [`allow`], which must be called before the thread ends.
pub(super) fn forbid() {
    _ = TRIPWIRE.try_with(|tripwire| tripwire.0.set(true));
}

pub(super) fn allow() {
    _ = TRIPWIRE.try_with(|tripwire| tripwire.0.set(false));
}

pub(super) fn forbidden_during<T>(work: impl FnOnce() -> T) -> T {
    struct Restorer(bool);
    impl Drop for Restorer {
        fn drop(&mut self) {
            _ = TRIPWIRE.try_with(|tripwire| tripwire.0.set(self.0));
        }
    }
    let _even_after_a_panic =
        Restorer(TRIPWIRE.try_with(|tripwire| tripwire.0.replace(true)).unwrap_or(false));
    work()
}

/// For a future that the user's own runtime polls, on any of its threads.
pub(crate) fn forbidding_exit<F: Future>(future: F) -> impl Future<Output = F::Output> {
    let mut future = Box::pin(future);
    std::future::poll_fn(move |context| forbidden_during(|| future.as_mut().poll(context)))
}
