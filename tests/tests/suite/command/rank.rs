//! `gradus rank`.

use gradus_tests::{Project, public_folder};
use serde_json::{Value, json};

use super::{answer, assert_near, find, gradus};

const RANK: &str = "rank r.csv --case case --first first --second second --winner winner";
/// For each case, the first's result in a against b, a against c, and b against c: won, lost, tied or inconsistent.
const RESULTS: [&str; 12] =
    ["WWW", "WLW", "LWW", "TWL", "WWI", "LLL", "WWT", "IWW", "WTL", "LWW", "WWW", "WLL"];

fn project(rows: &str) -> Project {
    let project = Project::default();
    project.write("r.csv", format!("case,first,second,winner\n{rows}"));
    project
}

fn played(rows_of: impl Fn(usize, &str, &str, char) -> String) -> Project {
    let mut rows = String::new();
    for (case, results) in RESULTS.iter().enumerate() {
        for ((one, other), result) in [("a", "b"), ("a", "c"), ("b", "c")].into_iter().zip(results.chars()) {
            rows += &rows_of(case, one, other, result);
        }
    }
    project(&rows)
}

// A binomial GLM with cov_type="cluster", its covariance scaled by cases / (cases - 1).
#[track_caller]
fn assert_as_in_statsmodels(json: &Value) {
    let expected =
        [("a", 0.52832596, 0.27591154), ("b", -0.11760389, 0.271601), ("c", -0.41072207, 0.33684479)];
    for (index, (name, strength, error)) in expected.into_iter().enumerate() {
        let contestant = &json["contestants"][index];
        assert_eq!((&contestant["name"], &contestant["rank"]), (&json!(name), &json!(index + 1)));
        assert_near(&contestant["strength"], strength, 1e-6);
        assert_near(&contestant["standard_error"], error, 1e-6);
    }
}

#[test]
fn the_two_orders_make_one_result() {
    let project = played(|case, one, other, result| {
        let [forward, backward] = match result {
            'W' => ["first", "second"],
            'L' => ["Second", "FIRST"],
            'T' => ["tie", "tie"],
            _ => ["first", "first"],
        };
        format!("{case},{one},{other},{forward}\n{case},{other},{one},{backward}\n")
    });
    let json = answer(project.root(), RANK);
    assert_as_in_statsmodels(&json);
    assert_near(&json["position_bias"]["estimate"], 4.0 / 72.0, 1e-12);
    let pair = &json["pairs"][0];
    assert_eq!(
        ["wins", "losses", "ties", "inconsistent"].map(|key| pair[key].as_u64().unwrap()),
        [7, 3, 1, 1]
    );
    gradus(project.root(), RANK)
        .says(0, &["3 contestants, from 72 judgments of 12 cases", "0.528", "Position bias"]);
}

#[test]
fn a_table_of_one_order_counts_each_row_and_says_so() {
    let project = played(|case, one, other, result| {
        let winner = match result {
            'W' => one,
            'L' => other,
            _ => "tie",
        };
        format!("{case},{one},{other},{winner}\n")
    });
    gradus(project.root(), RANK).says(2, &["line 2, column `winner`", "--by-name", "--picks"]);
    let json = answer(project.root(), &format!("{RANK} --by-name"));
    assert_as_in_statsmodels(&json);
    assert_eq!((&json["pairing"], &json["position_bias"]), (&json!("rows"), &Value::Null));
    assert!(json["notes"][0].as_str().unwrap().contains("No pair was judged in both orders"));
}

#[test]
fn an_empty_winner_is_unscored_and_no_tie() {
    let project = project("1,old,new,second\n1,new,old,first\n2,old,new,\n2,new,old,first\n");
    let json = answer(project.root(), RANK);
    let new = find(&json["contestants"], "name", "new");
    assert_eq!([&json["unscored"], &new["wins"], &new["incomplete"], &new["ties"]], [1, 1, 1, 0]);
    assert_eq!((&new["win_share"]["range"], &new["strength"]), (&json!([0.5, 1.0]), &Value::Null));
    assert!(json["notes"].to_string().contains("`new` won every pair"));
}

#[test]
fn doubtful_rows_are_named() {
    gradus(project("1,a,a,tie\n").root(), RANK).says(2, &["line 2, column `second`", "with itself"]);
    gradus(project("1,a,b,tie\n,b,a,tie\n").root(), RANK).says(2, &["line 3, column `case`"]);
    gradus(project("1,gpt,b,tie\n1,b,GPT,tie\n").root(), RANK)
        .says(2, &["line 3, column `second`", "--capitals"]);
    gradus(project("1,a,b,N/A\n").root(), RANK).says(2, &["--missing 'N/A'"]);
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn public_data_llmbar_counts_as_published() {
    let mut rows = String::new();
    for call in csv::Reader::from_path(public_folder().join("llmbar/verdicts.csv")).unwrap().records() {
        let call = call.unwrap();
        if call[0].parse::<u32>().unwrap() < 100 && (&call[1], &call[2]) == ("GPT-4", "Vanilla") {
            rows += &format!("{},{},{},{}\n", &call[0], &call[3][..1], &call[3][1..], &call[4]);
        }
    }
    // The authors' `same_winner` for the Natural set is 95 of 100.
    let json = answer(project(&rows).root(), &format!("{RANK} --picks a,b"));
    let count = |key: &str| json["pairs"][0][key].as_u64().unwrap();
    assert_eq!((count("wins") + count("losses"), count("inconsistent")), (95, 5));
}

#[test]
fn three_hundred_contestants_are_ranked_and_the_limit_is_named() {
    let ring = |count: usize| {
        let rows = |own: usize| format!("q1,m{own},m{0},first\nq2,m{own},m{0},second\n", (own + 1) % count);
        project(&(0..count).map(rows).collect::<String>())
    };
    let ranked = answer(ring(300).root(), RANK);
    let contestants = ranked["contestants"].as_array().unwrap();
    assert!(contestants.len() == 300 && contestants.iter().all(|it| it["rank"] == 1 && it["wins"] == 2));
    gradus(ring(1001).root(), RANK).says(2, &["1001 contestants", "at most 1000"]);
}
