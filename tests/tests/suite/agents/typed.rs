//! Schemas from Rust types, and typed replies.

use gradus::agent::{AgentError, Unanswered};
use gradus::model::{CallError, Finish, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Find, find, scripted, told};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Due {
    /// Where it stands.
    why: Option<String>,
    days: u8,
    terms: Vec<Term>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Term {
    title: String,
    kind: Kind,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
enum Kind {
    /// In full.
    Net,
    /// In parts.
    Split,
}

const DUE: &str = r#"{"why": null, "days": 30, "terms": []}"#;

#[tokio::test]
async fn a_tool_is_described_by_its_type() {
    #[derive(Deserialize, JsonSchema)]
    struct Now {}

    let (agent, model) = scripted([Response::new("").tool_call("now", ""), "Noon.".into()]);
    agent.tool("find", async |_: Find| Ok(())).tool("now", async |Now {}| Ok(12)).run("Go.").await.unwrap();
    let tools = &model.requests()[0].tools;
    assert_eq!((tools[0].name(), tools[0].description()), ("find", "Looks in the library."));
    assert_eq!(
        tools[0].schema().json(),
        r#"{"properties":{"q":{"description":"The words to look for.","type":"string"},"limit":{"minimum":0,"type":["integer","null"]}},"required":["q"],"type":"object"}"#
    );
    assert_eq!((tools[1].schema().json(), &*told(&model)[1]), (r#"{"properties":{},"type":"object"}"#, "12"));
}

#[tokio::test]
async fn a_reply_has_a_strict_schema_in_declared_order() {
    let (mut agent, model) = scripted([format!("```json\n{DUE}\n```"), "Yes.".into()]);
    assert_eq!(agent.ask_for::<Due>("When?").await.unwrap(), Due { why: None, days: 30, terms: vec![] });
    agent.ask("Sure?").await.unwrap();
    let expected = r#"{"additionalProperties":false,"properties":{
        "why":{"description":"Where it stands.","type":["string","null"]},
        "days":{"description":"(maximum: 255, minimum: 0)","type":"integer"},
        "terms":{"items":{"additionalProperties":false,"properties":{"title":{"type":"string"},"kind":{"anyOf":[
            {"const":"Net","description":"In full.","type":"string"},
            {"const":"Split","description":"In parts.","type":"string"}]}},
            "required":["title","kind"],"type":"object"},"type":"array"}},
        "required":["why","days","terms"],"type":"object"}"#;
    let (expected, requests): (String, _) = (expected.lines().map(str::trim).collect(), model.requests());
    assert_eq!((requests[0].schema.as_ref().unwrap().json(), &requests[1].schema), (&*expected, &None));
    assert!(told(&model)[0].ends_with(&expected));
}

#[tokio::test]
async fn a_recursive_type_keeps_its_reference() {
    #[derive(Deserialize, JsonSchema)]
    struct Tree {
        branches: Vec<Tree>,
    }

    let (mut agent, model) = scripted([r#"{"branches": [{"branches": []}]}"#]);
    assert_eq!(agent.ask_for::<Tree>("Draw.").await.unwrap().branches.len(), 1);
    assert!(told(&model)[0].contains(r##"{"$ref":"#"}"##), "{:?}", told(&model));
}

#[tokio::test]
async fn with_tools_the_schema_is_shown_and_not_enforced() {
    let (agent, model) = scripted([find("a"), DUE.into()]);
    assert_eq!(agent.tool("find", async |_: Find| Ok(())).ask_for::<Due>("When?").await.unwrap().days, 30);
    assert!(
        model.requests().iter().all(|request| request.schema.is_none())
            && told(&model)[0].contains("\"days\"")
    );
}

#[tokio::test]
async fn a_reply_that_does_not_fit_is_sent_back_once() {
    let (mut agent, model) = scripted([r#"{"days": 300}"#, DUE, "In a month.", "[null, 30, []]"]);
    assert_eq!(agent.ask_for::<Due>("When?").await.unwrap().days, 30);
    assert!(told(&model)[1].contains("expected u8"), "{:?}", told(&model));
    let unreadable = Unanswered::Unreadable("it is not a JSON object".into());
    assert_eq!(agent.ask_for::<Due>("And now?").await, Err(unreadable.clone().into()));
    assert_eq!((agent.transcript().answer(), model.requests().len()), (Err(unreadable), 4));
}

#[tokio::test]
async fn a_cut_reply_that_parses_is_no_answer_and_a_bare_type_is_an_error() {
    let (mut agent, model) = scripted([Response::new(DUE).finish(Finish::Truncated)]);
    assert_eq!(agent.ask_for::<Due>("When?").await, Err(Unanswered::Truncated.into()));
    let error = agent.ask_for::<Vec<u8>>("When?").await.unwrap_err();
    assert!(
        matches!(error, AgentError::Call(CallError::Stopped(_)))
            && error.to_string().contains("use a struct")
    );
    assert_eq!(model.requests().len(), 1);
}
