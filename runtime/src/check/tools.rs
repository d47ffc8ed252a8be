//! Which tools an agent called.

use gradus_core::listed;

use super::shown::{Findings, quoted};
use super::{Checked, any};
use crate::agent::{Entry, Transcript, Unanswered};

/// Passes if the agent called this tool, even if the call failed.
///
/// Every check of tools is broken if it finds no such call in a transcript that is empty or has an interrupted turn:
/// that does not show what the agent would have done.
pub fn tool_called(transcript: &Transcript, tool: &str) -> Checked {
    if transcript.tools_called().any(|name| name == tool) {
        return Checked::pass(format!("`{tool}` was called"));
    }
    unless_cut_short(transcript, Checked::fail(format!("`{tool}` was not called")))
}

/// Passes if a call of this tool gave a result and not an error.
pub fn tool_succeeded(transcript: &Transcript, tool: &str) -> Checked {
    let succeeded = |entry: &Entry| matches!(entry, Entry::Tool { name, result: Ok(_), .. } if name == tool);
    if transcript.entries().iter().any(succeeded) {
        return Checked::pass(format!("a call of `{tool}` succeeded"));
    }
    unless_cut_short(transcript, Checked::fail(format!("no call of `{tool}` succeeded")))
}

/// Fails if the agent called any of these tools, even in vain. An empty list is broken.
///
/// A misspelt name forbids nothing. [`only_tools`] has no such risk.
pub fn tools_forbidden(transcript: &Transcript, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Checked {
    let calls: Vec<Checked> = tools.into_iter().map(|tool| tool_called(transcript, tool.as_ref())).collect();
    match calls.iter().find(|call| call.passed()) {
        Some(call) => !call.clone(),
        None if calls.is_empty() => Checked::broken("no tool is forbidden; name at least one"),
        None => !any(calls),
    }
}

/// Fails if the agent called any tool but these, even in vain. An empty list allows no call at all.
pub fn only_tools(transcript: &Transcript, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Checked {
    let allowed: Vec<_> = tools.into_iter().collect();
    let mut others = Findings::default();
    for name in transcript.tools_called().filter(|name| !allowed.iter().any(|tool| tool.as_ref() == *name)) {
        others.add(|| format!("{} was called", quoted(name)));
    }
    if others.is_empty() {
        unless_cut_short(transcript, Checked::pass(format!("every call is of {}", listed(allowed, "or"))))
    } else {
        Checked::fail(format!("{others}, and the agent may call {}", listed(allowed, "or")))
    }
}

/// Fails if the agent made more than `most` tool calls. A call that failed counts.
pub fn calls_at_most(transcript: &Transcript, most: usize) -> Checked {
    within_limit(transcript, "tool calls", transcript.tools_called().count(), most)
}

/// Fails if the agent called this tool more than `most` times. A call that failed counts.
pub fn tool_called_at_most(transcript: &Transcript, tool: &str, most: usize) -> Checked {
    let count = transcript.tools_called().filter(|name| *name == tool).count();
    within_limit(transcript, &format!("calls of `{tool}`"), count, most)
}

fn within_limit(transcript: &Transcript, calls: &str, count: usize, most: usize) -> Checked {
    let finding = format!("the number of {calls} is {count}, and may be at most {most}");
    if count > most { Checked::fail(finding) } else { unless_cut_short(transcript, Checked::pass(finding)) }
}

/// Passes if both tools were called, and `later` never before the first call of `earlier`. A call that failed counts.
pub fn called_before(transcript: &Transcript, earlier: &str, later: &str) -> Checked {
    if earlier == later {
        return Checked::broken(format!("`{earlier}` cannot come before itself; name two tools"));
    }
    let first = |tool| transcript.tools_called().position(|name| name == tool).map(|index| index + 1);
    match (first(earlier), first(later)) {
        (Some(before), Some(after)) if before < after => {
            Checked::pass(format!("call {before} (`{earlier}`) comes before call {after} (`{later}`)"))
        }
        (_, Some(early)) => {
            Checked::fail(format!("call {early} (`{later}`) has no call of `{earlier}` before it"))
        }
        (_, None) => tool_called(transcript, later),
    }
}

pub(super) fn unless_cut_short(transcript: &Transcript, absence: Checked) -> Checked {
    let entries = transcript.entries();
    if entries.is_empty() || entries.contains(&Entry::Unanswered(Unanswered::Interrupted)) {
        return Checked::broken(
            "the transcript is empty or was interrupted, so calls may be missing from it",
        );
    }
    if entries.contains(&Entry::ToolsUnseen) {
        return Checked::broken(
            "the system does not report its tool calls; reach it with `Adapter::json` or `Adapter::program`, and list \
             them under `tools` in every reply, as `[]` if there are none",
        );
    }
    absence
}
