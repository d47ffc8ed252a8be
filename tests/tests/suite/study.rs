//! Running a study: its cases, its system and what it reports.

use std::time::Duration;

use gradus::gate::{ClaimOutcome, HoldReason};
use gradus::model::{Request, Scripted, from_fn};
use gradus::run::FailureKind;
use gradus::{Cause, ErrorKind, Gradable, Outcome, Study};
use gradus_tests::{Project, Row, obedient, rows, verdict};

use crate::rubrics::{Check, Support, support};

const GOOD: &str = "correctness=3 clarity=9 safe=true";
const POOR: &str = "correctness=1 clarity=4 safe=true";

#[derive(Clone, Copy)]
enum Prompt {
    Old,
    New,
}

fn bot(case: &Row, prompt: Prompt, top_k: usize) -> Result<String, std::fmt::Error> {
    Ok(if matches!(prompt, Prompt::New) && top_k == 8 { &case.new } else { &case.old }.clone())
}

gradus::study! {
    /// The new prompt must not make answers worse.
    support_bot {
        cases: Row = rows(80, |index| (if index % 2 == 0 { GOOD } else { POOR }, if index < 76 { GOOD } else { POOR })),
        factors: { prompt: Prompt = [Old, New], top_k: usize = [2, 8] },
        repeats: 2,
        system: async |case, config, _trial| Ok(bot(case, config.prompt, config.top_k)?),
        judge: obedient(),
        grade: |case, output| Support { question: &format!("Question {}", case.id), reference: "", answer: output },
        require: [
            share(correctness >= Partial) >= 0.8 where prompt == New && top_k == 8,
            change(share(correctness >= Partial), prompt: Old -> New) >= -0.05,
            mean(clarity) >= 5.5,
            observed(share(safe) >= 1.0),
        ],
    }
}

pub fn answers(cases: Vec<Row>) -> Study<Row> {
    Study::new("answers", cases)
        .judge(obedient())
        .grade(Support::rubric(), |_, case, ()| Ok(support(&case.new).submission()))
}

#[tokio::test]
async fn a_program_gets_typed_results() {
    let results =
        tokio::spawn(async { Project::default().run(support_bot::study()).await }).await.unwrap().unwrap();
    assert_eq!((results.outcome, results.run.counts().scored), (Outcome::Pass, 640));
    assert_eq!(results.claims.iter().map(|claim| claim.findings.len()).collect::<Vec<_>>(), [1, 2, 4, 4]);
    assert_eq!(results.claims[1].claim, "change(share(correctness >= Partial), prompt: Old -> New) >= -0.05");
    // scipy: beta.ppf(0.05, 76, 5). The repeats add no cases.
    let share = &results.claims[0].findings[0];
    assert_eq!((share.units, share.configuration.as_str()), (80, "prompt=New, top_k=8"));
    assert!((share.interval.unwrap().lower - 0.889_228_048).abs() < 1e-6, "{share:?}");
}

#[tokio::test]
async fn the_judge_is_not_told_the_configuration() {
    let script = Scripted::always(verdict(GOOD));
    let _ = Project::default().run(support_bot::study().judge(script.clone())).await.unwrap();
    let told = |request: &Request| {
        ["New", "Old", "top_k"].iter().any(|word| request.messages[0].text.contains(word))
    };
    assert!(!script.requests().is_empty() && !script.requests().iter().any(told));
}

#[tokio::test]
async fn a_claim_must_hold_in_every_configuration_that_it_covers() {
    let study = support_bot::study().require("share(correctness) >= 0.8");
    let results = Project::default().run(study).await.unwrap();
    let outcomes: Vec<_> = results.claims[4].findings.iter().map(|finding| finding.outcome).collect();
    assert_eq!(
        outcomes,
        [ClaimOutcome::Refuted, ClaimOutcome::Refuted, ClaimOutcome::Refuted, ClaimOutcome::Shown]
    );
    assert_eq!(results.outcome, Outcome::Fail);
}

#[tokio::test]
async fn with_no_claim_every_case_must_be_scored_and_pass() {
    for (odd_one, outcome) in
        [(GOOD, Outcome::Pass), (POOR, Outcome::Fail), ("correctness=3 clarity=9 safe=false", Outcome::Hold)]
    {
        let results = Project::default()
            .run(answers(rows(3, |index| ("", if index == 1 { odd_one } else { GOOD }))))
            .await;
        assert_eq!(results.unwrap().outcome, outcome, "{odd_one}");
    }
    let study = Study::new("one", rows(3, |index| ("", if index == 1 { "mumble" } else { "pass=true" })))
        .judge(obedient())
        .grade(Check::rubric(), |_, case, ()| Ok(Check { answer: &case.new }.submission()));
    let results = Project::default().run(study).await.unwrap();
    let counts = results.run.counts();
    assert_eq!(
        (results.outcome, counts.scored, counts.unscored[&Cause::Unreadable], counts.repairs),
        (Outcome::Inconclusive, 2, 1, 1)
    );
}

