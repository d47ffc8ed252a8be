//! Keeps count of what a run did with the marks, and says when they can no longer be believed.

use std::collections::{BTreeSet, HashMap};

use super::uses::{Use, UsedMark, Uses};
use super::{Answer, Marking, Marks};
use crate::error::Error;
use crate::judge::Fingerprint;

/// With this many tries at 95%, a claim that is just false has more than one chance in five.
const WEARING_JUDGES: usize = 5;

impl Uses {
    /// Notes that these judges were scored on the marks, under the rubrics of this hash.
    pub fn note_run(
        &mut self,
        marking: &mut Marking,
        judges: &[Fingerprint],
        rubric: &str,
    ) -> Result<(), Error> {
        let Some(held_out) = &mut marking.held_out else {
            let listed = if marking.disagreements.is_empty() { &[][..] } else { &marking.judged };
            return self.note(Use::Listed { rubric: rubric.to_owned() }, listed);
        };
        let mut written = self.note(Use::Tuning, &held_out.tuning);
        for judge in judges {
            written = written.and(self.note(Use::Scored { judge: judge.to_string() }, &marking.judged));
        }
        held_out.judges = self.count(|kind| matches!(kind, Use::Scored { .. }), &marking.judged);
        written
    }

    /// How many answers that claims have rested on are gone from these marks or have lost a mark, and how many tuning
    /// ones are gone. Which marks people delete or change is not random. `retired` are those that a calibration has
    /// made tuning marks.
    pub fn vanished(&self, marks: &Marks, retired: &BTreeSet<String>) -> [usize; 2] {
        let answers: HashMap<&str, &Answer> = marks.answers.iter().map(|it| (it.item.as_str(), it)).collect();
        let answer = |item: &str| answers.get(marks.joined.get(item).map_or(item, String::as_str)).copied();
        let stands = |kind: &Use, item: &str, then: &BTreeSet<UsedMark>| {
            answer(item).is_some_and(|answer| {
                let is_withdrawn = answer.tuning && *kind != Use::Counted;
                retired.contains(item) || (!is_withdrawn && has_marks(answer, then))
            })
        };
        let lost = self.bound().filter(|(kind, item, then)| !stands(kind, item, then));
        let claimed: BTreeSet<&str> = lost.map(|(_, item, _)| item).collect();
        let tuning = self.items(|kind| *kind == Use::Tuning).into_iter().filter(|it| answer(it).is_none());
        [claimed.len(), tuning.count()]
    }

    /// Why the marks may flatter a judge with the rubrics of this hash. `is_claimed` if a claim rests on them.
    pub fn warnings(
        &self,
        marking: &Marking,
        rubric: &str,
        is_claimed: bool,
        confidence: f64,
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        let read = self.items(|kind| match kind {
            Use::Listed { rubric: then } => then != rubric,
            Use::Tuning => true,
            Use::Counted | Use::Scored { .. } => false,
        });
        let read = marking.judged.iter().filter(|judged| read.contains(judged.answer.item.as_str())).count();
        if is_claimed && read > 0 {
            let repair = match marking.held_out {
                Some(_) => "mark fresh answers",
                None => "mark fresh answers, and hold some out with `marks: Marks::file(…).hold_out(0.5)`",
            };
            warnings.push(format!(
                "the claims rest on {read} marked answers whose disagreements were listed under another rubric. \
                 If the rubric was edited with them in view, they flatter the judge; {repair}"
            ));
        }
        let Some(held_out) = &marking.held_out else { return warnings };
        if held_out.judges >= WEARING_JUDGES {
            let chance = 100.0 * (1.0 - confidence.powf(held_out.judges as f64));
            warnings.push(format!(
                "the held-out marks are wearing out: {} different judges have been scored on them (see {}), so a claim \
                 that is just false has had up to a {chance:.0}% chance to be shown; mark more fresh answers than there are now",
                held_out.judges,
                self.folder().display()
            ));
        }
        let has_twin = held_out.has_twin();
        let twins = marking.judged.iter().filter(|judged| has_twin(&judged.answer)).count();
        if twins > 0 {
            warnings.push(format!(
                "{twins} held-out answers have the same texts as a tuning answer of another case; give such cases one `cluster`"
            ));
        }
        warnings
    }
}

/// Whether the answer still has those of these marks whose criteria are still asked.
fn has_marks(answer: &Answer, then: &BTreeSet<UsedMark>) -> bool {
    let is_asked = |mark: &UsedMark| {
        answer.submissions.iter().flat_map(|it| it.rubric.criteria()).any(|it| it.name == mark.criterion)
    };
    !then.difference(&UsedMark::all_of(answer)).any(is_asked)
}
