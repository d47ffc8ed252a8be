//! Stratified samples, and answers that need no mark.

use gradus::gate::ClaimOutcome::{Inconclusive, Refuted, Shown};
use gradus::stats::{Stratum, allocate_marks, stratified_bounds};
use gradus::{Marks, Outcome, Results, Study};
use gradus_tests::{Project, Row, rows};

use super::{MARKS, assert_says, comparison, graded, judge, mark_drawn, outcomes, read, study, truth, warns};

const CHANGE: &str = "corrected(change(share(correct), prompt: Old -> New)) >= -0.05";

/// Three in four answers are unchanged. Of the others, the judge passes all, and people one in five of the new.
fn cases() -> Vec<Row> {
    rows(400, |index| match index % 4 {
        0 => ("old a=true right".to_owned(), format!("new a=true {}", truth(index % 20 == 0))),
        _ => ("a=true right".to_owned(), "a=true right".to_owned()),
    })
}

fn claiming(claims: &[&str]) -> Study<Row, String> {
    claims.iter().copied().fold(comparison(cases()).judge(judge("a")).marks(MARKS), Study::require)
}

async fn draw_mark_and_run(
    project: &Project,
    size: usize,
    study: impl Fn() -> Study<Row, String>,
) -> Results {
    let drawn = project.run_with(|it| it.mark = Some(size), study()).await.unwrap();
    assert_eq!(drawn.outcome, Outcome::Inconclusive, "{drawn}");
    mark_drawn(project, MARKS);
    project.run(study()).await.unwrap()
}

/// The expected values are from the method's formulas, worked out with scipy.
#[test]
fn the_bounds_match_an_independent_calculation() {
    let stratum = |units, passes, fails| Stratum::new(units, [vec![1.0; passes], vec![0.0; fails]].concat());
    let bounds = stratified_bounds(&[stratum(240, 18, 2), stratum(60, 3, 7)], 0, 0.0..=1.0, 0.95).unwrap();
    assert!(
        (bounds.lower - 0.637_805_5).abs() < 1e-6 && (bounds.upper - 0.881_180_3).abs() < 1e-6,
        "{bounds:?}"
    );
    assert_eq!(allocate_marks(&[(240, true), (60, false), (1, false), (0, true)], 31), [20, 10, 1, 0]);
}

#[tokio::test]
async fn identical_answers_are_not_drawn_and_a_lenient_judge_hides_no_drop() {
    let project = Project::default();
    let results = draw_mark_and_run(&project, 30, || claiming(&[CHANGE])).await;
    let sheet = read(&project, MARKS);
    assert_eq!(
        (sheet.matches(",old ").count(), sheet.matches(",new ").count(), sheet.lines().count()),
        (30, 30, 61)
    );
    let finding = &results.claims[0].findings[0];
    let interval = finding.interval.unwrap();
    assert!(finding.outcome == Refuted && finding.units == 400, "{results}");
    assert!(interval.lower < -0.2 && -0.2 < interval.upper, "{interval:?}");
    assert_says(&results, "300 have identical answers, and need no mark");
    assert_says(&results, "this is not the agreement on all answers");

    let larger = draw_mark_and_run(&project, 500, || claiming(&[CHANGE])).await;
    assert!(read(&project, MARKS).starts_with(&sheet) && read(&project, MARKS).lines().count() == 201);
    assert!((larger.claims[0].findings[0].estimate.as_ref().unwrap().start() + 0.2).abs() < 1e-12);
}

