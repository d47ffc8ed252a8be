//! The kinds of failure.

use gradus::model::{Request, from_fn};
use gradus::{Gradable, Study};
use gradus_tests::{Project, rows, tagged, verdict};

use super::open;
use crate::rubrics::Check;

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_kind_has_the_old_conversation_beside_the_new_and_links_to_its_cases() {
    let judge = from_fn("scripted", async |request: Request| {
        let prompt = &request.messages[0].text;
        Ok(match (tagged(prompt, "answer"), tagged(prompt, "failure")) {
            ("", "") => r#"{"kinds": [{"name": "date", "description": "It gives another day."}]}"#.to_owned(),
            ("", _) => verdict(r#"kind="Date""#),
            (answer, _) => verdict(&format!("pass={}", answer.contains("Monday"))),
        })
    });
    let study = Study::new("bot", rows(3, |index| ("Monday", if index == 1 { "Friday" } else { "Monday" })))
        .factor("prompt", ["Old", "New"])
        .judge(judge)
        .system(async |case, config, _| {
            Ok(format!("User:\n| When?\nAgent answers:\n| {}", [&case.old, &case.new][config.levels()[0]]))
        })
        .grade(Check::rubric(), |_, _, answer| Ok(Check { answer }.submission()));
    let project = Project::default();
    let results = project.run_with(|settings| settings.explain = true, study).await.unwrap();
    let browser = open(&results, "kind").await;
    assert_eq!(
        browser.texts("#kinds .pill, #kinds .said.agent .text").await,
        ["passed", "Monday", "failed", "Friday"]
    );
    browser.click("#kinds td a").await;
    assert_eq!(browser.texts(".trial[open] .place").await, ["c1prompt=New", "c1prompt=Old"]);
    assert_eq!(browser.complaints().await, [""; 0]);
}
