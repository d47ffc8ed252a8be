//! The file of a baseline. Git merges two by keeping the lines of both, so each line must say for itself whose grades it has
//! and how recent they are.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Baseline, Head, Line, StoredScore, judge_mark};
use crate::error::Error;
use crate::rubric::Criterion;
use crate::sorting::Sorting;
use crate::store::{Format, Key, unreadable_line};

const FORMAT: Format = Format {
    name: "gradus-baseline",
    version: 2,
    noun: "baseline",
    repair: "restore the baseline from version control, or delete it and accept again with GRADUS_ACCEPT",
};

impl Baseline {
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        let (mut heads, mut lines) = (Vec::<Head>::new(), Vec::<Line>::new());
        let version = FORMAT.read_since(1, path, |_, text| {
            match serde_json::from_str(text) {
                Ok(line) => lines.push(line),
                Err(cause) => heads.push(serde_json::from_str(text).map_err(|_| unreadable_line(&cause))?),
            }
            Ok(())
        })?;
        let Some(version) = version else { return Ok(None) };
        let has_several_heads = heads.len() > 1;
        let head = heads.into_iter().min_by_key(|head| Reverse(head.revision));
        let head = head.ok_or_else(|| FORMAT.damage(path, 2, "the line that names the judge is missing"))?;
        let mut baseline = Self { head, lines, ties: Vec::new() };
        let mark = judge_mark(&baseline.head.judge);
        if version == 1 {
            if has_several_heads {
                return Err(FORMAT.unsound(path, "it holds two baselines, as after a merge"));
            }
            baseline.check_version_1().map_err(|cause| FORMAT.unsound(path, &cause))?;
            baseline.lines.iter_mut().for_each(|line| line.judge.clone_from(&mark));
        } else {
            (baseline.head.texts, baseline.head.lines) = (None, None);
            baseline.keep_the_latest_lines(&mark);
        }
        if baseline.lines.is_empty() {
            return Err(FORMAT.unsound(path, "it has no grades"));
        }
        baseline.lines.order_by(|one, other| one.case.cmp(&other.case));
        Ok(Some(baseline))
    }

    fn check_version_1(&self) -> Result<(), String> {
        let (written, found) = (self.head.lines.unwrap_or(0), self.lines.len());
        if written != found {
            return Err(format!("it was written with {written} lines of grades, and has {found}"));
        }
        let mut seen = HashSet::new();
        match self.lines.iter().find(|line| !seen.insert(line.key())) {
            Some(line) => Err(format!("case `{}` stands in it twice", line.case)),
            None => Ok(()),
        }
    }

    fn keep_the_latest_lines(&mut self, mark: &str) {
        let rank = |line: &Line| (line.judge == mark, line.revision);
        let mut latest = HashMap::new();
        for (position, line) in self.lines.iter().enumerate() {
            let known = latest.entry(line.key()).or_insert(position);
            if rank(line) > rank(&self.lines[*known]) {
                *known = position;
            }
        }
        let is_tied = |line: &&Line| {
            let first = &self.lines[latest[&line.key()]];
            first != *line && rank(first) == rank(line)
        };
        self.ties = self.lines.iter().filter(is_tied).cloned().collect();
        let (kept, mut positions): (HashSet<usize>, _) = (latest.into_values().collect(), 0..);
        self.lines.retain(|_| positions.next().is_some_and(|position| kept.contains(&position)));
    }

    /// Where both branches changed a case as often, each of its lines was accepted, and the better is the one to beat.
    pub fn settle_ties(&mut self, criteria: &[Criterion]) {
        for tie in std::mem::take(&mut self.ties) {
            let start = self.lines.partition_point(|line| line.case < tie.case);
            if let Some(line) = self.lines[start..].iter_mut().find(|line| line.key() == tie.key())
                && tie.merit(criteria) > line.merit(criteria)
            {
                *line = tie;
            }
        }
    }

    /// Counts the revisions on from `earlier`, so that what did not change is written as it was.
    pub fn succeed(&mut self, earlier: &Self) {
        let is_new_judge =
            self.head.judge != earlier.head.judge || self.head.versions != earlier.head.versions;
        self.head.revision = earlier.head.revision.saturating_add(is_new_judge.into());
        let earlier: HashMap<_, &Line> = earlier.lines.iter().map(|line| (line.key(), line)).collect();
        for line in &mut self.lines {
            if let Some(old) = earlier.get(&line.key()).copied() {
                line.revision = old.revision;
                line.revision = old.revision.saturating_add((line != old).into());
            }
        }
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        FORMAT.write_typed(path, &self.head, &self.scattered())
    }

    /// New cases tend to have neighbouring ids. Scattered, they mostly merge even where `merge=union` is not heeded.
    pub(super) fn scattered(&self) -> Vec<&Line> {
        let mut lines: Vec<&Line> = self.lines.iter().collect();
        lines.sort_by_cached_key(|line| Key::of(&line.case));
        lines
    }

    /// Refuses a file that lacks one of these lines, which would pass for a case that was added since.
    pub fn check_lines(
        &self,
        path: &Path,
        accepted: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        let labels: HashSet<String> = self.lines.iter().map(Line::label).collect();
        match accepted.into_iter().find(|label| !labels.contains(label.as_ref())) {
            Some(lost) => Err(FORMAT.unsound(
                path,
                &format!(
                    "its history says that case `{}` was accepted, and it has no such line",
                    lost.as_ref()
                ),
            )),
            None => Ok(()),
        }
    }

    /// Refuses grades that these criteria could not have given.
    pub fn check_grades(&self, path: &Path, criteria: &[Criterion]) -> Result<(), Error> {
        let is_sound = |line: &Line, criterion: &Criterion| {
            let on_scale = |kept: &StoredScore| !matches!(kept, StoredScore::Grade(grade) if criterion.place(grade).as_ref() != Ok(grade));
            line.grades.get(&criterion.name).is_some_and(|kept| {
                !kept.is_empty() && kept.len() == line.repeats() && kept.iter().all(on_scale)
            })
        };
        let unsound = self
            .lines
            .iter()
            .find_map(|line| Some((line, criteria.iter().find(|criterion| !is_sound(line, criterion))?)));
        unsound.map_or(Ok(()), |(line, criterion)| {
            Err(FORMAT.unsound(
                path,
                &format!("case `{}` has a missing or impossible grade for `{}`", line.case, criterion.name),
            ))
        })
    }
}
