//! Ties cases, a system, a judge and claims together, and runs them as a test.

mod builder;
mod cases;
mod harness;
mod prepare;
mod subject;

pub use builder::Study;
pub use cases::{Cases, IntoCases};
pub use harness::test;
pub use subject::Output;

use crate::error::{Error, ErrorKind};
use crate::gate::Results;
use crate::model::Recorder;
use crate::report::{Console, test_command};
use crate::run::execute;
use crate::settings::Mode;
use prepare::Prepared;

impl<C: Send + Sync + 'static, O: Output> Study<C, O> {
    /// Runs every trial and judges the claims. It needs a tokio runtime.
    ///
    /// An error means that the study could not run. A study that ran and failed is `Ok`: ask
    /// [`Results::passed`]. Progress and early warnings go to standard error.
    pub async fn run(self) -> Result<Results, Error> {
        if tokio::runtime::Handle::try_current().is_err() {
            let message = "a study needs a tokio runtime; use `#[tokio::test]` or `#[tokio::main]`";
            return Err(Error::new(ErrorKind::Setting, message));
        }
        run(self.prepare()?).await
    }
}

async fn run(Prepared { plan, gate, settings, files }: Prepared) -> Result<Results, Error> {
    let recorder = Recorder::open(settings.mode, &files.store, &files.recording)?;
    let mut console = Console::new(&plan.study);
    for warning in gate.forecast(&plan.cases, &plan.criteria()) {
        console.warn(&warning);
    }
    let record = format!("GRADUS_MODE=record {}", test_command(&plan.study));
    let run =
        execute(plan, recorder, |progress| console.progress(progress)).await.map_err(|error| match error
            .kind()
        {
            ErrorKind::ReplayMiss => {
                Error::new(error.kind(), format!("{error} Run `{record}` and commit the recording."))
            }
            _ => error,
        })?;
    let mut results = gate.judge(run);
    if let (Mode::Record, failed @ 1..) = (settings.mode, results.run.sources.failed) {
        results.warnings.push(format!(
            "{failed} calls failed, so this recording cannot be replayed; run `{record}` again"
        ));
    }
    Ok(results)
}
