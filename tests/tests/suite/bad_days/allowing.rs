//! `inconclusive: allow` excuses a lack of cases, and nothing else.

use gradus::Outcome;
use gradus::check::Checked;

use super::*;
use crate::claims::checked;

const FLOOR: &str = "share(pass) >= 0.8";

#[tokio::test]
async fn an_outage_of_the_judge_is_not_excused_whatever_the_other_grades() {
    for answered in [NO, YES] {
        for lost in ["outage", "no verdict"] {
            let study = answering(blank(100), move |index| if index < 25 { answered } else { lost });
            let results = run(study.require(FLOOR).allow_inconclusive()).await;
            assert_eq!(results.outcome, Outcome::Inconclusive, "{results}");
            assert!(results.to_string().contains("`inconclusive: allow` does not excuse this"), "{results}");
        }
    }
}

#[tokio::test]
async fn crashes_and_broken_checks_are_not_excused_where_wrong_answers_are() {
    let allowing = |first| starting_with(3, first, 18).require(FLOOR).allow_inconclusive();
    assert_eq!(run(allowing(NO)).await.outcome, Outcome::Pass);
    assert_eq!(run(allowing("crash")).await.outcome, Outcome::Inconclusive);
    let broken = starting_with(0, NO, 18)
        .check("short", |case, _| if case.index < 3 { Checked::broken("no reference") } else { true.into() })
        .require("share(short) >= 0.8")
        .allow_inconclusive();
    assert_eq!(run(broken).await.outcome, Outcome::Inconclusive);
}

#[tokio::test]
async fn deleting_the_cases_that_got_worse_is_not_excused() {
    let project = Project::default();
    let study = |cases, wrong| {
        answering(cases, move |index| if index < wrong { NO } else { YES })
            .require(AS_BASELINE)
            .allow_inconclusive()
    };
    _ = project.run_with(accept, study(blank(100), 0)).await.unwrap();
    assert_eq!(project.run(study(blank(100), 40)).await.unwrap().outcome, Outcome::Fail);
    for deleted in [33, 40] {
        let results = project.run(study(blank(100).split_off(deleted), 40)).await.unwrap();
        assert_eq!((results.outcome, finding(&results).unknown), (Outcome::Inconclusive, deleted));
    }
}

#[tokio::test]
async fn a_crash_of_the_old_system_hides_no_regression_and_blocks_no_repair() {
    let study = |new| {
        let cases = rows(20, |index| if index < 8 { ("crash", new) } else { (YES, YES) });
        checked(cases).require("change(share(pass), prompt: Old -> New) >= -0.05").allow_inconclusive()
    };
    assert_eq!(run(study(NO)).await.outcome, Outcome::Inconclusive);
    assert_eq!(run(study(YES)).await.outcome, Outcome::Pass);
}

#[tokio::test]
async fn a_large_cluster_that_fails_is_not_excused() {
    for wrong in [40, 42] {
        let study = starting_with(wrong, NO, 70).cluster(|case| case.index.max(39).to_string());
        let results = run(study.require(FLOOR).allow_inconclusive()).await;
        assert_eq!(results.outcome, Outcome::Inconclusive, "{results}");
    }
}

#[tokio::test]
async fn the_headline_of_an_excused_study_says_what_could_have_been_missed() {
    let results = run(starting_with(3, NO, 18).require(FLOOR).allow_inconclusive()).await;
    // R: 0.8 - binom.test(15, 18, conf.level = 0.9)$conf.int[1] is 0.1767.
    let headline = "NOT REFUTED: 1 of 1 claim not shown, which this study allows. \
                    `share(pass) >= 0.8` is only not refuted: a shortfall of up to 0.177 could have been missed.";
    assert_eq!(results.to_string().lines().last(), Some(headline));
}
