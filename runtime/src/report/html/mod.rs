//! The self-contained report. Its markup is in `templates/`, and all but the table of cases needs no script.

mod cases;
mod changes;
mod chart;
mod claims;
mod conversations;
mod effects;
mod failures;
mod fragments;
mod grades;
mod history;
mod judge;
mod prompts;
mod reliability;

use std::borrow::Borrow;
use std::fmt;
use std::io::{self, Write};

use askama::Template;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::page::Page;
use super::plain::Quantity;
use super::text::{self, timestamp};
use super::trial::TrialView;
use super::{Summary, facts, json};
use crate::gate::Outcome;
use crate::model::Role;
use crate::run::Run;

const STYLE: &str = concat!(include_str!("report.css"), include_str!("cases.css"));
const SCRIPT: &str = concat!(
    include_str!("script/trials.js"),
    include_str!("script/address.js"),
    include_str!("script/search.js"),
    include_str!("script/prompts.js"),
    include_str!("script/evidence.js"),
    include_str!("script/cases.js"),
    include_str!("script/changes.js"),
    include_str!("script/start.js"),
);

#[derive(Template)]
#[template(path = "report/body.html")]
struct ReportBody<'a> {
    summary: &'a Summary,
    run: &'a Run,
}

/// A colour of the style sheet.
#[derive(Clone, Copy)]
enum Tone {
    Good,
    Bad,
    Doubt,
    Odd,
    Plain,
    Faint,
}

impl fmt::Display for Tone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Doubt => "doubt",
            Self::Odd => "odd",
            Self::Plain => "plain",
            Self::Faint => "faint",
        })
    }
}

pub(super) fn write(summary: &Summary, run: &Run, out: &mut impl Write) -> io::Result<()> {
    let title = format!("{}: {}", summary.word(), summary.study);
    let page = Page { title: &title, style: STYLE, script: SCRIPT };
    page.write(&ReportBody { summary, run }, &cases::data(summary, run)?, out)
}

impl ReportBody<'_> {
    fn tone(&self) -> Tone {
        match self.summary.outcome {
            Outcome::Pass if !self.summary.regraded && !self.summary.is_only_unrefuted() => Tone::Good,
            Outcome::Fail | Outcome::Hold | Outcome::Suspended => Tone::Bad,
            Outcome::Accepted => Tone::Plain,
            _ => Tone::Doubt,
        }
    }

    /// The outcome's first sentence, and the rest.
    fn headline(&self) -> (&str, &str) {
        let sentence = &self.summary.sentence;
        let is_outside_code = |end: &usize| sentence[..*end].matches('`').count().is_multiple_of(2);
        let end = sentence.match_indices(". ").map(|(stop, _)| stop + 1).find(is_outside_code);
        sentence.split_at(end.unwrap_or(sentence.len()))
    }

    fn trial(&self, position: &usize) -> TrialView<'_> {
        TrialView::at(self.run, *position)
    }

    fn models(&self, role: impl Borrow<Role>) -> Option<String> {
        facts::models(self.summary, self.run, *role.borrow())
    }

    /// As a percentage of all the study's cases.
    fn share_run(&self) -> f64 {
        let ran = self.summary.counts.cases as f64;
        100.0 * ran / (ran + self.summary.skipped as f64)
    }

    fn started(&self) -> String {
        timestamp(self.summary.started).replace('T', " ")
    }
}

/// A template hands over a field by reference, and a computed number by value.
fn counted(count: impl Borrow<usize>, noun: &str) -> String {
    text::counted(*count.borrow(), noun)
}

/// A case's id travels to the script as JSON, which keeps every character.
fn as_json(id: &str) -> String {
    let mut line = Vec::new();
    _ = json::write_line(&id, &mut line);
    String::from_utf8_lossy(line.trim_ascii_end()).into_owned()
}

/// A value in the page's address.
fn encoded(value: &str) -> String {
    utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
}
