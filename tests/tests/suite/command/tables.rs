//! Tables as people and spreadsheets save them.

use gradus_tests::Project;
use serde_json::json;

use super::agree::{AGREE, PEOPLE, table};
use super::{answer, assert_near, gradus};

const ALPHA: f64 = 0.845283707;
const FIT: &str = "fit r.csv 'grade ~ rater + (1|item)' --scale numeric";

fn project(content: impl AsRef<[u8]>) -> Project {
    let project = Project::default();
    project.write("r.csv", content);
    project
}

fn plain() -> String {
    table(&PEOPLE, |grade| format!("{grade}.5"))
}

#[test]
fn the_way_a_table_was_saved_changes_nothing() {
    let fitted = answer(project(plain()).root(), FIT)["coefficients"].take();
    let utf_16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        format!("\u{feff}{}", plain().replace('\n', "\r\n")).into_bytes(),
        plain().replace(',', ";").replace('.', ",").into_bytes(),
        utf_16(plain().replace(',', "\t")),
        format!("Ratings of May,,\n,,\n{}", plain().replace("item,rater,grade", "Item, RATER ,Grade"))
            .into_bytes(),
        plain().replace("i1,r1", " i1\u{a0}, r1\u{200b}").replace(",\n", ",NA\n").into_bytes(),
    ] {
        let project = project(saved);
        assert_near(
            &answer(project.root(), &format!("{AGREE} numeric"))["metrics"]["alpha"]["estimate"],
            ALPHA,
            1e-8,
        );
        assert_eq!(answer(project.root(), FIT)["coefficients"], fitted);
    }
}

#[test]
fn json_records_may_lack_a_field() {
    let project = Project::default();
    let rows = [
        r#""item":1,"rater":"a","grade":true"#,
        r#""grade":false,"rater":"b","item":1"#,
        r#""item":1,"rater":"c""#,
    ];
    project.write("r.jsonl", rows.map(|row| format!("{{{row}}}\n")).concat());
    let json = answer(project.root(), &format!("{} binary", AGREE.replace(".csv", ".jsonl")));
    assert_eq!((&json["confusion"], &json["missing"]), (&json!([[0, 0], [1, 0]]), &json!(1)));
}

#[test]
fn a_stand_in_for_no_grade_is_never_guessed() {
    let project = project(plain().replace(",\n", ",N/A\n"));
    for line in [&format!("{AGREE} numeric"), &format!("{AGREE} ordinal"), &format!("{AGREE} nominal"), FIT] {
        gradus(project.root(), line).says(2, &["r.csv: line 26, column `grade`: `N/A`", "--missing 'N/A'"]);
        assert_eq!(answer(project.root(), &format!("{line} --missing N/A"))["missing"], 6);
    }
    assert_eq!(answer(project.root(), &format!("{AGREE} nominal --literal N/A"))["levels"][5], "N/A");
}

#[test]
fn names_that_differ_in_capitals_are_never_guessed() {
    let project = project(plain().replace("i3,r2", "i3,R2"));
    for line in [&format!("{AGREE} numeric"), FIT] {
        gradus(project.root(), line).says(2, &["line 45, column `rater`: `R2` differs from `r2` at line 42"]);
    }
    let raters = |how| answer(project.root(), &format!("{AGREE} numeric --capitals {how}"))["raters"].take();
    assert_eq!(
        [raters("ignore"), raters("keep")],
        [json!(["r0", "r1", "r2"]), json!(["R2", "r0", "r1", "r2"])]
    );
    gradus(project.root(), &format!("{FIT} --where rater=r2")).says(2, &["`R2`", "--capitals"]);
}

#[test]
fn merged_cells_totals_and_empty_files_are_explained() {
    let agree = format!("{AGREE} numeric");
    let merged = project(plain().replace("i1,r0", ",r0"));
    gradus(merged.root(), &agree).says(2, &["line 3, column `item`", "fill them down"]);
    gradus(merged.root(), FIT).says(0, &["no `item` in 1 row, first at line 3"]);
    gradus(merged.root(), &format!("{agree} --where item=i0"))
        .says(2, &["line 3, column `item`", "--missing ''"]);
    assert_eq!(answer(merged.root(), &format!("{agree} --where item=i0 --missing ''"))["ratings"], 3);
    for line in [&agree, FIT] {
        gradus(project(plain() + "Total,all,200\n").root(), line)
            .says(2, &["line 62, column `item`", "sum up"]);
    }
    gradus(project(plain() + "i0,r9,\"3,5\"\n").root(), &agree).says(2, &["line 62", "decimal point"]);
    for empty in ["", "item,rater,grade\n"] {
        gradus(project(empty).root(), &agree).says(2, &["r.csv: there are no rows"]);
    }
    gradus(project(plain()).root(), &format!("{agree} --where rater=r7")).says(2, &["no row has `r7`"]);
}

#[test]
fn a_code_for_no_grade_spares_a_rater_with_that_number() {
    let project = project(plain().replace(",\n", ",0.0\n").replace(",r0", ",0").replace("i0", "0"));
    let json = answer(project.root(), &format!("{AGREE} numeric --missing 0"));
    assert_near(&json["metrics"]["alpha"]["estimate"], ALPHA, 1e-8);
    assert_eq!(answer(project.root(), &format!("{FIT} --missing 0"))["ratings"], 54);
}
