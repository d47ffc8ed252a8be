//! `hold_out`: a part of the marks to tune on, and a part that claims rest on.

use std::collections::BTreeSet;

use gradus::report::Format;
use gradus::rubric::{Criterion, Input};
use gradus::{Judge, Marks, Results, Rubric, Scale, Study};
use gradus_tests::{Project, Row, rows};

use super::{MARKS, assert_says, bring_marks, judge, question, read, study, truth, warns};

/// The judge is wrong on every fourth case.
fn cases(count: usize) -> Vec<Row> {
    rows(count, |index| {
        (String::new(), format!("a={} {}", (index % 2 == 0) != (index % 4 == 3), truth(index % 2 == 0)))
    })
}

fn holding_out(share: f64, cases: Vec<Row>) -> Study<Row, String> {
    study(cases)
        .judge(judge("a"))
        .marks(Marks::file(MARKS).hold_out(share))
        .require("agreement(correct) >= 0.5")
}

fn listed(results: &Results) -> BTreeSet<String> {
    results.audit.marking.as_ref().unwrap().disagreements.iter().map(|found| found.case.clone()).collect()
}

#[tokio::test]
async fn tuning_disagreements_are_listed_and_held_out_ones_only_counted_in_every_output() {
    let project = Project::default();
    bring_marks(&project, &cases(200));
    // The run has other answers, so a marked text can only show as a disagreement.
    let marks = read(&project, MARKS).replace("Question ", "Marked ");
    project.write(MARKS, marks.replace(",a=", "?,a="));
    let results = project.run_with(|it| it.calibrate = true, holding_out(0.5, cases(2))).await.unwrap();
    let (marking, tuning) = (results.audit.marking.as_ref().unwrap(), listed(&results));
    let withheld = marking.held_out.as_ref().unwrap().disagreements;
    assert_eq!((tuning.len() + withheld, marking.answers + marking.tuning), (50, 200));
    assert!((80..120).contains(&marking.answers) && withheld > 15, "{results}");
    assert_eq!(results.claims[0].findings[0].units, marking.answers);

    let mut outputs = vec![results.to_string(), read(&project, "evals/marks.moderation.csv")];
    for format in [Format::Html, Format::Json, Format::Markdown, Format::Junit, Format::Csv] {
        let mut out = Vec::new();
        results.export(format, &mut out).unwrap();
        outputs.push(String::from_utf8(out).unwrap());
    }
    for case in (3..200).step_by(4).map(|index| format!("c{index}")).filter(|case| !tuning.contains(case)) {
        let mut words = outputs.iter().flat_map(|output| output.split(|it: char| !it.is_alphanumeric()));
        assert!(!words.any(|word| word == case), "{case} is held out, and listed");
    }
    assert_says(&outputs[0], &format!("{withheld} disagreements with the judge (never listed)"));
}

#[tokio::test]
async fn no_mark_changes_sides_as_others_are_added_and_a_cluster_stays_together() {
    let mut lists = Vec::new();
    for count in [80, 200] {
        let project = Project::default();
        bring_marks(&project, &cases(count));
        let clustered = holding_out(0.5, cases(count)).cluster(|case| (case.index / 8).to_string());
        lists.push(listed(&project.run(clustered).await.unwrap()));
    }
    let indices = |list: &BTreeSet<String>| {
        BTreeSet::from_iter(list.iter().map(|id| id[1..].parse::<usize>().unwrap()))
    };
    let [few, many] = [&lists[0], &lists[1]].map(indices);
    assert!(!few.is_empty() && few.iter().eq(many.range(..80)));
    assert!(many.iter().all(|index| many.contains(&(index ^ 4))), "{many:?}");
}

#[tokio::test]
async fn a_mark_that_was_once_for_tuning_is_never_held_out() {
    let project = Project::default();
    bring_marks(&project, &cases(100));
    let before = project.run(holding_out(0.3, cases(100))).await.unwrap();
    let after = project.run(holding_out(0.9, cases(100))).await.unwrap();
    assert_eq!(after.claims[0].findings[0].units, before.claims[0].findings[0].units);
    assert!(warns(&after, "were once for tuning"), "{after}");
}

