//! What a study says in the terminal.

mod audit;
mod claims;
mod comparison;
mod console;
mod distribution;
mod effects;
mod evidence;
mod judging;
mod marking;
mod publish;
mod summary;
mod text;

use std::fmt;

pub(crate) use console::{Console, print};

pub(crate) use marking::marking_page;
pub(crate) use publish::publish;
pub(crate) use summary::test_command;

use crate::gate::Results;

/// The report: what was run, the counts, the grades, the claims and the worst cases.
impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        summary::heading(f, self)?;
        distribution::write(f, &self.run)?;
        judging::write(f, &self.run)?;
        effects::write(f, &self.effects)?;
        claims::write(f, self)?;
        evidence::holds(f, self)?;
        self.comparisons.iter().try_for_each(|comparison| comparison::write(f, comparison))?;
        audit::write(f, &self.audit, &self.run)?;
        evidence::worst(f, self)?;
        for warning in &self.warnings {
            write!(f, "\nwarning: {}\n", text::safe(warning))?;
        }
        write!(f, "\n{}\n", summary::outcome(self))
    }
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
