//! The address of the report: links that can be sent, and Back.

use gradus::Study;
use gradus_tests::{Browser, Project, Row, rows};

use super::{open, search};
use crate::exports::{RIGHT, WRONG, study};

/// A name that every part of an address could take for its own.
const WORST: &str = "refunds & #2 +100%";

/// New fails 12 of the 20 cases with the worst tag, and 2 of the other 40.
fn tagged() -> Study<Row, String> {
    let fails = |index: usize| if index.is_multiple_of(3) { index < 36 } else { index > 57 };
    study(rows(60, |index| (RIGHT, if fails(index) { WRONG } else { RIGHT })))
        .tags(|case| vec![[WORST, "Question", "login"][case.index % 3].to_owned()])
        .require("change(share(quality >= Partial), prompt: Old -> New) >= -0.05")
}

async fn is_in_view(browser: &Browser, selector: &str) -> bool {
    let top: f64 =
        browser.value(&format!("document.querySelector({selector:?}).getBoundingClientRect().top")).await;
    (0.0..browser.value("innerHeight").await).contains(&top)
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_link_keeps_the_search_the_filters_and_the_open_case_and_back_undoes_each() {
    let project = Project::default();
    let browser = open(&project.run(tagged()).await.unwrap(), "tagged").await;
    assert_eq!(search(&browser, "question").await.len(), 25);
    assert_eq!(browser.texts("#hint a").await, ["List the trials with the tag Question."]);
    browser.click("#configuration option[value='1']").await;
    browser.click("#more").await;
    browser.click(".trial:nth-child(40) summary").await;
    let (case, address) =
        (browser.texts(".trial[open] .place").await, browser.value::<String>("location.href").await);

    browser.back().await;
    assert_eq!(browser.texts("#found, .trial[open]").await, ["60 of 120 trials"]);
    browser.back().await;
    assert_eq!(browser.texts("#found").await, ["120 trials, the worst first"]);
    assert_eq!(browser.value::<[String; 2]>("[search.value, configuration.value]").await, ["question", ""]);
    browser.back().await;
    assert_eq!(browser.value::<[String; 2]>("[search.value, location.hash]").await, ["", ""]);

    browser.follow(&address).await;
    assert_eq!((browser.texts(".trial[open] .place").await, case.len()), (case, 1));
    assert_eq!(browser.value::<[String; 2]>("[search.value, configuration.value]").await, ["question", "1"]);
    assert!(is_in_view(&browser, ".trial[open]").await);

    let link = ".move a[href$='=c12']";
    browser.click(link).await;
    assert_eq!(browser.texts(".trial[open] .place b").await, ["c12", "c12"]);
    assert!(is_in_view(&browser, ".trial[open]").await && !is_in_view(&browser, link).await);
    browser.back().await;
    assert!(is_in_view(&browser, link).await, "Back lost the place");
    assert_eq!(browser.complaints().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn on_a_phone_the_whole_menu_is_in_view_and_nothing_is_wider_than_the_screen() {
    let project = Project::default();
    let browser = open(&project.run(tagged().repeats(2)).await.unwrap(), "phone").await;
    browser.resize(360).await;
    browser.click(".trial summary").await;
    let right_edge = "Math.max(document.documentElement.scrollWidth, ...[...document.querySelectorAll('nav a')].map((it) => it.getBoundingClientRect().right))";
    assert!(browser.value::<f64>(right_edge).await <= 360.0);
    let cut_off = "[...document.querySelectorAll('.scroll')].filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.closest('section').id)";
    assert_eq!(browser.value::<Vec<String>>(cut_off).await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn the_worst_tag_its_counts_and_one_of_its_cases_are_three_clicks_from_a_link() {
    let project = Project::default();
    let browser = open(&project.run(tagged()).await.unwrap(), "tags").await;
    browser.click("nav a[href='#tags']").await;
    let row = browser.texts("#tags tr:nth-child(3) td").await;
    assert_eq!(row[..5], [WORST, "prompt=New", "20", "8", "12"]);
    // Solving the binomial tail for 5% gives bounds of 0.2171 and 0.6064 for 8 of 20.
    assert!(row[5] == "40% (21% to 61%)" && row[6].starts_with("-60 (-"), "{row:?}");
    browser.click("#tags tr:nth-child(3) [data-heading='failed'] a").await;
    assert_eq!(browser.texts("#found").await, ["12 of 120 trials"]);
    browser.click(".trial summary").await;
    let address: String = browser.value("location.href").await;

    browser.follow(&address).await;
    assert_eq!(browser.texts("#found, .trial[open] .place b").await, ["12 of 120 trials", "c0"]);
    assert_eq!(browser.value::<String>("document.getElementById('tag').value").await, WORST);
}
