//! Cases that are dropped after their last trial, since a large study's would fill memory.

use std::sync::{Arc, Mutex, PoisonError};

use crate::run::SystemError;

pub(super) struct Lent<C>(Mutex<Vec<Option<Loan<C>>>>);

/// A case, and how many more times it will be needed.
type Loan<C> = (Arc<C>, usize);

impl<C> Lent<C> {
    /// Each case can be lent this many `times`.
    pub fn new(cases: Vec<Arc<C>>, times: usize) -> Self {
        Self(Mutex::new(cases.into_iter().map(|case| Some((case, times))).collect()))
    }

    pub fn lend(&self, position: usize) -> Result<Arc<C>, SystemError> {
        let slot = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner)[position];
        let (case, times) = slot.take().ok_or("the case was run more often than planned")?;
        *slot = (times > 1).then(|| (Arc::clone(&case), times - 1));
        Ok(case)
    }
}
