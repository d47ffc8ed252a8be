//! What counts as passing in the table by tag.

use gradus_core::claim::{Claim, Comparison, Event, Measure, Statistic};

use super::values::{Worth, compares};
use super::{ClaimOutcome, ClaimResult, Gate};
use crate::rubric::{Criterion, Grade};

/// A longer scale is not compared grade by grade.
const MOST_GRADES: usize = 101;

pub(super) struct TagRule {
    pub share: Statistic,
    /// Whether the share is of the bad trials.
    is_reversed: bool,
    /// It completes "A trial passes here if". `None` if the trial must pass every criterion.
    pub words: Option<String>,
}

impl Gate {
    /// That of the claim which keeps the study from passing, so that another criterion cannot hide its failures.
    /// `None` if nothing says which trials are good.
    pub(super) fn tag_rule(&self, criteria: &[Criterion], results: &[ClaimResult]) -> Option<TagRule> {
        let ending_as = |wanted: ClaimOutcome| {
            let is_such = |claim: &&Claim| {
                results.iter().any(|it| it.claim == claim.text && it.outcome == wanted && !it.saw_no_drop())
            };
            self.claims.iter().filter(is_such).find_map(|claim| TagRule::of_claim(claim, criteria))
        };
        ending_as(ClaimOutcome::Refuted)
            .or_else(|| ending_as(ClaimOutcome::Inconclusive))
            .or_else(|| criteria.iter().any(Criterion::can_fail).then(TagRule::passing_everything))
            .or_else(|| self.claims.iter().find_map(|claim| TagRule::of_claim(claim, criteria)))
            .or_else(|| {
                (0..criteria.len()).find_map(|criterion| TagRule::reaching(None, criterion, criteria))
            })
    }
}

impl TagRule {
    fn passing_everything() -> Self {
        Self { share: Statistic::Share(Event::Passed), is_reversed: false, words: None }
    }

    fn passing(criterion: usize, criteria: &[Criterion]) -> Self {
        if criteria.iter().filter(|it| it.can_fail()).count() == 1 {
            return Self::passing_everything();
        }
        let words = Some(format!("it passes `{}`", criteria[criterion].name));
        Self { share: Statistic::Share(Event::Passes(criterion)), is_reversed: false, words }
    }

    /// Without a `least` grade, it takes the middle of the scale.
    fn reaching(least: Option<f64>, criterion: usize, criteria: &[Criterion]) -> Option<Self> {
        let range = criteria[criterion].scale.range()?;
        let least = least.unwrap_or(range.start().midpoint(*range.end()));
        Some(Self {
            share: Statistic::Share(Event::Grade(criterion, Comparison::AtLeast, Grade::Number(least))),
            is_reversed: false,
            words: Some(format!("its `{}` is {least} or more", criteria[criterion].name)),
        })
    }

    fn of_claim(claim: &Claim, criteria: &[Criterion]) -> Option<Self> {
        let statistic = claim.measure.statistic().filter(|_| !claim.measure.is_about_the_judge())?;
        let is_floor = claim.comparison.wants_high();
        match (statistic, statistic.event()) {
            (_, Some(Event::Passed)) if is_floor => Some(Self::passing_everything()),
            (Statistic::Mean(criterion), _) | (_, Some(Event::Passes(criterion)))
                if is_floor && criteria[*criterion].can_fail() =>
            {
                Some(Self::passing(*criterion, criteria))
            }
            (_, Some(Event::Grade(criterion, comparison, grade)))
                if is_the_pass_level(&criteria[*criterion], *comparison, grade, is_floor) =>
            {
                Some(Self::passing(*criterion, criteria))
            }
            (Statistic::Mean(criterion), _) if is_floor => {
                let least = matches!(claim.measure, Measure::Level(_)).then_some(claim.threshold);
                Self::reaching(least, *criterion, criteria)
            }
            (_, event) => {
                let counts = if is_floor { "counts" } else { "does not count" };
                Some(Self {
                    share: Statistic::Share(event?.clone()),
                    is_reversed: !is_floor,
                    words: Some(format!("it {counts} towards the share in `{}`", claim.text)),
                })
            }
        }
    }

    /// The position of the criterion, if the rule is to pass just that.
    pub fn sole_criterion(&self) -> Option<usize> {
        match self.share {
            Statistic::Share(Event::Passes(criterion)) if !self.is_reversed => Some(criterion),
            _ => None,
        }
    }

    /// From the worths in `share`, those in which 1 is a pass.
    pub fn as_passes(&self, mut worths: Vec<Worth>) -> Vec<Worth> {
        for worth in worths.iter_mut().filter(|_| self.is_reversed) {
            if let Worth::Known(value) = worth {
                *value = 1.0 - *value;
            }
        }
        worths
    }
}

/// Whether the grades that stand so to `other` are just those that pass, or under a ceiling those that fail.
fn is_the_pass_level(criterion: &Criterion, comparison: Comparison, other: &Grade, is_floor: bool) -> bool {
    let agrees = |grade: &Grade| {
        compares(criterion, grade, comparison, other)
            == criterion.passes(grade).map(|passes| passes == is_floor)
    };
    criterion.can_fail()
        && criterion.scale.grades(MOST_GRADES).is_some_and(|grades| grades.iter().all(agrees))
}
