//! The table by tag.

use gradus::report::Format;
use gradus::rubric::Criterion;
use gradus::{Gradable, Scale, Study};
use gradus_tests::{MARKUP, Project, Row, obedient, rows};
use serde_json::{Value, json};

use super::{exported, json};
use crate::rubrics::Check;

fn graded(study: Study<Row, String>) -> Study<Row, String> {
    study.judge(obedient()).grade(Check::rubric(), |_, _, answer| Ok(Check { answer }.submission()))
}

/// The new prompt fails 12 of the 20 refunds, and 2 of the 20 logins.
fn cases() -> Vec<Row> {
    let fails = |index: usize| [index < 36, index < 6, false][index % 3];
    rows(60, |index| ("pass=true", if fails(index) { "pass=false" } else { "pass=true" }))
}

fn topic(case: &Row) -> Vec<String> {
    vec![["refunds", "login", "billing"][case.index % 3].to_owned()]
}

fn comparison() -> Study<Row, String> {
    let study = Study::new("bot", cases()).factor("prompt", ["Old", "New"]).tags(topic);
    let study = study.require("change(share(pass), prompt: Old -> New) >= -0.05");
    graded(study.system(async |case, config, _| {
        Ok(if config.levels() == [0] { &case.old } else { &case.new }.clone())
    }))
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[tokio::test]
async fn the_worst_tag_comes_first_in_every_output_and_only_it_is_flagged() {
    let results = Project::default().run(comparison()).await.unwrap();
    let rows = &json(&results)["by_tag"]["rows"];
    assert_eq!(column(rows, "tag"), json!(["refunds", "refunds", "login", "login", "billing", "billing"]));
    assert_eq!(column(rows, "failed"), json!([0, 12, 0, 2, 0, 0]));
    assert_eq!(column(rows, "fell"), json!([false, true, false, false, false, false]));
    assert_eq!(column(rows, "below_the_rest"), column(rows, "fell"));
    // scipy's beta.ppf(0.05, 8, 13) and beta.ppf(0.95, 9, 12).
    let ends = ["low", "high"].map(|end| rows[1]["share"]["interval"][end].as_f64().unwrap());
    assert!((ends[0] - 0.21707).abs() < 1e-5 && (ends[1] - 0.60642).abs() < 1e-5, "{ends:?}");
    assert_eq!(
        (&rows[1]["change"]["estimate"]["low"], &rows[1]["against"]),
        (&json!(-0.6), &json!("prompt=Old"))
    );

    let markdown = exported(&results, Format::Markdown);
    assert!(
        markdown.contains("| `refunds` | `prompt=New` | 20 | 8 | 12 | 0.40 [0.22, 0.61] | -0.60 ["),
        "{markdown}"
    );
    assert!(exported(&results, Format::Html).contains("#cases?tag=refunds&#38;configuration=1"));
    let message =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| results.assert_passed())).unwrap_err();
    let message: String = *message.downcast().unwrap();
    assert!(message.contains("refunds [prompt=New]: 8 of 20 passed; fell, below the rest"), "{message}");
}

#[tokio::test]
async fn the_change_is_from_the_baseline_and_an_unscored_trial_is_no_failure() {
    let study = |answer: fn(&Row) -> String| {
        let study = Study::new("bot", cases()).tags(topic).require("no_worse(share(pass), baseline)");
        graded(study.system(async move |case, _, _| Ok(answer(case))))
    };
    let project = Project::default();
    _ = project.run_with(|settings| settings.accept = true, study(|case| case.old.clone())).await.unwrap();
    let vague = |case: &Row| if case.index % 3 == 2 { "vague".to_owned() } else { case.new.clone() };
    let rows = &json(&project.run(study(vague)).await.unwrap())["by_tag"]["rows"];
    assert_eq!(column(rows, "tag"), json!(["refunds", "billing", "login"]));
    assert_eq!(
        (column(rows, "fell"), column(rows, "unknown")),
        (json!([true, false, false]), json!([0, 20, 0]))
    );
    assert_eq!(
        (&rows[0]["against"], &rows[1]["share"]["estimate"]),
        (&json!("the baseline"), &json!({"low": 0.0, "high": 1.0}))
    );
}

