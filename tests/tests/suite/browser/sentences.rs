//! What a claim's sentence and chart lead a reader to believe.

use gradus::Study;
use gradus_tests::{Project, rows};

use super::open;
use crate::exports::{RIGHT, WRONG, study};

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_change_within_its_margin_is_not_taken_for_a_gain() {
    let answers = |index| match index {
        0..3 => (WRONG, RIGHT),
        3 => (RIGHT, WRONG),
        _ => (RIGHT, RIGHT),
    };
    let study = study(rows(100, answers))
        .require("change(share(quality), prompt: Old -> New) >= -0.05")
        .require("change(share(safe), prompt: Old -> New) >= -0.05")
        .require("observed(change(share(quality), prompt: Old -> New) >= 0.01)");
    let project = Project::default();
    let browser = open(&project.run(study).await.unwrap(), "margin").await;
    let [gain, same, observed] = &browser.texts(".claim h3").await[..] else { panic!() };
    assert!(
        gain.contains("2 points more often") && gain.ends_with("This does not show an increase."),
        "{gain}"
    );
    assert!(same.contains("New passed safe as often as Old;") && !same.contains("increase"), "{same}");
    assert!(observed.ends_with("The claim needs at least 1 point more often."), "{observed}");
    assert_eq!(browser.texts(".claim:nth-of-type(3) .axis text").await[0], "0.0");
    assert_eq!(browser.texts(".claim .unit").await, ["percentage points"; 3]);
    assert!(browser.texts("#claims > p").await[0].contains("says nothing about other cases"));
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_level_that_is_a_number_has_its_factor_and_a_study_without_claims_has_a_sentence() {
    let study = Study::new("bot", rows(4, |_| ("", ""))).check("early", |case, _| case.index < 3);
    let project = Project::default();
    let browser = open(&project.run(study).await.unwrap(), "no-claims").await;
    assert_eq!(
        browser.texts(".claim h3").await,
        ["refuted In this run alone, 75% of trials were scored and passed. The claim needs all of them."]
    );
    let study = Study::new("bot", rows(4, |_| ("", "")))
        .factor("top_k", ["1", "3"])
        .system(async |_, config, _| Ok(config.levels() == [1]))
        .check("found", |_, found| *found)
        .require("observed(change(share(found), top_k: 1 -> 3) >= 0)");
    browser.open(&project.run(study).await.unwrap().report.unwrap()).await;
    let sentence = browser.texts(".claim h3").await.remove(0);
    let end = "top_k=3 passed found 100 points more often than top_k=1. The claim needs no decrease.";
    assert!(sentence.ends_with(end), "{sentence}");
}
