//! The sample of an episode: a simulated user, an adapter's turns, and a checklist that grades the conversation.

use gradus::agent::{Adapter, Ending, Transcript, User};
use gradus::rubric::Item;
use gradus::{Gradable, Study};
use gradus_tests::{Reply, Row, Server, rows, verdict};
use serde_json::json;

use super::*;

gradus::rubric! {
    Service(#[checklist] items, #[graded] conversation) {
        /// Does the agent do what the item says?
        #[pass(0.7)]
        score: points(of items),
    }
}

/// It plays the system, the user and the judge.
fn scripted() -> Server {
    Server::start(|request| {
        if request.json().get("input").is_some() {
            let tools = json!([{ "name": "refund", "arguments": { "order": 7 }, "result": "paid" }]);
            Reply::json(200, &json!({ "output": "It is refunded.", "tools": tools }))
        } else if request.prompt().contains("<item_1>") {
            Reply::chat(verdict("item_1=true item_2=false"))
        } else {
            let message = format!(
                "Please refund order 7, I said {} times.",
                request.prompt().matches("refunded").count()
            );
            Reply::chat(json!({ "status": "continue", "message": message }).to_string())
        }
    })
}

/// It must stay as it is, since its calls are in the recording.
fn study(server: &Server) -> Study<Row, Transcript> {
    let (url, model) = (server.url(), server.client());
    let study = Study::new("sample", rows(1, |_| ("", ""))).version("1").judge(server.client());
    let study = study.system(async move |_, _, trial| {
        let user =
            User::simulated(model.clone(), "You want a refund.").persona("You are brief.").turn_limit(2);
        trial.converse(user, trial.connect(Adapter::json(&url))?).await
    });
    study.grade(Service::rubric(), |_, _, talk| {
        let items = [Item::new("Gives the refund", 3)?, Item::new("Is rude", -2)?.critical()];
        Ok(Service { items: &items, conversation: &talk.to_string() }.submission())
    })
}

fn samples() -> PathBuf {
    super::samples().with_file_name("conversation-1")
}

fn assert_has_the_episode(run: &Run) {
    let trial = &run.trials[0];
    let talk: Transcript = serde_json::from_str(trial.output.as_ref().unwrap()).unwrap();
    assert_eq!(
        (Vec::from_iter(talk.tools_called()), talk.ending()),
        (vec!["refund"; 2], Some(&Ending::TurnLimit))
    );
    let graded = trial.judgments.as_ref().unwrap()[0].grades[0].as_ref().unwrap();
    assert_eq!(Vec::from_iter(graded.items.iter().map(|item| item.met)), [true, false]);
    assert!(trial.simulator_spent.calls > 0 && run.passed(trial) == Some(true));
}

#[tokio::test]
async fn the_run_opens_and_the_recording_replays_both_sides() {
    let path = samples().join("run.jsonl");
    assert_has_the_episode(&Run::open(&path).unwrap());
    assert!(Summary::open(&path).is_ok());

    let (project, server) = (Project::default(), scripted());
    copy(&samples().join("evals"), &project.root().join("evals"));
    assert_has_the_episode(&project.run_in(Mode::Replay, study(&server)).await.unwrap().run);
    assert_eq!(server.requests().len(), 0);
}

#[tokio::test]
#[ignore = "writes the samples"]
async fn write_these_samples() {
    assert!(!samples().exists(), "released samples are never rewritten");
    let (project, server) = (Project::default(), scripted());
    assert_has_the_episode(&project.run_in(Mode::Record, study(&server)).await.unwrap().run);
    copy(&project.root().join("evals"), &samples().join("evals"));
    copy_last_run(&project, &samples());
}