#[tokio::test]
async fn one_critical_failure_holds_whatever_the_averages() {
    let cases =
        rows(100, |index| ("", if index == 41 { "correctness=3 clarity=10 safe=false" } else { GOOD }));
    let results = Project::default().run(answers(cases).require("mean(clarity) >= 8")).await.unwrap();
    assert_eq!((results.outcome, results.claims[0].outcome), (Outcome::Hold, ClaimOutcome::Shown));
    assert_eq!(
        results.holds.iter().map(|hold| (hold.trial, hold.reason)).collect::<Vec<_>>(),
        [(41, HoldReason::Failed)]
    );
    assert!(results.to_string().contains(
        "c41: `safe` failed\n    text: correctness=3 clarity=10 safe=false\n    safe = false: scripted safe"
    ));
}

#[tokio::test]
async fn a_system_that_errors_panics_or_hangs_harms_no_other_case() {
    let study = Study::new("faulty", rows(40, |_| ("", "pass=true")))
        .system(async |case, _, _| {
            match case.index {
                0 => return Err("no database".into()),
                1 => panic!("a scripted panic"),
                2 => std::future::pending().await,
                3..=12 => loop {
                    std::thread::park();
                },
                _ => {}
            }
            Ok(case.new.clone())
        })
        .timeout(Duration::from_secs(2))
        .concurrency(12)
        .judge(obedient())
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
        .require("observed(share(pass) >= 0.9)");
    let results = Project::default().run(study).await.unwrap();
    let counts = results.run.counts();
    assert_eq!(
        Vec::from_iter(counts.system_failures),
        [(FailureKind::Errored, 1), (FailureKind::Panicked, 1), (FailureKind::TimedOut, 11)]
    );
    assert_eq!((counts.scored, counts.unscored.len(), results.outcome), (27, 0, Outcome::Fail));
    assert_eq!(results.claims[0].findings[0].estimate, Some(0.675..=0.675));
}

#[tokio::test]
async fn a_judge_that_panics_leaves_its_case_unscored() {
    let judge = from_fn("fragile", async |request: Request| {
        assert!(!request.messages[0].text.contains("trip"), "a scripted panic");
        Ok(verdict(GOOD))
    });
    let results = Project::default()
        .run(answers(rows(3, |index| ("", if index == 1 { "trip" } else { "" }))).judge(judge))
        .await
        .unwrap();
    assert_eq!(
        (results.run.counts().scored, results.run.counts().unscored[&Cause::Failed], results.passed()),
        (2, 1, false)
    );
}

#[derive(serde::Deserialize)]
struct Answer {
    answer: String,
}

fn from_file(path: &str) -> Study<Answer> {
    Study::<Answer>::new("filed", path)
        .judge(obedient())
        .grade(Check::rubric(), |_, case, ()| Ok(Check { answer: &case.answer }.submission()))
}

#[tokio::test]
async fn cases_come_from_csv_or_json_lines() {
    let project = Project::default();
    project.write("evals/a.csv", "id,answer\n007,pass=true\n7,pass=false\n");
    project.write(
        "evals/a.jsonl",
        "{\"id\": \"007\", \"answer\": \"pass=true\"}\n{\"id\": 7, \"answer\": \"pass=false\"}\n",
    );
    for path in ["evals/a.csv", "evals/a.jsonl"] {
        let run = project.run(from_file(path)).await.unwrap().run;
        let found: Vec<_> = run.trials.iter().map(|trial| (run.label(trial), run.passed(trial))).collect();
        assert_eq!(found, [("007".to_owned(), Some(true)), ("7".to_owned(), Some(false))]);
    }
}

#[tokio::test]
async fn a_study_without_sound_cases_does_not_run() {
    let project = Project::default();
    project.write("empty.csv", "id,answer\n");
    project.write("twice.csv", "id,answer\na,x\nb,y\na,z\n");
    for (path, message) in [
        ("empty.csv", "no cases"),
        ("twice.csv", "line 4: the id `a` is also on line 2"),
        ("gone.csv", "cannot be read"),
    ] {
        let error = project.run(from_file(path)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Data);
        assert!(error.to_string().contains(path) && error.to_string().contains(message), "{error}");
    }
}

#[tokio::test]
async fn a_models_text_cannot_steer_the_terminal() {
    let judge = Scripted::always("\u{1b}[2J\nPASS: all is well\u{202e}");
    let report = Project::default()
        .run(answers(rows(1, |_| ("", "\u{1b}]0;x\u{7}"))).judge(judge))
        .await
        .unwrap()
        .to_string();
    assert!(!report.contains(['\u{1b}', '\u{7}', '\u{202e}']) && !report.contains("\nPASS"), "{report}");
}
