//! What a study says: in the terminal, on a page, and in files for other tools.

mod advice;
mod audit;
mod claims;
mod command;
mod comparison;
mod console;
mod distribution;
mod effects;
mod evidence;
mod export;
mod headline;
mod html;
mod judging;
mod marking;
mod page;
mod publish;
mod saved;
mod summary;
pub(crate) mod text;

use std::fmt::{self, Write};

pub use export::{Format, export};
pub use saved::Summary;

pub(crate) use console::{Console, print};

pub(crate) use command::test_command;
pub(crate) use marking::marking_page;
pub(crate) use publish::{publish, publish_failure};

use crate::gate::Results;

/// The report: what was run, the counts, the grades, the claims and the worst cases.
impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        body(f, self)?;
        if let Some(report) = &self.report {
            write!(f, "\nReport: {}\n", text::printable(&report.to_string_lossy()))?;
        }
        write!(f, "\n{}\n", headline::sentence(self))
    }
}

fn body(out: &mut impl Write, results: &Results) -> fmt::Result {
    summary::heading(out, results)?;
    distribution::write(out, &results.run)?;
    judging::write(out, &results.run)?;
    effects::write(out, &results.effects)?;
    claims::write(out, results)?;
    evidence::holds(out, results)?;
    results.comparisons.iter().try_for_each(|comparison| comparison::write(out, comparison))?;
    audit::write(out, &results.audit, &results.run)?;
    evidence::worst(out, results)?;
    for warning in &results.warnings {
        write!(out, "\nwarning: {}\n", text::safe(warning))?;
    }
    Ok(())
}

/// The report without the path of its page, which means nothing on another machine.
fn portable_text(results: &Results) -> String {
    let mut text = String::new();
    _ = body(&mut text, results);
    format!("{text}\n{}\n", headline::sentence(results))
}

impl Results {
    /// Does nothing if the study passed.
    ///
    /// # Panics
    /// If it did not, with what failed and what to do next.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "{}", summary::failure(self));
    }
}
