//! A trial whose call failed, was abandoned or ended oddly is an outage, whatever its system made of that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gradus::agent::Agent;
use gradus::model::{CallError, Client, Finish, Request, Response, Scripted, from_fn};
use gradus::{Cap, ErrorKind, Gradable, Mode, Results, Study, SystemError, Trial};
use gradus_tests::{Project, Reply, Row, Server, rows};
use tokio::time::timeout;

use crate::rubrics::Check;

const SORRY: &str = "Sorry, try later";
const PATIENCE: Duration = Duration::from_millis(200);

/// Three cases, and a check that any output passes.
pub fn study(
    system: impl AsyncFn(&Row, &Trial) -> Result<String, SystemError> + Send + Sync + 'static,
) -> Study<Row, String> {
    Study::new("bot", rows(3, |index| (String::new(), format!("question {index}"))))
        .system(async move |case, _, trial| system(case, trial).await)
        .check("polite", |_, _| true)
}

pub fn apologising(client: Client) -> Study<Row, String> {
    study(async move |case, trial| Ok(trial.model(&client)?.ask(&case.new).await.unwrap_or(SORRY.into())))
}

fn impatient(client: Client) -> Study<Row, String> {
    study(async move |case, trial| {
        Ok(timeout(PATIENCE, trial.model(&client)?.ask(&case.new)).await.unwrap_or(Ok(SORRY.into()))?)
    })
}

pub fn outages(results: &Results) -> usize {
    results.run.trials.iter().filter(|trial| trial.outage).count()
}

async fn run(study: Study<Row, String>) -> Results {
    Project::default().run(study).await.unwrap()
}

fn slow() -> Server {
    Server::replying([Reply::chat("late").delay(Duration::from_secs(60))])
}

fn down() -> Client {
    Client::new(from_fn("down", async |_: Request| Err::<String, _>(CallError::Failed("503".into()))))
        .unwrap()
}

#[tokio::test]
async fn a_hidden_failure_is_an_outage_that_a_replay_names() {
    let (server, project) = (Server::replying([Reply::status(503, "busy")]), Project::default());
    let study = || apologising(server.client().retries(0));
    let results = project.run_in(Mode::Record, study()).await.unwrap();
    assert_eq!((outages(&results), results.run.sources.failed), (3, 3));
    let miss = project.run_in(Mode::Replay, study()).await.unwrap_err();
    let text = miss.to_string();
    assert_eq!(miss.kind(), ErrorKind::ReplayMiss);
    assert!(text.contains("failed while recording") && text.contains("503: busy"), "{text}");
    let recording = std::fs::read_to_string(project.root().join("evals/recordings/bot.jsonl")).unwrap();
    assert!(!recording.contains("127.0.0.1"), "{recording}");

    let recovered = Server::replying([Reply::chat("hi")]);
    for mode in [Mode::Record, Mode::Replay] {
        assert_eq!(outages(&project.run_in(mode, apologising(recovered.client())).await.unwrap()), 0);
    }
}

#[tokio::test]
async fn an_abandoned_call_is_an_outage_that_is_counted_and_that_a_replay_names() {
    let (server, project) = (slow(), Project::default());
    let results = project.run_in(Mode::Record, impatient(server.client())).await.unwrap();
    let sources = results.run.sources;
    assert_eq!((outages(&results), sources.abandoned, sources.failed, sources.called), (3, 3, 0, 0));
    let miss = project.run_in(Mode::Replay, impatient(server.client())).await.unwrap_err();
    assert!(miss.to_string().contains("was abandoned while recording"), "{miss}");
}

#[tokio::test]
async fn abandoned_calls_count_against_caps() {
    // "question 0" is taken for three tokens.
    for cap in [Cap::new().calls(2), Cap::new().tokens(6)] {
        let server = slow();
        let capped = impatient(server.client()).concurrency(1).cap(cap);
        assert_eq!(Project::default().run(capped).await.unwrap_err().kind(), ErrorKind::Cap);
    }
}

#[tokio::test]
async fn a_call_left_running_in_a_task_is_abandoned() {
    let server = slow();
    let client = server.client();
    let results = run(study(async move |case, trial| {
        let (bot, question) = (trial.model(&client)?, case.new.clone());
        _ = timeout(PATIENCE, tokio::spawn(async move { bot.ask(question).await })).await;
        Ok(SORRY.into())
    }))
    .await;
    assert_eq!((outages(&results), results.run.sources.abandoned), (3, 3));
}

