//! People's grades, each kept with the exact text that was marked.

mod columns;
mod files;
mod joining;
mod read;
mod returned;
mod sample;
mod shown;
mod strata;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use joining::Dispute;
pub(crate) use returned::Form;
pub(crate) use sample::{Drawn, Sample, Samples};

use crate::rubric::{Grade, Submission, Value};

/// What stands under `rater`, or begins it, for a mark that settles raters who differ.
pub(crate) const ADJUDICATED: &str = "adjudicated";

/// The content of a marks file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    pub raters: Vec<String>,
    /// The answers that have at least one mark.
    pub answers: Vec<Answer>,
    /// The answers that have none yet.
    pub waiting: Vec<Unmarked>,
    /// For each answer that was listed without an item and joined a drawn one with its texts, that one's item.
    pub joined: BTreeMap<String, String>,
    pub disputes: Vec<Dispute>,
    /// The columns that mean nothing to gradus.
    pub unread: Vec<String>,
    /// What is doubtful in how the files were read.
    pub warnings: Vec<String>,
}

/// An answer that waits for its first mark.
#[derive(Clone, Debug)]
pub(crate) struct Unmarked {
    /// The `item` cell of its row.
    pub item: String,
    /// One for each rubric.
    pub submissions: Vec<Submission>,
}

/// One answer, and what people made of it.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub item: String,
    pub case: String,
    /// One for each rubric.
    pub submissions: Vec<Submission>,
    /// For each criterion, the marks by their rater's position. In a crowd, few raters mark any one answer.
    pub marks: Vec<BTreeMap<usize, Grade>>,
    /// For each criterion, the adjudicator's mark.
    pub adjudicated: Vec<Option<Grade>>,
    /// Whether the rubric was shaped with these marks in view, so that they would flatter it.
    pub tuning: bool,
    /// Its place among the file's answers, which is about the order in which they were marked.
    pub position: usize,
}

impl Answer {
    /// The adjudicated mark, if the raters differ. Where they agree it settles nothing, and one voice may not outvote them.
    pub fn settled(&self, criterion: usize) -> Option<&Grade> {
        let mut marks = self.marks[criterion].values();
        let first = marks.next();
        self.adjudicated[criterion].as_ref().filter(|_| marks.any(|mark| Some(mark) != first))
    }

    /// The marks that a grade is held against: the one that settles the raters, or else each of theirs.
    pub fn standing(&self, criterion: usize) -> Vec<&Grade> {
        self.settled(criterion).map_or_else(|| self.marks[criterion].values().collect(), |mark| vec![mark])
    }
}

/// What identifies an answer: its case and every text that the judge is shown. The `i` keeps a spreadsheet
/// from taking it for a number.
pub(crate) fn item<'a>(case: &str, values: impl IntoIterator<Item = &'a Value>) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(case.as_bytes());
    for value in values {
        hasher.update(&[0xfe]);
        for text in value.texts_with_stakes().iter().filter(|text| !text.is_empty()) {
            hasher.update(text.replace("\r\n", "\n").as_bytes()).update(&[0xff]);
        }
    }
    format!("i{}", &hasher.finalize().to_hex()[..15])
}

/// A file that belongs to the marks: `marks.csv` has `marks.samples.jsonl`.
pub(crate) fn beside(marks: &Path, ending: &str) -> PathBuf {
    marks.with_extension(ending)
}
