//! What marks have been used for. Marks that shaped a judge, or chose among many, flatter it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::marking::GradedAnswer;
use super::marks::{Answer, beside};
use crate::error::{Error, ErrorKind};
use crate::hash;
use crate::sorting::Sorting;
use crate::store::{Format, make_store_folder, store_folder};

const FORMAT: Format = Format {
    name: "gradus-use",
    version: 1,
    noun: "record of a use of marks",
    repair: "restore the file from version control",
};

/// What was done with some marked answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "use", rename_all = "snake_case")]
pub(crate) enum Use {
    /// Nothing was held out, and their disagreements under this rubric were listed.
    Listed { rubric: String },
    /// Nothing was held out, and they were among the marks of a study that draws from each run.
    Counted,
    /// They were in the tuning part.
    Tuning,
    /// They were held out, and the judge of this fingerprint was scored on them.
    Scored { judge: String },
}

impl Use {
    /// Whether a claim may rest on the marks, so that they may not be taken back.
    pub fn is_binding(&self) -> bool {
        matches!(self, Self::Counted | Self::Scored { .. })
    }
}

/// One mark of an answer. It does not name its rater, whose name may be corrected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct UsedMark {
    pub criterion: String,
    grade: String,
    /// How many raters before this one gave the same grade. `None` for an adjudicated mark.
    after: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    item: String,
    /// Only in a binding use.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    marks: BTreeSet<UsedMark>,
}

impl UsedMark {
    pub fn all_of(answer: &Answer) -> BTreeSet<Self> {
        let criteria = answer.submissions.iter().flat_map(|submission| submission.rubric.criteria());
        let mut all = BTreeSet::new();
        for ((criterion, marks), adjudicated) in criteria.zip(&answer.marks).zip(&answer.adjudicated) {
            let mark = |grade, after| Self { criterion: criterion.name.clone(), grade, after };
            let mut counts: BTreeMap<String, usize> = BTreeMap::new();
            for grade in marks.values() {
                *counts.entry(criterion.scale.name(grade).to_string()).or_default() += 1;
            }
            for (grade, count) in counts {
                all.extend((0..count).map(|after| mark(grade.clone(), Some(after))));
            }
            all.extend(adjudicated.iter().map(|grade| mark(criterion.scale.name(grade).to_string(), None)));
        }
        all
    }
}

/// Each use is a file named after its content and never changed, so that two branches cannot conflict.
pub(crate) struct Uses {
    /// Beside the marks.
    committed: PathBuf,
    store: PathBuf,
    /// In the store, for a study that holds nothing out and so has no such folder to commit.
    local: PathBuf,
    /// For each use, its answers by their items.
    answers: HashMap<Use, HashMap<String, BTreeSet<UsedMark>>>,
    is_read_only: bool,
}

impl Uses {
    pub fn open(root: &Path, marks: &Path, is_read_only: bool) -> Result<Self, Error> {
        let name = marks.strip_prefix(root).unwrap_or(marks).to_string_lossy();
        let store = store_folder(root);
        let local = store.join("uses").join(hash::short(blake3::hash(name.as_bytes())));
        let committed = beside(marks, "uses");
        let mut answers: HashMap<Use, HashMap<String, BTreeSet<UsedMark>>> = HashMap::new();
        for path in files_in(&committed)?.into_iter().chain(files_in(&local)?) {
            let Some((kind, lines)) = FORMAT.read_typed::<Use, Line>(&path)? else { continue };
            let known = answers.entry(kind).or_default();
            for Line { item, marks } in lines {
                known.entry(item).or_default().extend(marks);
            }
        }
        Ok(Self { committed, store, local, answers, is_read_only })
    }

    pub fn folder(&self) -> &Path {
        &self.committed
    }

    /// Writes down the answers and marks that had not been put to this use before.
    pub fn note(&mut self, kind: Use, answers: &[GradedAnswer]) -> Result<(), Error> {
        let known = self.answers.entry(kind.clone()).or_default();
        let mut new = Vec::new();
        for GradedAnswer { answer, .. } in answers {
            let marks = if kind.is_binding() { UsedMark::all_of(answer) } else { BTreeSet::new() };
            if known.get(&answer.item).is_none_or(|known| !marks.is_subset(known)) {
                known.entry(answer.item.clone()).or_default().extend(marks.clone());
                new.push(Line { item: answer.item.clone(), marks });
            }
        }
        if new.is_empty() || self.is_read_only {
            return Ok(());
        }
        new.order_by(|one, other| one.item.cmp(&other.item));
        let folder = match kind {
            Use::Listed { .. } => make_store_folder(&self.store).map(|()| &self.local)?,
            _ => &self.committed,
        };
        let name = hash::short(blake3::hash(&serde_json::to_vec(&(&kind, &new)).unwrap_or_default()));
        FORMAT.write_typed(&folder.join(format!("{name}.jsonl")), &kind, &new)
    }

    /// The answers that were put to any such use.
    pub fn items(&self, is_such: impl Fn(&Use) -> bool) -> BTreeSet<&str> {
        let uses = self.answers.iter().filter(|(kind, _)| is_such(kind));
        uses.flat_map(|(_, answers)| answers.keys()).map(String::as_str).collect()
    }

    /// Each binding use of each answer, with the answer's item and the marks that it had.
    pub(super) fn bound(&self) -> impl Iterator<Item = (&Use, &str, &BTreeSet<UsedMark>)> {
        let uses = self.answers.iter().filter(|(kind, _)| kind.is_binding());
        uses.flat_map(|(kind, answers)| answers.iter().map(move |(item, marks)| (kind, item.as_str(), marks)))
    }

    /// How many such uses took at least half of these answers. Enough fresh marks thus start the count again.
    pub fn count(&self, is_such: impl Fn(&Use) -> bool, answers: &[GradedAnswer]) -> usize {
        let took_half = |items: &HashMap<String, _>| {
            let taken = answers.iter().filter(|judged| items.contains_key(&judged.answer.item)).count();
            taken > 0 && 2 * taken >= answers.len()
        };
        self.answers.iter().filter(|(kind, items)| is_such(kind) && took_half(items)).count()
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let paths =
        std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause: std::io::Error| {
        Error::in_file(ErrorKind::Storage, folder, format!("cannot be listed: {cause}")).caused_by(cause)
    })?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    Ok(paths)
}
