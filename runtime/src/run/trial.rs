//! What a system is handed in each trial.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SystemError;
use crate::error::Error;
use crate::judge::{IntoJudge, Judge};
use crate::model::{Client, IntoClient, Scope};

/// One run of the system on one case. Calls made through it are cached, recorded and counted.
#[derive(Clone)]
pub struct Trial {
    pub(super) scope: Scope,
    pub(super) label: String,
    pub(super) repeat: u32,
}

impl Trial {
    /// A client for a name such as `openai:MODEL`, or for any model, whose calls belong to this trial.
    pub fn model(&self, model: impl IntoClient) -> Result<Client, Error> {
        self.scope.client(model)
    }

    /// A judge for the system's own use, such as steering a loop. Its calls belong to this trial, and count as the system's.
    pub fn judge(&self, judge: impl IntoJudge) -> Result<Judge, Error> {
        judge.into_judge().map(|judge| judge.within(&self.scope)).inspect_err(|error| self.scope.stop(error))
    }

    /// Caches and records what `call` gives, for a system that uses its own SDK.
    ///
    /// `call` does not run when `key` has been seen for this case, configuration and repeat. So `key` must hold
    /// everything that decides the result: the model, the whole prompt and the settings. Keep your own logic
    /// outside `call`, or a change to it will be judged on the old result.
    pub async fn record<T, E>(
        &self,
        key: impl Serialize,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, SystemError>
    where
        T: Serialize + DeserializeOwned,
        E: Into<SystemError>,
    {
        self.scope.record(&self.label, &key, call).await
    }

    /// Runs the system, and takes note of the calls that it makes without this trial.
    pub(crate) async fn watch<T>(
        &self,
        system: impl Future<Output = Result<T, SystemError>>,
    ) -> Result<T, SystemError> {
        self.scope.watch(&self.label, system).await
    }

    /// Which repeat this is, from 0.
    pub fn repeat(&self) -> u32 {
        self.repeat
    }
}

// A system may catch its own panics around a trial. What the trial shares is behind locks that outlive one.
impl std::panic::UnwindSafe for Trial {}
impl std::panic::RefUnwindSafe for Trial {}

impl std::fmt::Debug for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trial")
            .field("label", &self.label)
            .field("repeat", &self.repeat)
            .finish_non_exhaustive()
    }
}
