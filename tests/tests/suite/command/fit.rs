//! `gradus fit`, against R's fits.

use std::path::{Path, PathBuf};

use gradus_tests::{Project, public_folder};
use serde_json::Value;

use super::{answer, assert_near, find, gradus};

fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data/mixed")
}

fn fits(path: PathBuf) -> Value {
    serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()["fits"].take()
}

#[track_caller]
fn assert_as_in_r(fit: &Value, r: &Value) {
    assert_eq!(fit["ratings"], r["n"]);
    for (name, estimate) in r["estimate"].as_object().unwrap() {
        assert_near(&find(&fit["coefficients"], "name", name)["estimate"], estimate.as_f64().unwrap(), 2e-3);
    }
    for (name, sd) in r["sd"].as_object().unwrap() {
        assert_near(&find(&fit["deviations"], "group", name)["sd"], sd.as_f64().unwrap(), 2e-3);
    }
}

#[test]
fn simulated_tables_are_fitted_as_r_fits_them() {
    for r in fits(data().join("fits.json")).as_object().unwrap().values() {
        let [file, formula, scale] = ["file", "formula", "family"].map(|key| r[key].as_str().unwrap());
        assert_as_in_r(
            &answer(&data(), &format!("fit {file} '{formula}' --scale {scale} --quadrature {}", r["nodes"])),
            r,
        );
    }
}

/// `crossed.csv`, with names for its ordinal and binary grades.
fn named() -> Project {
    let project = Project::default();
    let rename = |line: &str| {
        let mut cells: Vec<&str> = line.split(',').collect();
        if let (Ok(ordinal), Ok(binary)) = (cells[3].parse::<usize>(), cells[4].parse::<usize>()) {
            (cells[3], cells[4]) = (["", "poor", "fair", "good", "best"][ordinal], ["yes", "no"][binary]);
        }
        cells.join(",") + "\n"
    };
    let text = std::fs::read_to_string(data().join("crossed.csv")).unwrap();
    project.write("r.csv", text.lines().map(rename).collect::<String>());
    project
}

#[test]
fn named_grades_take_the_order_that_is_given() {
    let (project, r) = (named(), fits(data().join("fits.json")));
    for (scale, levels) in [("ordinal", "poor,fair,good,best"), ("binary", "yes,no")] {
        let r = &r[format!("crossed {scale} 1")];
        let line =
            format!("fit r.csv '{}' --scale {scale} --levels {levels}", r["formula"].as_str().unwrap());
        let effect = r["estimate"]["aq"].as_f64().unwrap();
        assert_near(
            &find(&answer(project.root(), &line)["coefficients"], "name", "aq")["estimate"],
            effect,
            2e-3,
        );
    }
    gradus(project.root(), "fit r.csv 'ordinal ~ a + (1|case)' --scale ordinal")
        .says(2, &["r.csv: line 2, column `ordinal`: `fair`", "--levels"]);
}

#[test]
fn the_reference_level_and_the_share_can_be_chosen() {
    let line = "fit nested.csv 'ordinal ~ a + (1|case)' --scale ordinal";
    let effect = find(&answer(&data(), line)["coefficients"], "name", "aq")["estimate"].as_f64().unwrap();
    let turned = answer(&data(), &format!("{line} --order a=q,p --at-least 4"));
    assert_near(&find(&turned["coefficients"], "name", "ap")["estimate"], -effect, 1e-3);
    assert_eq!(turned["measure"]["share_at_least"], "4");
    gradus(&data(), &format!("{line} --order a=q,r")).says(2, &["line 2, column `a`", "not in `--order`"]);
    gradus(&data(), line).says(0, &["240 ratings", "a: p -> q", "random term"]);
}

#[test]
fn mistakes_are_named() {
    gradus(&data(), "fit nested.csv 'ordnal ~ a' --scale ordinal").says(2, &["did you mean `ordinal`?"]);
    gradus(&data(), "fit nested.csv 'ordinal ~ a + (b|case)' --scale ordinal")
        .says(2, &["the formula, at character"]);
    gradus(&data(), "fit nested.csv 'ordinal ~ a' --scale nominal").says(2, &["ordinal, binary, numeric"]);
    gradus(&data(), "fit absent.csv 'ordinal ~ a' --scale ordinal").says(2, &["absent.csv: cannot be read"]);
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn public_data_is_fitted_as_r_fits_it() {
    let r = fits(public_folder().join("../reference/models.json"));
    for (name, line) in [
        (
            "ordinal_one_term",
            "summeval/human_ratings.csv 'coherence ~ system + (1|doc_id)' --scale ordinal --where rater_kind=expert",
        ),
        (
            "ordinal_crossed",
            "llm-rubric/synth_human_ratings.csv 'Q0 ~ system + (1|topic_id) + (1|annotator_id)' --scale ordinal --missing 0",
        ),
        ("binary_laplace", "evouna/nq_answers.csv 'human_correct ~ system + (1|question_id)' --scale binary"),
        (
            "numeric_factorial",
            "hanna/llm_ratings.csv 'relevance ~ judge * eval_prompt + (1|story_id)' --scale numeric",
        ),
    ] {
        assert_as_in_r(&answer(&public_folder(), &format!("fit {line}")), &r[name]);
    }
}

#[test]
fn a_marker_for_gaps_hides_no_ambiguous_number_and_pooled_criteria_are_pointed_out() {
    let project = gradus_tests::Project::default();
    let rows: String = (0..40)
        .map(|row| format!("{};{};c{};{},5\n", row / 4, row % 2, row / 2 % 2, row * row % 7))
        .collect();
    let line = "fit t.csv 'score ~ system + (1|case)' --scale numeric --missing -";
    project.write("t.csv", format!("case;system;criterion;score\n{rows}0;0;c0;-\n"));
    super::gradus(project.root(), line).says(0, &["2 criteria are pooled"]);
    project.write("t.csv", format!("case;system;criterion;score\n{rows}0;0;c0;-\n0;1;c0;1.234\n"));
    super::gradus(project.root(), line).says(2, &["line 43", "could be a decimal or 1234"]);
}

#[test]
fn a_change_of_shape_gives_each_cut_its_own_shares() {
    let project = Project::default();
    let mut rows = "case,system,grade\n".to_owned();
    for (system, counts) in [("old", [14, 99, 183]), ("new", [3, 208, 86])] {
        let grades = (1..).zip(counts).flat_map(|(grade, count)| std::iter::repeat_n(grade, count));
        for (place, grade) in grades.enumerate() {
            let case = if system == "old" { place } else { place * 31 % 297 };
            rows += &format!("{case},{system},{grade}\n");
        }
    }
    project.write("t.csv", rows);
    let line = "fit t.csv 'grade ~ system + (1|case)' --scale ordinal --order system=old,new --at-least 2";
    let fit = answer(project.root(), line);
    assert_near(&fit["contrasts"][0]["difference"]["value"], 294.0 / 297.0 - 282.0 / 296.0, 0.005);
    assert_near(&fit["cuts"][1]["contrasts"][0]["difference"]["value"], 86.0 / 297.0 - 183.0 / 296.0, 0.005);
    gradus(project.root(), line)
        .says(0, &["`system` changes the shape", "share at 3 or better, from its own model"]);
}
