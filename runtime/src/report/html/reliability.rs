//! pass^k and pass@k on one axis.

use super::Tone;
use super::chart::{Chart, ChartRow};
use crate::report::plain::Quantity;
use crate::report::saved::Reliability;

/// How many flaky cases stand outside the fold.
pub(super) const FIRST_FLAKY: usize = 8;

pub(super) fn chart(reliability: &Reliability) -> Chart {
    let (mut always, mut ever) = (Vec::new(), Vec::new());
    for tries in &reliability.by_tries {
        let (count, [all, any]) = (tries.tries, tries.figures());
        let row = |label, caption, tone, share| ChartRow {
            label,
            caption,
            tone,
            estimate: Some(share),
            interval: None,
        };
        if count == 1 {
            always.push(row("Passes one try".to_owned(), all, Tone::Faint, tries.always));
        } else {
            let (label, caption) = (format!("Passes all of {count} tries"), format!("pass^{count} = {all}"));
            always.push(row(label, caption, Tone::Plain, tries.always));
            let (label, caption) =
                (format!("Passes at least one of {count}"), format!("pass@{count} = {any}"));
            ever.push(row(label, caption, Tone::Odd, tries.ever));
        }
    }
    Chart {
        rows: ever.into_iter().rev().chain(always).collect(),
        quantity: Quantity::Share,
        ..Chart::default()
    }
}
