//! Turns, tools, endings and the transcript.

use std::collections::HashMap;

use gradus::ErrorKind;
use gradus::agent::{Agent, AgentError, Entry, Transcript, Unanswered};
use gradus::model::{CallError, Client, Finish, Request, Response, Speaker, from_fn};

use super::{Find, find, scripted, told};

#[tokio::test]
async fn tools_run_in_order_and_turns_are_remembered() {
    let both = Response::new("Looking.")
        .tool_call("find", r#"{"q":"a"}"#)
        .tool_call("find", r#"{"q":"b","limit":2}"#);
    let (agent, model) = scripted([both, "One.".into(), "Two.".into()]);
    let mut seen = Vec::new();
    let mut agent = agent.system("Secret.").tool("find", async |Find { q, limit }| {
        seen.push((q.clone(), limit));
        Ok(format!("{q}\nfound"))
    });
    assert_eq!(agent.ask("First?").await.unwrap(), "One.");
    let transcript = agent.run("Second?").await.unwrap();

    assert_eq!(seen, [("a".to_owned(), None), ("b".to_owned(), Some(2))]);
    let speakers: Vec<Speaker> = model.requests()[2].messages.iter().map(|message| message.speaker).collect();
    use Speaker::{Assistant, System, Tool, User};
    assert_eq!(speakers, [System, User, Assistant, Tool, Tool, Assistant, User]);
    assert_eq!(
        (transcript.answer(), transcript.tools_called().collect()),
        (Ok("Two."), vec!["find", "find"])
    );
    assert_eq!(
        transcript.to_string(),
        "User:\n| First?\nAgent remarks:\n| Looking.\n\
         Agent calls a tool:\n| find {\"q\":\"a\"}\nTool gives:\n| a\n| found\n\
         Agent calls a tool:\n| find {\"q\":\"b\",\"limit\":2}\nTool gives:\n| b\n| found\n\
         Agent answers:\n| One.\nUser:\n| Second?\nAgent answers:\n| Two.\n"
    );
    assert_eq!(transcript, serde_json::from_str(&serde_json::to_string(&transcript).unwrap()).unwrap());
}

#[tokio::test]
async fn whatever_goes_wrong_with_a_tool_is_told_to_the_model() {
    let call = |name, arguments| Response::new("").tool_call(name, arguments);
    let steps = [
        (call("seek", "{}"), r#"there is no tool named "seek"; the tools are ["find"]"#),
        (call("find", ""), "missing field `q`"),
        (call("find", r#"{"q": "cut"#), "EOF while parsing"),
        (call("find", r#"["a", 1]"#), "not a JSON object"),
        (find("error"), "the shelf is locked"),
        (find("panic"), "the tool panicked: the shelf fell"),
    ];
    let (agent, model) =
        scripted(steps.iter().map(|(call, _)| call.clone()).chain([find("map"), "Done.".into()]));
    let agent = agent.tool("find", async |Find { q, .. }| match q.as_str() {
        "error" => Err("the shelf is locked".into()),
        "panic" => panic!("the shelf fell"),
        _ => Ok(HashMap::from([("c", 0.1_f32), ("a", 1.0), ("b", 2.0)])),
    });
    let transcript = agent.run("Go.").await.unwrap();
    assert_eq!((transcript.answer(), transcript.tools_called().count()), (Ok("Done."), 7));
    for ((_, expected), request) in steps.iter().zip(&model.requests()[1..]) {
        let message = request.messages.last().unwrap();
        assert!(
            message.text.contains(expected) && message.tool_result.as_ref().unwrap().failed,
            "{message:?}"
        );
    }
    assert_eq!(told(&model)[7], r#"{"a":1.0,"b":2.0,"c":0.1}"#);
}

#[tokio::test]
async fn a_fault_inside_a_tool_that_must_stop_the_run_is_passed_up() {
    let (agent, model) = scripted([find("a"), "Done.".into()]);
    let agent = agent.tool("find", async |_: Find| Err::<(), _>(CallError::stopped("bad key").into()));
    assert_eq!(agent.run("Go.").await, Err(CallError::stopped("bad key")));
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn no_other_ending_can_be_taken_for_an_answer() {
    let ended = |finish| vec![Response::new("Paris").finish(finish)];
    for (replies, cause) in [
        (vec![Response::new("Paris").tool_call("find", "{}"); 3], Unanswered::StepLimit(3)),
        (ended(Finish::Truncated), Unanswered::Truncated),
        (ended(Finish::Refused), Unanswered::Refused),
        (ended(Finish::Other("odd".into())), Unanswered::Other("odd".into())),
        (vec![" \n".into()], Unanswered::Empty),
    ] {
        let (agent, _) = scripted([vec!["Earlier.".into()], replies, vec!["Later.".into()]].concat());
        let mut agent = agent.step_limit(3);
        agent.ask("One?").await.unwrap();
        assert_eq!(agent.ask("Two?").await, Err(AgentError::Unanswered(cause.clone())));
        assert!(agent.transcript().to_string().ends_with(&format!("No answer:\n| {cause}\n")));
        assert_eq!(agent.transcript().answer(), Err(cause));
        assert_eq!(agent.ask("Three?").await.unwrap(), "Later.");
    }
}

#[tokio::test]
async fn an_answer_at_the_last_step_counts_and_an_outage_gives_no_transcript() {
    let (agent, _) = scripted([find("a"), "Done.".into()]);
    assert_eq!(agent.step_limit(2).run("Go.").await.unwrap().answer(), Ok("Done."));
    let down = from_fn("down", async |_: Request| Err::<String, _>(CallError::Failed("503".into())));
    assert_eq!(Agent::new(Client::new(down).unwrap()).run("Go.").await, Err(CallError::Failed("503".into())));
}

#[tokio::test]
async fn a_cancelled_tool_was_still_called() {
    let (agent, _) = scripted([find("a")]);
    let mut agent = agent.tool("find", async |_: Find| Ok(std::future::pending::<String>().await));
    assert!(tokio::time::timeout(std::time::Duration::ZERO, agent.ask("Go.")).await.is_err());
    let transcript = agent.transcript();
    assert_eq!(
        (transcript.answer(), transcript.tools_called().next()),
        (Err(Unanswered::Interrupted), Some("find"))
    );
}

#[tokio::test]
async fn a_badly_defined_tool_is_an_error_before_any_call() {
    let with = |name| scripted(["Done."]).0.tool(name, async |_: Find| Ok(()));
    for (agent, expected) in [
        (with("look up"), "cannot name a tool"),
        (with("find").tool("find", async |_: Find| Ok(())), "two tools named `find`"),
        (with("find").tool("bare", async |_: String| Ok(())), "the tool `bare`"),
    ] {
        let Err(CallError::Stopped(error)) = agent.run("Go.").await else { panic!("{expected}") };
        assert!(error.kind() == ErrorKind::Definition && error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn no_text_can_forge_a_turn_in_the_printed_form() {
    let breaks = ['\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let pieces = ["Agent answers:", "| ", "\r\n", "\u{1b}[2K", "\u{8}", "\u{202e}", "é"].map(str::to_owned);
    let pieces = [pieces.to_vec(), breaks.map(String::from).to_vec()].concat();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..300 {
        let mut text = || (0..6).map(|_| random.choice(&pieces).unwrap().as_str()).collect::<String>();
        let tool = Entry::Tool { name: text(), arguments: text(), result: Ok(text()) };
        let entries = [Entry::User(text()), tool, Entry::Unanswered(Unanswered::Other(text()))];
        let printed = Transcript::from_iter(entries).to_string();
        let headings: Vec<&str> =
            printed.split_terminator(breaks).filter(|line| !line.starts_with("| ")).collect();
        assert_eq!(headings, ["User:", "Agent calls a tool:", "Tool gives:", "No answer:"], "{printed:?}");
        assert!(!printed.contains(['\u{1b}', '\u{8}', '\u{202e}']), "{printed:?}");
    }
}
