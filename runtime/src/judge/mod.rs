//! A model that grades.

mod fingerprint;
mod judgment;
mod rate;

use std::time::Duration;

pub use fingerprint::Fingerprint;
pub use judgment::Judgment;
pub use rate::{Ask, Rating};

use crate::error::Error;
use crate::model::{Client, IntoClient, Scope};
use crate::rubric::{Cause, Gradable, Unscored, Verdict};

/// A model that grades texts by rubrics. On its own it writes no files.
///
/// Clones share connections and the bound on concurrency. Calls need a tokio runtime.
#[derive(Clone, Debug)]
pub struct Judge {
    pub(crate) client: Client,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    seed: Option<u64>,
    structured_output: bool,
    repair: bool,
}

/// Why [`Judge::grade`] gave no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GradeError {
    /// This judgment has no grade. Others may succeed.
    #[error(transparent)]
    Unscored(#[from] Unscored),
    /// Every other judgment would fail too: a bad key, a spent quota, a replay miss.
    #[error(transparent)]
    Stopped(#[from] Error),
}

impl Judge {
    /// A judge from a name such as `openai:MODEL`, a [`Client`] or a [`Model`](crate::model::Model).
    pub fn new(model: impl IntoClient) -> Result<Self, Error> {
        let client = Client::new(model)?;
        Ok(Self {
            client,
            temperature: None,
            max_tokens: None,
            seed: None,
            structured_output: true,
            repair: true,
        })
    }

    /// The sampling temperature. The default is 0.
    #[must_use]
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Caps the length of a reply, reasoning included. By default the provider's own limit holds.
    #[must_use]
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// The sampling seed, for servers that take one.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Whether the server is sent the reply's JSON Schema. Turn it off for one that rejects schemas.
    #[must_use]
    pub fn structured_output(self, structured_output: bool) -> Self {
        Self { structured_output, ..self }
    }

    /// Whether a reply that cannot be read is asked for once more. It is by default.
    #[must_use]
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// See [`Client::timeout`].
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { client: self.client.timeout(timeout), ..self }
    }

    /// See [`Client::retries`].
    #[must_use]
    pub fn retries(self, retries: u32) -> Self {
        Self { client: self.client.retries(retries), ..self }
    }

    /// See [`Client::concurrency`].
    #[must_use]
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { client: self.client.concurrency(concurrency), ..self }
    }

    /// The model's name.
    pub fn name(&self) -> &str {
        self.client.name()
    }

    /// Grades one set of inputs.
    pub fn grade<G: Gradable>(
        &self,
        inputs: G,
    ) -> impl Future<Output = Result<G::Verdict, GradeError>> + Send + use<G> {
        let (judge, submission) = (self.clone(), inputs.submission());
        let typed: fn(&Verdict) -> Option<G::Verdict> = G::typed;
        async move {
            let rubric = submission.rubric.clone();
            let verdict = judge.judge(submission).await?.into_verdict(rubric)?;
            typed(&verdict).ok_or_else(|| {
                Unscored::new(Cause::OffScale, "the verdict is for another rubric", verdict.raw()).into()
            })
        }
    }

    /// This judge, with every call going through `scope`.
    pub(crate) fn within(&self, scope: &Scope) -> Self {
        self.through(scope.bind(&self.client))
    }

    /// The same settings, through another client.
    pub(crate) fn through(&self, client: Client) -> Self {
        Self { client, ..self.clone() }
    }
}

/// What a study accepts as its judge: a [`Judge`], the result of making one, or anything that [`Judge::new`] takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a judge",
    note = "give a name such as \"openai:MODEL\", a `gradus::Judge`, or a model from `gradus::model`"
)]
pub trait IntoJudge {
    /// Makes the judge, or says what is wrong.
    fn into_judge(self) -> Result<Judge, Error>;
}

impl<M: IntoClient> IntoJudge for M {
    fn into_judge(self) -> Result<Judge, Error> {
        Judge::new(self)
    }
}

impl IntoJudge for Judge {
    fn into_judge(self) -> Result<Judge, Error> {
        Ok(self)
    }
}

impl IntoJudge for Result<Judge, Error> {
    fn into_judge(self) -> Result<Judge, Error> {
        self
    }
}
