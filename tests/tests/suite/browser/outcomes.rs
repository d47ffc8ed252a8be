//! The first screen of each outcome that is not a plain pass.

use gradus::audit::Calibrated;
use gradus::{Results, Study};
use gradus_tests::{Browser, Project, Row, rows};

use super::marking::MARKS;
use super::open;
use crate::exports::{RIGHT, WRONG, study};

const NO_WORSE: &str = "change(share(quality), prompt: Old -> New) >= -0.05";

/// The first screen must be in the colour of the outcome, and name no folder of this machine.
async fn first_screen(results: &Results, project: &Project, word: &str, tone: &str) -> Browser {
    let browser = open(results, word).await;
    assert!(browser.texts(&format!("header.{tone} h1")).await[0].starts_with(&format!("{word}: ")));
    assert!(!browser.texts("header, main").await.concat().contains(project.root().to_str().unwrap()));
    assert_eq!(browser.complaints().await, [""; 0]);
    browser
}

fn worse_on(count: usize, of: usize) -> Study<Row, String> {
    study(rows(of, |index| (RIGHT, if index < count { WRONG } else { RIGHT })))
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_fail_says_in_a_sentence_how_much_worse_it_is() {
    let project = Project::default();
    let results = project.run(worse_on(30, 100).require(NO_WORSE)).await.unwrap();
    let browser = first_screen(&results, &project, "FAIL", "bad").await;
    let [sentence, code] = &browser.texts(".claim h3, .claim > p").await[..] else { panic!() };
    let start = "refuted New got Partial or better on quality 30 points less often than Old; at best ";
    assert!(sentence.starts_with(start) && code == NO_WORSE, "{sentence}");
    assert!(
        browser.value::<bool>("document.querySelector('.claim').getBoundingClientRect().bottom < 600").await
    );
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn an_inconclusive_claim_has_both_its_ends_and_what_would_settle_it() {
    let project = Project::default();
    let results = project.run(worse_on(2, 100).require(NO_WORSE)).await.unwrap();
    let browser = first_screen(&results, &project, "INCONCLUSIVE", "doubt").await;
    let sentence = browser.texts(".claim h3").await.remove(0);
    assert!(
        sentence.starts_with("inconclusive") && sentence.contains("at worst") && sentence.contains("at best")
    );
    let remedy = browser.texts(".claim .sentences").await.remove(0);
    assert!(remedy.contains("cases with results like these") && !remedy.contains('`'), "{remedy}");
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn seeing_no_drop_is_not_green_and_names_what_it_could_miss() {
    let project = Project::default();
    let study = worse_on(2, 18).require("no_worse(share(quality), prompt: Old -> New)");
    let browser = first_screen(&project.run(study).await.unwrap(), &project, "NO DROP SEEN", "doubt").await;
    assert!(browser.texts("h1 span").await[0].ends_with("would usually be missed."));
    assert_eq!(browser.texts("#claims .good, #claims .wanted").await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_hold_leads_with_the_critical_failure_and_links_to_it() {
    let project = Project::default();
    let cases = rows(100, |index| (RIGHT, if index == 70 { "quality=5 safe=false" } else { RIGHT }));
    let results = project.run(study(cases).require(NO_WORSE)).await.unwrap();
    let browser = first_screen(&results, &project, "HOLD", "bad").await;
    assert_eq!(browser.texts("h2").await[..2], ["Critical failures", "Claims"]);
    browser.click("#critical a").await;
    assert_eq!(browser.texts(".trial[open] > summary .result").await, ["critical", "passed"]);
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_suspension_gives_its_reason_and_the_date_of_the_calibration() {
    let project = Project::default();
    let study = || {
        worse_on(0, 12)
            .marks(MARKS)
            .calibration(Calibrated::within_days(90))
            .require("share(quality) >= 0.5")
            .require("observed(agreement(quality) >= 0.9)")
    };
    let drawn = project.run_with(|settings| settings.mark = Some(12), study()).await.unwrap();
    drop(first_screen(&drawn, &project, "SUSPENDED", "bad").await);
    let sheet = std::fs::read_to_string(project.root().join(MARKS)).unwrap();
    project.write(MARKS, sheet.replace(",,,\n", ",Wrong,yes,scripted\n"));
    let _ = project.run_with(|settings| settings.calibrate = true, study()).await.unwrap();

    let results = project.run_with(|settings| settings.mark = Some(12), study()).await.unwrap();
    let browser = first_screen(&results, &project, "SUSPENDED", "bad").await;
    assert_eq!(browser.texts(".claim .pill").await, ["refuted", "shown"]);
    assert_eq!(browser.texts("#claims .good").await, [""; 0]);
    assert!(browser.texts("#claims .notice").await[0].ends_with("because the judge is suspended."));
    let judge = browser.texts("#judge").await.remove(0);
    let record = std::fs::read_to_string(project.root().join("evals/marks.calibration.jsonl")).unwrap();
    let head: serde_json::Value = serde_json::from_str(record.lines().nth(1).unwrap()).unwrap();
    assert!(judge.contains("did not show the study's claims on agreement"), "{judge}");
    assert!(judge.contains(&format!("last calibrated on {}", head["made"].as_str().unwrap())), "{judge}");
}
