//! The user's `system` and `grade`, with their types erased for the engine.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind};
use crate::rubric::{Rubric, Submission};
use crate::run::{Configuration, Produce, Produced, SystemError, Trial, caught, supervised};

/// What a system can return: anything that can be saved with a run and read back, so that it can be regraded.
#[diagnostic::on_unimplemented(
    message = "a system's output must be saved with its run, and `{Self}` cannot be",
    note = "return a `String`, or put `#[derive(serde::Serialize, serde::Deserialize)]` on your type"
)]
pub trait Output: Serialize + DeserializeOwned + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + 'static> Output for T {}

pub(super) type System<C, O> = Box<
    dyn for<'a> Fn(&'a C, &'a Configuration, &'a Trial) -> LocalBoxFuture<'a, Result<O, SystemError>>
        + Send
        + Sync,
>;

type Submit<C, O> = Box<dyn Fn(&C, &O) -> Result<Submission, Error> + Send + Sync>;

/// A rubric, and how a case and an output fill it in.
pub(super) struct Grader<C, O> {
    pub rubric: Rubric,
    pub submit: Submit<C, O>,
}

/// Where the text under judgment comes from.
pub(super) enum Source<C, O> {
    /// It is in the cases, and this gives the empty output that stands in.
    Cases(fn() -> O),
    System(System<C, O>),
}

pub(super) struct Subject<C, O> {
    pub cases: Vec<C>,
    pub configurations: Vec<Configuration>,
    pub source: Source<C, O>,
    pub graders: Vec<Grader<C, O>>,
}

impl<C: Send + Sync + 'static, O: Output> Subject<C, O> {
    pub fn into_produce(self, timeout: Duration) -> Produce {
        let subject = Arc::new(self);
        Box::new(move |case, configuration, trial| {
            let subject = Arc::clone(&subject);
            if let Source::Cases(nothing) = subject.source {
                let produced =
                    caught(|| subject.submissions(case, &nothing())).map(|submissions| (None, submissions));
                return std::future::ready(gathered(produced)).boxed();
            }
            let work = move || async move {
                let output = subject.output(case, configuration, &trial).await?;
                let saved = serde_json::to_string(&output).map_err(SystemError::from)?;
                Ok((Some(saved), subject.submissions(case, &output)))
            };
            async move { gathered(supervised(timeout, work).await?) }.boxed()
        })
    }

    async fn output(&self, case: usize, configuration: usize, trial: &Trial) -> Result<O, SystemError> {
        match &self.source {
            Source::Cases(nothing) => Ok(nothing()),
            Source::System(system) => {
                system(&self.cases[case], &self.configurations[configuration], trial).await
            }
        }
    }

    pub fn submissions(&self, case: usize, output: &O) -> Result<Vec<Submission>, Error> {
        let submit = |Grader { rubric, submit }: &Grader<C, O>| match submit(&self.cases[case], output)? {
            submission if submission.rubric == *rubric => Ok(submission),
            other => Err(Error::new(
                ErrorKind::Definition,
                format!(
                    "`grade` was given the rubric `{}` but filled in `{}`; use one rubric for both",
                    rubric.name(),
                    other.rubric.name()
                ),
            )),
        };
        self.graders.iter().map(submit).collect()
    }
}

type Submitted = (Option<String>, Result<Vec<Submission>, Error>);

/// Lifts an error in `grade`, which stops the run, above a failure of the system, which does not.
fn gathered<F>(outcome: Result<Submitted, F>) -> Result<Result<Produced, F>, Error> {
    match outcome {
        Ok((output, submissions)) => Ok(Ok(Produced { output, submissions: submissions? })),
        Err(failure) => Ok(Err(failure)),
    }
}
