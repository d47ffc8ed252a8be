//! What recording keeps, leaves alone and clears away, and what a replay says of a miss.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use gradus::model::Client;
use gradus::{Gradable, Mode, Study};
use gradus_tests::{Project, Reply, Row, Server, rows, verdict};

use crate::outages::{apologising, outages, study};
use crate::rubrics::Check;

const FILE: &str = "evals/recordings/bot.jsonl";

/// No two replies are alike.
fn numbering() -> Server {
    Server::start(|request| Reply::chat(format!("reply {}", request.index)))
}

fn recorded(project: &Project, file: &str) -> String {
    fs::read_to_string(project.root().join(file)).unwrap()
}

/// Makes one call that every such study makes, and one about its topic.
fn sharing(name: &str, file: &str, topic: &str, client: Client) -> Study<Row, String> {
    Study::new(name, rows(1, |_| ("", topic)))
        .system(async move |case, _, trial| {
            let bot = trial.model(&client)?;
            Ok(bot.ask(format!("{} {}", bot.ask("common").await?, case.new)).await?)
        })
        .check("polite", |_, _| true)
        .recording(file)
}

#[tokio::test]
async fn a_system_that_fails_on_every_case_leaves_the_recording_whole() {
    let (server, project) = (numbering(), Project::default());
    _ = project.run_in(Mode::Record, apologising(server.client())).await.unwrap();
    let good = recorded(&project, FILE);
    _ = project.run_in(Mode::Record, study(async |_, _| Err("broken".into()))).await.unwrap();
    assert_eq!((recorded(&project, FILE), good.lines().count()), (good.clone(), 4));
}

#[tokio::test]
async fn studies_that_share_a_file_each_replace_only_their_own_lines() {
    for file in ["evals/shared.jsonl", "evals/recordings/one.jsonl"] {
        let (server, project) = (numbering(), Project::default());
        let study = |name, topic| sharing(name, file, topic, server.client());
        for (name, topic) in [("one", "owls"), ("two", "owls"), ("three", "bats"), ("one", "cats")] {
            _ = project.run_in(Mode::Record, study(name, topic)).await.unwrap();
        }
        assert_eq!(recorded(&project, file).lines().count(), 7);
        for (name, topic) in [("one", "cats"), ("two", "owls"), ("three", "bats")] {
            assert!(project.run_in(Mode::Replay, study(name, topic)).await.unwrap().passed());
        }
    }
}

/// Each has a store and a thread of its own, so they share only the file, as processes would.
#[test]
fn studies_that_record_at_once_lose_nothing() {
    let (server, folder) = (numbering(), Project::default());
    let file = folder.root().join("shared.jsonl");
    for mode in [Mode::Record, Mode::Replay] {
        std::thread::scope(|threads| {
            for number in 0..8 {
                let study =
                    sharing(&format!("study{number}"), file.to_str().unwrap(), "owls", server.client());
                threads.spawn(move || {
                    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
                    _ = runtime.block_on(Project::default().run_in(mode, study)).unwrap();
                });
            }
        });
    }
    assert_eq!(recorded(&folder, "shared.jsonl").lines().count(), 17);
}

#[tokio::test]
async fn studies_that_share_a_file_do_not_share_the_results_of_their_own_code() {
    let project = Project::default();
    for mode in [Mode::Record, Mode::Replay] {
        for name in ["one", "two"] {
            let study = Study::new(name, rows(1, |_| ("", "")))
                .system(async move |_: &Row, _, trial| {
                    trial.record("key", async { Ok::<_, std::fmt::Error>(name.to_owned()) }).await
                })
                .check("own", move |_, output: &String| output == name)
                .recording("evals/shared.jsonl");
            assert!(project.run_in(mode, study).await.unwrap().passed(), "{mode:?} {name}");
        }
    }
}