#[tokio::test]
async fn a_claim_that_the_sample_was_not_drawn_for_asks_for_its_own() {
    let project = Project::default();
    _ = draw_mark_and_run(&project, 30, || claiming(&[CHANGE])).await;
    let level = ["corrected(share(correct)) >= 0.6 where prompt == New"];
    let results = project.run(claiming(&level).allow_inconclusive()).await.unwrap();
    assert_eq!(results.outcome, Outcome::Inconclusive);
    assert_says(&results, "identical answers were left unmarked");
    assert_eq!(outcomes(&draw_mark_and_run(&project, 60, || claiming(&level)).await), [Shown]);

    // Agreement on a sample with more than its share of changed answers is not the judge's.
    let both = [CHANGE, "agreement(correct) <= 0.75"];
    let results = project.run(claiming(&both)).await.unwrap();
    assert!(outcomes(&results) == [Inconclusive; 2] && warns(&results, "drawn by strata"), "{results}");
    let results = draw_mark_and_run(&project, 150, || claiming(&both)).await;
    assert_eq!(
        (outcomes(&results), results.claims[1].findings[0].units),
        (vec![Refuted; 2], 150),
        "{results}"
    );
}

#[tokio::test]
async fn a_simple_sample_keeps_its_estimator_when_it_is_extended() {
    let project = Project::default();
    _ = draw_mark_and_run(&project, 30, || claiming(&["kappa(correct) >= 0"])).await;
    let results = draw_mark_and_run(&project, 40, || claiming(&[CHANGE])).await;
    assert_says(&results, "corrected by 40 marked at random; the judge alone");
    assert!(!read(&project, "evals/marks.samples.jsonl").contains("strat"));
}

#[tokio::test]
async fn failures_are_drawn_more_often_and_weighed_back_whatever_the_judge_says_later() {
    let cases =
        || rows(500, |index| (String::new(), format!("a={} b=true {}", index % 5 > 0, truth(index % 5 > 0))));
    let study =
        |name| study(cases()).judge(judge(name)).marks(MARKS).require("corrected(share(correct)) >= 0.7");
    let project = Project::default();
    let results = draw_mark_and_run(&project, 60, || study("a")).await;
    assert_eq!(read(&project, MARKS).matches("wrong").count(), 20);
    for results in [results, project.run(study("b")).await.unwrap()] {
        let finding = &results.claims[0].findings[0];
        assert!(
            finding.outcome == Shown && (finding.estimate.as_ref().unwrap().start() - 0.8).abs() < 1e-12,
            "{results}"
        );
    }
    project.write(MARKS, read(&project, MARKS).replacen("wrong,no", "wrong,", 1));
    assert_says(project.run(study("a")).await.unwrap(), "1 of the drawn answers have no blind mark");
}

#[tokio::test]
async fn a_standing_rate_draws_from_each_new_run_outside_ci() {
    let project = Project::default();
    let release = |version: usize| {
        let cases = rows(100, |_| (String::new(), format!("v{version} a=true right")));
        study(cases)
            .judge(judge("a"))
            .marks(Marks::file(MARKS).draw_each_run(0.07))
            .require("share(correct) >= 0.9")
    };
    for (version, is_ci, rows) in [(1, false, 7), (1, false, 7), (2, true, 7), (2, false, 14)] {
        let results = project.run_with(|it| it.ci = is_ci, release(version)).await.unwrap();
        assert!(results.passed() && warns(&results, "run the study outside CI") == is_ci, "{results}");
        assert_eq!(read(&project, MARKS).lines().count(), 1 + rows);
    }
    _ = project.run_with(|it| it.limit = Some(50), release(3)).await.unwrap();
    assert_eq!(read(&project, MARKS).lines().count(), 15);
}

#[tokio::test]
async fn marks_from_a_standing_draw_cannot_be_taken_back() {
    let project = Project::default();
    let release = |answer: &'static str| {
        let study =
            study(rows(20, |_| ("", answer))).judge(judge("a")).marks(Marks::file(MARKS).draw_each_run(0.5));
        study.require("observed(agreement(correct) >= 0.9)")
    };
    let mut sheets = Vec::new();
    for (answer, passes) in [("a=true right", true), ("a=true wrong", false)] {
        _ = project.run(release(answer)).await.unwrap();
        mark_drawn(&project, MARKS);
        assert_eq!(project.run(release(answer)).await.unwrap().passed(), passes);
        sheets.push(read(&project, MARKS));
    }
    project.write(MARKS, &sheets[0]);
    let results = project.run_with(|it| it.ci = true, release("a=true wrong")).await.unwrap();
    assert!(!results.passed());
    assert_says(&results, "10 marked answers were removed");
}

