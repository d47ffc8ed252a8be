//! Drawing the answers to be marked: blind, at random, and on record.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::columns::{CASE, Columns, ITEM, RATER, cell_of};
use super::strata::Strata;
use super::{Marks, beside};
use crate::error::{Error, ErrorKind};
use crate::media::MediaFolder;
use crate::rubric::{Rubric, Value};
use crate::run::{Case, Run, Sampling, TrialRecord};
use crate::sorting::grouped;
use crate::store::Format;
use crate::table::{Sheet, guarded};

const FORMAT: Format = Format {
    name: "gradus-samples",
    version: 1,
    noun: "record of samples",
    repair: "restore the file from version control",
};

/// The samples that have been drawn for one marks file.
#[derive(Debug)]
pub(crate) struct Samples {
    path: PathBuf,
    head: Head,
    /// By item.
    lines: BTreeMap<String, Line>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Head {
    /// How many units were drawn from each set of answers, by that set's hash. The hash is also the seed,
    /// so a sample can be extended but never drawn again.
    drawn: BTreeMap<String, usize>,
    /// The samples that were drawn by strata, by the same hash.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    stratified: BTreeMap<String, Strata>,
    /// In a review, whose marks stand as grades: a hash of each criterion as people were asked it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    asked: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Line {
    item: String,
    case: String,
    /// Which drawing first listed it, from 0.
    draw: usize,
    /// Whether only stratified samples have it. They favour some answers, so they say nothing of agreement.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    stratified: bool,
}

/// The random sample of one run's answers.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub drawn: Vec<Drawn>,
    /// If it is stratified, each case's stratum. That is `None` where the stratum was left unmarked.
    pub strata: Option<Vec<Option<usize>>>,
}

/// A case in a sample, with its first answer in each configuration.
#[derive(Clone, Debug)]
pub(crate) struct Drawn {
    pub case: usize,
    /// `None` where the system failed.
    pub items: Vec<Option<String>>,
}

impl Samples {
    pub fn open(marks: &Path) -> Result<Self, Error> {
        let path = beside(marks, "samples.jsonl");
        let (head, lines) = FORMAT.read_typed::<Head, Line>(&path)?.unwrap_or_default();
        Ok(Self { path, head, lines: lines.into_iter().map(|line| (line.item.clone(), line)).collect() })
    }

    pub(super) fn case_of(&self, item: &str) -> Option<&str> {
        self.lines.get(item).map(|line| line.case.as_str())
    }

    /// The items of the answers that were drawn from such cases.
    pub fn items_of(&self, is_such: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
        self.lines.values().filter(move |line| is_such(&line.case)).map(|line| line.item.clone())
    }

    /// Whether only a stratified sample has this answer.
    pub fn is_stratified(&self, item: &str) -> bool {
        self.lines.get(item).is_some_and(|line| line.stratified)
    }

    /// The items that only a stratified sample has.
    pub fn stratified_items(&self) -> impl Iterator<Item = String> {
        self.lines.values().filter(|line| line.stratified).map(|line| line.item.clone())
    }

    /// Refuses marks that answer a criterion as it no longer is. If `note`, it keeps today's criteria for the next time.
    pub fn check_asked(&mut self, marks: &Marks, rubrics: &[Rubric], note: bool) -> Result<(), Error> {
        let mut asked = BTreeMap::new();
        let criteria = rubrics
            .iter()
            .flat_map(|rubric| rubric.criteria().iter().map(move |criterion| (rubric, criterion)));
        for (position, (rubric, criterion)) in criteria.enumerate() {
            let question =
                serde_json::to_vec(&(&rubric.definition().instructions, criterion)).unwrap_or_default();
            let (name, hash) = (&criterion.name, crate::hash::short(blake3::hash(&question)));
            let is_marked = marks.answers.iter().any(|answer| !answer.marks[position].is_empty());
            if is_marked && self.head.asked.get(name).is_some_and(|then| *then != hash) {
                let message = format!(
                    "`{name}` was edited since people marked it in review; empty that column so that they mark it anew, and run again"
                );
                return Err(Error::in_file(ErrorKind::Calibration, &self.path, message));
            }
            asked.insert(name.clone(), hash);
        }
        let changed = std::mem::replace(&mut self.head.asked, asked) != self.head.asked;
        if note && changed && !(marks.answers.is_empty() && self.lines.is_empty()) {
            self.write()
        } else {
            Ok(())
        }
    }