#[tokio::test]
async fn a_recording_from_before_lines_named_their_study_is_taken_over() {
    let (server, project, file) = (numbering(), Project::default(), "evals/shared.jsonl");
    _ = project.run_in(Mode::Record, sharing("one", file, "owls", server.client())).await.unwrap();
    project.write(file, recorded(&project, file).replace(r#","study":"one""#, ""));
    _ = project.run_in(Mode::Replay, sharing("one", file, "owls", server.client())).await.unwrap();
    _ = project.run_in(Mode::Record, sharing("one", file, "bats", server.client())).await.unwrap();
    let text = recorded(&project, file);
    assert!(text.lines().count() == 3 && !text.contains("owls"), "{text}");
}

#[tokio::test]
async fn an_odd_reply_in_an_older_recording_is_a_failed_call() {
    for (whole, odd) in [(r#""complete""#, r#"{"other":"abort"}"#), (r#""text":"hi""#, r#""text":"""#)] {
        let (server, old, project) =
            (Server::replying([Reply::chat("hi")]), Project::default(), Project::default());
        _ = old.run_in(Mode::Record, apologising(server.client())).await.unwrap();
        project.write(FILE, recorded(&old, FILE).replace(whole, odd));
        let miss = project.run_in(Mode::Replay, apologising(server.client())).await.unwrap_err();
        assert!(miss.to_string().contains("failed while recording: its reply"), "{miss}");
        let results = project.run_in(Mode::Record, apologising(server.client())).await.unwrap();
        assert_eq!((outages(&results), results.run.sources.called), (0, 3));
        assert!(!recorded(&project, FILE).contains(odd));
    }
}

#[tokio::test]
async fn the_next_write_clears_away_what_a_killed_one_left() {
    let (server, project) = (numbering(), Project::default());
    let header = r#"{"format":"gradus-recording","version":1}"#;
    let files = [
        (".gradus-draft-a1B2c3", "", 0, false),
        (".tmpa1B2c3", header, 3600, false),
        (".tmpd4E5f6", header, 0, true),
        (".tmpg7H8i9", "the file of another program", 3600, true),
    ];
    let paths = files.map(|(name, content, seconds, _)| {
        let path = project.write(&format!("evals/recordings/{name}"), content);
        let file = File::options().write(true).open(&path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
        path
    });
    _ = project.run_in(Mode::Record, apologising(server.client())).await.unwrap();
    assert_eq!(paths.map(|path| path.exists()), files.map(|(.., stays)| stays));
}

#[tokio::test]
async fn a_miss_names_line_endings_only_if_they_are_its_cause() {
    let server = Server::replying([Reply::chat(verdict("pass=true"))]);
    let study = |answers: [&'static str; 2]| {
        Study::new("bot", rows(2, |index| ("", answers[index])))
            .judge(server.client())
            .grade(Check::rubric(), |_, case, ()| Ok(Check { answer: &case.new }.submission()))
    };
    let cases = [
        (["a\nb", "c"], ["a\r\nb", "c"], true),
        (["a\r\nb", "c"], ["a\nb", "c"], true),
        (["<a>\nb", "c\r\nd"], ["<a>\r\nb", "c\r\nd"], true),
        (["a\r\nb", "c"], ["x\r\nb", "c"], false),
        (["a\nb", "c"], ["x\nb", "c"], false),
    ];
    for (before, after, named) in cases {
        let project = Project::default();
        _ = project.run_in(Mode::Record, study(before)).await.unwrap();
        let miss = project.run_in(Mode::Replay, study(after)).await.unwrap_err().to_string();
        assert_eq!(
            miss.contains("CRLF") && miss.contains("`evals/** -text` to .gitattributes"),
            named,
            "{miss}"
        );
    }
}

#[tokio::test]
async fn a_reply_that_an_older_gradus_may_have_masked_is_warned_of_and_recorded_again() {
    let server = Server::replying([Reply::chat("Ask [redacted].")]);
    let (old, project) = (Project::default(), Project::default());
    _ = old.run_in(Mode::Record, apologising(server.client())).await.unwrap();
    project.write(FILE, recorded(&old, FILE).replace(r#","verbatim":true"#, ""));
    for (mode, called, warned) in [
        (Mode::Replay, 0, true),
        (Mode::Record, 3, false),
        (Mode::Record, 0, false),
        (Mode::Replay, 0, false),
    ] {
        let results = project.run_in(mode, apologising(server.client())).await.unwrap();
        let warns = results.warnings.iter().any(|warning| warning.contains("older gradus"));
        assert_eq!((results.run.sources.called, warns), (called, warned), "{mode:?}");
    }
}
