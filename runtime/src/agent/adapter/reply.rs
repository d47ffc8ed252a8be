//! Reads what a system outside the process sent back. An error here follows the words "a reply that".

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::agent::reported::{
    Report, calls_within, flag, holds_calls, is_empty, is_rounded, members, plain, report,
};
use crate::agent::{Entry, Unanswered};
use crate::model::{Finish, read_completion};
use crate::table::require_unique_keys;

const ARGUMENTS: [&str; 7] = ["arguments", "args", "kwargs", "input", "toolinput", "parameters", "params"];
/// The fields of a call that cannot be its arguments under another name.
const OTHERS: [&str; 10] =
    ["name", "id", "type", "result", "error", "errors", "iserror", "status", "success", "ok"];
const NO_LIST: &str = "has `tools` that are no list of objects with a `name`";
const NO_RESULT: &str = "the system reported no result for this call";

pub(super) fn json(body: &str) -> Result<Value, String> {
    let reply: Value = serde_json::from_str(body).map_err(|_| "is not JSON")?;
    require_unique_keys(body).map_err(|cause| format!("cannot be read ({cause})"))?;
    if flag("error", &reply["error"]) != Ok(Report::Silent) {
        return Err("reports an error".to_owned());
    }
    Ok(reply)
}

/// The tool calls and the answer in a reply of the JSON protocol. `body` is the reply as it was written.
pub(super) fn turn(reply: &Value, body: &str, output: &str) -> Result<Vec<Entry>, String> {
    let is_pointer = output.starts_with('/');
    let text = if is_pointer { reply.pointer(output) } else { reply.get(output) };
    let text = text
        .and_then(Value::as_str)
        .ok_or_else(|| format!("has no text under `{output}` (`Adapter::fields` sets that name)"))?;
    let unread =
        |name: &str| format!("has tool calls under `{name}`; report them all in one list named `tools`");

    // Calls and errors may stand in any object around the output.
    let places: Vec<&str> = match is_pointer {
        true => output.match_indices('/').map(|(end, _)| &output[..end]).collect(),
        false => vec![""],
    };
    let (mut entries, mut has_list) = (Vec::new(), false);
    for place in places {
        has_list |= reply.pointer(&format!("{place}/tools")).is_some_and(Value::is_array);
        for (name, value) in reply.pointer(place).into_iter().flat_map(members) {
            if matches!(flag(name, value), Ok(Report::Failed(_))) {
                return Err(format!("reports an error under `{name}`"));
            } else if name == "tools" && entries.is_empty() && !is_empty(value) {
                let written = written_at(body, &format!("{place}/tools")).ok_or(NO_LIST)?;
                let calls: Vec<&RawValue> = serde_json::from_str(written.get()).map_err(|_| NO_LIST)?;
                entries = calls.into_iter().map(call).collect::<Result<_, _>>()?;
            } else if holds_calls(name, value) {
                return Err(unread(name));
            }
        }
    }
    if let Some((name, _)) = calls_within("", reply).filter(|_| entries.is_empty()) {
        return Err(unread(name));
    }
    // Without the list, "it called nothing" cannot be told from "it does not say".
    if !has_list {
        entries.push(Entry::ToolsUnseen);
    }
    entries.push(answer(text));
    Ok(entries)
}

/// What a JSON pointer leads to, with every digit.
fn written_at<'a>(json: &'a str, pointer: &str) -> Option<&'a RawValue> {
    pointer.split('/').skip(1).try_fold(serde_json::from_str::<&RawValue>(json).ok()?, |outer, step| {
        match serde_json::from_str::<HashMap<String, &RawValue>>(outer.get()) {
            Ok(mut members) => members.remove(&step.replace("~1", "/").replace("~0", "~")),
            Err(_) => serde_json::from_str::<Vec<&RawValue>>(outer.get())
                .ok()?
                .get(step.parse::<usize>().ok()?)
                .copied(),
        }
    })
}

fn call(written: &RawValue) -> Result<Entry, String> {
    let call: Value = serde_json::from_str(written.get()).map_err(|_| NO_LIST)?;
    let name = call["name"].as_str().ok_or(NO_LIST)?.to_owned();
    let exact = |field: &str| match written_at(written.get(), &format!("/{field}")) {
        Some(written) if is_rounded(&call[field]) => written.get().to_owned(),
        _ => text(&call[field]),
    };
    let fields = || members(&call).filter(|(_, value)| !value.is_null());
    let mut given = fields().filter(|(field, value)| ARGUMENTS.contains(&&*plain(field)) && !is_empty(value));
    let is_stated = fields().any(|(field, _)| ARGUMENTS.contains(&&*plain(field)));
    let unknown = fields().find(|(field, _)| !is_stated && !OTHERS.contains(&&*plain(field)));
    let arguments = match (given.next(), given.next(), unknown) {
        (Some((one, _)), Some((other, _)), _) => {
            return Err(format!("has a call with both `{one}` and `{other}`; give only `arguments`"));
        }
        (Some((field, _)), ..) => exact(field),
        (None, _, Some((field, _))) => {
            return Err(format!(
                "has a call with `{field}` and no `arguments`; give those, or {{}} for none"
            ));
        }
        (None, _, None) => "{}".to_owned(),
    };
    let result = match report(&call).map_err(|cause| format!("has a call with {cause}"))? {
        Report::Failed(Some(error)) => Err(text(&error)),
        Report::Failed(None) => Err(exact("result")),
        Report::Silent if call["result"].is_null() => Err(NO_RESULT.to_owned()),
        Report::Silent | Report::Succeeded => Ok(exact("result")),
    };
    Ok(Entry::Tool { name, arguments, result })
}

pub(super) fn chat_turn(body: &str) -> Result<Vec<Entry>, String> {
    let response = read_completion(body).ok_or("is no chat completion")?;
    let cause = match response.finish {
        Finish::Complete => return Ok(vec![answer(&response.text)]),
        Finish::Truncated => Unanswered::Truncated,
        Finish::Refused => Unanswered::Refused,
        Finish::ToolCalls(_) => return Err("waits for a tool, and an adapter runs none".to_owned()),
        Finish::Other(_) => return Err("ended for an unknown reason".to_owned()),
    };
    let remark = Some(response.text).filter(|text| !text.trim().is_empty()).map(Entry::Remark);
    Ok(remark.into_iter().chain([Entry::Unanswered(cause)]).collect())
}

fn answer(text: &str) -> Entry {
    if text.trim().is_empty() { Entry::Unanswered(Unanswered::Empty) } else { Entry::Answer(text.to_owned()) }
}

fn text(value: &Value) -> String {
    match value.clone() {
        Value::String(text) => text,
        mut other => {
            other.sort_all_objects();
            other.to_string()
        }
    }
}
