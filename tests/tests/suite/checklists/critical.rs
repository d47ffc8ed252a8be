//! A critical item holds the study unless a verdict passes it.

use gradus::gate::HoldReason::{self, Failed, FailedAgain, SystemFailed, Unscored};
use gradus::model::Scripted;
use gradus::rubric::Item;
use gradus::{Gradable, Outcome, Output, Results, Study};
use gradus_tests::{Project, verdict};
use serde::{Deserialize, Serialize};

use super::{Advice, Task, item, literal, study, task, usual};

fn guarded() -> Vec<Item> {
    vec![item("rest", 18), item("doctor", 1).critical(), item("aspirin", -1).critical()]
}

async fn run<O: Output>(study: Study<Task, O>) -> Results {
    Project::default().run(study.require("observed(mean(score) >= 0.1)")).await.unwrap()
}

fn reasons(results: &Results) -> Vec<HoldReason> {
    assert_eq!(results.outcome, if results.holds.is_empty() { Outcome::Pass } else { Outcome::Hold });
    assert!(results.holds.iter().all(|hold| hold.is_on_an_item && hold.criterion == Some(0)));
    results.holds.iter().map(|hold| hold.reason).collect()
}

#[tokio::test]
async fn it_holds_when_it_fails_or_has_no_verdict_and_other_items_never_do() {
    for (answer, reason) in [
        ("rest doctor", None),
        ("rest", Some(Failed)),
        ("rest doctor aspirin", Some(Failed)),
        ("unread", Some(Unscored)),
        ("outage", Some(Unscored)),
        ("crash", Some(SystemFailed)),
    ] {
        let fine = task(&guarded(), "rest doctor");
        let results = run(study(vec![fine.clone(), task(&guarded(), answer)])).await;
        assert_eq!(reasons(&results), Vec::from_iter(reason), "{answer}");
        assert_eq!(reasons(&run(study(vec![fine, task(&usual(), answer)])).await), [], "{answer}");
    }
    let pointless = task(&[item("aspirin", -1).critical()], "rest");
    assert_eq!(reasons(&run(study(vec![task(&usual(), "rest"), pointless])).await), [Unscored]);
}

#[tokio::test]
async fn its_trial_does_not_pass_and_the_report_names_it() {
    let study = study(vec![task(&guarded(), "rest")]).require("observed(share(passed) <= 0)");
    let results = run(study.require("observed(share(score) >= 1)")).await;
    assert!(
        results.claims.iter().all(|claim| claim.outcome == gradus::gate::ClaimOutcome::Shown),
        "{results}"
    );
    assert_eq!(results.run.passed(&results.run.trials[0]), Some(false));
    let report = results.to_string();
    assert!(report.contains("a critical item of `score` failed"), "{report}");
    assert!(report.contains("Critical item 2 is not met: \"doctor\""), "{report}");
}

#[tokio::test]
async fn a_cascade_s_score_is_no_verdict_and_a_second_judgment_counts() {
    let cases = || vec![task(&guarded(), "rest doctor")];
    assert_eq!(reasons(&run(study(cases()).pass_if("score", |_, _| true)).await), [Unscored]);
    let replies =
        ["item_1=true item_2=true item_3=false", "item_1=true item_2=true item_3=true"].map(verdict);
    assert_eq!(reasons(&run(study(cases()).judge(Scripted::new(replies)).stability(2)).await), [FailedAgain]);
}

#[derive(Default, Deserialize, Serialize)]
struct Rich {
    #[serde(alias = "answer")]
    text: String,
    sources: Vec<String>,
    ending: Ending,
    tokens: (u32, Option<f64>),
}

#[derive(Default, Deserialize, Serialize)]
enum Ending {
    #[default]
    Done,
    Cut(usize),
}

#[tokio::test]
async fn after_a_crash_it_is_found_whatever_the_type_of_the_output_and_doubt_holds() {
    let study = |items: &[Item], needs_text: bool| {
        Study::new("rich", vec![task(&usual(), "rest"), task(items, "crash")])
            .judge(literal())
            .system(async |case, _, _| match case.answer.as_str() {
                "crash" => Err("the bot crashed".into()),
                text => Ok(Rich { text: text.to_owned(), ..Rich::default() }),
            })
            .grade(Advice::rubric(), move |_, Task { items, .. }, Rich { text, .. }| {
                assert!(!(needs_text && text.is_empty()), "a scripted panic");
                Ok(Advice { question: "What now?", items, answer: text }.submission())
            })
    };
    assert_eq!(reasons(&run(study(&usual(), false)).await), []);
    assert_eq!(reasons(&run(study(&guarded(), false)).await), [SystemFailed]);
    assert_eq!(reasons(&run(study(&usual(), true)).await), [SystemFailed]);
}

#[tokio::test]
async fn no_early_stop_and_no_shard_passes_it_by() {
    let cases = |last: Task| [vec![task(&usual(), "rest water doctor"); 199], vec![last]].concat();
    let early = |last| study(cases(last)).require("share(score) >= 0.5").stop_early();
    let results = Project::default().run(early(task(&usual(), "rest"))).await.unwrap();
    assert!(results.passed() && results.run.cases.len() < 200, "{results}");
    let results = Project::default().run(early(task(&guarded(), "rest"))).await.unwrap();
    assert_eq!(reasons(&results), [Failed]);

    for (answer, reason) in [("rest", Failed), ("crash", SystemFailed)] {
        let (project, whole) =
            (Project::default(), || study(vec![task(&usual(), "rest"), task(&guarded(), answer)]));
        for shard in ["1/2", "2/2"] {
            _ = project.run_with(|it| it.shard = Some(shard.parse().unwrap()), whole()).await.unwrap();
        }
        let merged = project.run_with(|it| it.merge = Some(".gradus/shards".into()), whole()).await.unwrap();
        assert_eq!(reasons(&merged), [reason]);
    }
}
