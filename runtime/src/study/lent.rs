//! Cases as trials borrow them. A large study's would fill memory, so each is dropped after its last trial, and those of
//! a large file wait on disk until their first.

use std::sync::{Arc, Mutex, PoisonError};

use crate::run::SystemError;
use crate::store::Kept;
use crate::table::Written;

pub(super) type Reread<C> = fn(Written) -> Result<C, String>;

pub(super) enum Held<C> {
    Value(Arc<C>),
    Record(Box<Kept<Written>>, Reread<C>),
}

pub(super) struct CaseValues<C>(pub Vec<Held<C>>);

pub(super) struct Lent<C>(Mutex<Vec<Option<Loan<C>>>>);

/// A case, and how many more times it will be needed.
type Loan<C> = (Held<C>, usize);

impl<C> Lent<C> {
    /// Each case can be lent this many `times`.
    pub fn new(cases: CaseValues<C>, times: usize) -> Self {
        Self(Mutex::new(cases.0.into_iter().map(|case| Some((case, times))).collect()))
    }

    pub fn lend(&self, position: usize) -> Result<Arc<C>, SystemError> {
        let slot = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner)[position];
        let (held, times) = slot.take().ok_or("the case was run more often than planned")?;
        let case = match held {
            Held::Value(case) => case,
            Held::Record(record, read) => Arc::new(read(record.peek().into_owned())?),
        };
        *slot = (times > 1).then(|| (Held::Value(Arc::clone(&case)), times - 1));
        Ok(case)
    }
}
