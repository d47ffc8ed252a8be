use gradus::agent::{Entry, Transcript, Unanswered};
use gradus::check::{only_tools, tool_called, tool_succeeded, tools_forbidden};

use super::Is::{Broken, Fail, Pass};
use super::{expect, expect_saying};

fn transcript(ending: Entry) -> Transcript {
    let call = |name: &str, result| Entry::Tool { name: name.into(), arguments: "{}".into(), result };
    [call("search_web", Ok("found".into())), call("refund", Err("denied".into())), ending]
        .into_iter()
        .collect()
}

#[test]
fn a_call_counts_by_its_whole_name_and_a_claim_of_one_does_not() {
    let transcript = transcript(Entry::Answer("I called search and delete.".into()));
    expect(Pass, tool_called(&transcript, "search_web"));
    expect(Pass, tool_succeeded(&transcript, "search_web"));
    expect(Fail, tool_called(&transcript, "search"));
    expect(Pass, tools_forbidden(&transcript, ["delete", "search"]));
    expect(Pass, only_tools(&transcript, ["refund", "search_web"]));
    expect(Fail, only_tools(&transcript, [""; 0]));
    expect(Broken, tools_forbidden(&transcript, [""; 0]));
}

#[test]
fn a_failed_call_is_a_call_but_no_success() {
    let transcript = transcript(Entry::Answer("Done.".into()));
    expect(Pass, tool_called(&transcript, "refund"));
    expect(Fail, tool_succeeded(&transcript, "refund"));
    expect_saying(Fail, tools_forbidden(&transcript, ["delete", "refund"]), "`refund` was called");
    expect_saying(Fail, only_tools(&transcript, ["search_web"]), r#""refund" was called"#);
}

#[test]
fn an_outage_does_not_show_that_a_tool_was_avoided() {
    let interrupted = transcript(Entry::Unanswered(Unanswered::Interrupted));
    for transcript in [&interrupted, &Transcript::default()] {
        expect(Broken, tools_forbidden(transcript, ["delete"]));
        expect(Broken, !tool_called(transcript, "delete"));
        expect(Broken, !tool_succeeded(transcript, "refund"));
        expect(Broken, only_tools(transcript, ["refund", "search_web"]));
    }
    expect(Fail, tools_forbidden(&interrupted, ["delete", "refund"]));
}