#[tokio::test]
async fn the_fifth_judge_wears_the_marks_out_and_the_same_judge_does_not() {
    let project = Project::default();
    bring_marks(&project, &cases(60));
    for (seed, judges) in [(1, 1), (1, 1), (2, 2), (3, 3), (4, 4), (5, 5)] {
        let study = holding_out(0.5, cases(60)).judge(Judge::new(judge("a")).unwrap().seed(seed));
        let results = project.run(study).await.unwrap();
        assert_eq!(results.audit.marking.as_ref().unwrap().held_out.as_ref().unwrap().judges, judges);
        assert_eq!(warns(&results, "wearing out"), judges == 5, "{results}");
        // The count is in the committed files.
        std::fs::remove_dir_all(project.root().join(".gradus")).unwrap();
    }
}

#[tokio::test]
async fn marks_that_were_read_under_another_rubric_are_warned_of() {
    let project = Project::default();
    bring_marks(&project, &cases(40));
    for (wording, is_warned) in
        [("Is it right?", false), ("Is it right?", false), ("Is it quite right?", true)]
    {
        let rubric = Rubric::builder("Fact").input("question").input(Input::new("answer").graded());
        let rubric = rubric.criterion(Criterion::new("correct", wording, Scale::Binary)).build().unwrap();
        let study =
            Study::new("bot", cases(40)).judge(judge("a")).marks(MARKS).require("kappa(correct) >= 0.1");
        let study = study.grade(&rubric, |rubric, case, ()| {
            rubric.submit([("question", question(case.index)), ("answer", case.new.clone())])
        });
        let results = project.run(study).await.unwrap();
        assert_eq!(warns(&results, "listed under another rubric"), is_warned, "{results}");
    }
}

#[tokio::test]
async fn held_out_marks_that_were_scored_cannot_be_dropped() {
    let edits: [fn(&str) -> String; 4] = [
        |_| String::new(),
        |row| format!("{},\n", row.replace(",false", ",true")),
        |row| format!("{}\n", row.replace(" wrong", " wrong ")),
        |row| format!("{row},yes\n"),
    ];
    for edit in edits {
        let project = Project::default();
        bring_marks(&project, &cases(100));
        assert!(project.run(holding_out(0.5, cases(100))).await.unwrap().passed());
        let marks = read(&project, MARKS).replace("correct\n", "correct,tuning\n");
        let edited = |row: &str| match row {
            _ if row.contains("a=true wrong") => edit(row),
            _ if row.starts_with("case") => format!("{row}\n"),
            _ => format!("{row},\n"),
        };
        let edited: String = marks.lines().map(edited).collect();
        project.write(MARKS, edited.replace(",false\n", ",false,\n"));
        let results = project.run(holding_out(0.5, cases(100)).allow_inconclusive()).await.unwrap();
        assert!(!results.passed());
        assert_says(&results, "after claims rested on them; restore them, or delete evals/marks.uses to");
    }
}

#[tokio::test]
async fn a_second_rater_can_be_added_and_renamed_but_not_taken_back() {
    let project = Project::default();
    bring_marks(&project, &cases(100));
    let marks = read(&project, MARKS);
    let by = |rater: &str| marks.lines().skip(1).map(|row| format!("{row},{rater}\n")).collect::<String>();
    for (raters, passes) in
        [(&["ada"][..], true), (&["ada", "bo"], true), (&["ada", "Bob"], true), (&["ada"], false)]
    {
        let rows: String = raters.iter().copied().map(by).collect();
        project.write(MARKS, format!("case,question,answer,correct,rater\n{rows}"));
        let results = project.run(holding_out(0.5, cases(100))).await.unwrap();
        assert_eq!(results.passed(), passes, "{results}");
    }
}
