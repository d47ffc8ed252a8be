//! Limits on requests and tokens a minute, which every client of a model in the process shares.
//!
//! Made by hand because a call's tokens are known only from its reply: an estimate is charged first, and then
//! raised or refunded, which a limiter that only hands out permits cannot do.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio::time::{Instant, timeout};

use super::{Halt, Request, Usage, lock};
use crate::error::Error;

/// How much lateness is made up for. Without it, a timer's coarse steps would lower a high rate.
const SLACK: Duration = Duration::from_millis(100);
/// Longer by the slack, so that making up for lateness cannot overfill a minute.
const MINUTE: Duration = Duration::from_secs(60).saturating_add(SLACK);

/// Limits every call to this model from now on. Of several limits, the lowest holds.
pub(crate) fn limit_model(
    name: &str,
    requests_per_minute: Option<NonZeroU32>,
    tokens_per_minute: Option<NonZeroU32>,
) {
    let rate = Rate::of(name);
    let mut allowances = lock(&rate.allowances);
    allowances.requests.lower(requests_per_minute);
    allowances.tokens.lower(tokens_per_minute);
    rate.limited.fetch_or(requests_per_minute.or(tokens_per_minute).is_some(), Ordering::Relaxed);
}

/// The limits of one model, and the calls that wait for them.
pub(super) struct Rate {
    limited: AtomicBool,
    /// One permit, so that calls go in the order they came.
    queue: Semaphore,
    allowances: Mutex<Allowances>,
    /// Wakes the first in the queue, since tokens may have been given back.
    settled: Notify,
}

/// The tokens that an attempt was charged before its real count was known.
pub(super) struct Estimate(u64);

impl Rate {
    pub(super) fn of(name: &str) -> Arc<Self> {
        static MODELS: LazyLock<Mutex<HashMap<String, Arc<Rate>>>> = LazyLock::new(Mutex::default);
        let new = || Self {
            limited: false.into(),
            queue: Semaphore::new(1),
            allowances: Mutex::default(),
            settled: Notify::new(),
        };
        Arc::clone(lock(&MODELS).entry(name.to_owned()).or_insert_with(|| Arc::new(new())))
    }

    /// Waits until an attempt may start, or the run stops. `None` if the model has no limit.
    pub(super) async fn admit(&self, request: &Request, halt: &Halt) -> Result<Option<Estimate>, Error> {
        if !self.limited.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let input = request.estimated_tokens();
        let _turn = self.queue.acquire().await;
        loop {
            let wait = match lock(&self.allowances).admit(input, Instant::now()) {
                Ok(estimate) => return Ok(Some(estimate)),
                Err(wait) => wait,
            };
            tokio::select! {
                error = halt.wait() => return Err(error.clone()),
                _ = timeout(wait, self.settled.notified()) => {}
            }
        }
    }

    pub(super) fn settle(&self, estimate: Estimate, usage: Usage) {
        lock(&self.allowances).settle(estimate, usage, Instant::now());
        self.settled.notify_one();
    }
}

#[derive(Default)]
struct Allowances {
    requests: Allowance,
    tokens: Allowance,
    /// The best guess at the next reply's length.
    last_output: u64,
}

impl Allowances {
    /// Charges for an attempt, or says how long it must wait.
    fn admit(&mut self, input: u64, now: Instant) -> Result<Estimate, Duration> {
        let wait = self.requests.wait(now).max(self.tokens.wait(now));
        if !wait.is_zero() {
            return Err(wait);
        }
        let estimate = input.saturating_add(self.last_output);
        self.requests.charge(self.requests.time_for(1), now);
        self.tokens.charge(self.tokens.time_for(estimate), now);
        Ok(Estimate(estimate))
    }

    /// Puts the server's count in place of the estimate, if it gave one.
    fn settle(&mut self, Estimate(estimate): Estimate, usage: Usage, now: Instant) {
        if usage == Usage::default() {
            return;
        }
        self.last_output = usage.output;
        let (due, charged) = (self.tokens.time_for(usage.total()), self.tokens.time_for(estimate));
        match due.checked_sub(charged) {
            Some(more) => self.tokens.charge(more, now),
            None => self.tokens.refund(charged - due),
        }
    }
}

