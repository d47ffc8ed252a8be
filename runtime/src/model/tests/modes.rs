//! Where each mode gets its replies.

use std::fs;

use super::*;

#[tokio::test]
async fn a_replay_gives_the_same_replies_and_cost_without_the_store() {
    let project = Project::new();
    let usage = Usage::new(3, 2, 1);
    let finishes = [Finish::Complete, Finish::Truncated, Finish::Refused];
    let model = Served::new(finishes.clone().map(|finish| Response::new("a\nb").finish(finish).usage(usage)));
    for mode in [Mode::Record, Mode::Replay] {
        let recorder = project.open(mode);
        let scope = judging(&recorder);
        for finish in &finishes {
            let response = model.client(&scope).complete(Request::new("q")).await.unwrap();
            assert_eq!((response.text.as_str(), &response.finish), ("a\nb", finish));
        }
        recorder.finish(Unreached::Drop).unwrap();
        let spent = Spent {
            calls: 3,
            usage: Usage::new(9, 6, 3),
            latency: Duration::from_millis(21),
            unpriced: 3,
            ..Spent::default()
        };
        assert_eq!(scope.spent(), spent);
        assert_eq!(recorder.models(), [(Role::Judge, "served".to_owned())]);
        assert_eq!(fs::remove_dir_all(project.store()).is_ok(), mode == Mode::Record);
    }
}

#[tokio::test]
async fn auto_takes_the_recording_then_the_cache_then_a_call() {
    let (project, model) = (Project::new(), Served::counting());
    project.run(Mode::Record, &model, &["a"]).await;
    let recorded = project.recorded();
    assert_eq!(project.run(Mode::Live, &model, &["a", "b"]).await.0, ["1", "2"]);
    let (replies, sources) = project.run(Mode::Auto, &model, &["a", "b", "c"]).await;
    assert_eq!(replies, ["0", "2", "3"]);
    assert_eq!(sources, Sources { replayed: 1, cached: 1, called: 1, ..Sources::default() });
    assert_eq!(project.recorded(), recorded);
}

#[tokio::test]
async fn live_replaces_the_cached_reply() {
    let (project, model) = (Project::new(), Served::counting());
    for (mode, expected) in [(Mode::Auto, "0"), (Mode::Live, "1"), (Mode::Auto, "1")] {
        assert_eq!(project.run(mode, &model, &["q"]).await.0, [expected]);
    }
}

#[tokio::test]
async fn record_keeps_only_this_runs_calls_in_one_order() {
    let (project, model) = (Project::new(), Served::counting());
    project.run(Mode::Record, &model, &["a", "b", "c"]).await;
    let recorded = project.recorded();
    project.run(Mode::Record, &model, &["stale", "b"]).await;
    assert_eq!(project.recorded().lines().count(), 3);
    project.run(Mode::Record, &model, &["c", "b", "a"]).await;
    assert_eq!((project.recorded(), model.calls()), (recorded, 4));
}

#[tokio::test]
async fn local_models_always_run_and_failed_calls_are_made_again() {
    let project = Project::new();
    let (scripted, failing) = (Scripted::new(["0", "1", "2"]), Served::new(["fail"; 2]));
    for (number, mode) in [Mode::Record, Mode::Auto, Mode::Replay].into_iter().enumerate() {
        let recorder = project.open(mode);
        let scope = judging(&recorder);
        assert_eq!(scope.client(scripted.clone()).unwrap().ask("q").await.unwrap(), number.to_string());
        if mode != Mode::Replay {
            assert_eq!(failing.client(&scope).ask("q").await, Err(CallError::Failed("it failed".into())));
        }
        recorder.finish(Unreached::Drop).unwrap();
        assert_eq!((recorder.sources().local, scope.spent().calls), (1, 1));
    }
    assert_eq!(failing.calls(), 2);
    assert!(!project.store().exists() && !project.recorded().contains("response"));
}
