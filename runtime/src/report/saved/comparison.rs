//! The grades that moved, as they are saved, with the old and the new text of those that flipped.

use serde::{Deserialize, Serialize};

use super::MOST_LISTED;
use crate::gate::{Comparison, Earlier, Move};
use crate::report::comparison::{fell, heading};
use crate::report::evidence::output;
use crate::run::{Run, Score, TrialRecord, pairs};

/// How many flips keep their texts.
const MOST_SIDES: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Compared {
    pub with: Earlier,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub edited: Vec<String>,
    pub moved: usize,
    pub down: usize,
    pub flipped: usize,
    pub moves: Vec<Moved>,
    pub sentence: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Moved {
    pub case: String,
    pub configuration: String,
    pub criterion: String,
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub flipped: bool,
    pub shift: Option<f64>,
    pub old: Option<Side>,
    pub new: Option<Side>,
}

/// The repeat that shows a flip best.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Side {
    pub text: String,
    pub explanation: String,
}

impl Compared {
    pub fn of(comparison: &Comparison, run: &Run) -> Self {
        let Comparison { with, added, removed, edited, moves } = comparison.clone_first(MOST_LISTED);
        let unseen = |Move { case, configuration, criterion, before, after, flipped, shift }| Moved {
            case,
            configuration,
            criterion,
            before,
            after,
            flipped,
            shift,
            old: None,
            new: None,
        };
        let count = |keep: fn(&&Move) -> bool| comparison.moves.iter().filter(keep).count();
        let mut compared = Self {
            with,
            added,
            removed,
            edited,
            moved: comparison.moves.len(),
            down: count(|moved| fell(moved)),
            flipped: count(|moved| moved.flipped),
            moves: moves.into_iter().map(unseen).collect(),
            sentence: heading(comparison),
        };
        for moved in compared.moves.iter_mut().take(MOST_SIDES).filter(|moved| moved.flipped) {
            let (old, new) = configurations(&compared.with, &moved.configuration, run);
            moved.old = old.and_then(|old| moved.side(run, old, Age::Old));
            moved.new = new.and_then(|new| moved.side(run, new, Age::New));
        }
        compared
    }

    /// Whether the accepted run would add to it.
    pub fn lacks_baseline_texts(&self) -> bool {
        self.with == Earlier::Baseline && self.flipped > 0
    }

    /// A baseline holds only grades, so its texts come from the run that was accepted.
    pub fn add_baseline_texts(&mut self, accepted: &Run) {
        for moved in self.moves.iter_mut().filter(|moved| moved.new.is_some()) {
            let (_, old) = configurations(&self.with, &moved.configuration, accepted);
            moved.old = old.and_then(|old| moved.side(accepted, old, Age::Old));
        }
    }
}

impl Comparison {
    fn clone_first(&self, moves: usize) -> Self {
        Self {
            with: self.with.clone(),
            added: self.added.clone(),
            removed: self.removed.clone(),
            edited: self.edited.clone(),
            moves: self.moves.iter().take(moves).cloned().collect(),
        }
    }
}

/// The positions in `run` of a move's old configuration, if it is there, and of its new one.
fn configurations(with: &Earlier, label: &str, run: &Run) -> (Option<usize>, Option<usize>) {
    let Earlier::Level { factor, from, to } = with else {
        return (None, run.configurations.iter().position(|known| known.to_string() == label));
    };
    let find = || {
        let factor = run.factors.iter().position(|known| known.name == *factor)?;
        let level = |label| run.factors[factor].levels.iter().position(|known| known == label);
        pairs(&run.configurations, factor, level(from)?, level(to)?)
            .find(|(_, new)| run.configurations[*new].label_without(Some(factor)) == label)
    };
    find().unzip()
}

#[derive(Clone, Copy, PartialEq)]
enum Age {
    Old,
    New,
}

impl Moved {
    pub fn fell(&self) -> bool {
        self.shift.is_some_and(|shift| shift < 0.0)
    }

    /// `None` unless `run` has the very grades that the move names.
    fn side(&self, run: &Run, configuration: usize, age: Age) -> Option<Side> {
        let index = run.criterion(&self.criterion)?;
        let criterion = &run.criteria[index];
        let case = run.cases.iter().position(|case| case.id == self.case)?;
        let trials: Vec<_> = run.records_of(case, configuration).map(std::borrow::Cow::into_owned).collect();
        let names = if age == Age::Old { &self.before } else { &self.after };
        let grade = |trial| TrialRecord::score(trial, index).and_then(Score::grade);
        let is_named = |(trial, name): (_, &String)| match grade(trial) {
            Some(grade) => criterion.scale.name(grade) == *name,
            None => true,
        };
        if trials.len() != names.len() || !trials.iter().zip(names).all(is_named) {
            return None;
        }
        let should_pass = self.fell() == (age == Age::Old);
        let passes = |trial| grade(trial).and_then(|grade| criterion.passes(grade)) == Some(true);
        let trial = trials.iter().find(|trial| passes(trial) == should_pass).or(trials.first())?;
        let texts: Vec<&str> = run.graded_texts(trial).collect();
        Some(Side {
            text: if texts.is_empty() { output(trial).unwrap_or_default() } else { texts.join("\n\n") },
            explanation: match trial.score(index)? {
                Score::Graded(graded) => graded.explanation.clone(),
                Score::Unscored(unscored) => unscored.to_string(),
                Score::SystemFailed(failure) => format!("the system {}: {}", failure.kind, failure.message),
            },
        })
    }
}