#[tokio::test]
async fn own_code_and_a_steering_judge_can_be_abandoned_too() {
    let own_code = study(async |_, trial| {
        _ = timeout(PATIENCE, trial.record("key", std::future::pending::<Result<u8, SystemError>>())).await;
        Ok(SORRY.into())
    });
    let steered = study(async |_, trial| {
        let judge = trial.judge(from_fn("slow", |_| std::future::pending::<Result<String, CallError>>()))?;
        _ = timeout(PATIENCE, judge.grade(Check { answer: "draft" }.submission())).await;
        Ok(SORRY.into())
    });
    for results in [run(own_code).await, run(steered).await] {
        assert_eq!((outages(&results), results.run.sources.abandoned), (3, 3));
    }
}

#[tokio::test]
async fn a_plain_clients_failure_is_an_outage_even_in_a_task() {
    let (here, elsewhere) = (down(), down());
    let direct = study(async move |_, _| Ok(here.ask("q").await.unwrap_or(SORRY.into())));
    let spawned = study(async move |_, _| {
        let client = elsewhere.clone();
        Ok(tokio::spawn(async move { client.ask("q").await }).await?.unwrap_or(SORRY.into()))
    });
    let sound = study(async |_, _| Ok(Client::new(Scripted::always("hi"))?.ask("q").await?));
    assert_eq!([run(direct).await, run(spawned).await, run(sound).await].each_ref().map(outages), [3, 3, 0]);
}

#[tokio::test]
#[ignore = "run by the test below, since it would spoil the studies beside it"]
async fn a_shared_client_fails_in_a_task() {
    let shared = Arc::new(down());
    let spawned = study(async move |_, _| {
        let client = Arc::clone(&shared);
        Ok(tokio::spawn(async move { client.ask("q").await }).await?.unwrap_or(SORRY.into()))
    });
    assert_eq!(outages(&run(spawned).await), 3);
}

#[test]
fn a_failure_that_no_trial_owns_is_an_outage_in_those_under_way() {
    let (passed, output) = gradus_tests::child_test("outages::a_shared_client_fails_in_a_task", &[]);
    assert!(passed, "{output}");
}

#[tokio::test]
async fn a_fallback_inside_own_code_is_not_kept_as_its_result() {
    let (project, recovered) = (Project::default(), Arc::new(AtomicBool::new(false)));
    let bot = || {
        let recovered = recovered.load(Ordering::Relaxed);
        let client = if recovered { Client::new(Scripted::always("hi")).unwrap() } else { down() };
        study(async move |_, trial| {
            let sdk = async { Ok::<_, SystemError>(client.ask("q").await.unwrap_or(SORRY.into())) };
            trial.record("key", sdk).await
        })
    };
    assert_eq!(outages(&project.run_in(Mode::Record, bot()).await.unwrap()), 3);
    let miss = project.run_in(Mode::Replay, bot()).await.unwrap_err();
    assert!(miss.to_string().contains("fallback outside `trial.record`"), "{miss}");
    recovered.store(true, Ordering::Relaxed);
    let results = project.run(bot()).await.unwrap();
    assert_eq!((outages(&results), results.run.sources.called), (0, 3));
}

#[tokio::test]
async fn a_cut_or_refused_reply_is_an_outage_only_if_its_error_is_hidden() {
    for finish in [Finish::Truncated, Finish::Refused] {
        let script = Scripted::always(Response::new("half").finish(finish));
        let [hiding, agent, steering, passing_on, reading] =
            [(); 5].map(|()| Client::new(script.clone()).unwrap());
        let hidden = [
            apologising(hiding),
            study(async move |_, trial| {
                Ok(Agent::new(trial.model(&agent)?).ask("q").await.unwrap_or(SORRY.into()))
            }),
            study(async move |_, trial| {
                _ = trial.judge(steering.clone())?.grade(Check { answer: "draft" }.submission()).await;
                Ok(SORRY.into())
            }),
        ];
        for study in hidden {
            assert_eq!(outages(&run(study).await), 3);
        }
        let failed = run(study(async move |_, trial| Ok(trial.model(&passing_on)?.ask("q").await?))).await;
        assert!(outages(&failed) == 0 && failed.run.trials.iter().all(|trial| trial.judgments.is_err()));
        let read =
            study(async move |_, trial| Ok(trial.model(&reading)?.complete(Request::new("q")).await?.text));
        assert_eq!(outages(&run(read).await), 0);
    }
}
