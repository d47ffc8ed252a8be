//! The commands that act on saved runs.

use gradus::model::{Request, from_fn};
use gradus::{Gradable, Outcome, Study};
use gradus_tests::{Project, Row, obedient, rows, verdict};
use serde_json::json;

use super::{answer, command, find, finish, gradus};
use crate::claims::{NO, YES};
use crate::rubrics::Check;

pub const BASELINE: &str = "evals/baselines/bot.jsonl";

/// Six cases, whose first answers are these, for a scripted judge.
pub fn study(name: &str, first: &'static [&'static str]) -> Study<Row, String> {
    Study::new(name, rows(6, |_| ("", "")))
        .judge(obedient())
        .system(async move |case, _, _| Ok((*first.get(case.index).unwrap_or(&YES)).to_owned()))
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

pub fn bot(first: &'static [&'static str]) -> Study<Row, String> {
    study("bot", first).baseline(BASELINE)
}

async fn after(studies: impl IntoIterator<Item = Study<Row, String>>) -> Project {
    let project = Project::default();
    for study in studies {
        _ = project.run(study).await.unwrap();
    }
    project
}

fn read(project: &Project, path: &str) -> String {
    std::fs::read_to_string(project.root().join(path)).unwrap()
}

#[tokio::test]
async fn runs_are_listed_and_named_from_any_folder_of_the_crate() {
    let project =
        after([study("evals.bot", &[]), study("evals.bot", &[NO]), study("evals.other", &[])]).await;
    let below = project.write("src/deep/lib.rs", "").parent().unwrap().to_owned();
    let runs = answer(&below, "runs")["runs"].take();
    let listed: Vec<_> = runs.as_array().unwrap().iter().map(|run| [&run["run"], &run["outcome"]]).collect();
    assert_eq!(listed, [["evals.bot", "fail"], ["evals.bot~1", "pass"], ["evals.other", "pass"]]);
    gradus(&below, "runs bot").says(0, &["evals.bot~1", "FAIL", "6/6"]);

    gradus(&below, "show bot").says(1, &["Study evals.bot: 6 cases", "FAIL"]);
    gradus(&below, "show evals::bot~1").says(0, &["PASS"]);
    assert_eq!(
        gradus(&below, &format!("show '{}' --json", runs[0]["path"].as_str().unwrap())).json(1)["passed"],
        false
    );
    gradus(&below, "show").says(2, &["name `evals.bot` or `evals.other`"]);
    gradus(&below, "show bot~2").says(2, &["the oldest is `evals.bot~1`"]);
    gradus(&below, "show evals.bit").says(2, &["did you mean `evals.bot`?"]);

    let elsewhere = Project::default();
    elsewhere.write("Cargo.toml", "");
    gradus(elsewhere.root(), "show").says(2, &["no run is saved", "cargo test"]);
    assert_eq!(answer(elsewhere.root(), "runs")["runs"], json!([]));
    assert_eq!(
        answer(elsewhere.root(), &format!("show other --root '{}'", project.root().display()))["passed"],
        true
    );
}

#[tokio::test]
async fn a_case_is_shown_whole_and_its_text_stays_text() {
    const ODD: &str = "hello\x1b[2J\nc1: passed";
    let project = after([study("bot", &[NO, ODD])]).await;
    gradus(project.root(), "show --case c0")
        .says(0, &["c0: failed", "pass: false, which fails", "| scripted pass"]);
    gradus(project.root(), "show --case c1")
        .says(0, &["c1: unscored", "| hello\u{fffd}[2J\n    | c1: passed"]);
    let trial = answer(project.root(), "show --case c1")["trials"][0].take();
    assert_eq!([&trial["output"], &trial["grades"][0]["unscored"]], [ODD, "unreadable"]);
    assert!(trial["passed"].is_null() && trial["grades"][0]["grade"].is_null());
    gradus(project.root(), "show --case c11").says(2, &["did you mean `c1`?"]);
}

