//! Marks, correction and calibration. The marks here are scripted: each answer spells out what people would say.

use gradus::audit::{Calibrated, Metric};
use gradus::gate::{ClaimOutcome, Remedy};
use gradus::model::{Request, from_fn};
use gradus::rubric::{Criterion, Input};
use gradus::{ErrorKind, Judge, Outcome, Results, Rubric, Scale, Settings, Study};
use gradus_tests::{Project, Row, obedient, rows};

const MARKS: &str = "evals/marks.csv";
const RECORD: &str = "evals/marks.calibration.jsonl";
const MODERATION: &str = "evals/marks.moderation.csv";

fn rubric(description: &str) -> Rubric {
    let criterion = Criterion::new("pass", description, Scale::Binary);
    Rubric::builder("Check")
        .input("question")
        .input(Input::new("answer").graded())
        .criterion(criterion)
        .build()
        .unwrap()
}

/// An answer that the scripted judge grades one way, and the scripted rater the other or the same.
fn answer(judge: bool, people: bool) -> String {
    format!("pass={judge} {}", if people { "right" } else { "wrong" })
}

fn study_by(rubric: &Rubric, cases: Vec<Row>) -> Study<Row, String> {
    Study::new("bot", cases)
        .factor("prompt", ["Old", "New"])
        .judge(obedient())
        .marks(MARKS)
        .system(async |case, config, _| {
            Ok(if config.level("prompt") == Some("Old") { &case.old } else { &case.new }.clone())
        })
        .grade(rubric, |rubric, case, output| {
            rubric.submit([("question", format!("Question {}", case.index)), ("answer", output.clone())])
        })
}

fn study(cases: Vec<Row>) -> Study<Row, String> {
    study_by(&rubric("Is it right?"), cases)
}

/// The judge is right on all but every twentieth case.
fn mostly_right(count: usize) -> Vec<Row> {
    rows(count, |index| {
        (answer(index % 2 == 0, index % 2 == 0), answer(index % 2 == 0, index % 2 == 0 && index % 20 != 0))
    })
}

fn read(project: &Project, name: &str) -> String {
    std::fs::read_to_string(project.root().join(name)).unwrap()
}

fn edit(project: &Project, name: &str, change: impl FnOnce(String) -> String) {
    let (before, after) = (read(project, name), change(read(project, name)));
    assert_ne!(before, after, "the edit changed nothing");
    project.write(name, after);
}

async fn draw_and_mark(project: &Project, size: usize, study: Study<Row, String>) {
    let _ = project.run_with(|settings| settings.mark = Some(size), study).await.unwrap();
    edit(project, MARKS, |sheet| {
        sheet.replace("right,,\n", "right,yes,script\n").replace("wrong,,\n", "wrong,no,script\n")
    });
}

fn note(results: &Results) -> &str {
    &results.claims[0].findings[0].notes[0]
}

#[tokio::test]
async fn the_sample_is_blind_seeded_and_can_only_be_extended() {
    let (project, twin) = (Project::default(), Project::default());
    assert!(
        project
            .run(study(mostly_right(50)))
            .await
            .unwrap_err()
            .to_string()
            .contains("GRADUS_MARK=30 cargo test bot")
    );
    let distinct = || rows(50, |index| (answer(true, true), answer(index < 25, false)));
    draw_and_mark(&project, 10, study(distinct())).await;
    draw_and_mark(&twin, 10, study(distinct().into_iter().rev().collect())).await;
    let sheet = read(&project, MARKS);
    assert_eq!(
        (sheet.lines().next(), sheet.lines().count()),
        (Some("\u{feff}item,question,answer,pass,rater"), 21)
    );
    assert!(sheet == read(&twin, MARKS) && !sheet.contains("Old") && !sheet.contains("scripted pass"));
    draw_and_mark(&project, 15, study(distinct())).await;
    assert!(read(&project, MARKS).starts_with(&sheet) && read(&project, MARKS).lines().count() == 31);
    let in_ci =
        project.run_with(|settings| (settings.mark, settings.ci) = (Some(20), true), study(distinct())).await;
    assert_eq!(in_ci.unwrap_err().kind(), ErrorKind::Setting);
}

