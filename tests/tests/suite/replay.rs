//! A study in the four modes, against a server on loopback.

use std::sync::atomic::{AtomicUsize, Ordering};

use gradus::model::Client;
use gradus::{ErrorKind, Gradable, Mode, Study};
use gradus_tests::{Project, Reply, Row, Server, rows, tagged, verdict};

use crate::rubrics::Check;

/// Grades as the answer spells out, and answers any other prompt with itself.
fn server() -> Server {
    Server::start(|request| match (request.prompt(), tagged(&request.prompt(), "answer")) {
        (prompt, "") => Reply::chat(prompt),
        (_, grades) => Reply::chat(verdict(grades)),
    })
}

fn study(client: Client, edit: fn(String) -> String) -> Study<Row, String> {
    Study::new("tests.bot", rows(3, |index| (String::new(), format!("{index} pass=true"))))
        .judge(client.clone())
        .system(async move |case, _, trial| {
            Ok(edit(trial.model(&client)?.ask(&case.new).await.unwrap_or_default()))
        })
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

#[tokio::test]
async fn a_recording_replays_with_no_server_and_no_store() {
    let (server, project, clone) = (server(), Project::default(), Project::default());
    let recorded = project.run_in(Mode::Record, study(server.client(), |text| text)).await.unwrap();
    let path = "evals/recordings/tests.bot.jsonl";
    clone.write(path, std::fs::read(project.root().join(path)).unwrap());
    let replayed = clone.run_in(Mode::Replay, study(server.client(), |text| text)).await.unwrap();
    assert_eq!(
        (recorded.run.sources.called, replayed.run.sources.replayed, server.requests().len()),
        (6, 6, 6)
    );
    assert_eq!(replayed.run.trials, recorded.run.trials);
    assert!(replayed.passed() && replayed.to_string().contains("6 replayed from the recording"));
}

#[tokio::test]
async fn the_cache_spares_calls_and_live_does_not() {
    let (server, project) = (server(), Project::default());
    for (mode, calls_so_far) in [(Mode::Auto, 6), (Mode::Auto, 6), (Mode::Live, 12)] {
        assert!(project.run_in(mode, study(server.client(), |text| text)).await.unwrap().passed());
        assert_eq!(server.requests().len(), calls_so_far, "{mode:?}");
    }
}

#[tokio::test]
async fn changed_code_is_never_judged_on_stale_output() {
    let (server, project) = (server(), Project::default());
    assert!(project.run_in(Mode::Record, study(server.client(), |text| text)).await.unwrap().passed());
    let broken = || study(server.client(), |text| text.replace("true", "false"));
    let miss = project.run_in(Mode::Replay, broken()).await.unwrap_err();
    assert_eq!(miss.kind(), ErrorKind::ReplayMiss);
    assert!(
        miss.to_string().contains("`GRADUS_MODE=record cargo test bot`")
            && miss.to_string().contains("trial.record"),
        "{miss}"
    );
    assert!(!project.run(broken()).await.unwrap().passed());
}

#[tokio::test]
async fn a_system_cannot_swallow_a_replay_miss() {
    let error = Project::default()
        .run_in(Mode::Replay, study(server().client(), |_| "pass=true".to_owned()))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("the system's call"), "{error}");
}

#[tokio::test]
async fn a_system_with_its_own_sdk_is_recorded_for_each_configuration() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let (server, project) = (server(), Project::default());
    let study = || {
        Study::new("sdk", rows(2, |_| ("", "")))
            .factor("right", [true, false])
            .judge(server.client())
            .system(async |_, config, trial| {
                let sdk = async {
                    CALLS.fetch_add(1, Ordering::Relaxed);
                    Ok::<_, std::io::Error>(format!("pass={}", config.level("right").unwrap()))
                };
                trial.record("one key for all", sdk).await
            })
            .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
    };
    for mode in [Mode::Record, Mode::Replay] {
        let run = project.run_in(mode, study()).await.unwrap().run;
        assert_eq!(
            run.trials.iter().map(|trial| run.passed(trial).unwrap()).collect::<Vec<_>>(),
            [true, false, true, false]
        );
        assert_eq!(CALLS.load(Ordering::Relaxed), 4);
    }
}

#[tokio::test]
async fn a_recording_with_failed_calls_is_said_to_be_incomplete() {
    let server = Server::start(|_| Reply::status(500, "down"));
    let results = Project::default()
        .run_in(Mode::Record, study(server.client().retries(0), |text| text))
        .await
        .unwrap();
    assert!(
        !results.passed() && results.warnings.iter().any(|warning| warning.contains("cannot be replayed")),
        "{results}"
    );
}

#[tokio::test]
async fn what_was_recorded_for_a_case_is_not_used_once_it_is_edited() {
    let project = Project::default();
    for (answer, passes) in [("pass=true", true), ("pass=false", false)] {
        let study = Study::new("edited", rows(1, |_| ("", answer)))
            .judge(gradus_tests::obedient())
            .system(async |case, _, trial| {
                trial.record("key", async { Ok::<_, std::io::Error>(case.new.clone()) }).await
            })
            .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()));
        assert_eq!(project.run(study).await.unwrap().passed(), passes);
    }
}
