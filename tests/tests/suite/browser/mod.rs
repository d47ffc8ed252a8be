//! The report and the marking page, in headless Chromium. The judge and the raters are scripted.

mod address;
mod changes;
mod keys;
mod kinds;
mod marking;
mod media;
mod outcomes;
mod pictures;
mod report;
mod sentences;

use gradus_tests::Browser;

/// Types over the search, and gives the cases that are then listed.
async fn search(browser: &Browser, words: &str) -> Vec<String> {
    browser.click("#search").await;
    browser.value::<()>("document.activeElement.select()").await;
    browser.press(words).await;
    browser.texts(".trial .place b").await
}

/// Opens a run's report, and keeps a copy for a person to look at after changing a template.
async fn open(results: &gradus::Results, name: &str) -> Browser {
    let report = results.report.as_ref().unwrap();
    std::fs::copy(report, format!("{}/{name}.html", env!("CARGO_TARGET_TMPDIR"))).unwrap();
    Browser::at(report).await
}

/// Whether the page is as it would be had [`gradus_tests::MARKUP`] been plain words.
async fn assert_inert(browser: &Browser) {
    assert_eq!(browser.texts("img, #planted, textarea").await, [""; 0]);
    assert_eq!(browser.texts("script").await.len(), 2);
    assert_ne!(browser.value::<String>("document.title").await, "ran");
    assert_eq!(browser.complaints().await, [""; 0]);
}
