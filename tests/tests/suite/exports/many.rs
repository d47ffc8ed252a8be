//! Reports of more than they can list.

use gradus::report::Format;
use gradus_tests::{Project, rows};
use serde_json::Value;

use super::{RIGHT, WRONG, exported, study};

#[tokio::test]
async fn grades_that_rose_are_listed_however_many_fell() {
    let cases = rows(1108, |index| if index < 1100 { (RIGHT, WRONG) } else { (WRONG, RIGHT) });
    let study = study(cases).require("change(share(quality >= Partial), prompt: Old -> New) >= 0");
    let results = Project::default().run(study).await.unwrap();
    let report = results.to_string();
    let count = |change: &str| report.lines().filter(|line| line.ends_with(change)).count();
    assert_eq!([count("Right -> Wrong"), count("Wrong -> Right")], [12, 6], "{report}");
    assert!(report.contains("  and 1088 more\n") && report.contains("  and 2 more\n"), "{report}");
    let json: Value = serde_json::from_str(&exported(&results, Format::Json)).unwrap();
    assert!(json["comparisons"][0]["moves"].as_array().unwrap().len() <= 1000);
}

#[tokio::test]
async fn the_worst_cases_are_the_lowest_of_the_latest_configuration_once_each() {
    let new = |index| match index {
        40 | 90 => WRONG,
        _ if index % 10 == 5 => "quality=3 safe=true",
        _ => RIGHT,
    };
    let cases = rows(100, |index| (if index == 7 { WRONG } else { RIGHT }, new(index)));
    let report = Project::default().run(study(cases).repeats(2)).await.unwrap().to_string();
    let listed = report.split_once("Worst cases\n").unwrap().1.lines();
    let labels: Vec<&str> = listed.filter_map(|line| line.trim().strip_suffix(" repeat 1")).collect();
    assert_eq!(
        labels,
        ["c40 [prompt=New]", "c90 [prompt=New]", "c7 [prompt=Old]", "c5 [prompt=New]", "c15 [prompt=New]"]
    );
}
