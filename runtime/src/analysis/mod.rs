//! Which factor matters: mixed models of a study's grades, or of any table of ratings.
//!
//! A study with factors gets an [`Analysis`] of each criterion. For a table of your own, start from [`Ratings`].

mod advice;
mod file;
mod frontier;
mod grades;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;

pub use advice::Advice;
pub use frontier::Standing;

use crate::error::panic_message;
use crate::run::Run;
pub(crate) use crate::stats::mixed::ALPHA;
pub use crate::stats::mixed::{
    Basis, Coefficient, Columns, Component, Contrast, DefaultFit, Deviation, Diagnosis, Estimate, Family,
    Fit, FitOptions, Measure, Method, Prediction, Ratings, TermTest, Variation,
};
use grades::Grades;

/// What all of a study's models may take together: about twenty seconds of an unoptimised build.
const MOST_OPERATIONS: usize = 100_000_000;
/// Beyond this many configurations, even the comparison of averages can take minutes.
const MOST_CONFIGURATIONS: usize = 512;

/// What a study's factors do to one criterion. It decides no claim. `Display` says it in sentences.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The criterion's name.
    pub criterion: String,
    /// The trials that the judge gave no grade. They are left out.
    pub unscored: usize,
    /// The trials to which the criterion did not apply. They are left out.
    pub not_applicable: usize,
    /// The trials in which the system failed. They take the worst grade.
    pub system_failures: usize,
    /// The default model's fit, or why there is none. A binary grade is true where it passes.
    pub fit: Result<Fit, String>,
    /// Where the variation comes from, if the model can say.
    pub components: Vec<Component>,
    /// What more data would gain, if anything can be compared.
    pub advice: Option<Advice>,
    /// Each configuration that has a prediction, in the run's order.
    pub standings: Vec<Standing>,
}

/// An analysis of each criterion that is not nominal, if the run has configurations to compare.
pub(crate) fn analyse(run: &Run) -> Vec<Analysis> {
    let criteria = (0..run.criteria.len()).filter(|_| run.configurations.len() > 1);
    criteria
        .filter_map(|criterion| of_criterion(run, criterion, MOST_OPERATIONS / run.criteria.len()))
        .collect()
}

fn of_criterion(run: &Run, criterion: usize, most_operations: usize) -> Option<Analysis> {
    let grades = Grades::new(run, criterion)?;
    let unfitted = |reason: String| Analysis {
        criterion: run.criteria[criterion].name.clone(),
        unscored: grades.unscored,
        not_applicable: grades.not_applicable,
        system_failures: grades.system_failures,
        fit: Err(reason),
        components: Vec::new(),
        advice: None,
        standings: Vec::new(),
    };
    let fitted = guarded(|| {
        if grades.values.iter().all(Option::is_none) {
            return Err("no trial has a grade".to_owned());
        }
        if run.configurations.len() > MOST_CONFIGURATIONS {
            return Err(format!("more than {MOST_CONFIGURATIONS} configurations; use `Ratings::of_run`"));
        }
        let DefaultFit { fit, components } = (grades.table())
            .and_then(|(table, columns, options)| {
                table.fit_default(&columns, options.within(most_operations))
            })
            .map_err(|error| error.to_string())?;
        let advice = (fit.basis != Basis::Nothing).then(|| advice::of(&grades));
        let standings = frontier::standings(&grades, &fit);
        Ok(Analysis { fit: Ok(fit), components, advice, standings, ..unfitted(String::new()) })
    });
    Some(fitted.unwrap_or_else(unfitted))
}

/// The calls are paid for by now, so not even a bug in a fit may lose the run.
fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        Err(format!("the fit panicked, which is a bug in gradus: {}", panic_message(panic)))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_reason() {
        let reason = super::guarded::<()>(|| panic!("out of bounds")).unwrap_err();
        assert!(reason.ends_with("a bug in gradus: out of bounds"), "{reason}");
    }
}
