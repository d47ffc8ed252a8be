//! Studies that run only some combinations of their factors.

use gradus::Study;
use gradus_tests::{Project, Row, rows};

use crate::claims::{YES, checked};

fn three_factors() -> Study<Row, String> {
    checked(rows(2, |_| (YES, YES))).factor("top_k", [2, 8]).factor("model", ["Small", "Large"])
}

const NO_WORSE: &str = "observed(change(share(pass), prompt: Old -> New) >= 0)";

#[tokio::test]
async fn an_excluded_combination_is_not_run_and_a_claim_says_what_it_misses() {
    let results = Project::default()
        .run(three_factors().exclude("prompt == Old && top_k == 8").require(NO_WORSE))
        .await
        .unwrap();
    assert_eq!((results.run.configurations.len(), results.claims[0].findings.len()), (6, 2));
    let report = results.to_string();
    assert!(
        report.contains("2 of 8 combinations excluded")
            && report.contains("says nothing of [prompt=New, top_k=8, model=Small]"),
        "{report}"
    );
}

#[tokio::test]
async fn a_fraction_states_its_resolution_and_aliases() {
    let results = Project::default().run(three_factors().fraction(2)).await.unwrap();
    let levels: Vec<&[usize]> =
        results.run.configurations.iter().map(|configuration| configuration.levels()).collect();
    assert_eq!(levels, [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]);
    let report = results.to_string();
    assert!(
        report.contains("resolution III") && report.contains("cannot be told apart: prompt = top_k:model"),
        "{report}"
    );
}

#[tokio::test]
async fn a_claim_that_would_cover_nothing_is_refused() {
    let studies = [
        (three_factors().fraction(2).require(NO_WORSE), "no such pair is run"),
        (
            three_factors().exclude("prompt == New").require("share(pass) >= 0.5 where prompt == New"),
            "covers no configuration",
        ),
        (three_factors().exclude("prompt == New").ship("prompt == New"), "could ship"),
        (three_factors().fraction(4), "too few to tell 3 factors apart"),
    ];
    for (study, message) in studies {
        let error = Project::default().run(study).await.unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