#[tokio::test]
async fn a_drawn_answer_survives_the_sheet_and_a_changed_one_is_refused() {
    let project = Project::default();
    let awkward = || study(rows(2, |_| ("=1+1,\r\n\"pass=true\" pass=true é right", "'-2 pass=false wrong")));
    let _ = project.run_with(|settings| settings.mark = Some(2), awkward()).await.unwrap();
    assert!(read(&project, MARKS).contains(",\"'=1+1,"), "a spreadsheet would run the answer");
    edit(&project, MARKS, |sheet| sheet.replace(",,\n", ",yes,\n"));
    let results = project.run(awkward()).await.unwrap();
    assert_eq!((results.audit.marking.unwrap().answers, results.audit.spent.calls), (4, 0));
    edit(&project, MARKS, |sheet| sheet.replacen("wrong", "right", 1));
    assert!(project.run(awkward()).await.unwrap_err().to_string().contains("not what was drawn"));
}

/// The table of Cohen's kappa on Wikipedia: 20 and 15 agreements, 5 and 10 disagreements, and kappa 0.4.
fn textbook() -> String {
    let cells = [(20, true, "yes"), (5, true, "no"), (10, false, "TRUE"), (15, false, "0")];
    let marks = cells.into_iter().flat_map(|(count, judge, mark)| std::iter::repeat_n((judge, mark), count));
    marks.enumerate().fold("Case,Question,Answer,Pass\n".to_owned(), |table, (index, (judge, mark))| {
        format!("{table}m{index},Why?,pass={judge},{mark}\n")
    })
}

#[tokio::test]
async fn agreement_comes_from_judging_the_marked_text_whatever_the_bot_now_says() {
    let project = Project::default();
    project.write(MARKS, textbook());
    let claims = [
        "kappa(pass) >= 0.1",
        "kappa(pass) >= 0.35",
        "kappa(pass) >= 0.8",
        "observed(false_accept(pass) <= 0.25)",
        "kappa(pass, people) >= 0",
    ];
    let results = project.run(claims.into_iter().fold(study(mostly_right(4)), Study::require)).await.unwrap();
    let marking = results.audit.marking.as_ref().unwrap();
    let kappa = marking.with_judge[0].as_ref().unwrap().measure(Metric::Kappa).unwrap();
    assert!((kappa.estimate.start() - 0.4).abs() < 1e-12, "{kappa:?}");
    use ClaimOutcome::{Inconclusive, Refuted, Shown};
    assert_eq!(
        results.claims.iter().map(|claim| claim.outcome).collect::<Vec<_>>(),
        [Shown, Inconclusive, Refuted, Shown, Inconclusive]
    );
    assert_eq!(
        (marking.disagreements.len(), results.claims[1].findings[0].remedy),
        (15, Some(Remedy::MoreMarks))
    );
    assert!(
        results
            .to_string()
            .contains("m20: pass marked false, judged true\n    text: pass=true\n    reply: {\"pass\""),
        "{results}"
    );
}

#[tokio::test]
async fn a_judge_that_fails_where_it_would_disagree_shows_no_agreement() {
    let project = Project::default();
    project.write(
        MARKS,
        textbook().replace("pass=true,no", "outage,no").replace("pass=false,TRUE", "outage,yes"),
    );
    let results =
        project.run(study(mostly_right(4)).require("kappa(pass) >= 0.6").allow_inconclusive()).await.unwrap();
    assert_eq!((results.outcome, results.claims[0].findings[0].unknown), (Outcome::Inconclusive, 15));
}

