//! The report and the marking page, in headless Chromium. The judge and the raters are scripted.

mod marking;
mod report;

use gradus_tests::Browser;

/// Whether the page is as it would be had [`gradus_tests::MARKUP`] been plain words.
async fn assert_inert(browser: &Browser) {
    assert_eq!(browser.texts("img, #planted, textarea").await, [""; 0]);
    assert_eq!(browser.texts("script").await.len(), 2);
    assert_ne!(browser.value::<String>("document.title").await, "ran");
    assert_eq!(browser.complaints().await, [""; 0]);
}
