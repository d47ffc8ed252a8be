//! Outages, fallbacks, crashes and deleted cases never give a pass, and the advice that follows them can be followed.

mod accepting;
mod advice;
mod allowing;
mod fallbacks;
mod marked;

use gradus::gate::Finding;
use gradus::{Gradable, Results, Settings, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::claims::{NO, YES};
use crate::rubrics::Check;

const AS_BASELINE: &str = "change(share(pass), baseline) >= -0.05";

/// A system that gives each case the answer for its position, and fails on `crash`.
fn answering(
    cases: Vec<Row>,
    answer: impl Fn(usize) -> &'static str + Send + Sync + 'static,
) -> Study<Row, String> {
    Study::new("bot", cases)
        .judge(obedient())
        .system(async move |case, _, _| match answer(case.index) {
            "crash" => Err("a scripted crash".into()),
            answer => Ok(answer.to_owned()),
        })
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

/// The first `count` answers are `first`, and the others are right.
fn starting_with(count: usize, first: &'static str, cases: usize) -> Study<Row, String> {
    answering(blank(cases), move |index| if index < count { first } else { YES })
}

fn blank(count: usize) -> Vec<Row> {
    rows(count, |_| ("", ""))
}

fn accept(settings: &mut Settings) {
    settings.accept = true;
}

async fn run(study: Study<Row, String>) -> Results {
    Project::default().run(study).await.unwrap()
}

fn finding(results: &Results) -> &Finding {
    results.claims[0].findings.last().unwrap()
}

/// The message of a study's failing test.
fn failure(results: &Results) -> String {
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| results.assert_passed()));
    *panic.unwrap_err().downcast().unwrap()
}

#[tokio::test]
async fn a_criterion_that_fails_and_that_no_claim_names_is_pointed_out() {
    let study = |claim| starting_with(0, NO, 20).check("polite", |_, _| false).require(claim);
    let results = run(study("observed(share(pass) >= 1)")).await;
    let warning = "`polite` does not pass in 20 of 20 trials, and no claim names it";
    assert!(results.passed() && results.to_string().contains(warning), "{results}");
    for claim in ["observed(share(passed) >= 1)", "observed(share(polite) >= 1)"] {
        assert!(!run(study(claim)).await.to_string().contains("no claim names it"));
    }
}

#[tokio::test]
async fn a_tag_that_is_spelt_two_ways_is_refused() {
    let study = starting_with(20, NO, 60)
        .tags(|case| vec![if case.index < 20 { "Billing" } else { "billing" }.to_owned()])
        .require("share(pass) >= 0.8 where tag == billing");
    let error = Project::default().run(study).await.unwrap_err();
    assert!(error.to_string().contains("the tag `billing` is also spelt `Billing`"), "{error}");
}

#[tokio::test]
async fn an_outage_on_the_hard_cases_is_no_effect_of_the_prompt() {
    for lost in ["outage", "provider down"] {
        let cases = rows(40, |index| if index < 20 { (NO, lost) } else { (YES, YES) });
        let text = run(crate::claims::checked(cases)).await.to_string();
        assert!(
            text.contains("prompt cannot be judged, since the unscored trials could undo this"),
            "{text}"
        );
        assert!(!text.contains("matters") && !text.contains("The best is"), "{text}");
        assert_eq!(text.contains("of which 20 met an outage"), lost == "provider down", "{text}");
    }
}
