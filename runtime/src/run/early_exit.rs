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
    struct AllowedAgain;
    impl Drop for AllowedAgain {
        fn drop(&mut self) {
            allow();
        }
    }
    forbid();
    let _even_after_a_panic = AllowedAgain;
    work()
}
