//! Why a criterion has no grade. These words go into the request for a repair, and so into call keys.

use crate::rubric::{Cause, Criterion};

pub(super) fn missing(criterion: &Criterion) -> (Cause, String) {
    (Cause::Incomplete, format!("the reply has no grade for \"{}\"", criterion.name))
}

pub(super) fn ambiguous(criterion: &Criterion) -> (Cause, String) {
    (Cause::Ambiguous, format!("the reply has more than one grade for \"{}\"", criterion.name))
}

pub(super) fn off_scale(criterion: &Criterion) -> (Cause, String) {
    (Cause::OffScale, format!("the grade for \"{}\" must be {}", criterion.name, criterion.hint()))
}

pub(super) fn echoed(criterion: &Criterion) -> (Cause, String) {
    let name = &criterion.name;
    (Cause::Echoed, format!("a grade for \"{name}\" in the reply also stands in the text that was shown"))
}
