//! `gradus agree`. The expected figures are scikit-learn's, scipy's, statsmodels' and the `krippendorff` package's.

use gradus_tests::{Project, public_folder};
use serde_json::{Value, json};

use super::{answer, assert_near, gradus};

const JUDGE: &str = "12345543215544332145";
pub const PEOPLE: [&str; 3] = ["12245453115434331255", "2134-54-2254-4232144", "1-3354432-5543-31145"];
pub const AGREE: &str = "agree r.csv --item item --rater rater --grade grade --scale";

/// A row for each digit, from raters `r0`, `r1` and so on. A dash is an empty grade.
pub fn table(raters: &[&str], spell: impl Fn(usize) -> String) -> String {
    let mut text = "item,rater,grade\n".to_owned();
    for (rater, grades) in raters.iter().enumerate() {
        for (item, grade) in grades.chars().enumerate() {
            let grade = grade.to_digit(10).map(|digit| spell(digit as usize)).unwrap_or_default();
            text += &format!("i{item},r{rater},{grade}\n");
        }
    }
    text
}

fn project(raters: &[&str]) -> Project {
    let project = Project::default();
    project.write("r.csv", table(raters, |grade| grade.to_string()));
    project
}

#[track_caller]
fn assert_metrics(json: &Value, expected: &[(&str, f64)]) {
    for (metric, value) in expected {
        let figure = &json["metrics"][metric];
        assert_near(&figure["estimate"], *value, 1e-8);
        assert!(
            figure["interval"][0].as_f64() <= Some(*value) && Some(*value) <= figure["interval"][1].as_f64()
        );
    }
}

#[test]
fn two_raters_on_each_scale() {
    let project = project(&[JUDGE, PEOPLE[0]]);
    let on = |scale| answer(project.root(), &format!("{AGREE} {scale}"));
    let ordinal = [("kappa", 0.433962264), ("weighted_kappa", 0.889162562), ("alpha", 0.883573529)];
    assert_metrics(&on("ordinal"), &ordinal);
    assert_metrics(&on("ordinal"), &[("spearman", 0.888148661), ("kendall", 0.794956637)]);
    assert_metrics(&on("nominal"), &[("agreement", 0.55), ("kappa", 0.433962264), ("alpha", 0.447244094)]);
    assert_metrics(&on("numeric"), &[("alpha", 0.891633220), ("icc", 0.894117647), ("pearson", 0.895417830)]);
    assert_eq!(on("nominal")["metrics"].get("spearman"), None);
    assert_eq!(on("ordinal")["confusion"][1], json!([2, 1, 0, 0, 0]));
    gradus(project.root(), &format!("{AGREE} ordinal"))
        .says(0, &["40 ratings of 20 items", "kappa (Cohen's)", "0.434"]);
}

#[test]
fn three_raters_with_gaps() {
    let project = project(&PEOPLE);
    for (scale, alpha) in [("nominal", 0.267702936), ("ordinal", 0.848593773), ("numeric", 0.845283707)] {
        let json = answer(project.root(), &format!("{AGREE} {scale}"));
        assert_metrics(&json, &[("alpha", alpha)]);
        assert_eq!(
            [&json["ratings"], &json["missing"], &json["confusion"]],
            [&json!(54), &json!(6), &Value::Null]
        );
    }
    let pair = answer(project.root(), &format!("{AGREE} ordinal --where rater=r1 --where rater=r2"));
    assert_eq!((&pair["raters"], &pair["items"]), (&json!(["r1", "r2"]), &json!(14)));
}

#[test]
fn two_ratings_of_each_item_from_a_crowd_get_fleiss_kappa() {
    // Half the pairs agree, and the grades are evenly split. Cohen's kappa by position would be 0.2.
    let project = project(&["1112----", "----1112", "12221222"]);
    assert_metrics(&answer(project.root(), &format!("{AGREE} nominal")), &[("kappa", 0.0)]);
}

