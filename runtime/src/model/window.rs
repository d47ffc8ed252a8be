//! How many attempts a server is sent at once: fewer when it says that they are too many, and then more again.

use std::sync::Mutex;

use tokio::sync::Semaphore;

use super::lock;

const ANSWERS_TO_WIDEN: u32 = 8;

pub(super) struct Window {
    widest: usize,
    free: Semaphore,
    state: Mutex<State>,
}

struct State {
    width: usize,
    /// Slots in use beyond the width. They are not handed on.
    excess: usize,
    /// How often it has narrowed.
    cuts: u64,
    answers: u32,
}

/// The right to make one attempt.
pub(super) struct Slot<'a> {
    window: &'a Window,
    cuts: u64,
}

impl Window {
    pub(super) fn new(widest: usize) -> Self {
        let state = State { width: widest, excess: 0, cuts: 0, answers: 0 };
        Self { widest, free: Semaphore::new(widest), state: Mutex::new(state) }
    }

    pub(super) async fn enter(&self) -> Slot<'_> {
        if let Ok(permit) = self.free.acquire().await {
            permit.forget();
        }
        Slot { window: self, cuts: lock(&self.state).cuts }
    }

    fn open_slot(&self, state: &mut State) {
        match state.excess {
            0 => self.free.add_permits(1),
            _ => state.excess -= 1,
        }
    }
}

impl Slot<'_> {
    pub(super) fn answered(&self) {
        let mut state = lock(&self.window.state);
        if state.cuts != self.cuts || state.width == self.window.widest {
            return;
        }
        state.answers += 1;
        if state.answers == ANSWERS_TO_WIDEN {
            (state.width, state.answers) = (state.width + 1, 0);
            self.window.open_slot(&mut state);
        }
    }

    /// Halves the number under way. Attempts that began before the last cut say nothing about the new width.
    pub(super) fn throttled(&self) {
        let mut state = lock(&self.window.state);
        if state.cuts != self.cuts {
            return;
        }
        let under_way = state.width.saturating_sub(self.window.free.available_permits());
        let width = (under_way / 2).max(1);
        let closed = state.width - width;
        let excess = state.excess + closed - self.window.free.forget_permits(closed);
        *state = State { width, excess, cuts: state.cuts + 1, answers: 0 };
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.window.open_slot(&mut lock(&self.window.state));
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn fill(window: &Window) -> Vec<Slot<'_>> {
        std::iter::from_fn(|| window.enter().now_or_never()).collect()
    }

    #[test]
    fn one_burst_of_refusals_halves_it_once_and_it_never_closes() {
        let window = Window::new(16);
        for width in [16, 8, 4, 2, 1, 1] {
            let slots = fill(&window);
            assert_eq!(slots.len(), width);
            slots.iter().for_each(Slot::throttled);
        }
    }

    #[test]
    fn it_halves_what_is_under_way_and_not_what_is_allowed() {
        let window = Window::new(1_000);
        let mut slots = fill(&window);
        slots.truncate(6);
        slots[0].throttled();
        slots.truncate(3);
        assert!(fill(&window).is_empty());
        slots.clear();
        assert_eq!(fill(&window).len(), 3);
    }

    #[test]
    fn answers_widen_it_up_to_the_bound() {
        let window = Window::new(4);
        fill(&window)[0].throttled();
        for width in [2, 3, 4, 4] {
            assert_eq!(fill(&window).len(), width);
            (0..8).for_each(|_| fill(&window)[0].answered());
        }
    }
}
