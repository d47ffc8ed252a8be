//! Panels of scripted judges.

use gradus::model::{CallError, Request, Scripted, from_fn};
use gradus::rubric::{Criterion, Input};
use gradus::{ErrorKind, Gradable, Grade, GradeError, Judge, Mode, Rubric, Rule, Scale, Study};
use gradus_tests::{Project, Reply, Row, Server, rows, verdict};

use crate::rubrics::{Check, Stars};

/// A panel whose members give these grades. `!` is an outage, and `?` a reply without a grade.
fn panel(rule: Rule, grades: &str) -> Judge {
    let member = |grade: &str| {
        let reply = match grade {
            "!" => Err(CallError::Failed("503".to_owned())),
            "?" => Ok("Fine.".to_owned()),
            _ => Ok(format!("GRADE: {grade}")),
        };
        from_fn("scripted", move |_: Request| std::future::ready(reply.clone()))
    };
    Judge::panel(grades.split(' ').map(member), rule).unwrap()
}

async fn decide(rule: Rule, criterion: &Criterion, grades: &str) -> Result<Grade, GradeError> {
    let rubric =
        Rubric::builder("R").input(Input::new("answer").graded()).criterion(criterion.clone()).build()?;
    let verdict = panel(rule, grades).grade(rubric.submit([("answer", "Owls.")])?).await?;
    Ok(verdict.get("c").unwrap().grade.clone())
}

async fn assert_table(rule: Rule, criterion: Criterion, table: &[(&str, &str)]) {
    for (grades, wanted) in table {
        let found = match decide(rule, &criterion, grades).await {
            Ok(grade) => grade.to_string(),
            Err(GradeError::Unscored(unscored)) => unscored.cause().to_string(),
            Err(error) => panic!("{error}"),
        };
        assert_eq!(found, *wanted, "{rule} of {grades}");
    }
}

fn on(scale: Scale) -> Criterion {
    Criterion::new("c", "How good?", scale)
}

fn stars() -> Criterion {
    on(Scale::Integer(1..=5)).pass(3).not_applicable("it is empty")
}

#[tokio::test]
async fn a_majority_is_one_of_all_the_members() {
    let table = [
        ("2 4 4", "4"),
        ("4 ! 4", "4"),
        ("N/A N/A 1", "N/A"),
        ("2 3 4", "no majority"),
        ("2 2 4 4", "no majority"),
        ("4 ? ?", "unreadable"),
        ("4 4 ? !", "call failed"),
    ];
    assert_table(Rule::Majority, stars(), &table).await;
}

#[tokio::test]
async fn a_median_stands_only_wherever_the_missing_grades_lie() {
    let table = [
        ("5 1 3", "3"),
        ("5 2 4 1", "2"),
        ("4 4 !", "4"),
        ("1 !", "1"),
        ("4 5 !", "call failed"),
        ("5 ! !", "call failed"),
        ("4 5 N/A", "no majority"),
    ];
    assert_table(Rule::Median, stars(), &table).await;
    assert_table(Rule::Median, on(Scale::Binary).pass(false), &[("false true", "true")]).await;
}

#[tokio::test]
async fn a_veto_stands_beside_an_outage_and_a_pass_does_not() {
    let table = [
        ("5 2 1", "1"),
        ("5 3 4", "3"),
        ("! 2 5", "2"),
        ("5 5 !", "call failed"),
        ("5 N/A", "N/A"),
        ("N/A 2", "2"),
    ];
    assert_table(Rule::Veto, stars(), &table).await;
    let labels = on(Scale::nominal([("Good", ""), ("Fair", ""), ("Bad", "")])).pass("Good").pass("Fair");
    let table = [("Good Good Bad", "Bad"), ("Good Fair Fair", "Fair"), ("Good Fair", "no majority")];
    assert_table(Rule::Veto, labels, &table).await;
}

#[tokio::test]
async fn no_grade_of_an_unscored_member_could_change_a_majority_or_a_median() {
    let (criterion, grades) = (on(Scale::Integer(1..=3)), ["1", "2", "3"]);
    for rule in [Rule::Majority, Rule::Median] {
        for code in 0..27 {
            let known = [code % 3, code / 3 % 3, code / 9].map(|index| grades[index]).join(" ");
            let mut possible = Vec::new();
            for grade in grades {
                possible.push(decide(rule, &criterion, &format!("{known} {grade}")).await.ok());
            }
            possible.dedup();
            let settled = if possible.len() == 1 { possible.remove(0) } else { None };
            assert_eq!(
                decide(rule, &criterion, &format!("{known} !")).await.ok(),
                settled,
                "{rule} of {known}"
            );
        }
    }
}