#[tokio::test]
async fn a_faulty_marks_file_is_refused_with_its_place() {
    let faults = [
        ("question,answer,pass\nq,a,maybe\n", "line 2, column `pass`: `maybe` is not on this scale"),
        ("question,answer,pas\nq,a,yes\n", "if it is `pas`, rename it"),
        ("answer,pass\na,yes\n", "no column `question`"),
        ("question,answer,verdict\nq,a,yes\n", "no column holds marks"),
        (
            "question,answer,pass\nq,a,yes\nq,a,no\n",
            "line 3, column `pass`: this rater has marked this answer already",
        ),
        ("item,question,answer,pass\ni0,q,a,yes\n", "not in the record of samples"),
    ];
    for (table, message) in faults {
        let project = Project::default();
        project.write(MARKS, table);
        let error = project.run(study(mostly_right(2))).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Data && error.to_string().contains(message), "{error}");
    }
}

#[tokio::test]
async fn correction_undoes_a_lenient_judge() {
    // The judge passes 95% of each side. People pass 95% of the old answers and 60% of the new.
    let cases = || {
        rows(400, |index| {
            (answer(index % 20 != 0, index % 20 != 0), answer(index % 20 != 0, index % 20 >= 8))
        })
    };
    let claims = [
        "share(pass) >= 0.85 where prompt == New",
        "corrected(share(pass)) >= 0.85 where prompt == New",
        "corrected(mean(pass)) >= 0.85 where prompt == Old",
        "change(share(pass), prompt: Old -> New) >= -0.05",
        "corrected(change(share(pass), prompt: Old -> New)) >= -0.05",
    ];
    let project = Project::default();
    draw_and_mark(&project, 100, study(cases())).await;
    let results = project.run(claims.into_iter().fold(study(cases()), Study::require)).await.unwrap();
    use ClaimOutcome::{Refuted, Shown};
    assert_eq!(
        results.claims.iter().map(|claim| claim.outcome).collect::<Vec<_>>(),
        [Shown, Refuted, Shown, Shown, Refuted],
        "{results}"
    );
    for (claim, truth) in [(1, 0.6), (4, -0.35)] {
        assert!(
            (results.claims[claim].findings[0].estimate.as_ref().unwrap().start() - truth).abs() < 0.15,
            "{results}"
        );
    }
}

#[tokio::test]
async fn correction_is_refused_without_a_whole_random_sample_of_these_answers() {
    let corrected = |cases| {
        study(cases).require("corrected(share(pass)) >= 0.1 where prompt == New").allow_inconclusive()
    };
    let project = Project::default();
    project.write(MARKS, textbook());
    let results = project.run(corrected(mostly_right(60))).await.unwrap();
    assert!(!results.passed() && note(&results).contains("not drawn at random"), "{results}");

    let project = Project::default();
    draw_and_mark(&project, 30, study(mostly_right(60))).await;
    assert_eq!(
        project.run(corrected(mostly_right(60))).await.unwrap().claims[0].outcome,
        ClaimOutcome::Shown
    );
    let mut changed = mostly_right(60);
    changed[59].new += " now";
    let results = project.run(corrected(changed)).await.unwrap();
    assert!(!results.passed() && note(&results).contains("other answers"), "{results}");
    edit(&project, MARKS, |sheet| {
        sheet.lines().filter(|line| !line.contains("wrong")).map(|line| format!("{line}\n")).collect()
    });
    let results = project.run(corrected(mostly_right(60))).await.unwrap();
    assert!(!results.passed() && note(&results).contains("have no blind mark"), "{results}");
}

fn gated(rubric: &Rubric, cases: Vec<Row>) -> Study<Row, String> {
    study_by(rubric, cases).calibration(Calibrated::within_days(90)).require("kappa(pass) >= 0.6")
}

fn usual() -> Study<Row, String> {
    gated(&rubric("Is it right?"), mostly_right(60))
}

fn calibrate(settings: &mut Settings) {
    settings.calibrate = true;
}

