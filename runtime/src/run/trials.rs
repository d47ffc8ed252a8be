//! How gradus itself reads a run's trials. Their records wait on a shelf, and only a compact table stays in memory.
//!
//! [`Run::trials`] is filled last, and only for a caller who asked for a `Run`. So no other module reads that field:
//! the methods here serve a run in either state.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Outline, Run, Scorecard, TrialRecord};
use crate::media::{Media, Name};
use crate::model::Spent;
use crate::store::{Shelf, Slot};

/// The trials of a run, by position.
#[derive(Clone)]
pub(crate) struct TrialTable {
    shelf: Arc<Shelf>,
    rows: Vec<Row>,
    cards: Vec<Arc<Scorecard>>,
    card_positions: HashMap<Arc<Scorecard>, u32>,
    /// For each configuration, what the first `summed` trials spent.
    spending: Vec<Spending>,
    summed: usize,
    /// Costs are added in the trials' order, so that their rounding does not depend on which finished first.
    unsummed: HashMap<usize, (usize, Spending)>,
    media: HashMap<Name, Media>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Row {
    record: Slot,
    card: u32,
    inputs_hash: u64,
    has_blank_input: bool,
}

/// What some trials spent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spending {
    /// The output's share of `whole`.
    pub system: Spent,
    pub whole: Spent,
    pub judge: Spent,
    pub simulator: Spent,
}

/// What is known of the texts that the judge was shown in a trial, without reading them.
#[derive(Clone, Copy)]
pub(crate) struct InputTraits {
    pub hash: u64,
    pub has_blank: bool,
}

impl Spending {
    fn of(trial: &TrialRecord) -> Self {
        // To the millisecond, as a record is stored, so that the sums are the same once it is read back.
        let as_stored = |spent: Spent| Spent {
            latency: Duration::from_millis(spent.latency.as_millis() as u64),
            ..spent
        };
        Self {
            system: as_stored(trial.system_spent),
            whole: as_stored(trial.whole_spent.as_deref().copied().unwrap_or(trial.system_spent)),
            judge: as_stored(trial.judge_spent),
            simulator: as_stored(trial.simulator_spent),
        }
    }

    fn add(&mut self, other: Self) {
        self.system += other.system;
        self.whole += other.whole;
        self.judge += other.judge;
        self.simulator += other.simulator;
    }
}

impl InputTraits {
    fn of(trial: &TrialRecord) -> Self {
        let (mut hasher, mut has_blank) = (DefaultHasher::new(), false);
        for judgment in trial.judgments.iter().flatten() {
            for value in judgment.inputs.peek().iter() {
                value.texts_or_labels().hash(&mut hasher);
                has_blank |= value.is_blank();
            }
        }
        Self { hash: hasher.finish(), has_blank }
    }
}

impl TrialTable {
    pub(super) fn new(shelf: Arc<Shelf>, configurations: usize) -> Self {
        Self {
            shelf,
            rows: Vec::new(),
            cards: Vec::new(),
            card_positions: HashMap::new(),
            spending: vec![Spending::default(); configurations],
            summed: 0,
            unsummed: HashMap::new(),
            media: HashMap::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Trials may come in any order. One that takes the place of another must have spent the same.
    pub(super) fn put(&mut self, position: usize, trial: &TrialRecord) {
        let card = Scorecard::of(trial);
        let card = self.card_positions.get(&card).copied().unwrap_or_else(|| {
            let (card, next) = (Arc::new(card), self.cards.len() as u32);
            self.cards.push(Arc::clone(&card));
            self.card_positions.insert(card, next);
            next
        });
        let InputTraits { hash, has_blank } = InputTraits::of(trial);
        self.rows.resize(self.rows.len().max(position + 1), Row::default());
        self.rows[position] =
            Row { record: self.shelf.put(trial), card, inputs_hash: hash, has_blank_input: has_blank };
        self.media.extend(trial.media().into_iter().map(|media| (media.name(), media.without_bytes())));
        if position >= self.summed {
            self.unsummed.insert(position, (trial.configuration, Spending::of(trial)));
        }
        while let Some((configuration, spending)) = self.unsummed.remove(&self.summed) {
            self.spending[configuration].add(spending);
            self.summed += 1;
        }
    }

    /// Each record, as a line of JSON.
    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for row in &self.rows {
            out.write_all(&self.shelf.json(row.record)?)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}

impl PartialEq for TrialTable {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shelf, &other.shelf) && self.rows == other.rows
    }
}

impl fmt::Debug for TrialTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TrialTable").field("trials", &self.len()).finish_non_exhaustive()
    }
}