fn study(judge: Judge) -> Study<Row> {
    Study::new("panel", rows(4, |index| (String::new(), format!("answer {index}"))))
        .judge(judge)
        .grade(Check::rubric(), |_, case, ()| Ok(Check { answer: &case.new }.submission()))
}

#[tokio::test]
async fn a_rule_that_does_not_fit_is_refused_before_any_call() {
    for (rule, scale) in [
        (Rule::Median, Scale::nominal([("Red", ""), ("Blue", "")])),
        (Rule::Veto, Scale::Integer(1..=5)),
        (Rule::Majority, Scale::Float(0.0..=1.0)),
    ] {
        let rubric =
            Rubric::builder("R").input(Input::new("answer").graded()).criterion(on(scale)).build().unwrap();
        let submission = rubric.submit([("answer", "Owls.")]).unwrap();
        let script = Scripted::always("GRADE: 1");
        let (judge, bot) = (Judge::panel([script.clone(), script.clone()], rule).unwrap(), script.clone());
        assert!(matches!(judge.grade(submission.clone()).await, Err(GradeError::Stopped(_))));
        let study = Study::new("misfit", rows(2, |_| ("", "")))
            .judge(judge)
            .system(async move |_, _, trial| Ok(trial.model(bot.clone())?.ask("Well?").await?))
            .grade(&rubric, move |_, _, _| Ok(submission.clone()));
        assert_eq!(Project::default().run(study).await.unwrap_err().kind(), ErrorKind::Definition);
        assert_eq!(script.requests().len(), 0);
    }
    assert!(Judge::panel(["openai:alone"], Rule::Veto).unwrap_err().to_string().contains("two members"));
}

#[tokio::test]
async fn the_same_model_twice_gets_separate_calls_and_replays_them() {
    let server = Server::start(|request| Reply::chat(verdict(&format!("pass={}", request.index != 0))));
    let judge = || Judge::panel([server.client(), server.client(), server.client()], Rule::Majority).unwrap();
    let project = Project::default();
    let recorded = project.run_in(Mode::Record, study(judge())).await.unwrap();
    let replayed = project.run_in(Mode::Replay, study(judge())).await.unwrap();
    assert_eq!((server.requests().len(), &replayed.run.trials), (12, &recorded.run.trials));
    assert_eq!(
        replayed.run.trials[0].judgments.as_ref().unwrap()[0].panel.as_ref().unwrap().members.len(),
        3
    );
    let line = "pass: majority rule, 3 members; they disagree in 1 of 4 trials";
    assert!(replayed.passed() && replayed.to_string().contains(line), "{replayed}");
}

#[tokio::test]
async fn the_variable_replaces_the_whole_panel() {
    let server = Server::start(|_| Reply::chat(verdict("pass=true")));
    let judge = Judge::panel([server.client(), server.client()], Rule::Veto).unwrap();
    let replace = |settings: &mut gradus::Settings| settings.judge = Some("openai:other".to_owned());
    let results = Project::default().run_with(replace, study(judge)).await.unwrap();
    assert_eq!(
        server.requests().iter().map(|request| request.json()["model"].clone()).collect::<Vec<_>>(),
        ["other"; 4]
    );
    assert_eq!(results.run.fingerprint, Judge::new("openai:other").unwrap().fingerprint([Check::rubric()]));
}

#[tokio::test]
async fn a_panel_can_sit_on_a_panel_and_settings_reach_every_member() {
    let script = Scripted::always("GRADE: 4");
    let inner = Judge::panel([script.clone(), script.clone()], Rule::Majority).unwrap();
    let outer = Judge::panel([inner, panel(Rule::Median, "9 8 7")], Rule::Veto).unwrap().seed(5);
    assert_eq!(outer.grade(Stars { answer: "Owls." }).await.unwrap().stars.grade, 4);
    assert_eq!(script.requests().iter().map(|request| request.seed).collect::<Vec<_>>(), [Some(5); 2]);
}

#[test]
fn the_rule_and_each_member_are_in_the_fingerprint() {
    let print = |rule, second: Result<Judge, _>| {
        Judge::panel([Judge::new("openai:a"), second], rule).unwrap().fingerprint([Check::rubric()])
    };
    let before = print(Rule::Veto, Judge::new("openai:b"));
    for (after, change) in [
        (print(Rule::Median, Judge::new("openai:b")), "the panel's rule went from `veto` to `median`"),
        (
            print(Rule::Veto, Judge::new("openai:c")),
            "the model of member 2 went from `openai:b` to `openai:c`",
        ),
        (
            print(Rule::Veto, Judge::new("openai:b").map(|b| b.seed(1))),
            "the seed of member 2 went from the default to `1`",
        ),
    ] {
        assert!(after.changes_since(&before).contains(&change.to_owned()), "{change}");
    }
}