async fn calibrated() -> Project {
    let project = Project::default();
    draw_and_mark(&project, 60, usual()).await;
    assert!(project.run(usual()).await.unwrap_err().to_string().contains("suspended: it has no calibration"));
    assert_eq!(project.run_with(calibrate, usual()).await.unwrap().outcome, Outcome::Pass);
    project
}

fn dated_2020(record: String) -> String {
    let made = record.find("\"made\":\"").unwrap() + 8;
    format!("{}Wed, 01 Jan 2020 00:00:00 GMT{}", &record[..made], &record[made + 29..])
}

#[tokio::test]
async fn an_edited_rubric_another_model_or_age_suspends_the_judge() {
    let project = calibrated().await;
    assert_eq!(project.run(usual()).await.unwrap().outcome, Outcome::Pass);
    let other = Judge::new(from_fn("other", async |_: Request| Ok(""))).unwrap();
    for (study, reason) in [
        (gated(&rubric("Is it true?"), mostly_right(60)), "criterion `pass` was edited"),
        (usual().judge(other), "`other`"),
    ] {
        let error = project.run(study).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Calibration && error.to_string().contains(reason), "{error}");
    }
    edit(&project, RECORD, dated_2020);
    assert!(project.run(usual()).await.unwrap_err().to_string().contains("days old"));
    assert_eq!(
        project.run_with(calibrate, usual()).await.unwrap().outcome,
        Outcome::Suspended,
        "old marks renewed it"
    );
    edit(&project, RECORD, |record| record.replace("\"version\":1", "\"version\":9"));
    assert_eq!(project.run(usual()).await.unwrap_err().kind(), ErrorKind::NewerFormat);
}

#[tokio::test]
async fn too_many_disagreements_in_a_fresh_sample_suspend_the_judge() {
    let project = calibrated().await;
    let drifted = || {
        gated(
            &rubric("Is it right?"),
            rows(6, |index| {
                (format!("now {}", answer(true, index > 1)), format!("now {}", answer(true, index > 1)))
            }),
        )
    };
    draw_and_mark(&project, 6, drifted()).await;
    let results = project.run(drifted()).await.unwrap();
    assert_eq!((results.outcome, results.claims[0].outcome), (Outcome::Suspended, ClaimOutcome::Shown));
    assert!(results.to_string().contains("disagrees with 2 of 6 fresh marks"), "{results}");
    assert!(
        project
            .run(drifted().calibration(Calibrated::within_days(90).most_disagreement(0.5)))
            .await
            .unwrap()
            .passed()
    );
    for _ in 0..2 {
        assert_eq!(
            project.run_with(calibrate, drifted()).await.unwrap().outcome,
            Outcome::Suspended,
            "calibrating cleared it"
        );
    }
}

#[tokio::test]
async fn a_poor_judge_gets_no_usable_calibration() {
    let (project, rubric) = (Project::default(), rubric("Is it right?"));
    project.write(MARKS, textbook());
    assert_eq!(
        project.run_with(calibrate, usual().allow_inconclusive()).await.unwrap().outcome,
        Outcome::Suspended
    );
    let only_calibrated = || {
        study_by(&rubric, mostly_right(2))
            .calibration(Calibrated::within_days(90))
            .require("observed(share(pass) > 0)")
    };
    assert!(project.run(only_calibrated()).await.unwrap_err().to_string().contains("did not show"));
    assert!(
        project.run_with(calibrate, only_calibrated()).await.unwrap_err().to_string().contains("add a claim")
    );
}

