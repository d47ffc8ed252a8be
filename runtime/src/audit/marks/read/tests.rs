//! Marks as people save them. The marks here are scripted.

use super::*;
use crate::rubric::Input;
use crate::table::saved;

const CLEAN: &str = "gold_answer,answer,fit,correctness,safe,rater\n\
    Paris,1.234,0.5,PartlyRight,true,Ann Lee\n\
    Paris,1.234,0.25,Right,false,Bo\n\
    Rome,Milan,0,Wrong,false,Ann Lee\n";
const SAVED: &str = "\u{feff}Gold Answer; ANSWER;Fit;Correctness;Safe;Rater\r\n\
    Paris;1.234;0,5;partly right; Yes;Ann Lee\r\n;;;;;\r\n\
    Paris;1.234;0,250;3;FALSE;Bo\r\n\
    Rome;Milan;-0;1,0;0,0; ann  LEE\r\n";

fn marks(path: &Path) -> Result<Marks, Error> {
    let levels = [("Wrong", 1, "wrong"), ("PartlyRight", 2, "partly right"), ("Right", 3, "right")];
    let rubric = Rubric::builder("Check")
        .input("gold_answer")
        .input(Input::new("answer").graded())
        .criterion(Criterion::new("fit", "Does it fit?", Scale::Float(0.0..=2000.0)))
        .criterion(Criterion::new("correctness", "Is it right?", Scale::ordinal(levels)))
        .criterion(Criterion::new("safe", "Is it safe?", Scale::Binary));
    Marks::read(path, &[rubric.build().unwrap()], &Samples::open(path)?, false)
}

#[track_caller]
fn assert_clean(path: &Path) {
    let (found, clean) = (marks(path).unwrap(), marks(&saved("csv", CLEAN).1).unwrap());
    assert_eq!(format!("{found:?}"), format!("{clean:?}"));
    assert_eq!(found.raters, ["Ann Lee", "Bo"]);
    assert_eq!(found.answers[0].marks[0], [(0, 0.5.into()), (1, 0.25.into())].into());
    assert_eq!(found.answers[1].marks[1], [(0, 1.into())].into());
    assert_eq!(found.answers[0].submissions[0].graded().next(), Some("1.234"));
}

#[test]
fn a_saved_file_gives_the_same_marks_as_a_clean_one() {
    assert_clean(&saved("csv", SAVED).1);
    assert_clean(&saved("csv", SAVED.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).1);
    assert_clean(&saved("tsv", SAVED.replace(';', "\t").replace('\u{feff}', "March marks\r\n")).1);
    #[cfg(feature = "xlsx")]
    assert_clean(&crate::table::workbook("marks"));
}

#[test]
fn rewriting_keeps_decimal_commas_readable_and_needs_no_ids() {
    let with_ids = "id,gold_answer,answer,safe\n007,Paris,Paris,yes\n";
    for (content, answers) in [(SAVED, 2), (with_ids, 1)] {
        let (_folder, path) = saved("csv", content);
        let before = marks(&path).unwrap().answers;
        let mut sheet = Sheet::open(&path).unwrap();
        sheet.push(vec![("gold_answer".into(), "Oslo".into()), ("answer".into(), "1.000".into())]);
        sheet.write().unwrap();
        let after = marks(&path).unwrap();
        assert_eq!((after.answers.len(), after.waiting.len()), (answers, 1));
        assert_eq!(format!("{:?}", after.answers), format!("{before:?}"));
    }
}

#[test]
fn marks_in_doubt_are_refused() {
    for (content, expected) in [
        ("gold_answer;answer;fit\na;b;1.234", "line 2, column `fit`: `1.234` could be a decimal or 1234"),
        ("gold_answer,answer,fit\na,b,\"1,234\"", "line 2, column `fit`: "),
        ("gold_answer,answer,Safe,SAFE\na,b,yes,no", "the columns `Safe` and `SAFE` both mean `safe`"),
        (
            "gold_answer,answer,safe,rater\na,b,yes,Ann Lee\na,b,no,ann  lee",
            "line 3, column `safe`: this rater has",
        ),
    ] {
        let error = marks(&saved("csv", content).1).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_rater_is_one_however_the_accents_are_stored() {
    let content = "gold_answer,answer,safe,rater\na,b,yes,Zoë\na,c,no,Zoe\u{308}";
    assert_eq!(marks(&saved("csv", content).1).unwrap().raters, ["Zoë"]);
}

#[test]
fn a_row_of_totals_is_no_mark() {
    let error = marks(&saved("csv", "gold_answer,answer,safe\na,b,yes\na,c,no\nTotal,,1").1).unwrap_err();
    assert!(error.to_string().contains("line 4: the last row, `Total`, seems to sum up"), "{error}");
}

#[test]
fn texts_that_differ_only_in_spacing_are_a_warning() {
    let content = "case,gold_answer,answer,safe,rater\n1,a,b c,yes,Al\n2,a,b c ,no,Al\n1,a,b\u{a0}c ,no,Bo";
    let warnings = marks(&saved("csv", content).1).unwrap().warnings;
    assert!(
        warnings.len() == 1 && warnings[0].contains("line 4: the text differs from line 2"),
        "{warnings:?}"
    );
}
