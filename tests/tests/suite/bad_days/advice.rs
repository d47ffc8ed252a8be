//! Each piece of advice is followed, and must do what it says.

use gradus::Outcome;
use gradus::gate::Remedy;

use super::marked::draw_and_mark;
use super::*;

#[tokio::test]
async fn more_cases_are_advised_once_and_with_their_price() {
    let study = |cases| starting_with(0, NO, cases).require("share(pass) >= 0.9");
    let message = failure(&run(study(18)).await);
    // 0.9^29 is the first power under 0.05, and 0.9^44 the first under 0.01.
    for advice in [
        "about 29 cases with results like these would show it",
        "from 5% to at most 10%, or to 6% with `confidence: 0.99` and about 44",
        "next: grow the study once, to 29 cases or more",
    ] {
        assert!(message.contains(advice), "{message}");
    }
    assert!(run(study(29)).await.passed() && run(study(44).confidence(0.99)).await.passed());
}

#[tokio::test]
async fn more_cases_are_not_advised_where_they_would_refute_the_claim() {
    let message = failure(&run(starting_with(3, NO, 18).require("share(pass) >= 0.9")).await);
    assert!(
        message.contains("would refute the claim, not show it")
            && message.contains("next: read the worst cases"),
        "{message}"
    );
}

#[tokio::test]
async fn one_unscored_grade_in_a_small_study_gets_advice_that_agrees_with_the_forecast() {
    for (claim, advice) in [
        ("share(pass) >= 0.95", "it needs grades for the unknown values, and more cases too: about 59"),
        ("share(pass) >= 0.9", "with results like these would show it"),
        ("share(pass) >= 0.8", "the unknown values keep it from being shown"),
    ] {
        let message = failure(&run(starting_with(1, "no verdict", 18).require(claim)).await);
        assert!(message.contains(advice) && !message.contains("no number of cases"), "{message}");
    }
}

#[tokio::test]
async fn reworded_cases_are_cured_by_accepting_again() {
    let study = |reworded: usize| {
        let cases = rows(200, |index| (if index < reworded { "reworded" } else { "" }, ""));
        answering(cases, |_| YES).require(AS_BASELINE)
    };
    let project = Project::default();
    _ = project.run_with(accept, study(0)).await.unwrap();
    let results = project.run(study(8)).await.unwrap();
    assert_eq!(
        (results.outcome, finding(&results).remedy),
        (Outcome::Inconclusive, Some(Remedy::NewBaseline))
    );
    assert!(failure(&results).contains("accept again with `GRADUS_ACCEPT=1 cargo test bot`"));
    _ = project.run_with(accept, study(8)).await.unwrap();
    assert!(project.run(study(8)).await.unwrap().passed());
}

#[tokio::test]
async fn advice_on_marks_follows_the_state_of_the_sample() {
    let study = || {
        starting_with(0, NO, 50)
            .marks("marks.csv")
            .require("agreement(pass) >= 0.95")
            .require("corrected(share(pass)) >= 0.95")
    };
    let project = Project::default();
    let results = project.run_with(|settings| settings.mark = Some(20), study()).await.unwrap();
    let (drawn, page) = (failure(&results), std::fs::read_to_string(results.report.unwrap()).unwrap());
    assert!(page.contains("Have people mark the answers that are drawn") && !page.contains("give the study"));
    assert!(
        drawn.contains("next: have people mark the 20 drawn answers in marks.csv")
            && !drawn.contains("GRADUS_MARK"),
        "{drawn}"
    );
    draw_and_mark(&project, 20, study()).await;
    assert!(
        failure(&project.run(study()).await.unwrap()).contains("next: run `GRADUS_MARK=40 cargo test bot`")
    );
    draw_and_mark(&project, 80, study()).await;
    let all_marked = failure(&project.run(study()).await.unwrap());
    assert!(
        all_marked.contains("every answer is marked already, so add cases")
            && !all_marked.contains("GRADUS_MARK"),
        "{all_marked}"
    );
}