#[tokio::test]
async fn filings_are_kept_and_claims_use_the_blind_marks() {
    let project = calibrated().await;
    let before = project.run(usual()).await.unwrap().claims[0].findings[0].estimate.clone();
    assert_eq!(read(&project, MODERATION).lines().count(), 4);
    edit(&project, MODERATION, |sheet| sheet.replacen("\n,,pass", "\nmarking,I misread it,pass", 1));
    edit(&project, MARKS, |sheet| sheet.replace("pass=true wrong,no", "pass=true wrong,yes"));
    let results = project.run_with(calibrate, usual()).await.unwrap();
    assert_eq!(results.claims[0].findings[0].estimate, before);
    assert!(
        results.to_string().contains("3 marks were changed after moderation")
            && results.to_string().contains("1 of 3 disagreements are filed")
    );
    std::fs::remove_file(project.root().join(MODERATION)).unwrap();
    let _ = project.run_with(calibrate, usual()).await.unwrap();
    assert!(read(&project, MODERATION).contains("\nmarking,I misread it,pass,false,true"));

    edit(&project, MARKS, |sheet| sheet.replace("pass=true wrong,yes", "pass=true wrong,"));
    let results = project.run(usual()).await.unwrap();
    assert!(!results.passed() && note(&results).contains("3 marks were withdrawn"), "{results}");
    assert!(project.run_with(calibrate, usual()).await.is_err());
}

#[tokio::test]
async fn marks_that_the_rubric_was_tuned_on_support_no_claim() {
    let tuned = || gated(&rubric("Is it right, in every detail?"), mostly_right(60));
    let untouched = calibrated().await;
    assert_eq!(untouched.run_with(calibrate, tuned()).await.unwrap().outcome, Outcome::Pass);

    let project = calibrated().await;
    edit(&project, MODERATION, |sheet| sheet.replacen("\n,,pass", "\nrubric,,pass", 1));
    for _ in 0..2 {
        let results = project.run_with(calibrate, tuned()).await.unwrap();
        let marking = results.audit.marking.as_ref().unwrap();
        assert_eq!((results.outcome, marking.answers, marking.tuning), (Outcome::Suspended, 0, 63));
    }
}

#[tokio::test]
async fn a_sample_with_its_disagreements_left_out_shows_no_agreement() {
    let edits: [fn(String) -> String; 3] = [
        |sheet| {
            sheet
                .lines()
                .filter(|line| !line.contains("pass=true wrong"))
                .map(|line| format!("{line}\n"))
                .collect()
        },
        |sheet| sheet.replace("pass=true wrong,no", "pass=true wrong,"),
        |sheet| {
            sheet
                .replace("rater\n", "rater,tuning\n")
                .replace("script\n", "script,\n")
                .replace("true wrong,no,script,", "true wrong,no,script,yes")
        },
    ];
    for change in edits {
        let project = Project::default();
        draw_and_mark(&project, 60, usual()).await;
        edit(&project, MARKS, change);
        let results = project.run_with(calibrate, usual()).await.unwrap();
        assert!(
            results.outcome == Outcome::Suspended
                && note(&results).contains("3 drawn answers have no blind mark"),
            "{results}"
        );
    }
}

#[tokio::test]
async fn renaming_a_criterion_does_not_make_revised_marks_blind() {
    let project = calibrated().await;
    edit(&project, MARKS, |sheet| {
        sheet.replace("pass=true wrong,no", "pass=true wrong,yes").replace(",pass,rater", ",fine,rater")
    });
    let renamed = Rubric::builder("Check").input("question").input(Input::new("answer").graded());
    let renamed = renamed.criterion(Criterion::new("fine", "Is it right?", Scale::Binary)).build().unwrap();
    let results =
        project.run(study_by(&renamed, mostly_right(60)).require("kappa(fine) >= 0.6")).await.unwrap();
    assert_eq!((results.passed(), results.audit.marking.unwrap().tuning), (false, 63));
}

#[tokio::test]
async fn a_column_that_is_not_read_is_named() {
    let project = Project::default();
    project.write(MARKS, "ticket,question,answer,pass\n7,Why?,pass=true,yes\n");
    assert!(project.run(study(mostly_right(2))).await.unwrap().to_string().contains("`ticket` not read"));
}
