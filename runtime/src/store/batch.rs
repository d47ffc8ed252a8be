//! Gathers the rows that are ready at one moment, since a commit costs more than a row.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Key;
use crate::error::Error;

pub(super) type Row = (Key, Arc<str>);
type Outcome = Arc<OnceLock<Result<(), Error>>>;

/// The rows that wait to be written, and where the outcome of that will stand.
#[derive(Default)]
pub(super) struct Batches(Mutex<(Vec<Row>, Outcome)>);

/// Sees its batch written, even if the future that holds it is dropped.
struct Member<'a, W: Fn(&[Row]) -> Result<(), Error>> {
    batches: &'a Batches,
    outcome: Outcome,
    write: W,
}

impl Batches {
    /// Lets whatever else is ready add its row, and returns once all are written. It never waits for more.
    pub(super) async fn join(
        &self,
        row: Row,
        write: impl Fn(&[Row]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let outcome = {
            let (rows, outcome) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
            rows.push(row);
            Arc::clone(outcome)
        };
        let member = Member { batches: self, outcome, write };
        tokio::task::yield_now().await;
        member.written().clone()
    }
}

impl<W: Fn(&[Row]) -> Result<(), Error>> Member<'_, W> {
    fn written(&self) -> &Result<(), Error> {
        // Only this closes a batch, so one without an outcome is still the open one.
        self.outcome.get_or_init(|| {
            let (rows, _) =
                std::mem::take(&mut *self.batches.0.lock().unwrap_or_else(PoisonError::into_inner));
            (self.write)(&rows)
        })
    }
}

impl<W: Fn(&[Row]) -> Result<(), Error>> Drop for Member<'_, W> {
    fn drop(&mut self) {
        self.written();
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures_util::FutureExt;
    use futures_util::future::join_all;

    use super::*;
    use crate::ErrorKind;

    fn row() -> Row {
        (Key::of(""), "1".into())
    }

    #[tokio::test]
    async fn rows_that_are_ready_together_share_a_write_and_its_failure() {
        let (batches, sizes) = (Batches::default(), RefCell::new(Vec::new()));
        for (count, outcome) in [(5, Ok(())), (3, Err(Error::new(ErrorKind::Storage, "full"))), (1, Ok(()))] {
            let write = |rows: &[Row]| {
                sizes.borrow_mut().push(rows.len());
                outcome.clone()
            };
            assert_eq!(join_all((0..count).map(|_| batches.join(row(), write))).await, vec![outcome; count]);
        }
        assert_eq!(sizes.take(), [5, 3, 1]);
    }

    #[tokio::test]
    async fn a_row_is_written_though_its_call_is_dropped() {
        let written = RefCell::new(Vec::new());
        let write = |rows: &[Row]| {
            written.replace(rows.to_vec());
            Ok(())
        };
        assert_eq!(Batches::default().join(row(), write).now_or_never(), None);
        assert_eq!(written.take(), [row()]);
    }
}
