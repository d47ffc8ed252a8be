//! The JSON and the CSV.

use gradus::analysis::{Family, FitOptions, Ratings};
use gradus::report::Format;
use gradus::{Results, Study};
use gradus_tests::{Project, Row, obedient, rows};
use serde_json::{Value, json};

use super::{RIGHT, WRONG, exported, rubric, study};

async fn of_every_kind() -> Results {
    let study = study(rows(2, |index| [(RIGHT, WRONG), ("crash", "outage")][index]))
        .require("observed(change(share(quality >= Partial), prompt: Old -> New) >= 0)");
    Project::default().run(study).await.unwrap()
}

/// Adds the name of each field, apart from those that users choose.
fn fields<'a>(value: &'a Value, names: &mut Vec<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| fields(item, names)),
        Value::Object(object) => {
            names.extend(object.keys().map(String::as_str));
            object.values().for_each(|value| fields(value, names));
        }
        _ => {}
    }
    names.retain(|name| {
        !["quality", "safe", "prompt", "question", "answer", "errored", "failed"].contains(name)
    });
}

#[tokio::test]
async fn the_json_keeps_missing_grades_apart_from_bad_ones() {
    let document: Value = serde_json::from_str(&exported(&of_every_kind().await, Format::Json)).unwrap();
    let at = |pointer: &str| document.pointer(pointer).unwrap_or_else(|| panic!("no {pointer}")).clone();
    let expected = [
        ("/format", json!("gradus-results")),
        ("/version", json!(1)),
        ("/outcome", json!("hold")),
        ("/passed", json!(false)),
        ("/counts/unscored", json!({ "failed": 1 })),
        ("/counts/system_failures", json!({ "errored": 1 })),
        ("/claims/0/findings/0/estimate", json!({ "low": -1.0, "high": 0.0 })),
        ("/holds/0/reason", json!("system_failed")),
        ("/comparisons/0/with", json!({ "kind": "level", "factor": "prompt", "from": "Old", "to": "New" })),
        ("/comparisons/0/moves/0/old/text", json!(RIGHT)),
        ("/comparisons/0/moves/0/new/text", json!(WRONG)),
        ("/distributions/0/configurations/1/counts", json!([1, 0, 0])),
        ("/trials/1/levels", json!({ "prompt": "New" })),
        ("/trials/1/output", json!(WRONG)),
        ("/trials/1/judgments/0/inputs", json!({ "question": "Question 0", "answer": WRONG })),
        (
            "/trials/1/grades/quality",
            json!({ "status": "graded", "grade": 1.0, "label": "Wrong", "passed": false, "by": "judge", "explanation": "scripted quality" }),
        ),
        ("/trials/2/failure", json!({ "kind": "errored", "message": "the bot crashed" })),
        ("/trials/2/passed", json!(false)),
        ("/trials/3/grades/safe/status", json!("unscored")),
        ("/trials/3/passed", json!(null)),
    ];
    for (pointer, value) in expected {
        assert_eq!(at(pointer), value, "{pointer}");
    }
    let (mut names, manual) = (Vec::new(), include_str!("../../../../docs/reports.md"));
    fields(&document, &mut names);
    names.retain(|name| !manual.contains(&format!("`{name}`")));
    assert!(names.is_empty(), "docs/reports.md does not describe {names:?}");
}

#[tokio::test]
async fn the_csv_has_a_row_for_each_trial_and_criterion() {
    let text = exported(&of_every_kind().await, Format::Csv);
    let lines: Vec<&str> = text.lines().collect();
    let expected = [
        "\u{feff}case,cluster,tags,prompt,repeat,criterion,grade,label,passed,status,cause,by,explanation",
        "c0,,,Old,1,quality,5,Right,true,graded,,judge,scripted quality",
        "c0,,,Old,1,safe,true,true,true,graded,,judge,scripted safe",
        "c0,,,New,1,quality,1,Wrong,false,graded,,judge,scripted quality",
        "c0,,,New,1,safe,true,true,true,graded,,judge,scripted safe",
        "c1,,,Old,1,quality,1,Wrong,false,system_failure,errored,,the bot crashed",
        "c1,,,Old,1,safe,false,false,false,system_failure,errored,,the bot crashed",
    ];
    assert_eq!((&lines[..7], lines.len()), (&expected[..], 9));
    assert!(lines[7].starts_with("c1,,,New,1,quality,,,,unscored,call failed,,"), "{}", lines[7]);
}

#[tokio::test]
async fn a_fit_to_the_csv_is_a_fit_to_the_run() {
    let (project, mut random) = (Project::default(), fastrand::Rng::with_seed(9));
    let answers = ["crash", WRONG, "quality=3 safe=true", RIGHT, RIGHT, "outage"];
    let picks: Vec<_> = (0..40).map(|_| (answers[random.usize(..4)], answers[random.usize(1..6)])).collect();
    let results = project.run(study(rows(40, |index| picks[index]))).await.unwrap();
    let file = project.write("run.csv", exported(&results, Format::Csv));
    let read = Ratings::read(file).unwrap().filter("criterion", |name| name == "quality").unwrap();
    let [read, own] = [read, Ratings::of_run(&results.run, "quality").unwrap()]
        .map(|ratings| ratings.fit("grade ~ prompt + (1|case)", FitOptions::new(Family::Ordinal)).unwrap());
    assert!(read.missing > 0 && (read.ratings, read.missing) == (own.ratings, own.missing));
    assert!((read.log_likelihood.unwrap() - own.log_likelihood.unwrap()).abs() < 1e-4);
}

#[tokio::test]
async fn a_factor_keeps_its_name_in_the_csv() {
    let study: Study<Row, String> = Study::new("bot", rows(1, |_| (RIGHT, RIGHT)))
        .factor("label", ["-1", "-x"])
        .judge(obedient())
        .system(async |case, _, _| Ok(case.new.clone()))
        .grade(&rubric(), |rubric, _, output| rubric.submit([("question", "?"), ("answer", output)]));
    let text = exported(&Project::default().run(study).await.unwrap(), Format::Csv);
    assert!(text.contains("tags,label,repeat,criterion,grade,label_,"), "{text}");
    assert!(text.contains("\nc0,,,-1,1,") && text.contains("\nc0,,,'-x,1,"), "{text}");
}
