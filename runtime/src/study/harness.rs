//! Runs a study as a `#[test]`.

use super::{Output, Study};
use crate::gate::Outcome;
use crate::report::print;
use crate::run::block_on;

/// Runs the study, prints its report where test capture cannot hide it, and panics unless it passed.
#[track_caller]
pub fn test<C: Send + Sync + 'static, O: Output>(study: impl FnOnce() -> Study<C, O>) {
    // Built inside the runtime, since the user's expressions may need one.
    match block_on(async { study().run().await }).and_then(|outcome| outcome) {
        Ok(results) => {
            print(&format!("\n{results}"));
            // A shard has done its part, and the merge passes or fails the study.
            if results.outcome != Outcome::Shard {
                results.assert_passed();
            }
        }
        Err(error) => panic!("the study could not run: {error}"),
    }
}
