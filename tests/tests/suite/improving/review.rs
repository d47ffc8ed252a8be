//! `#[needs_review]`: a criterion that the judge may not pass alone.

use gradus::gate::HoldReason;
use gradus::{Cause, ErrorKind, Gradable, Outcome, Study};
use gradus_tests::{Project, Row, rows};

use super::{assert_says, judge, mark_drawn, question, read};

const REVIEW: &str = "evals/review.csv";

gradus::rubric! {
    Dose(question, #[graded] answer) {
        /// Is the dose right?
        #[needs_review]
        correct: binary,
    }
}

fn unreviewed(answers: &'static [&str]) -> Study<Row> {
    let study = Study::new("bot", rows(answers.len(), |index| ("", answers[index]))).judge(judge("a"));
    study
        .require("observed(share(correct) >= 0.2)")
        .allow_inconclusive()
        .grade(Dose::rubric(), |_, case, ()| {
            Ok(Dose { question: &question(case.index), answer: &case.new }.submission())
        })
}

fn study(answers: &'static [&str]) -> Study<Row> {
    unreviewed(answers).review(REVIEW)
}

const ANSWERS: &[&str] = &["a=true right", "a=true right", "a=true wrong", "a=false right"];

#[tokio::test]
async fn the_study_waits_for_a_mark_on_each_answer_that_the_judge_passed() {
    let project = Project::default();
    let waiting = project.run(study(ANSWERS)).await.unwrap();
    assert_eq!((waiting.outcome, waiting.run.counts().unscored[&Cause::NeedsReview]), (Outcome::Hold, 3));
    assert!(waiting.holds.iter().all(|hold| hold.reason == HoldReason::NeedsReview));
    assert_says(&waiting, "HOLD: people must still review 3 grades.");
    assert_eq!(read(&project, REVIEW).lines().count(), 4);
    let accepted = project.run_with(|it| it.accept = true, study(ANSWERS).baseline("evals/base.jsonl")).await;
    assert_says(accepted.unwrap_err(), "HOLD");

    // The claim would hold on one mark.
    project.write(REVIEW, read(&project, REVIEW).replacen("right,,", "right,yes,ada", 1));
    assert_eq!(project.run(study(ANSWERS)).await.unwrap().holds.len(), 2);
    mark_drawn(&project, REVIEW);
    let results = project.run_with(|it| it.ci = true, study(ANSWERS)).await.unwrap();
    assert_eq!(
        (results.outcome, results.claims[0].findings[0].estimate.clone()),
        (Outcome::Pass, Some(0.5..=0.5))
    );

    let reworded =
        project.run(study(&["a=true right", "a=true quite right", "a=true wrong", "a=false right"])).await;
    assert_eq!(Vec::from_iter(reworded.unwrap().holds.iter().map(|hold| hold.trial)), [1]);
}

#[tokio::test]
async fn neither_a_cascade_nor_a_judge_without_a_verdict_gets_round_it() {
    let project = Project::default();
    let results =
        project.run(study(&["a=false right", "right"]).pass_if("correct", |case, ()| case.index == 0)).await;
    assert_eq!(
        Vec::from_iter(results.unwrap().holds.iter().map(|hold| hold.reason)),
        [HoldReason::NeedsReview; 2]
    );
    let error = project.run(unreviewed(ANSWERS)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Definition);
    assert_says(error, "add `review");
}

#[tokio::test]
async fn reviewers_who_differ_hold_it_until_they_are_settled() {
    let (project, answers) = (Project::default(), &["a=true right"]);
    _ = project.run(study(answers)).await.unwrap();
    let sheet = read(&project, REVIEW);
    let row = |ending: &str| sheet.lines().nth(1).unwrap().replace("right,,", &format!("right,{ending}\n"));
    let differing = sheet.clone() + &row("yes,ada") + &row("no,ben");
    for (settling, outcome) in [("", Outcome::Hold), ("yes", Outcome::Pass), ("no", Outcome::Fail)] {
        project.write(REVIEW, differing.clone() + &row(&format!("{settling},adjudicated")));
        assert_eq!(project.run(study(answers)).await.unwrap().outcome, outcome);
    }
}

#[tokio::test]
async fn a_dissent_in_a_row_that_lost_its_item_holds_it_too() {
    let (project, answers) = (Project::default(), &["a=true right"]);
    _ = project.run(study(answers)).await.unwrap();
    mark_drawn(&project, REVIEW);
    project.write(REVIEW, read(&project, REVIEW) + ",Question 0,a=true right,no,ada\n");
    let results = project.run(study(answers)).await.unwrap();
    assert_eq!(results.outcome, Outcome::Hold, "{results}");
}
