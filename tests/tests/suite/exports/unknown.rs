//! A trial that met an outage neither passed nor failed, in any form. The models are scripted.

use std::time::Duration;

use gradus::model::{CallError, Client, Request, from_fn};
use gradus::report::Format;
use gradus::{Gradable, Results, Study};
use gradus_tests::{Project, Row, obedient, rows};
use serde_json::{Value, json};

use super::exported;
use crate::claims::YES;
use crate::rubrics::Check;

/// The system hides a failed call in the first case, returns its error in the second, and makes none in the third.
pub(crate) fn with_outages() -> Study<Row, String> {
    let down = from_fn("down", async |_: Request| Err::<String, _>(CallError::Failed("503".into())));
    let down = Client::new(down).unwrap();
    Study::new("bot", rows(3, |_| ("", "")))
        .judge(obedient())
        .system(async move |case, _, trial| match case.index {
            0 => Ok(trial.model(&down)?.ask("Hidden?").await.unwrap_or(YES.to_owned())),
            1 => Ok(trial.model(&down)?.ask("Returned?").await?),
            _ => Ok(YES.to_owned()),
        })
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

fn assert_two_are_unknown(results: &Results) {
    let json: Value = serde_json::from_str(&exported(results, Format::Json)).unwrap();
    let of_each = |field| Value::from_iter((0..3).map(|index| json["trials"][index][field].clone()));
    assert_eq!(
        [of_each("passed"), of_each("outage")],
        [json!([null, null, true]), json!([true, true, false])]
    );
    let grade = &json["trials"][0]["grades"]["pass"];
    assert_eq!([&grade["status"], &grade["cause"]], ["unscored", "outage"]);

    let table = exported(results, Format::Csv);
    let records: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    let grades: Vec<[&str; 3]> = records.iter().map(|row| [&row[5], &row[7], &row[8]]).collect();
    assert_eq!(grades, [["", "", "unscored"], ["", "", "unscored"], ["true", "true", "graded"]]);

    assert_eq!(exported(results, Format::Html).matches(r#""result":"unknown""#).count(), 2);
    let report = results.to_string();
    assert!(
        report.contains("unscored (system's call failed)") && report.contains("    unknown: "),
        "{report}"
    );
}

#[tokio::test]
async fn an_outage_is_unknown_whether_the_system_hid_it_or_not() {
    assert_two_are_unknown(&Project::default().run(with_outages()).await.unwrap());
}

#[tokio::test]
async fn a_grade_that_an_earlier_release_gave_such_a_trial_is_not_shown() {
    let mut results = Project::default().run(with_outages()).await.unwrap();
    results.run.trials[0].judgments = results.run.trials[2].judgments.clone();
    assert_two_are_unknown(&results);
}

#[tokio::test]
async fn abandoned_calls_are_counted_with_the_others() {
    let silent =
        from_fn("silent", async |_: Request| std::future::pending::<Result<String, CallError>>().await);
    let silent = Client::new(silent).unwrap();
    let study = Study::new("bot", rows(2, |_| ("", "")))
        .system(async move |case: &Row, _, trial| {
            let model = trial.model(&silent)?;
            _ = tokio::time::timeout(Duration::from_millis(50), model.ask(&case.id)).await;
            Ok(String::new())
        })
        .check("polite", |_, _| true);
    let results = Project::default().run(study).await.unwrap();
    assert!(results.to_string().contains("  calls   2 abandoned\n"), "{results}");
    assert!(exported(&results, Format::Html).contains("Calls: 2 abandoned."));
}
