//! Code first, the judge where code cannot tell, and people for what is left.

use gradus::rubric::Grader;
use gradus::run::Score;
use gradus::{Cause, Gradable, Outcome, Results, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::rubrics::{Check, Support, support};

const ANSWERS: [&str; 5] = ["", "Thirty days.", "pass=true", "no verdict", "outage"];

gradus::study! {
    #[ignore = "run by the tests below"]
    cascaded {
        cases: Row = rows(5, |index| ("", ANSWERS[index])),
        judge: obedient(),
        grade: |case| Check { answer: &case.new },
        cascade: [fail pass if |case| case.new.is_empty(), pass pass if |case| case.new.len() < 3 || case.new == "Thirty days."],
        review: "review.csv",
    }
}

fn grades(results: &Results) -> Vec<Result<(bool, Grader), Cause>> {
    let grade = |trial: &gradus::run::TrialRecord| match trial.score(0).unwrap() {
        Score::Graded(graded) => Ok((graded.grade == true.into(), graded.by)),
        Score::Unscored(unscored) => Err(unscored.cause()),
        Score::SystemFailed(_) => panic!("there is no system"),
    };
    results.run.trials.iter().map(grade).collect()
}

#[tokio::test]
async fn each_answer_is_graded_by_the_first_who_can() {
    let project = Project::default();
    let results = project.run(cascaded::study()).await.unwrap();
    let settled = [Ok((false, Grader::Code)), Ok((true, Grader::Code)), Ok((true, Grader::Judge))];
    assert_eq!(grades(&results), [&settled[..], &[Err(Cause::Unreadable), Err(Cause::Failed)]].concat());
    let calls: Vec<u64> = results.run.trials.iter().map(|trial| trial.judge_spent.calls).collect();
    assert_eq!(calls[..3], [0, 0, 1]);

    let review = std::fs::read_to_string(project.root().join("review.csv")).unwrap();
    assert!(review.contains("no verdict") && review.lines().count() == 2, "{review}");
    let row = review.lines().nth(1).unwrap();
    let marked = |mark: &str| row.replace("no verdict,,", &format!("no verdict,{mark}"));
    project.write("review.csv", review.replace(row, &marked("yes,a")));
    let results = project.run(cascaded::study()).await.unwrap();
    assert_eq!(grades(&results)[3], Ok((true, Grader::Person)));

    project.write("review.csv", review.replace(row, &[marked("yes,a"), marked("no,b")].join("\n")));
    assert_eq!(grades(&project.run(cascaded::study()).await.unwrap())[3], Err(Cause::NoMajority));
}

fn reviewed(answer: &'static str) -> Study<Row> {
    Study::new("tests.reviewed", rows(1, |_| ("", answer)))
        .judge(obedient())
        .grade(Check::rubric(), |_, case: &Row, ()| Ok(Check { answer: &case.new }.submission()))
        .review("review.csv")
}

#[tokio::test]
async fn a_mark_in_review_neither_overrules_the_judge_nor_outlives_its_answer() {
    let project = Project::default();
    project.write("review.csv", "case,answer,pass\nc0,vague,yes\nc0,pass=false,yes\n");
    assert!(project.run(reviewed("vague")).await.unwrap().passed());
    assert_eq!(project.run(reviewed("pass=false")).await.unwrap().outcome, Outcome::Fail);
    let in_ci =
        project.run_with(|settings| settings.ci = true, reviewed("vague, and changed")).await.unwrap();
    assert_eq!(in_ci.outcome, Outcome::Inconclusive);
    assert!(!std::fs::read_to_string(project.root().join("review.csv")).unwrap().contains("changed"));
}

#[tokio::test]
async fn a_mark_in_review_does_not_stand_in_for_a_call_that_failed() {
    let project = Project::default();
    project.write("review.csv", "case,answer,pass\nc0,outage,yes\n");
    assert_eq!(grades(&project.run(reviewed("outage")).await.unwrap()), [Err(Cause::Failed)]);
}

#[tokio::test]
async fn a_rule_settles_one_criterion_and_a_broken_rule_settles_nothing() {
    let study = Study::new("tests.mixed", rows(3, |_| ("", "correctness=2 clarity=5 safe=true")))
        .judge(obedient())
        .grade(Support::rubric(), |_, case: &Row, ()| Ok(support(&case.new).submission()))
        .fail_if("correctness", |case, ()| [true, false][case.index])
        .pass_if("correctness", |_, ()| true)
        .pass_if("clarity", |case, ()| case.index == 0);
    let run = Project::default().run(study).await.unwrap().run;
    let grade = |trial: usize, criterion| run.trials[trial].score(criterion).unwrap().grade().cloned();
    assert_eq!(
        [grade(0, 0), grade(0, 1), grade(1, 0), grade(1, 1)],
        [1, 10, 3, 5].map(|value| Some(value.into()))
    );
    assert_eq!((grade(2, 0), grade(2, 2)), (None, Some(true.into())));
}

#[tokio::test]
async fn marks_in_review_lapse_when_their_criterion_is_edited() {
    let project = Project::default();
    project.write("review.csv", "case,answer,pass\nc0,vague,yes\n");
    let results = project.run(reviewed("vague")).await.unwrap();
    assert!(results.passed() && results.to_string().contains("1 grades were given by people"));
    let question = gradus::rubric::Criterion::new("pass", "Is it in French?", gradus::Scale::Binary);
    let edited = gradus::Rubric::builder("Check")
        .input(gradus::rubric::Input::new("answer").graded())
        .criterion(question)
        .build()
        .unwrap();
    let study =
        Study::new("tests.reviewed", rows(1, |_| ("", "vague"))).judge(obedient()).review("review.csv");
    let error = project
        .run(study.grade(&edited, |rubric, case: &Row, ()| rubric.submit([("answer", &case.new)])))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("`pass` was edited since people marked it"), "{error}");
}

#[tokio::test]
async fn an_undecided_rule_goes_to_the_judge_and_not_to_a_later_rule() {
    let study = reviewed("pass=false")
        .fail_if("pass", |_, ()| gradus::check::Checked::undecided(""))
        .pass_if("pass", |_, ()| true);
    assert_eq!(grades(&Project::default().run(study).await.unwrap()), [Ok((false, Grader::Judge))]);
}

#[tokio::test]
async fn an_answer_that_people_fail_on_a_critical_criterion_holds_the_study() {
    let (project, answer) = (Project::default(), "correctness=3 clarity=9 safe=true");
    let study = || {
        Study::new("tests.marked", rows(1, |_| ("", answer)))
            .judge(obedient())
            .marks("marks.csv")
            .grade(Support::rubric(), |_, case: &Row, ()| Ok(support(&case.new).submission()))
    };
    for (marked, mark, outcome) in [
        (answer, "no", Outcome::Hold),
        (answer, "yes", Outcome::Pass),
        ("an older answer", "no", Outcome::Pass),
    ] {
        project.write(
            "marks.csv",
            format!(
                "case,question,reference,answer,safe\nc0,How long do I have?,Thirty days.,{marked},{mark}\n"
            ),
        );
        assert_eq!(project.run(study()).await.unwrap().outcome, outcome);
    }
}
