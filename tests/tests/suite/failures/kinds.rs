//! `GRADUS_EXPLAIN`.

use gradus::report::Format;
use gradus::{Gradable, Mode, Outcome, Results, Settings, Study};
use gradus_tests::{Project, Reply, Row, Server, rows, tagged, verdict};
use serde_json::json;

use super::{exported, json};
use crate::rubrics::Check;

const KINDS: &str = r#"Here they are: {"kinds": [
    {"name": "wrong date", "description": "It gives another day."},
    {"name": "Wrong  Date", "description": "The same again."},
    {"name": "rude <b>tone</b>", "description": "It is rude."},
    {"name": "unused", "description": "Nothing is like this."},
    {"name": "Other", "description": "The rest."}]}"#;

fn serve(kinds: &'static str) -> Server {
    Server::start(move |request| {
        let prompt = request.prompt();
        Reply::chat(match (tagged(&prompt, "answer"), tagged(&prompt, "failure")) {
            ("", "") => kinds.to_owned(),
            ("", failure) if failure.contains("date") => verdict(r#"kind="WrongDate""#),
            ("", failure) if failure.contains("rude") => verdict(r#"kind="RudeBToneB""#),
            ("", failure) if failure.contains("c8") => verdict(r#"kind="Other""#),
            ("", _) => "I cannot tell.".to_owned(),
            (answer, _) => verdict(answer),
        })
    })
}

/// The old prompt fails one case on a date. The new one fails five on a date, three on tone, and two on nothing.
fn study(server: &Server) -> Study<Row, String> {
    let cases = rows(20, |index| {
        let new = match index {
            0..5 => "pass=false date",
            5..8 => "pass=false rude",
            8 | 9 => "pass=false",
            _ => "pass=true",
        };
        (if index == 19 { "pass=false date" } else { "pass=true" }, new)
    });
    Study::new("bot", cases)
        .factor("prompt", ["Old", "New"])
        .judge(server.client())
        .system(async |case, config, _| {
            Ok(format!("{} {}", case.id, if config.levels() == [0] { &case.old } else { &case.new }))
        })
        .grade(Check::rubric(), |_, _, answer| Ok(Check { answer }.submission()))
        .require("share(pass) >= 0.25")
}

async fn explained(project: &Project, server: &Server, change: impl FnOnce(&mut Settings)) -> Results {
    let explaining = |settings: &mut Settings| {
        settings.explain = true;
        change(settings);
    };
    project.run_with(explaining, study(server)).await.unwrap()
}

#[tokio::test]
async fn code_counts_the_kinds_that_a_model_names_and_a_replay_has_them() {
    let (project, server) = (Project::default(), serve(KINDS));
    let plain = project.run(study(&server)).await.unwrap();
    assert!(server.requests().len() <= 40 && json(&plain).get("failure_kinds").is_none());
    let results = explained(&project, &server, |settings| settings.mode = Mode::Record).await;
    let found = json(&results)["failure_kinds"].clone();
    let kinds = Vec::from_iter(
        found["kinds"].as_array().unwrap().iter().map(|kind| json!([kind["name"], kind["counts"]])),
    );
    assert_eq!(
        json!(kinds),
        json!([["wrong date", [1, 5]], ["rude <b>tone</b>", [0, 3]], ["other", [0, 1]]])
    );
    assert_eq!((&found["failures"], &found["sorted"]), (&json!(11), &json!(10)));
    assert!(
        results.warnings.iter().any(|it| it.starts_with("1 of the failures were not sorted")),
        "{results}"
    );
    assert_eq!(found["kinds"][1]["cases"], json!(["c5", "c6", "c7"]));
    assert_eq!((results.outcome, &results.run.fingerprint), (plain.outcome, &plain.run.fingerprint));
    for format in [Format::Html, Format::Markdown] {
        assert!(exported(&results, format).contains("reading, and decides nothing"));
    }
    let page = exported(&results, Format::Html);
    assert!(!page.contains("<b>tone") && page.contains("#cases?case=c5&#38;case=c6&#38;case=c7"));
    // For a person to look at after changing a template.
    std::fs::write(format!("{}/kinds.html", env!("CARGO_TARGET_TMPDIR")), page).unwrap();

    std::fs::remove_dir_all(project.root().join(".gradus")).unwrap();
    let calls = server.requests().len();
    let replayed = explained(&project, &server, |settings| settings.mode = Mode::Replay).await;
    assert_eq!((&json(&replayed)["failure_kinds"], server.requests().len()), (&found, calls));
}

#[tokio::test]
async fn a_cap_a_replay_or_a_model_that_stops_the_sorting_leaves_the_outcome() {
    let (project, server) = (Project::default(), serve(KINDS));
    _ = project.run_in(Mode::Record, study(&server)).await.unwrap();
    let calls = server.requests().len();
    let unrecorded = explained(&project, &server, |settings| settings.mode = Mode::Replay).await;
    let capped = explained(&project, &server, |settings| settings.cap = gradus::Cap::new().calls(3)).await;
    assert_eq!(server.requests().len(), calls + 3);
    let unnamed = explained(&Project::default(), &serve("They are all bad."), |_| {}).await;
    for (results, cause) in [
        (unrecorded, "GRADUS_EXPLAIN=1 GRADUS_MODE=record"),
        (capped, "3 calls"),
        (unnamed, "named no kinds"),
    ] {
        let warning =
            results.warnings.iter().find(|warning| warning.starts_with("the failures were not sorted"));
        assert!(results.outcome == Outcome::Pass && warning.unwrap().contains(cause), "{results}");
    }
}

#[tokio::test]
async fn failed_calls_of_the_sorting_make_no_kind_and_stop_neither_an_accept_nor_a_replay() {
    for refused in ["<failure_1>", "<failure>"] {
        let server = Server::start(move |request| match request.prompt() {
            prompt if prompt.contains(refused) => Reply::error(400, "scripted", "no"),
            prompt if prompt.contains("<failure_1>") => Reply::chat(KINDS),
            prompt => Reply::chat(verdict(tagged(&prompt, "answer"))),
        });
        let change = |it: &mut Settings| (it.explain, it.accept, it.mode) = (true, true, Mode::Record);
        let study = study(&server).require("no_worse(share(pass), baseline)");
        let results = Project::default().run_with(change, study).await.unwrap();
        assert!(
            results.outcome == Outcome::Accepted && json(&results).get("failure_kinds").is_none(),
            "{results}"
        );
        let warnings = results.warnings.join("\n");
        assert!(
            warnings.contains("were not sorted") && !warnings.contains("cannot be replayed"),
            "{results}"
        );
        assert!(!warnings.contains("stronger judge"), "{results}");
    }
}
