//! What a check makes of one answer.

use crate::rubric::Grade;

/// A check's grade with the reason for it, or the reason that it has none.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Checked {
    pub(crate) decision: Decision,
    pub(crate) explanation: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Decision {
    Grade(Grade),
    /// Code cannot tell. A cascade asks the judge; elsewhere it is unscored.
    Undecided,
    /// The check could not be made. It is unscored, in a cascade too.
    Broken,
}

impl From<bool> for Checked {
    fn from(holds: bool) -> Self {
        Self { decision: Decision::Grade(holds.into()), explanation: String::new() }
    }
}