impl Run {
    pub(crate) fn trial_count(&self) -> usize {
        self.table.as_ref().map_or(self.trials.len(), TrialTable::len)
    }

    /// Each distinct file of a run whose trials are still in their table.
    pub(crate) fn media(&self) -> impl Iterator<Item = &Media> {
        self.table.iter().flat_map(|table| table.media.values())
    }

    /// The positions of the repeats of one case in one configuration.
    pub(crate) fn positions_of(&self, case: usize, configuration: usize) -> Range<usize> {
        let repeats = self.repeats as usize;
        let start = (case * self.configurations.len() + configuration) * repeats;
        start..start + repeats
    }

    pub(crate) fn outline(&self, position: usize) -> Outline<'_> {
        let Some(table) = &self.table else {
            let trial @ &TrialRecord { case, configuration, .. } = &self.trials[position];
            return Outline { position, case, configuration, card: Cow::Owned(Scorecard::of(trial)) };
        };
        let cell = position / self.repeats as usize;
        Outline {
            position,
            case: cell / self.configurations.len(),
            configuration: cell % self.configurations.len(),
            card: Cow::Borrowed(&table.cards[table.rows[position].card as usize]),
        }
    }

    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline<'_>> + Clone {
        (0..self.trial_count()).map(|position| self.outline(position))
    }

    pub(crate) fn outlines_of(&self, case: usize, configuration: usize) -> impl Iterator<Item = Outline<'_>> {
        self.positions_of(case, configuration).map(|position| self.outline(position))
    }

    /// It may be read from the disk, so a pass over a whole run should use outlines where it can.
    pub(crate) fn record(&self, position: usize) -> Cow<'_, TrialRecord> {
        match &self.table {
            Some(table) => Cow::Owned(table.shelf.get(table.rows[position].record)),
            // A copy's texts go with it, where those read through the record itself would stay in memory.
            None if self.trials[position].is_shelved() => Cow::Owned(self.trials[position].clone()),
            None => Cow::Borrowed(&self.trials[position]),
        }
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Cow<'_, TrialRecord>> {
        (0..self.trial_count()).map(|position| self.record(position))
    }

    pub(crate) fn records_of(
        &self,
        case: usize,
        configuration: usize,
    ) -> impl Iterator<Item = Cow<'_, TrialRecord>> {
        self.positions_of(case, configuration).map(|position| self.record(position))
    }

    /// Leaves out the cases whose flag is not set, which need have no trials.
    pub(super) fn keep_cases(&mut self, flags: &[bool], shelf: Arc<Shelf>) {
        let (mut table, mut cases) = (TrialTable::new(shelf, self.configurations.len()), Vec::new());
        for case in (0..self.cases.len()).filter(|case| flags[*case]) {
            for trial in (0..self.configurations.len()).flat_map(|it| self.records_of(case, it)) {
                table.put(table.len(), &TrialRecord { case: cases.len(), ..trial.into_owned() });
            }
            cases.push(self.cases[case].clone());
        }
        self.skipped = self.cases.len() - cases.len();
        (self.cases, self.table) = (cases, Some(table));
    }

    /// Gives a trial other grades.
    pub(crate) fn replace_record(&mut self, position: usize, trial: TrialRecord) {
        match &mut self.table {
            Some(table) => table.put(position, &trial),
            None => self.trials[position] = trial,
        }
    }

    pub(crate) fn input_traits(&self, position: usize) -> InputTraits {
        match self.table.as_ref().map(|table| table.rows[position]) {
            Some(row) => InputTraits { hash: row.inputs_hash, has_blank: row.has_blank_input },
            None => InputTraits::of(&self.trials[position]),
        }
    }

    /// What each configuration's trials spent.
    pub(crate) fn spending(&self) -> Cow<'_, [Spending]> {
        if let Some(table) = &self.table {
            return Cow::Borrowed(&table.spending);
        }
        let mut all = vec![Spending::default(); self.configurations.len()];
        for trial in &self.trials {
            if let Some(spending) = all.get_mut(trial.configuration) {
                spending.add(Spending::of(trial));
            }
        }
        Cow::Owned(all)
    }

    /// Fills [`Run::trials`]. The texts of a large run stay on its shelf.
    pub(crate) fn load_trials(&mut self) {
        let Some(TrialTable { shelf, rows, .. }) = self.table.take() else { return };
        let is_large = shelf.is_on_disk();
        self.trials.reserve_exact(rows.len());
        for row in rows {
            let mut trial: TrialRecord = shelf.get(row.record);
            if is_large {
                trial.shelve(&shelf);
            }
            self.trials.push(trial);
        }
    }
}
