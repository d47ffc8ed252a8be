//! Claims on what the system spends: tokens, cost, calls and latency.

use std::borrow::Cow;

use gradus_core::claim::{Aggregate, Resource};

use super::values::Span;
use crate::run::TrialRecord;

/// The figure for these trials, and how many of them spent an amount that is not known.
pub(super) fn figure<'a>(
    aggregate: Aggregate,
    resource: Resource,
    trials: impl Iterator<Item = Cow<'a, TrialRecord>>,
) -> (Option<Span>, usize) {
    let (mut spans, mut seen) = (Vec::new(), false);
    for trial in trials {
        let spent = trial.system_spent;
        seen |= spent.calls > 0;
        let (low, complete) = match resource {
            Resource::Calls => (spent.calls as f64, true),
            Resource::Latency => (spent.latency.as_secs_f64(), true),
            Resource::Cost => (spent.cost, spent.unpriced == 0),
            Resource::Tokens => (
                [spent.usage.input, spent.usage.cached_input, spent.usage.output]
                    .iter()
                    .map(|&count| count as f64)
                    .sum(),
                spent.unmetered == 0,
            ),
        };
        // A trial that failed stopped early, and must not look cheap or quick for it.
        let is_known = complete && trial.judgments.is_ok() && !trial.outage;
        spans.push(Span { low, high: if is_known { low } else { f64::INFINITY } });
    }
    // A system that calls models behind the trial's back spends nothing that can be seen.
    if !seen {
        spans.fill(Span { low: 0.0, high: f64::INFINITY });
    }
    let fold = |combine: fn(f64, f64) -> f64| {
        spans
            .iter()
            .copied()
            .reduce(|all, one| Span { low: combine(all.low, one.low), high: combine(all.high, one.high) })
    };
    let figure = match aggregate {
        Aggregate::Mean => Span::mean(&spans),
        Aggregate::Total => fold(|left, right| left + right),
        Aggregate::Max => fold(f64::max),
    };
    (figure, spans.iter().filter(|span| span.high.is_infinite()).count())
}

/// Why an amount can be unknown.
pub(super) fn unknown_because(resource: Resource) -> &'static str {
    match resource {
        Resource::Cost => {
            "cost is known only for calls through `trial.model`, to a model in `prices`, in a trial that finished"
        }
        Resource::Tokens => {
            "tokens are known only for calls through `trial.model` that report them, in a trial that finished"
        }
        Resource::Calls | Resource::Latency => {
            "only calls through `trial` are seen, and only in a trial that finished"
        }
    }
}
