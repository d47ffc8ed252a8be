//! The sample of a run with tags, a repaired reply and kinds of failure, and of the recording of their sorting.

use gradus::report::Format;
use gradus::{Gradable, Study};
use gradus_tests::{Reply, Row, Server, rows, tagged, verdict};
use serde_json::{Value, json};

use super::*;

gradus::rubric! {
    Fact(#[graded] answer) {
        /// Is it right?
        right: binary,
    }
}

fn scripted_judge() -> Server {
    Server::start(|request| {
        let prompt = request.prompt();
        Reply::chat(match tagged(&prompt, "answer") {
            _ if prompt.contains("<failure_1>") => {
                json!({"kinds": [{"name": "wrong date", "description": "It gives another day."}]}).to_string()
            }
            "" => verdict(r#"kind="WrongDate""#),
            "late" if !prompt.contains("Hard to say.") => "Hard to say.".to_owned(),
            answer => verdict(&format!("right={}", answer == "good")),
        })
    })
}

/// It must stay as it is, since its calls are in the recording.
fn study(judge: &Server) -> Study<Row> {
    let answers = ["good", "good", "early", "late"];
    Study::new("sample", rows(4, |index| ("", answers[index])))
        .judge(judge.client())
        .tags(|case| vec![if case.index < 2 { "prices" } else { "dates" }.to_owned()])
        .grade(Fact::rubric(), |_, case, ()| Ok(Fact { answer: &case.new }.submission()))
}

fn samples() -> PathBuf {
    super::samples().with_file_name("failures-1")
}

fn assert_has_the_tags_and_kinds(export: &[u8]) {
    let export: Value = serde_json::from_slice(export).unwrap();
    let (tag, kind) = (&export["by_tag"]["rows"][0], &export["failure_kinds"]["kinds"][0]);
    assert_eq!(json!([tag["tag"], kind["name"], kind["counts"]]), json!(["dates", "wrong date", [2]]));
}

#[test]
fn the_run_opens_with_its_tags_its_kinds_and_its_repair() {
    let path = samples().join("run.jsonl");
    let (summary, run) = (Summary::open(&path).unwrap(), Run::open(&path).unwrap());
    let [json, page] = [Format::Json, Format::Html].map(|format| {
        let mut out = Vec::new();
        gradus::report::export(format, &summary, &run, &mut out).unwrap();
        out
    });
    assert_has_the_tags_and_kinds(&json);
    assert!(String::from_utf8(page).unwrap().contains("Hard to say."));
}

#[tokio::test]
async fn the_recording_answers_the_prompts_that_sort_failures() {
    let (project, judge) = (Project::default(), scripted_judge());
    copy(&samples().join("evals"), &project.root().join("evals"));
    let results =
        project.run_with(|it| (it.mode, it.explain) = (Mode::Replay, true), study(&judge)).await.unwrap();
    let mut json = Vec::new();
    results.export(Format::Json, &mut json).unwrap();
    assert_has_the_tags_and_kinds(&json);
}

#[tokio::test]
#[ignore = "writes the samples"]
async fn write_these_samples() {
    assert!(!samples().exists(), "released samples are never rewritten");
    let (project, judge) = (Project::default(), scripted_judge());
    _ = project.run_with(|it| (it.mode, it.explain) = (Mode::Record, true), study(&judge)).await.unwrap();
    copy(&project.root().join("evals"), &samples().join("evals"));
    copy_last_run(&project, &samples());
}