    fn write(&self) -> Result<(), Error> {
        FORMAT.write_typed(&self.path, &self.head, &self.lines.values().collect::<Vec<_>>())
    }

    /// How many answers lack a blind mark on this criterion, in the drawings that have any. Which ones people
    /// skip or delete is not random. `spent` are those that no longer count, whatever their marks.
    pub fn gaps(&self, marks: &Marks, criterion: usize, spent: &BTreeSet<String>) -> usize {
        let blind =
            marks.answers.iter().filter(|answer| !answer.tuning && !answer.marks[criterion].is_empty());
        let marked: HashSet<&String> = blind.map(|answer| &answer.item).collect();
        let begun: HashSet<usize> =
            self.lines.values().filter(|line| marked.contains(&line.item)).map(|line| line.draw).collect();
        self.lines
            .values()
            .filter(|line| {
                begun.contains(&line.draw) && !marked.contains(&line.item) && !spent.contains(&line.item)
            })
            .count()
    }

    /// The sample that was drawn from exactly this run's answers, or why there is none. A simple one comes first.
    pub fn of(&self, run: &Run) -> Result<Sample, &'static str> {
        let population = population(run);
        let units = shuffled_units(run, &population);
        match (self.head.drawn.get(&population), self.head.stratified.get(&population)) {
            (Some(size), _) => Ok(Sample { drawn: drawn(run, units.iter().take(*size)), strata: None }),
            (None, Some(_)) if run.declared.sampling.is_simple() => Err(
                "the sample is stratified, which serves only a study whose marks correct shares and do nothing else",
            ),
            (None, Some(strata)) if !strata.fits(units.len()) => {
                Err("the record of samples does not fit this run; restore it from version control")
            }
            (None, Some(strata)) => {
                let (mut of_cases, mut chosen) = (vec![None; run.cases.len()], Vec::new());
                for (cases, (stratum, is_drawn)) in units.iter().zip(strata.units()) {
                    cases.iter().for_each(|case| of_cases[*case] = stratum);
                    chosen.extend(is_drawn.then_some(cases));
                }
                Ok(Sample { drawn: drawn(run, chosen.into_iter()), strata: Some(of_cases) })
            }
            (None, None) if self.head.drawn.is_empty() && self.head.stratified.is_empty() => {
                Err("the marks were not drawn at random by gradus")
            }
            (None, None) => Err("the marks were drawn from other answers than this run's"),
        }
    }

    /// Adds rows for a sample of `size` units to the marks file, and gives how many were new.
    pub fn draw(&mut self, run: &Run, rubrics: &[Rubric], size: usize, marks: &Path) -> Result<usize, Error> {
        let population = population(run);
        match &run.declared.sampling {
            Sampling::Stratified { criteria, skips_identical }
                if !self.head.drawn.contains_key(&population) =>
            {
                let units = shuffled_units(run, &population);
                let strata = self.head.stratified.entry(population);
                let strata = strata.or_insert_with(|| Strata::new(run, &units, criteria, size));
                if strata.fits(units.len()) {
                    strata.extend(size, *skips_identical);
                }
            }
            _ => {
                let drawn = self.head.drawn.entry(population).or_default();
                *drawn = size.max(*drawn);
            }
        }
        let sample = self.of(run).map_err(|reason| Error::in_file(ErrorKind::Storage, &self.path, reason))?;
        let positions = sample.drawn.iter().flat_map(|Drawn { case, .. }| {
            (0..run.configurations.len()).map(|configuration| run.positions_of(*case, configuration).start)
        });
        self.list(run, rubrics, positions, sample.strata.is_some(), marks)
    }

    /// Adds a row to the file for the answer of each trial at these positions that has none, and gives how many were new.
    pub fn list(
        &mut self,
        run: &Run,
        rubrics: &[Rubric],
        positions: impl Iterator<Item = usize>,
        stratified: bool,
        marks: &Path,
    ) -> Result<usize, Error> {
        let mut sheet = Sheet::open(marks)?;
        let columns = Columns::of(rubrics, &sheet)?;
        let listed: HashSet<String> = sheet.rows().map(|row| row.cell(ITEM).trim().to_owned()).collect();
        let next = self.lines.values().map(|line| line.draw.saturating_add(1)).max().unwrap_or(0);
        // Ordered by their hashes, the rows give no hint of the configuration.
        let mut new: BTreeMap<String, usize> = BTreeMap::new();
        for position in positions {
            let trial = run.record(position);
            let Some(item) = run.item(&trial) else { continue };
            if self.lines.get(&item).is_none_or(|line| line.stratified && !stratified) {
                let case = run.cases[trial.case].id.clone();
                self.lines.insert(item.clone(), Line { item: item.clone(), case, draw: next, stratified });
            }
            if !listed.contains(&item) {
                new.insert(item, position);
            }
        }
        for (item, position) in &new {
            let trial = run.record(*position);
            if run.definitions.is_empty() && !trial.media().is_empty() {
                let message = "the output holds media, which people are shown only through a rubric; add one with a `#[media]` input";
                return Err(Error::in_file(ErrorKind::Definition, marks, message));
            }
            let shown = run.shown(&trial).unwrap_or_default();
            let media = shown.iter().flat_map(|values| values.iter()).flat_map(Value::media);
            MediaFolder::beside(marks).keep_all(media.cloned())?;
            let texts = columns
                .inputs
                .iter()
                .flatten()
                .zip(shown.iter().flat_map(|values| values.iter()))
                .map(|((_, column), value)| (column.clone(), cell_of(value)));
            let blanks = columns.criteria.iter().map(|criterion| criterion.name.as_str()).chain([RATER]);
            // Without a rubric, nothing else says what the output is an answer to.
            let case =
                run.definitions.is_empty().then(|| (CASE.to_owned(), guarded(&run.cases[trial.case].id)));
            let cells = [(ITEM.to_owned(), item.clone())].into_iter().chain(case).chain(texts);
            sheet.push(cells.chain(blanks.map(|column| (column.to_owned(), String::new()))).collect());
        }
        self.write()?;
        if !new.is_empty() {
            sheet.write()?;
        }
        Ok(new.len())
    }
}