#[tokio::test]
async fn a_raters_copy_of_a_drawn_row_counts_without_its_item() {
    let project = Project::default();
    let study = || {
        let study = study(rows(60, |_| ("", "a=true right"))).judge(judge("a")).marks(MARKS);
        study.require("corrected(share(correct)) >= 0.8")
    };
    assert_eq!(outcomes(&draw_mark_and_run(&project, 40, study).await), [Shown]);
    let sheet = read(&project, MARKS);
    let copies = |rater: &str| -> String {
        let rows = sheet.lines().skip(1).map(|row| &row[row.find(',').unwrap()..]);
        rows.map(|row| row.replace("yes,ada", &format!("no,{rater}\n"))).collect()
    };
    project.write(MARKS, sheet.clone() + &copies("bo"));
    let results = project.run(study()).await.unwrap();
    assert_eq!((outcomes(&results), results.audit.marking.unwrap().answers), (vec![Refuted], 40));

    let with_row_numbers = |copies: String| {
        let rows = sheet.lines().skip(1).map(|row| format!(",{row}\n"));
        let copies = copies.lines().enumerate().map(|(number, row)| format!("{number},{row}\n"));
        format!(
            "id,{}\n{}",
            sheet.trim_start_matches('\u{feff}').lines().next().unwrap(),
            rows.chain(copies).collect::<String>()
        )
    };
    for doubtful in [sheet.clone() + &copies("ada"), with_row_numbers(copies("bo"))] {
        project.write(MARKS, doubtful);
        let results = project.run(study().allow_inconclusive()).await.unwrap();
        assert!(!results.passed(), "{results}");
        assert_says(results, "have another mark in a row with the same texts and no `item`");
    }
    project.write(MARKS, with_row_numbers(copies("bo").replace("no,bo", "yes,bo")));
    assert_eq!(outcomes(&project.run(study()).await.unwrap()), [Shown]);
}

#[tokio::test]
async fn repeats_that_nobody_marked_count_against_a_corrected_claim() {
    let (level, simple) = ("corrected(share(correct)) >= 0.7 where prompt == New", "agreement(correct) >= 0");
    for claims in [&[CHANGE][..], &[level], &[CHANGE, simple], &[level, simple]] {
        for (later, is_shown) in [(Ok("a=true right"), true), (Ok("a=false wrong"), false), (Err(()), false)]
        {
            let study = || {
                let study = Study::new("bot", rows(200, |_| ("", ""))).factor("prompt", ["Old", "New"]);
                let study = study.repeats(2).system(async move |case, config, trial| {
                    match (config.level("prompt"), trial.repeat()) {
                        (Some("New"), 1) => Ok(later.map_err(|()| "it crashed")?.to_owned()),
                        (Some("New"), _) if case.index % 10 == 0 => Ok("new a=true right".to_owned()),
                        _ => Ok("a=true right".to_owned()),
                    }
                });
                claims.iter().copied().fold(graded(study).judge(judge("a")).marks(MARKS), Study::require)
            };
            let project = Project::default();
            _ = project.run_with(|it| it.mark = Some(150), study()).await.unwrap();
            mark_drawn(&project, MARKS);
            let results = project.run(study().allow_inconclusive()).await.unwrap();
            assert_eq!((outcomes(&results)[0] == Shown, results.passed()), (is_shown, is_shown), "{results}");
            assert_eq!(
                results.to_string().contains("all the repeats may be 0.500 worse"),
                !is_shown,
                "{results}"
            );
        }
    }
}
