//! `stop: early`: runs the cases in a random order, a look at a time, until the claims are settled.

mod kept;

use std::collections::HashSet;

use gradus_core::design::Stop;

use super::conclude::Assessor;
use super::task::{Goal, Source, Task};
use crate::error::Error;
use crate::gate::{Decisions, Gate, Sequence};
use crate::model::Recorder;
use crate::run::{Engine, Order, Run};
use kept::{KeptOrder, OrderKey, result_digest};

/// How a run may stop before its last case.
pub(super) struct StoppingRule {
    /// If not, it can only fail early.
    may_pass: bool,
    key: OrderKey,
}

/// What the looks of a run came to.
#[derive(Default)]
pub(super) struct Stopping {
    pub decisions: Decisions,
    /// The ids of the cases that did not run.
    pub skipped: HashSet<String>,
}

/// Where following one order ended.
enum Ending {
    Settled {
        decisions: Decisions,
        order: KeptOrder,
    },
    /// The system gave these results, which are not those that were kept with the order.
    SystemChanged(Vec<Option<String>>),
}

impl StoppingRule {
    /// `None` if every case is to run. `run` has no trials yet.
    pub fn of(
        stop: Stop,
        run: &Run,
        (gate, task): (&Gate, &Task),
        warnings: &mut Vec<String>,
    ) -> Option<Self> {
        if stop == Stop::AtTheEnd {
            return None;
        }
        if let Some(reason) = need_for_every_case(run, task) {
            warnings.push(format!("`stop: early` does not apply, since {reason}"));
            return None;
        }
        let critical = run.criteria.iter().find(|criterion| criterion.critical);
        let critical = critical.map(|criterion| format!("the critical `{}`", criterion.name)).or_else(|| {
            run.cases.iter().any(|case| case.may_have_critical_items).then(|| "a critical item".to_owned())
        });
        let bar = match (gate.claim_on_every_case(), critical) {
            (Some(claim), _) => Some(format!("`{claim}` is about them all")),
            (None, Some(critical)) if stop == Stop::Early => Some(format!(
                "any of them could fail {critical}; `stop: early(despite_critical)` takes that risk"
            )),
            _ => None,
        };
        let may_pass = bar.is_none();
        warnings.extend(
            bar.map(|bar| format!("this study can fail early, but passes only on every case, since {bar}")),
        );
        Some(Self { may_pass, key: OrderKey::of(run) })
    }

    /// The fewest cases that a run can take, and the fewest on which it can pass.
    pub fn fewest_cases(&self, run: &Run, assessor: &Assessor) -> [usize; 2] {
        let order = Order::new(&self.key.first_order().seed, &run.cases);
        let first = self.sequence(run, &order, assessor).next_rank().unwrap_or_default();
        let fewest = (0..run.cases.len())
            .filter(|case| order.rank(*case) <= first || run.cases[*case].critical)
            .count();
        [fewest, if self.may_pass { fewest } else { run.cases.len() }]
    }

    fn sequence<'a>(&self, run: &Run, order: &'a Order, assessor: &'a Assessor) -> Sequence<'a> {
        Sequence::new(&assessor.gate, run, order, &assessor.baselines.usable, self.may_pass)
    }

    /// Runs as many of the engine's cases as the claims need.
    pub async fn follow(
        &self,
        engine: &mut Engine<'_>,
        recorder: &Recorder,
        assessor: &Assessor,
    ) -> Result<Stopping, Error> {
        let mut candidates = self.key.read(recorder).await?.into_iter();
        let mut successor = self.key.first_order();
        loop {
            let kept = match candidates.next() {
                Some(kept) => kept,
                // A replay keeps nothing, so an order that it drew would be another each time.
                None if recorder.is_replay() => return engine.run_all().await.map(|()| Stopping::default()),
                None => {
                    // Kept at once, so that a run that is interrupted goes on with the calls that it has paid for.
                    self.key.write(&successor, recorder).await?;
                    successor
                }
            };
            match self.follow_order(&kept, engine, assessor).await? {
                Ending::SystemChanged(results) => successor = self.key.order_after(&kept, &results),
                Ending::Settled { decisions, order } => {
                    self.key.write(&order, recorder).await?;
                    let cases = engine.run().cases.iter().enumerate();
                    let skipped =
                        cases.filter(|(case, _)| !engine.has_run(*case)).map(|(_, case)| case.id.clone());
                    return Ok(Stopping { decisions, skipped: skipped.collect() });
                }
            }
        }
    }

    /// Each look waits for all of its cases, so where a run stops does not depend on which finish first.
    async fn follow_order(
        &self,
        kept: &KeptOrder,
        engine: &mut Engine<'_>,
        assessor: &Assessor,
    ) -> Result<Ending, Error> {
        let order = Order::new(&kept.seed, &engine.run().cases);
        let (cases, mut results) = (order.cases(), Vec::new());
        let mut sequence = self.sequence(engine.run(), &order, assessor);
        let mut batch: Vec<usize> =
            cases.iter().copied().filter(|case| engine.run().cases[*case].critical).collect();
        while let Some(rank) = sequence.next_rank() {
            let arrivals = &cases[results.len()..cases.partition_point(|case| order.rank(*case) <= rank)];
            batch.extend(arrivals);
            engine.run_cases(batch.clone()).await?;
            results.extend(arrivals.iter().map(|case| result_digest(engine.run(), *case)));
            if kept.contradicts(&results) {
                return Ok(Ending::SystemChanged(results));
            }
            sequence.look(engine.run(), rank);
            sequence.notice_holds(engine.run(), &std::mem::take(&mut batch));
        }
        let is_whole = results.len() == cases.len() || !(self.may_pass || sequence.has_failed());
        if is_whole {
            engine.run_all().await?;
        }
        engine.run_cases(kept.also.clone()).await?;
        let is_aside =
            |case: &usize| !is_whole && engine.has_run(*case) && !engine.run().cases[*case].critical;
        let also = cases[results.len()..].iter().copied().filter(is_aside).collect();
        Ok(Ending::Settled {
            decisions: sequence.into_decisions(is_whole),
            order: kept.updated(results, also),
        })
    }
}

fn need_for_every_case(run: &Run, task: &Task) -> Option<&'static str> {
    let needs = [
        (
            matches!(task.goal, Goal::Shard(_)) || matches!(task.source, Source::Merge(_)),
            "shards run all their cases",
        ),
        (!matches!(task.source, Source::Execute), "saved outputs are all graded"),
        (run.partial.is_some(), "a filter chose the cases"),
        (task.accepting.is_some(), "a baseline needs every case"),
        (run.declared.audited, "`marks`, `judges`, `stability`, `probes` and `review` need every case"),
    ];
    needs.into_iter().find(|(applies, _)| *applies).map(|(_, reason)| reason)
}