/// A hash of the run's answers that depends neither on the judge nor on the order of the cases.
fn population(run: &Run) -> String {
    let described = |trial: &TrialRecord| {
        let (case, item) = (&run.cases[trial.case], run.item(trial).unwrap_or_default());
        format!(
            "{}\n{}\n{}\n{}\n{item}",
            case.id,
            case.unit(),
            run.configurations[trial.configuration],
            trial.repeat
        )
    };
    let mut hasher = blake3::Hasher::new();
    for trial in run.records().map(|trial| described(&trial)).collect::<BTreeSet<_>>() {
        hasher.update(trial.as_bytes()).update(&[0xff]);
    }
    crate::hash::short(hasher.finalize())
}

/// The positions of each unit's cases, with the units in an order that the population's hash shuffles.
fn shuffled_units(run: &Run, population: &str) -> Vec<Vec<usize>> {
    let rank = |case: &Case| *blake3::hash(format!("{population}{}", case.unit()).as_bytes()).as_bytes();
    let units = grouped(run.cases.iter().map(rank).zip(0..).collect());
    units.into_iter().map(|(_, cases)| cases).collect()
}

/// The cases of these units, in the run's order.
fn drawn<'a>(run: &Run, units: impl Iterator<Item = &'a Vec<usize>>) -> Vec<Drawn> {
    let cases: BTreeSet<usize> = units.flatten().copied().collect();
    cases.into_iter().map(|case| Drawn { case, items: run.first_items(case) }).collect()
}
