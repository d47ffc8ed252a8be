//! Which cases have a critical item. That must be known of a case on which the system fails, or which does not run.
//!
//! Only `grade` knows a case's checklist, and it needs an output, so it is given a blank one.

use super::builder::Definition;
use super::cases::LoadedCases;
use super::media::blank_output;
use super::subject::Output;
use crate::rubric::Submission;
use crate::run::tried;

impl<C, O: Output> Definition<C, O> {
    /// A case about which `grade` says nothing is left as one that may have a critical item.
    pub(super) fn note_critical_items(&self, loaded: &mut LoadedCases<C>) {
        let with_checklists =
            || self.submitters.iter().filter(|it| it.rubric.inputs().iter().any(|input| input.checklist));
        if with_checklists().next().is_none() {
            return;
        }
        loaded.cases.iter_mut().for_each(|case| case.may_have_critical_items = true);
        let Some(Some(output)) = tried(blank_output::<O>) else { return };
        let lacks_them = |case: &C| {
            with_checklists().all(|submitter| {
                let material = (submitter.submit)(case, &output);
                material.is_ok_and(|material| material.submissions().iter().all(has_only_plain_items))
            })
        };
        for (position, case) in loaded.cases.iter_mut().enumerate() {
            let Some(value) = loaded.values.peek(position) else { continue };
            case.may_have_critical_items = tried(|| lacks_them(&value)) != Some(true);
        }
    }
}

/// An empty checklist may be one that is made from the output, and so shows nothing.
fn has_only_plain_items(Submission { rubric, values }: &Submission) -> bool {
    let mut checklists = rubric.inputs().iter().zip(values).filter(|(input, _)| input.checklist);
    checklists.all(|(_, items)| !items.texts().is_empty() && !items.has_critical_item())
}
