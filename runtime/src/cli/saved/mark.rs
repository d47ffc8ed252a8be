//! `gradus mark`: a blind sample of a saved run, for people to mark.

use std::fmt;

use clap::Args;
use serde::Serialize;

use super::find::Which;
use super::refuse_in_ci;
use crate::cli::output::Answer;
use crate::cli::root::shown;
use crate::error::Error;
use crate::report::text::{counted, safe};
use crate::run::Run;
use crate::study::mark;

/// Draw a blind sample of a saved run for people to mark
///
/// The answers go into the study's marks file, and onto a page that one can mark in a browser. Neither holds the
/// judge's grades or the configurations. It is refused in CI.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus mark support_bot
  gradus mark support_bot --cases 100")]
pub(in crate::cli) struct Command {
    #[command(flatten)]
    which: Which,
    /// How many cases the sample holds
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(2..))]
    cases: u32,
}

#[derive(Serialize)]
struct Draw {
    study: String,
    added: usize,
    marks: String,
    page: Option<String>,
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        refuse_in_ci("mark", "since it writes files for people to read")?;
        let (run, root) = (Run::open_compact(&self.which.path()?)?, self.which.root.find()?);
        let sampled = mark(&root, &run, self.cases as usize)?;
        let marks = shown(&root.join(run.declared.marks.unwrap_or_default()));
        Ok(Draw { study: run.study, added: sampled.added, marks, page: sampled.page.as_deref().map(shown) })
    }
}

impl Answer for Draw {}

impl fmt::Display for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Added {} to {}.", counted(self.added, "answer"), safe(&self.marks))?;
        match &self.page {
            Some(page) => {
                writeln!(
                    f,
                    "Send that file or the page {} to people who have not seen the judge's grades.",
                    safe(page)
                )
            }
            None => writeln!(f, "Every answer there has a mark; for more, raise `--cases`."),
        }
    }
}