#[tokio::test]
async fn many_tags_that_mean_nothing_are_seldom_flagged() {
    let (mut random, mut flagged, mut would_be) = (fastrand::Rng::with_seed(21), 0, 0);
    for _ in 0..40 {
        let passes: Vec<bool> = (0..400).map(|_| random.f64() < 0.7).collect();
        let study =
            Study::new("bot", rows(400, |_| ("", ""))).tags(|case| vec![format!("t{}", case.index % 20)]);
        let results =
            Project::default().run(study.check("good", move |case, ()| passes[case.index])).await.unwrap();
        let rows = json(&results)["by_tag"]["rows"].as_array().unwrap().clone();
        flagged += usize::from(rows.iter().any(|row| row["below_the_rest"] == true));
        would_be +=
            usize::from(rows.iter().any(|row| row["share"]["interval"]["high"].as_f64().unwrap() < 0.7));
    }
    assert!(flagged <= 2 && would_be > 10, "{flagged} {would_be}");
}

#[tokio::test]
async fn a_tag_stays_text_and_a_study_without_tags_has_no_table() {
    let odd = MARKUP.replace([',', ';', '|'], "");
    let results = Project::default().run(comparison().tags(move |_| vec![odd.clone()])).await.unwrap();
    assert!(
        !exported(&results, Format::Html).contains("<img id=planted")
            && !results.to_string().contains('\u{1b}')
    );
    let markdown = exported(&results, Format::Markdown);
    assert_eq!(markdown.lines().filter(|line| line.starts_with("| ```` =1+1")).count(), 2, "{markdown}");

    let untagged = Project::default().run(comparison().tags(|_| Vec::new())).await.unwrap();
    assert!(json(&untagged).get("by_tag").is_none());
}

#[tokio::test]
async fn with_clusters_the_share_is_still_that_of_the_counts() {
    // One tag has a cluster of 30 failures, and five clusters of one pass. The other passes every second case.
    let study = Study::new("bot", rows(75, |_| ("", "")))
        .tags(|case| vec![if case.index < 35 { "docs" } else { "login" }.to_owned()])
        .cluster(|case| case.index.max(29).to_string())
        .check("good", |case, ()| {
            (30..35).contains(&case.index) || (case.index >= 35 && case.index % 2 == 0)
        });
    let row = &json(&Project::default().run(study).await.unwrap())["by_tag"]["rows"][0];
    let share = &row["share"];
    assert_eq!(json!([row["tag"], row["passed"], row["failed"]]), json!(["docs", 5, 30]));
    assert_eq!([&share["estimate"]["low"], &share["interval"]["low"]], [5.0 / 35.0; 2]);
}

#[tokio::test]
async fn the_table_is_of_the_claim_that_failed_and_every_kind_of_claim_has_one() {
    for (claims, rule) in [
        (&["share(right) >= 0.9"][..], "it passes `right`"),
        (&["share(polite) >= 0", "share(right) >= 0.9"], "it passes `right`"),
        (
            &["share(clarity <= 2) <= 0.1"],
            "it does not count towards the share in `share(clarity <= 2) <= 0.1`",
        ),
        (&["mean(clarity) >= 4.5"], "its `clarity` is 4.5 or more"),
    ] {
        let clarity = Criterion::new("clarity", "", Scale::Float(1.0..=5.0));
        let study = Study::new("bot", cases())
            .tags(topic)
            .check("polite", |_, ()| false)
            .check("right", |case, ()| case.index % 3 != 1)
            .score(clarity, |case, ()| if case.index % 3 == 1 { 1.0 } else { 5.0 });
        let results =
            Project::default().run(claims.iter().copied().fold(study, Study::require)).await.unwrap();
        let table = &json(&results)["by_tag"];
        assert_eq!(column(&table["rows"], "failed"), json!([20, 0, 0]), "{results}");
        assert_eq!(json!([table["rows"][0]["tag"], table["rule"]]), json!(["login", rule]));
    }
}

#[tokio::test]
async fn a_pass_warns_of_a_tag_that_fell_while_another_rose() {
    let study = Study::new("bot", cases()).factor("prompt", ["Old", "New"]).tags(topic);
    let study = study.system(async |case, config, _| Ok(case.index % 3 != config.levels()[0]));
    let study =
        study.check("good", |_, is_good| *is_good).require("no_worse(share(good), prompt: Old -> New)");
    let results = Project::default().run(study).await.unwrap();
    let warning =
        "the pass rate fell for the tag `login`; to gate on it, add a claim `where tag == \"login\"`";
    assert!(results.passed() && results.warnings.iter().any(|it| it == warning), "{results}");
}