#[tokio::test]
async fn a_run_is_exported_in_each_format_and_its_report_is_found() {
    let project = after([study("bot", &[NO])]).await;
    for (format, file, part) in [
        ("json", "a.json", "\"trials\":"),
        ("csv", "a.CSV", "c5,"),
        ("junit", "out/a.xml", "<failure"),
        ("markdown", "a.md", "FAIL"),
        ("html", "a.html", "<html"),
    ] {
        let printed = gradus(project.root(), &format!("export --format {format}"));
        printed.says(0, &[part]);
        assert_eq!(answer(project.root(), &format!("export --out {file}"))["path"], file);
        assert_eq!(read(&project, file), printed.out);
    }
    assert_eq!(answer(project.root(), "export")["study"], "bot");
    gradus(project.root(), "export --out a.txt").says(2, &["--format"]);
    gradus(project.root(), "export --format csv --json").says(2, &["--out"]);

    let page = gradus(project.root(), "report").out;
    std::fs::remove_file(project.root().join(page.trim())).unwrap();
    assert_eq!(
        read(&project, answer(project.root(), "report")["path"].as_str().unwrap()),
        read(&project, "a.html")
    );
}

#[tokio::test]
async fn a_diff_lists_what_moved_and_fails_for_the_worse() {
    let project =
        after([study("bot", &[NO]), study("bot", &[YES, NO, "no verdict"]), study("bot", &[])]).await;
    let worse = gradus(project.root(), "diff bot~2 bot~1 --json").json(1);
    let moves = ["c0", "c1", "c2"].map(|case| find(&worse["moves"], "case", case));
    assert_eq!(moves.map(|moved| &moved["after"][0]), ["true", "false", "unscored"]);
    assert_eq!(moves.map(|moved| &moved["worse"]), [false, true, true]);
    gradus(project.root(), "diff bot~2 bot")
        .says(0, &["1 grade moved, 0 for the worse", "c0: pass false -> true"]);
    gradus(project.root(), "diff").says(2, &["has no baseline", "`gradus diff bot~1 bot`"]);
}

#[tokio::test]
async fn a_diff_refuses_another_judge_and_other_factors() {
    let kind = from_fn("kind", async |_: Request| Ok(verdict(YES)));
    let project =
        after([study("bot", &[]), study("bot", &[]).judge(kind), study("bot", &[]).factor("k", [1, 2])])
            .await;
    gradus(project.root(), "diff bot~2 bot~1").says(2, &["different judges", "from `scripted` to `kind`"]);
    gradus(project.root(), "diff bot~2 bot").says(2, &["other factors or levels"]);
}

#[tokio::test]
async fn an_accepted_run_is_the_baseline_that_the_study_would_have_written() {
    let (project, twin) = (after([bot(&[NO]), bot(&[NO, NO])]).await, Project::default());
    gradus(project.root(), "diff").says(2, &["`gradus accept bot`"]);
    gradus(project.root(), "accept bot~1").says(0, &[BASELINE, "did not pass"]);
    _ = twin.run_with(|settings| settings.accept = true, bot(&[NO])).await.unwrap();
    assert_eq!(read(&project, BASELINE), read(&twin, BASELINE));
    gradus(project.root(), "diff").says(1, &[BASELINE, "- c1: pass true -> false (flipped)"]);
    let claim = "observed(change(share(pass), baseline) >= 0)";
    assert_eq!(project.run(bot(&[NO]).require(claim)).await.unwrap().outcome, Outcome::Pass);
}

#[tokio::test]
async fn accepting_is_refused_in_ci_after_an_outage_and_without_a_baseline() {
    let project = after([bot(&[]), bot(&["outage"]), study("plain", &[])]).await;
    finish(command(project.root(), "accept bot~1").env("CI", "true")).says(2, &["refused in CI"]);
    gradus(project.root(), "accept bot").says(2, &["calls failed"]);
    gradus(project.root(), "accept plain").says(2, &["has no baseline"]);
    assert!(!project.root().join("evals").exists());
}