#[test]
fn a_judge_is_compared_with_the_rest_and_its_gaps_stay_in_the_figures() {
    let project = Project::default();
    project.write("r.csv", table(&["1100-", "10001"], |grade| ["No", "YES"][grade].to_owned()));
    let json = answer(project.root(), &format!("{AGREE} binary --judge r0"));
    let agreement = &json["metrics"]["agreement"];
    assert_eq!(agreement["estimate"], Value::Null);
    assert_near(&agreement["range"][0], 0.6, 1e-9);
    assert_near(&agreement["range"][1], 0.8, 1e-9);
    assert_metrics(&json, &[("false_accept", 1.0 / 3.0)]);
    gradus(project.root(), &format!("{AGREE} binary --judge model"))
        .says(2, &["no rater `model`", "`r0` or `r1`"]);
}

#[test]
fn named_levels_need_their_order() {
    let names = ["", "awful", "poor", "fair", "good", "superb"];
    let project = Project::default();
    project.write("r.csv", table(&[JUDGE, PEOPLE[0]], |grade| names[grade].to_owned()));
    gradus(project.root(), &format!("{AGREE} ordinal"))
        .says(2, &["r.csv: line 2, column `grade`", "--levels"]);
    let json = answer(project.root(), &format!("{AGREE} ordinal --levels Awful,Poor,Fair,Good,Superb"));
    assert_metrics(&json, &[("alpha", 0.883573529)]);
    gradus(project.root(), &format!("{AGREE} ordinal --levels awful,poor,fair,goood,superb"))
        .says(2, &["line 5", "did you mean `goood`?"]);
}

#[test]
fn a_rating_given_twice_needs_a_choice() {
    let project = Project::default();
    project.write("r.csv", "item,rater,grade\na,ann,1\na,bo,1\nb,ann,2\nb,bo,2\na,ann,2\n");
    gradus(project.root(), &format!("{AGREE} ordinal"))
        .says(2, &["line 6, column `rater`", "`ann` already rated `a` at line 2", "--duplicates"]);
    for (which, agreement) in [("first", 1.0), ("last", 0.5)] {
        let json = answer(project.root(), &format!("{AGREE} ordinal --duplicates {which}"));
        assert_near(&json["metrics"]["agreement"]["estimate"], agreement, 1e-9);
    }
}

#[test]
fn grades_that_never_vary_keep_a_margin_and_have_no_kappa() {
    let project = project(&["3333", "3333"]);
    for scale in ["ordinal", "nominal", "numeric"] {
        let json = answer(project.root(), &format!("{AGREE} {scale}"));
        assert!(json["metrics"]["agreement"]["interval"][0].as_f64().unwrap() < 0.5, "{json}");
        assert_eq!(json["metrics"].get("kappa"), None);
        assert!(json["notes"].to_string().contains("do not vary"));
    }
}

#[test]
fn what_cannot_be_compared_is_explained() {
    gradus(project(&["123"]).root(), &format!("{AGREE} ordinal"))
        .says(2, &["no item has ratings from two raters"]);
    let project = project(&["1259", "1255"]);
    gradus(project.root(), &format!("{AGREE} ordinal")).says(0, &["(1, 2, 5, 9) are unevenly spaced"]);
    gradus(project.root(), &format!("{AGREE} numeric --range 1..5")).says(2, &["line 5", "--missing '9'"]);
    gradus(project.root(), &format!("{AGREE} binary")).says(2, &["line 3", "neither true nor false"]);
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn public_data_summeval_alphas() {
    for (kind, grade, alpha) in
        [("expert", "coherence", 0.5756), ("expert", "fluency", 0.7375), ("crowd", "relevance", 0.4351)]
    {
        let line = format!(
            "agree summeval/human_ratings.csv --item doc_id --item system --cluster doc_id --rater rater_slot \
             --grade {grade} --scale numeric --where rater_kind={kind}"
        );
        let json = answer(&public_folder(), &line);
        assert_eq!((&json["items"], &json["units"]), (&json!(1200), &json!(100)));
        assert_near(&json["metrics"]["alpha"]["estimate"], alpha, 5e-5);
    }
}
