//! Finds a place for each call that waits: a batch that has it already, the cache, or a new batch.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::collect::cached;
use super::journal::{Entry, Journal};
use super::watched::Watched;
use super::{Line, Queue, Waiting};
use crate::error::Error;
use crate::model::budget::Budget;
use crate::model::lock;
use crate::sorting::Sorting;
use crate::store::{Cache, Key};

/// A round is submitted once the run has stood still for this many ticks.
const STILL_TICKS: u32 = 2;
const TICK: Duration = Duration::from_millis(50);

pub(super) struct Dispatcher<'a> {
    pub queue: &'a Queue,
    pub budget: &'a Budget,
    pub journal: Journal,
    /// A connection of its own, since the run's may be in a read that began before another process wrote.
    pub cache: Cache,
    pub unplaced: Vec<Line>,
    pub watched: Vec<Watched>,
    /// How many lines may be in batches at once. It falls when the provider's queue is full.
    pub room: usize,
}

impl<'a> Dispatcher<'a> {
    pub fn new(queue: &'a Queue, budget: &'a Budget) -> Self {
        Self {
            queue,
            budget,
            journal: Journal::new(&queue.store),
            cache: Cache::new(&queue.store),
            unplaced: Vec::new(),
            watched: Vec::new(),
            room: usize::MAX,
        }
    }

    pub async fn run(mut self) -> Result<Infallible, Error> {
        let (mut steps, mut still_ticks) = (0, 0);
        loop {
            tokio::time::sleep(TICK).await;
            let earlier = std::mem::replace(&mut steps, self.queue.steps.load(Ordering::SeqCst));
            let is_still = steps == earlier && self.queue.busy.load(Ordering::SeqCst) == 0;
            still_ticks = if is_still { STILL_TICKS.min(still_ticks + 1) } else { 0 };
            if still_ticks == STILL_TICKS && self.lines_in_batches() < self.room {
                self.unplaced.append(&mut lock(&self.queue.arrivals));
                if !self.unplaced.is_empty() {
                    self.place().await?;
                }
            }
            self.poll_those_due().await?;
            *lock(&self.queue.waiting) = Waiting {
                batches: self.watched.len(),
                calls: self.lines_in_batches(),
                done: self.watched.iter().map(|batch| batch.done).sum(),
            };
        }
    }

    pub fn lines_in_batches(&self) -> usize {
        self.watched.iter().map(|batch| batch.entry.lines.len()).sum()
    }

    /// The journal is read before the cache, since a call goes from the one to the other.
    async fn place(&mut self) -> Result<(), Error> {
        let _lock = self.journal.lock().await?;
        let mut lines: HashMap<Key, Line> = self.unplaced.drain(..).map(|line| (line.key, line)).collect();
        for entry in self.journal.entries()? {
            let found = entry.lines.iter().filter_map(|submitted| lines.remove(&submitted.key)).collect();
            self.join(entry, found);
        }
        let mut fresh = Vec::new();
        for line in lines.into_values() {
            match cached(&self.cache, line.key)? {
                Some(response) => line.answer(Ok(response)),
                None => fresh.push(line),
            }
        }
        fresh.order_by_key(|line| line.key);
        self.submit_all(fresh).await
    }

    /// Has these lines wait for a batch that was submitted earlier, by this run or another.
    fn join(&mut self, entry: Entry, lines: Vec<Line>) {
        let Some(first) = lines.first() else { return };
        match self.watched.iter_mut().find(|batch| batch.entry.head.name == entry.head.name) {
            Some(batch) => batch.lines.extend(lines),
            None => self.watched.push(Watched::new(entry, Arc::clone(&first.caller), lines, None)),
        }
    }

    /// For lines that a batch gave no answer to.
    pub fn ask_again(&mut self, lines: impl IntoIterator<Item = Line>, message: &str) {
        self.unplaced.extend(lines.into_iter().filter_map(|line| line.after_failure(message)));
    }
}
