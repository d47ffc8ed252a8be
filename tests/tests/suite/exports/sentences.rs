//! Each kind of claim as a plain sentence. The judge is scripted.

use gradus::report::Format;
use gradus::{Results, Study};
use gradus_tests::{Project, Row, rows};

use super::{RIGHT, WRONG, exported, study};

/// Without their markup.
fn sentences(results: &Results) -> Vec<String> {
    let page = exported(results, Format::Html);
    let headings = page.split(r#"<article class="claim">"#).skip(1);
    let sentence = |claim: &str| {
        let heading = claim.split_once("</span> ").unwrap().1.split_once("</h3>").unwrap().0;
        heading.replace("<code>", "").replace("</code>", "").replace("&#39;", "'")
    };
    headings.map(sentence).collect()
}

/// Old passes 30 of 40, and New 36.
fn better() -> Study<Row, String> {
    let answer = |fails| if fails { WRONG } else { RIGHT };
    study(rows(40, |index| (answer(index < 10), answer(index < 4))))
}

async fn said(study: Study<Row, String>, claim: &str) -> String {
    sentences(&Project::default().run(study.require(claim)).await.unwrap()).remove(0)
}

// Solving the binomial tail for 5% gives bounds of 0.7856 and 0.9651 for 36 of 40, and 0.6129 and 0.8576 for 30 of 40.
#[tokio::test]
async fn a_share_has_the_bound_that_decided_it_rounded_outwards() {
    for (claim, sentence) in [
        (
            "share(quality) >= 0.7 where prompt == New",
            "With prompt=New, 90% of trials got Partial or better on quality; at worst 78%, with 95% confidence. \
             The claim needs at least 70%.",
        ),
        (
            "share(quality) >= 0.7",
            "With prompt=Old (the worst of 2 configurations), 75% of trials got Partial or better on quality; \
             at worst 61% and at best 86%, each with 95% confidence. The claim needs at least 70%.",
        ),
        (
            "share(quality == Wrong) < 0.1 where prompt == Old",
            "With prompt=Old, 25% of trials got Wrong on quality; at best 14%, with 95% confidence. \
             The claim needs less than 10%.",
        ),
        (
            "observed(share(safe) >= 1) where prompt == New",
            "In this run alone, with prompt=New, 100% of trials passed safe. The claim needs at least 100%.",
        ),
    ] {
        assert_eq!(said(better(), claim).await, sentence);
    }
}

#[tokio::test]
async fn a_change_says_its_direction_and_missing_grades_make_it_a_range() {
    let claim = "observed(change(share(passed), prompt: Old -> New) >= -0.05)";
    assert_eq!(
        said(better(), claim).await,
        "In this run alone, New passed every criterion 15 points more often than Old. \
         The claim allows at most 5 points less often."
    );
    let with_gaps = study(rows(10, |index| (WRONG, if index < 2 { "outage" } else { RIGHT })));
    let sentence = said(with_gaps, claim).await;
    assert!(sentence.contains("80 to 100 points more often than Old (2 values unknown)"), "{sentence}");
}

#[tokio::test]
async fn seeing_no_drop_is_never_called_proof() {
    let sentence = said(better(), "no_worse(share(quality), prompt: Old -> New)").await;
    assert!(sentence.ends_with("no evidence that it got worse, and no proof that it did not."), "{sentence}");
    let sentence = said(better(), "no_worse(share(quality), prompt: New -> Old)").await;
    assert!(
        sentence.ends_with("15 points less often than New. That is evidence that it got worse."),
        "{sentence}"
    );
}
