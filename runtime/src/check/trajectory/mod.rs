//! Comparing an agent's tool calls with the expected ones.

mod call;
mod comparison;
mod matching;

use std::collections::HashMap;

pub use self::call::{Call, call};
use self::comparison::{Comparison, Difference};
use super::tools::unless_cut_short;
use super::{Checked, Fields};
use crate::agent::Transcript;

/// Compares a transcript's tool calls with these. Each is a tool's name, or a [`call`] with arguments.
///
/// One call meets one expectation, so a tool that is listed twice must be called twice. A call that failed counts.
/// A transcript that is empty or was interrupted makes the check broken, unless no further call could change the result.
pub fn trajectory(expected: impl IntoIterator<Item = impl Into<Call>>) -> Trajectory {
    let expected = expected.into_iter().map(Into::into).collect();
    Trajectory { expected, rules: HashMap::new(), ignored: Vec::new(), ignores_failed: false }
}

/// The calls that an agent is expected to make. See [`trajectory`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Trajectory {
    expected: Vec<Call>,
    rules: HashMap<String, Fields>,
    ignored: Vec<String>,
    ignores_failed: bool,
}

impl Trajectory {
    /// Compares the arguments of `tool` by these [rules](super::fields). Without any, they must be equal.
    pub fn arguments(mut self, tool: impl Into<String>, rules: Fields) -> Self {
        self.rules.insert(tool.into(), rules);
        self
    }

    /// Leaves out the calls of these tools, such as those that only read.
    pub fn ignore(mut self, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.ignored.extend(tools.into_iter().map(|tool| tool.as_ref().to_owned()));
        self
    }

    /// Leaves out the calls that gave an error, so that only a success meets an expectation.
    pub fn ignore_failed(self) -> Self {
        Self { ignores_failed: true, ..self }
    }

    /// Passes if the agent made these calls, in this order, and no others.
    pub fn exact(&self, transcript: &Transcript) -> Checked {
        let passed = Checked::pass("the calls are the expected ones, in order");
        self.compare(transcript, unless_cut_short(transcript, passed), |calls| calls.in_step())
    }

    /// Passes if the agent made these calls, in any order, and no others.
    pub fn any_order(&self, transcript: &Transcript) -> Checked {
        let passed = Checked::pass("the calls are the expected ones");
        self.compare(transcript, unless_cut_short(transcript, passed), |calls| {
            let matching = calls.matching();
            calls.first_surplus(&matching).or_else(|| calls.first_missing(&matching))
        })
    }

    /// Passes if the agent made these calls in this order, whatever others it made. It is broken if none is expected.
    pub fn subsequence(&self, transcript: &Transcript) -> Checked {
        let passed = self.unless_empty(Checked::pass("every expected call was made, in order"));
        self.compare(transcript, passed, |calls| calls.in_sequence())
    }

    /// Passes if the agent made at least these calls, in any order. It is broken if none is expected.
    pub fn superset(&self, transcript: &Transcript) -> Checked {
        let passed = self.unless_empty(Checked::pass("every expected call was made"));
        self.compare(transcript, passed, |calls| calls.first_missing(&calls.matching()))
    }

    /// Passes if the agent made at most these calls, in any order. An agent that calls nothing passes.
    pub fn subset(&self, transcript: &Transcript) -> Checked {
        let passed = Checked::pass("every call is an expected one");
        self.compare(transcript, unless_cut_short(transcript, passed), |calls| {
            calls.first_surplus(&calls.matching())
        })
    }

    fn unless_empty(&self, passed: Checked) -> Checked {
        if self.expected.is_empty() {
            return Checked::broken(
                "no call is expected, so any transcript would pass; use `exact` to allow no call at all",
            );
        }
        passed
    }

    fn compare(
        &self,
        transcript: &Transcript,
        if_alike: Checked,
        difference: impl Fn(&Comparison<'_>) -> Option<Difference>,
    ) -> Checked {
        match Comparison::new(self, transcript).map(|calls| difference(&calls)) {
            Err(fault) => Checked::broken(fault),
            Ok(None) => if_alike,
            Ok(Some(Difference::Wrong(how))) => Checked::fail(how),
            Ok(Some(Difference::Missing(how))) => unless_cut_short(transcript, Checked::fail(how)),
        }
    }
}
