//! A run's grades, case by case, in a file that is committed.

mod file;
mod objection;
mod outputs;
mod place;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

pub(crate) use outputs::AcceptedOutputs;
pub(crate) use place::{BaselineName, BaselinePlace};

use crate::judge::Fingerprint;
use crate::model::Versions;
use crate::rubric::{Criterion, Grade};
use crate::run::{Case, Outline, PlainScore, Run};
use crate::sorting::Sorting;

/// Those of a study that a run can be compared with.
pub(crate) type Baselines = BTreeMap<BaselineName, Baseline>;

/// The grades that later runs are compared with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Baseline {
    head: Head,
    /// Sorted by case.
    pub(super) lines: Vec<Line>,
    /// The lines that a merge kept beside one that is just as recent.
    ties: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Head {
    judge: Fingerprint,
    /// What answered to the models' names.
    #[serde(default, skip_serializing_if = "Versions::is_empty")]
    versions: Versions,
    /// As a line's.
    #[serde(default, skip_serializing_if = "is_zero")]
    revision: u32,
    /// In version 1, a hash of the graded texts, which tells whether a saved run is the one that was accepted.
    #[serde(default, skip_serializing)]
    texts: Option<String>,
    /// In version 1, how many lines follow. The history has taken its place, since no count survives a merge.
    #[serde(default, skip_serializing)]
    lines: Option<usize>,
}

/// One case in one configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Line {
    pub case: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub configuration: String,
    /// For each criterion, an entry for each repeat.
    pub grades: BTreeMap<String, Vec<StoredScore>>,
    pub digest: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The start of the fingerprint, since a merge can bring in lines of another judge than the head's.
    #[serde(default)]
    judge: String,
    /// How many accepts have changed it. Of two lines that a merge kept, it tells the later.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub revision: u32,
}

fn is_zero(revision: &u32) -> bool {
    *revision == 0
}

/// What stands for a judge on a line.
fn judge_mark(judge: &Fingerprint) -> String {
    format!("{judge:.8}")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum StoredScore {
    Missing { missing: Missing },
    Grade(Grade),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Missing {
    Unscored,
    SystemFailed,
}

impl StoredScore {
    pub fn of(trial: &Outline<'_>, criterion: usize) -> Self {
        match trial.score(criterion) {
            PlainScore::Graded(grade) => Self::Grade(grade.clone()),
            PlainScore::SystemFailed => Self::Missing { missing: Missing::SystemFailed },
            PlainScore::Unscored(_) => Self::Missing { missing: Missing::Unscored },
        }
    }
}

impl Line {
    fn key(&self) -> (&str, &str) {
        (&self.case, &self.configuration)
    }

    /// Its case, and its configuration if there are several.
    pub fn label(&self) -> String {
        match self.key() {
            (case, "") => case.to_owned(),
            (case, configuration) => format!("{case} [{configuration}]"),
        }
    }

    fn repeats(&self) -> usize {
        self.grades.values().next().map_or(0, Vec::len)
    }

    /// For each repeat, what `Scorecard::plain_grades` gave.
    pub fn plain_grades<'a>(
        &'a self,
        criteria: &'a [Criterion],
    ) -> impl Iterator<Item = Option<Vec<Option<&'a Grade>>>> {
        (0..self.repeats()).map(move |repeat| {
            let grade = |criterion: &Criterion| match self
                .grades
                .get(&criterion.name)
                .and_then(|kept| kept.get(repeat))
            {
                Some(StoredScore::Grade(grade)) => Some(Some(grade)),
                Some(StoredScore::Missing { missing: Missing::SystemFailed }) => None,
                Some(StoredScore::Missing { missing: Missing::Unscored }) | None => Some(None),
            };
            criteria.iter().map(grade).collect()
        })
    }

    /// The mean merit of its grades, of which a missing one has the most.
    fn merit(&self, criteria: &[Criterion]) -> f64 {
        let (mut total, mut count) = (0.0, 0.0);
        for criterion in criteria {
            for kept in self.grades.get(&criterion.name).into_iter().flatten() {
                let merit = if let StoredScore::Grade(grade) = kept { criterion.merit(grade) } else { None };
                (total, count) = (total + merit.unwrap_or(1.0), count + 1.0);
            }
        }
        total / f64::max(count, 1.0)
    }

    /// The case as it was.
    pub fn as_case(&self) -> Case {
        Case {
            id: self.case.clone(),
            digest: self.digest.clone(),
            tags: self.tags.clone(),
            cluster: self.cluster.clone(),
            critical: false,
            may_have_critical_items: false,
        }
    }
}

