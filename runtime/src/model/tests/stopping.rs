//! Faults that stop the run.

use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::future::join_all;

use super::*;

#[tokio::test]
async fn a_replay_miss_stops_the_run_even_if_the_system_swallows_it() {
    let (project, model) = (Project::new(), Served::counting());
    for cause in ["does not exist", "lacks the judge's call to `served`"] {
        let scope = judging(&project.open(Mode::Replay));
        let _ = model.client(&scope).ask("new").await;
        let error = scope.stopped().unwrap();
        assert_eq!(error.kind(), ErrorKind::ReplayMiss);
        for part in ["support.jsonl", cause] {
            assert!(error.to_string().contains(part), "{error}");
        }
        // A call in the cache is still a miss.
        project.run(Mode::Auto, &model, &["new"]).await;
        project.run(Mode::Record, &model, &["old"]).await;
    }
}

#[tokio::test]
async fn calls_that_wait_their_turn_do_not_start_after_a_stop() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let model = from_fn("unpaid", async |_| {
        CALLS.fetch_add(1, Ordering::Relaxed);
        tokio::task::yield_now().await;
        Err::<String, _>(CallError::stopped("no quota"))
    });
    let client = Client::new(model).unwrap().concurrency(2);
    let recorder = Project::new().open(Mode::Auto);
    let outcomes = join_all((0..200).map(async |_| judging(&recorder).bind(&client).ask("q").await)).await;
    assert!(outcomes.into_iter().all(|outcome| stop_of(outcome).to_string() == "no quota"));
    assert_eq!(CALLS.load(Ordering::Relaxed), 2);
}

#[tokio::test]
async fn a_stopped_run_keeps_its_calls_and_the_old_recording() {
    let (project, model) = (Project::new(), Served::new(["0", "1"]));
    project.run(Mode::Record, &model, &["a"]).await;
    let recorded = project.recorded();
    let recorder = project.open(Mode::Record);
    let client = model.client(&judging(&recorder));
    client.ask("b").await.unwrap();
    let error = stop_of(client.ask("c").await);
    assert!(error.to_string().contains("this is call 3, and its script holds 2"), "{error}");
    assert_eq!(recorder.finish(Unreached::Drop), Err(error));
    assert_eq!(project.recorded(), recorded);
    assert_eq!(project.run(Mode::Auto, &model, &["b"]).await.0, ["1"]);
}

#[test]
fn a_bad_model_name_stops_the_run() {
    let scope = judging(&Project::new().open(Mode::Auto));
    let error = scope.client("opnai:m").unwrap_err();
    assert!(error.to_string().contains("did you mean `openai`"), "{error}");
    assert_eq!(scope.stopped(), Some(error));
}
