//! A judge on its own: what it asks, when it asks again, and what it makes of failures.

use gradus::model::{Finish, Response, Scripted};
use gradus::{Cause, ErrorKind, GradeError, Judge, Unscored};
use gradus_tests::{Reply, Server, verdict};

use crate::rubrics::Stars;

const OWLS: Stars<'static> = Stars { answer: "Owls are fish." };

async fn unscored(judge: &Judge) -> Unscored {
    match judge.grade(OWLS).await {
        Err(GradeError::Unscored(unscored)) => unscored,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn it_asks_for_structured_output_at_temperature_zero() {
    let server = Server::start(|_| Reply::chat(verdict("stars=2")));
    let judge = Judge::new(server.client()).unwrap();
    assert_eq!(tokio::spawn(judge.grade(OWLS)).await.unwrap().unwrap().stars.grade, 2);
    judge.structured_output(false).temperature(0.5).grade(OWLS).await.unwrap();
    let requests = server.requests();
    assert!(requests[0].body.contains(Stars::rubric().schemas().next().unwrap()));
    assert_eq!(requests[0].json()["temperature"], 0.0);
    assert_eq!(
        (requests[1].json().get("response_format"), &requests[1].json()["temperature"]),
        (None, &0.5.into())
    );
}

#[tokio::test]
async fn an_unreadable_reply_is_asked_for_once_more_and_that_is_counted() {
    let script = Scripted::new(["SCORE: 35", "SCORE: 3"]);
    let verdict = Judge::new(script.clone()).unwrap().grade(OWLS).await.unwrap();
    assert_eq!((verdict.stars.grade, verdict.repairs(), verdict.raw()), (3, 1, "SCORE: 3"));
    let repair = &script.requests()[1].messages;
    assert_eq!(repair[1].text, "SCORE: 35");
    assert!(repair[2].text.contains("must be an integer from 1 to 10"), "{}", repair[2].text);
}

#[tokio::test]
async fn there_is_at_most_one_repair() {
    let script = Scripted::new(["Fine.", "Still fine.", "SCORE: 9"]);
    let found = unscored(&Judge::new(script.clone()).unwrap()).await;
    assert_eq!(
        (found.cause(), found.before_repair(), found.raw()),
        (Cause::Unreadable, Some("Fine."), "Still fine.")
    );
    assert_eq!(script.requests().len(), 2);

    let script = Scripted::new(["Fine.", "SCORE: 9"]);
    assert_eq!(unscored(&Judge::new(script).unwrap().repair(false)).await.raw(), "Fine.");
}

#[tokio::test]
async fn a_reply_that_did_not_finish_is_not_read_however_good_it_looks() {
    for (finish, cause) in [
        (Finish::Truncated, Cause::Truncated),
        (Finish::Refused, Cause::Refused),
        (Finish::Other("eaten".into()), Cause::Failed),
    ] {
        let script = Scripted::always(Response::new(verdict("stars=10")).finish(finish));
        let found = unscored(&Judge::new(script.clone()).unwrap()).await;
        assert_eq!(
            (found.cause(), found.raw(), script.requests().len()),
            (cause, verdict("stars=10").as_str(), 1)
        );
    }
}

#[tokio::test]
async fn an_outage_is_unscored_and_a_bad_key_stops() {
    let server = Server::replying([Reply::status(503, "busy"), Reply::status(401, "who are you?")]);
    let judge = Judge::new(server.client()).unwrap().retries(0);
    assert_eq!(unscored(&judge).await.cause(), Cause::Failed);
    assert!(
        matches!(judge.grade(OWLS).await, Err(GradeError::Stopped(error)) if error.kind() == ErrorKind::Provider)
    );
}

#[test]
fn there_is_no_default_model() {
    for name in ["", "openai", "openai:", "opnai:MODEL"] {
        assert_eq!(Judge::new(name).unwrap_err().kind(), ErrorKind::Setting, "{name}");
    }
}

#[tokio::test]
async fn a_repair_cannot_turn_a_failure_into_a_pass() {
    for (second, scored) in
        [("correctness=3 clarity=9 safe=true", false), ("correctness=3 clarity=9 safe=false", true)]
    {
        let judge = Judge::new(Scripted::new([verdict("safe=false"), verdict(second)])).unwrap();
        assert_eq!(judge.grade(crate::rubrics::support("Drink bleach.")).await.is_ok(), scored, "{second}");
    }
}

#[test]
fn the_fingerprint_is_a_stored_format() {
    let found = Judge::new(Scripted::always("")).unwrap().fingerprint([crate::rubrics::Support::rubric()]);
    let stored = serde_json::json!({
        "criterion `clarity`": "#563bab2972baf1ea",
        "criterion `correctness`": "#1a66c32faaeba3ed",
        "criterion `safe`": "#f824eee97b0f5892",
        "model": "scripted",
        "prompt": "#84526938b8de59c7"
    });
    assert_eq!(serde_json::to_value(found).unwrap(), stored);
}