impl Baseline {
    /// The grade that a check gave in one repeat of a line, if `today` has the same code for it.
    pub fn grade_of_check(
        &self,
        today: &Fingerprint,
        check: &str,
        line: usize,
        repeat: usize,
    ) -> Option<&Grade> {
        let line = self.lines.get(line).filter(|line| line.judge == judge_mark(&self.head.judge))?;
        match line.grades.get(check)?.get(repeat)? {
            StoredScore::Grade(grade) if today.has_same_check(&self.head.judge, check) => Some(grade),
            _ => None,
        }
    }

    pub fn of(run: &Run) -> Self {
        let (mut lines, judge) = (Vec::new(), judge_mark(&run.fingerprint));
        let mut cases: Vec<(usize, &Case)> = run.cases.iter().enumerate().collect();
        cases.order_by_key(|(_, case)| &case.id);
        for (index, case) in cases {
            for (position, configuration) in run.configurations.iter().enumerate() {
                let trials: Vec<_> = run.outlines_of(index, position).collect();
                let kept = |(index, criterion): (usize, &Criterion)| {
                    (
                        criterion.name.clone(),
                        trials.iter().map(|trial| StoredScore::of(trial, index)).collect(),
                    )
                };
                lines.push(Line {
                    case: case.id.clone(),
                    configuration: configuration.to_string(),
                    grades: run.criteria.iter().enumerate().map(kept).collect(),
                    digest: case.digest.clone(),
                    tags: case.tags.clone(),
                    cluster: case.cluster.clone(),
                    judge: judge.clone(),
                    revision: 0,
                });
            }
        }
        let mut baseline = Self::of_lines(&run.fingerprint, lines);
        baseline.head.versions.clone_from(&run.versions);
        baseline
    }

    pub(super) fn of_lines(judge: &Fingerprint, lines: Vec<Line>) -> Self {
        Self {
            head: Head {
                judge: judge.clone(),
                versions: Versions::default(),
                revision: 0,
                texts: None,
                lines: None,
            },
            lines,
            ties: Vec::new(),
        }
    }

    /// How `judge` differs from the one that gave these grades, in words. Empty if it does not.
    pub fn judge_changes(&self, judge: &Fingerprint) -> Vec<String> {
        let mut changes = judge.changes_since(&self.head.judge);
        let mark = judge_mark(&self.head.judge);
        if let Some(line) = self.lines.iter().find(|line| line.judge != mark) {
            changes.push(format!("a merge brought in another judge's grades, as for case `{}`", line.case));
        }
        changes
    }

    /// Whether its head names the judge with this fingerprint.
    pub fn is_by(&self, fingerprint: &str) -> bool {
        self.head.judge.to_string() == fingerprint
    }

    pub fn versions(&self) -> &Versions {
        &self.head.versions
    }

    /// Whether it is a file of version 1, which has neither outputs nor a history beside it.
    pub fn is_of_version_1(&self) -> bool {
        self.head.texts.is_some()
    }

    /// Whether it is a file of version 1 that was written from this very run.
    pub fn was_written_from(&self, run: &Run) -> bool {
        let mut texts = blake3::Hasher::new();
        let mut cases: Vec<usize> = (0..run.cases.len()).collect();
        cases.order_by_key(|case| &run.cases[*case].id);
        for case in cases {
            for trial in (0..run.configurations.len()).flat_map(|position| run.records_of(case, position)) {
                for text in run.graded_texts(&trial) {
                    texts.update(text.as_bytes()).update(&[0xff]);
                }
            }
        }
        self.head.texts == Some(crate::hash::short(texts.finalize())) && self.lines == Self::of(run).lines
    }

    pub fn has_configuration(&self, configuration: &str) -> bool {
        self.lines.iter().any(|line| line.configuration == configuration)
    }

    /// Each of a configuration's lines, with the position of its case in `cases` if it is still there.
    pub(super) fn matched<'a>(
        &'a self,
        configuration: &str,
        cases: &[Case],
    ) -> Vec<(&'a Line, Option<usize>)> {
        let positions: HashMap<&str, usize> =
            cases.iter().enumerate().map(|(index, case)| (case.id.as_str(), index)).collect();
        let lines = self.lines.iter().filter(|line| line.configuration == configuration);
        lines.map(|line| (line, positions.get(line.case.as_str()).copied())).collect()
    }
}
