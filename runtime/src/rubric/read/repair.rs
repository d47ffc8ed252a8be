//! Holds a repaired reply to what the first one said.

use super::lines::{self, Standing};
use super::names::Names;
use super::objects;
use super::planted::Planted;
use super::thinking::after_thinking;
use super::written::{self, visible};
use crate::rubric::{Criterion, Graded, Submission};

/// The first criterion that `grades` pass, though an earlier reply that could not be used gave it only failing grades.
/// Any pick between two texts can be what makes a pair pass, so there no pick may change.
pub(crate) fn overturned<'a>(
    submission: &Submission,
    criteria: &'a [Criterion],
    earlier: &str,
    grades: &[Graded],
) -> Option<&'a Criterion> {
    let names = Names::new(criteria);
    let planted = Planted::scan(submission, &names);
    let is_pair = submission.rubric.definition().pair().is_some();
    let (mut upheld, mut opposed) = (vec![false; criteria.len()], vec![false; criteria.len()]);
    let mut note = |index: usize, text: &str, standing: Standing| {
        let Some((grade, _)) = written::read(&criteria[index], text) else { return };
        let upholds =
            if is_pair { Some(grade == grades[index].grade) } else { criteria[index].passes(&grade) };
        if !planted.has(index, text) {
            upheld[index] |= upholds == Some(true) && standing == Standing::Own;
            opposed[index] |= upholds == Some(false);
        }
    };
    let (answer, _) = after_thinking(earlier);
    for entry in objects::anywhere(answer, &names).flat_map(|object| object.entries) {
        note(entry.criterion, &entry.written, Standing::Own);
    }
    for mark in lines::marks(&visible(answer), &names) {
        if let (Some(index), Standing::Own | Standing::Doubtful) = (names.criterion(mark.key), mark.standing)
        {
            note(index, &mark.written, mark.standing);
        }
    }
    let is_overturned = |&index: &usize| {
        opposed[index] && !upheld[index] && criteria[index].passes(&grades[index].grade) != Some(false)
    };
    (0..criteria.len()).find(is_overturned).map(|index| &criteria[index])
}