#[tokio::test]
async fn a_sample_is_drawn_into_the_marks_file_and_onto_a_page() {
    let project = Project::default();
    project.write("evals/marks.csv", "answer,pass\n");
    let answers = &["pass=true a", "pass=true b", "pass=true c", "pass=true d", "pass=true e", "pass=true f"];
    _ = project.run(study("bot", answers).marks("evals/marks.csv")).await.unwrap();
    finish(command(project.root(), "mark").env("CI", "1")).says(2, &["refused in CI"]);
    let drawn = answer(project.root(), "mark --cases 4");
    assert_eq!((&drawn["added"], &drawn["marks"]), (&json!(4), &json!("evals/marks.csv")));
    let marks = read(&project, "evals/marks.csv");
    assert_eq!((marks.lines().count(), marks.contains("scripted")), (5, false));
    assert_eq!(drawn["page"], "evals/marks.html");
    gradus(after([bot(&[])]).await.root(), "mark").says(2, &["has no marks file"]);
}

#[tokio::test]
async fn shards_are_merged_and_the_exit_code_is_the_outcome() {
    for (answers, code) in [(&[YES][..], 0), (&[NO], 1)] {
        let project = Project::default();
        _ = project.run_with(|it| it.shard = "1/2".parse().ok(), bot(answers)).await.unwrap();
        gradus(project.root(), "merge .gradus/shards").says(2, &["2/2"]);
        _ = project.run_with(|it| it.shard = "2/2".parse().ok(), bot(answers)).await.unwrap();
        let merged = gradus(project.root(), "merge .gradus/shards --json").json(code);
        assert_eq!(
            (&merged["passed"], &merged["studies"][0]["counts"]["scored"]),
            (&json!(code == 0), &json!(6))
        );
        gradus(project.root(), "show").says(code, &["6 cases"]);
    }
}

#[tokio::test]
async fn a_partial_run_is_no_pass_and_is_never_accepted() {
    let project = Project::default();
    _ = project.run_with(|settings| settings.limit = Some(2), bot(&[])).await.unwrap();
    gradus(project.root(), "show").says(1, &["PARTIAL"]);
    gradus(project.root(), "accept").says(2, &["run the whole study"]);
}

#[tokio::test]
async fn a_diff_with_no_case_in_common_is_no_pass() {
    let edited = Study::new("bot", rows(6, |_| ("edited", "")))
        .judge(obedient())
        .system(async |_, _, _| Ok(NO.to_owned()));
    let edited = edited.grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()));
    gradus(after([study("bot", &[]), edited]).await.root(), "diff bot~1 bot").says(2, &["nothing compares"]);
}

#[tokio::test]
async fn an_attempt_that_was_cut_off_does_not_leave_the_last_run_to_stand_for_it() {
    let (project, began) = (Project::default(), std::sync::Arc::new(tokio::sync::Notify::new()));
    let study = |hangs: bool| {
        let began = began.clone();
        gradus::Study::new("tests.cut", vec!["a"])
            .system(async move |_, _, _| {
                if hangs {
                    began.notify_one();
                    std::future::pending::<()>().await;
                }
                Ok(true)
            })
            .check("right", |_, output| *output)
    };
    _ = project.run(study(false)).await.unwrap();
    tokio::select! {
        _ = project.run(study(true)) => panic!("the system hangs"),
        () = began.notified() => {}
    }
    gradus(project.root(), "show cut").says(2, &["did not finish"]);
    gradus(project.root(), "show cut~0").says(0, &["PASS"]);
    gradus(project.root(), "runs").says(0, &["tests.cut~0  ", "did not finish"]);
    let regrade = |settings: &mut gradus::Settings| settings.regrade = Some(gradus::Regrade::Last);
    let regraded = project.run_with(regrade, study(false)).await.unwrap();
    assert!(regraded.to_string().contains("these are the outputs of an earlier run"));
}

#[tokio::test]
async fn a_trial_that_met_an_outage_is_shown_as_unknown() {
    let project = after([crate::exports::unknown::with_outages()]).await;
    for case in ["c0", "c1"] {
        let line = format!("show --case {case}");
        gradus(project.root(), &line).says(0, &[&format!("{case}: unknown")]);
        let trial = answer(project.root(), &line)["trials"][0].take();
        assert_eq!([&trial["passed"], &trial["outage"]], [&json!(null), &json!(true)]);
    }
}