/// Spreads its units evenly, since providers enforce a minute's limit over seconds.
#[derive(Default)]
struct Allowance {
    per_minute: Option<NonZeroU32>,
    spent_until: Option<Instant>,
}

impl Allowance {
    fn lower(&mut self, per_minute: Option<NonZeroU32>) {
        self.per_minute = self.per_minute.into_iter().chain(per_minute).min();
    }

    /// At most a minute, after which a provider has forgotten a call of any size.
    fn time_for(&self, units: u64) -> Duration {
        self.per_minute.map_or(Duration::ZERO, |limit| {
            MINUTE * u32::try_from(units).unwrap_or(u32::MAX).min(limit.get()) / limit.get()
        })
    }

    fn wait(&self, now: Instant) -> Duration {
        self.spent_until.map_or(Duration::ZERO, |until| until.saturating_duration_since(now))
    }

    fn charge(&mut self, time: Duration, now: Instant) {
        let earliest = now.checked_sub(SLACK).unwrap_or(now);
        self.spent_until = Some(self.spent_until.map_or(now, |until| until.max(earliest)) + time);
    }

    fn refund(&mut self, time: Duration) {
        self.spent_until = self.spent_until.and_then(|until| until.checked_sub(time));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The calls that start in each of ten minutes, on a clock that wakes up to 5 ms late.
    fn calls_by_minute(requests: u32, tokens: u32, guessed_input: u64, usage: Usage) -> [u32; 10] {
        let mut allowances = Allowances::default();
        allowances.requests.lower(NonZeroU32::new(requests));
        allowances.tokens.lower(NonZeroU32::new(tokens));
        let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(7));
        let (mut now, mut minutes) = (start, [0; 10]);
        while let Some(calls) = minutes.get_mut((now - start).as_secs() as usize / 60) {
            match allowances.admit(guessed_input, now) {
                Ok(estimate) => {
                    *calls += 1;
                    allowances.settle(estimate, usage, now);
                }
                Err(wait) => now += wait + Duration::from_millis(random.u64(..=5)),
            }
        }
        minutes
    }

    #[test]
    fn a_minute_is_filled_and_never_overfilled() {
        for limit in [1, 7, 500, 30_000] {
            let minutes = calls_by_minute(limit, 0, 10, Usage::default());
            assert!(minutes.iter().all(|calls| (limit * 99 / 100..=limit).contains(calls)), "{minutes:?}");
        }
    }

    #[test]
    fn the_servers_count_of_tokens_holds_whatever_was_guessed() {
        for guess in [1, 300, 50_000] {
            let minutes = calls_by_minute(0, 100_000, guess, Usage::new(200, 100, 700));
            assert!(minutes.iter().all(|calls| (99..=100).contains(calls)), "{guess}: {minutes:?}");
        }
    }

    #[test]
    fn the_guess_holds_where_the_server_counts_nothing() {
        let minutes = calls_by_minute(0, 10_000, 500, Usage::default());
        assert!(minutes.iter().all(|calls| (19..=20).contains(calls)), "{minutes:?}");
    }

    #[test]
    fn the_tighter_of_the_two_limits_holds() {
        let usage = Usage::new(90, 0, 10);
        assert_eq!(calls_by_minute(5, 1_000, 90, usage), [5; 10]);
        assert_eq!(calls_by_minute(50, 1_000, 90, usage), [10; 10]);
    }

    #[test]
    fn a_call_larger_than_the_limit_takes_one_minute() {
        assert_eq!(calls_by_minute(0, 100, u64::MAX, Usage::new(u64::MAX, u64::MAX, u64::MAX)), [1; 10]);
    }

    #[test]
    fn the_lowest_limit_stays() {
        for (requests, tokens) in [(60, 0), (30, 900), (90, 0)] {
            limit_model("limited three times", NonZeroU32::new(requests), NonZeroU32::new(tokens));
        }
        let rate = Rate::of("limited three times");
        let Allowances { requests, tokens, .. } = &*lock(&rate.allowances);
        assert_eq!((requests.per_minute, tokens.per_minute), (NonZeroU32::new(30), NonZeroU32::new(900)));
    }
}
