//! Files as people and spreadsheets save them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::tests::{load, read, refused, rows, saved};
use super::*;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Case {
    id: String,
    gold_answer: String,
    weight: f64,
    safe: bool,
    contexts: Vec<String>,
}

pub(super) fn content(rows: Vec<Row<Case>>) -> Vec<(Option<String>, String, Case)> {
    rows.into_iter().map(|row| (row.id, row.digest, row.value)).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_values_and_digests() {
    const PIECES: [&str; 12] = ["\"", ",", ";", "\t", "\n", " ", "é ", "€ ", "1,5", "1.234", "TRUE", "007"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut case = |index| Case {
            id: format!("00{index}"),
            gold_answer: (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect(),
            weight: f64::from(random.i32(-9999..9999)) / 4.0,
            safe: random.bool(),
            contexts: vec![PIECES[random.usize(..PIECES.len())].into()],
        };
        let cases: Vec<Case> = (0..3).map(&mut case).collect();
        let (extension, delimiter) =
            [("csv", ","), ("csv", ";"), ("csv", "\t"), ("tsv", "\t")][random.usize(..4)];
        let mark = if delimiter != "," && random.bool() { "," } else { "." };
        let flags = [["false", "true"], ["FALSE", "TRUE"], ["no", "Yes"], ["0", "1"]][random.usize(..4)];
        let quoted = |text: &str| {
            if csv::needs_quotes(text) {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text.to_owned()
            }
        };
        let mut lines = Vec::new();
        lines.extend(random.bool().then(|| format!("sep={delimiter}")));
        lines.extend(
            random.bool().then(|| format!("March tickets{}", delimiter.repeat(4 * random.usize(..2)))),
        );
        let header = ["id,gold_answer,weight,safe,contexts", "ID, Gold Answer ,WEIGHT,Safe,Contexts"];
        lines.push(header[random.usize(..2)].replace(',', delimiter));
        for case in &cases {
            lines.extend(random.bool().then(|| delimiter.repeat(4 * random.usize(..2))));
            let (weight, flag) = (case.weight.to_string().replace('.', mark), flags[usize::from(case.safe)]);
            let contexts = quoted(&serde_json::to_string(&case.contexts).unwrap());
            lines.push([&*case.id, &quoted(&case.gold_answer), &weight, flag, &contexts].join(delimiter));
        }
        let (extension, text) = match random.usize(..6) {
            0 => ("json", serde_json::to_string_pretty(&cases).unwrap()),
            _ => (extension, lines.join(["\n", "\r\n"][random.usize(..2)])),
        };
        let marked = format!("\u{feff}{text}");
        let mut bytes: Vec<u8> = match random.usize(..5) {
            0 => text.clone().into(),
            1 => marked.into(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            3 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.chars().map(|char| if char == '€' { 0x80 } else { char as u8 }).collect(),
        };
        let found = load(extension, &bytes).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(content(found), content(rows(cases).unwrap()), "{text}");
        bytes.remove(random.usize(..bytes.len()));
        if let Err(error) = load::<Case>(extension, bytes) {
            assert!(error.to_string().contains(": line "), "{error}");
        }
    }
}

#[test]
fn a_byte_order_mark_does_not_join_the_first_name() {
    let object = r#"{"question":"Largest moon?","answer":"Ganymede"}"#;
    let csv = "question,answer\r\nLargest moon?,Ganymede\r\n";
    for (extension, text) in [("csv", csv), ("jsonl", object), ("json", &format!("[{object}]"))] {
        let rows = load::<BTreeMap<String, String>>(extension, format!("\u{feff}{text}")).unwrap();
        assert_eq!(rows[0].value["question"], "Largest moon?");
    }
}

#[test]
fn a_list_survives_saving_and_reloading() {
    for extension in ["csv", "tsv"] {
        let (_folder, path) = saved(extension, "");
        let mut sheet = Sheet::open(&path).unwrap();
        sheet.push(vec![("contexts".into(), r#"["P(rain|clouds) is high", ""]"#.into())]);
        sheet.write().unwrap();
        assert_eq!(read::<Case>(&path).unwrap()[0].value.contexts, ["P(rain|clouds) is high", ""]);
    }
}

#[test]
fn what_cannot_be_told_is_refused() {
    for (extension, text, expected) in [
        ("csv", "id;weight\na;1.234", "line 2, column `weight`: `1.234` could be a decimal or 1234; write"),
        ("csv", "id;weight\na;0.5\nb;1,234", "line 3, column `weight`: `1,234` could be"),
        ("tsv", "id\tweight\na\t1,234", "line 2, column `weight`: `1,234` could be"),
        ("tsv", "id\tweight\na\t0,5\nb\t1.234", "line 3, column `weight`: `1.234` could be"),
        ("csv", "id;weight\na;1.234,5", "line 2, column `weight`: cannot read"),
        ("csv", "id,weight\na,\"1,5\"", "line 2, column `weight`: cannot read"),
        ("csv", "id;weight,safe\na;1,1", "line 1: more than one of comma, semicolon and tab"),
        (
            "csv",
            "gold_answer\nHello, world\nGood, thanks",
            "line 1: cannot tell whether `gold_answer` is a title",
        ),
        ("csv", "Tickets, March\nid,weight\na,1", "line 2: this row looks like the header"),
        ("csv", "Tickets\nid\na", "line 2: this row looks like the header"),
        ("tsv", "id\tgold_answer\na\t\"Hi\"", "line 2, column `gold_answer`: cannot tell whether the quotes"),
        ("tsv", "id,weight\na,1", "line 1: the header `id,weight` has no tabs"),
        ("json", "[\n{},\n\n{\"safe\": 2}]", "line 4, field `safe`: cannot read `2`"),
        ("json", "{}\n{}", "line 2: expected the end of the file"),
    ] {
        refused::<Case>(extension, text, expected);
    }
}

#[test]
fn a_number_is_read_where_its_file_settles_it() {
    for (extension, text) in
        [("csv", "id;weight\na;1,234"), ("csv", "id;weight\na;1.234\nb;0.5"), ("tsv", "id\tweight\na\t1.234")]
    {
        assert_eq!(load::<Case>(extension, text).unwrap()[0].value.weight, 1.234);
    }
}

#[test]
fn records_past_the_limits_are_refused() {
    refused::<Case>("jsonl", "x".repeat((16 << 20) + 1), "line 1: the record is over 16 MiB");
    refused::<Case>("csv", format!("id,safe\n{}", "a,".repeat(10_001)), "line 2: the record has over 10000");
    let nested = |depth| format!(r#"[{{"other":{}{}}}]"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(load::<Case>("json", nested(100)).unwrap().len(), 1);
    refused::<Case>("json", nested(101), "line 1, field `other`: the value is nested over 100");
    let unlike: String = (0..10_001).map(|index| format!("{{\"field{index}\":1}}\n")).collect();
    refused::<Case>("jsonl", unlike, "line 10001: the records have over 10000 different fields");

    let (_folder, path) = saved("csv", "");
    std::fs::File::create(&path).unwrap().set_len((4 << 30) + 1).unwrap();
    assert!(read::<Case>(&path).unwrap_err().to_string().ends_with("the file is over 4 GiB; split it"));
}

#[test]
fn only_columns_of_numbers_lose_their_decimal_commas() {
    let (_folder, path) = saved("csv", "id;score;note\n1,1;0,5;1,5\n1,2;NA;fine");
    let mut cells = Vec::new();
    read_text(&path, |_, fields| cells.extend(fields.iter().map(|(_, text)| text.clone()))).unwrap();
    assert_eq!(cells, ["1,1", "0.5", "1,5", "1,2", "NA", "fine"]);

    let (_folder, path) = saved("csv", "case;score\na;1.234");
    let sheet = Sheet::open(&path).unwrap();
    let row = sheet.rows().next().unwrap();
    assert_eq!(row.text("score").unwrap(), "1.234");
    for error in [read_text(&path, |_, _| {}).unwrap_err(), row.number("score").unwrap_err()] {
        assert!(error.to_string().contains("line 2, column `score`: `1.234` could be"), "{error}");
    }
}

#[test]
fn rewriting_a_sheet_loses_nothing() {
    for (extension, text) in [
        ("csv", "sep=;\nanswer;note\n1,50;\"a\tb\""),
        ("tsv", "answer\tnote\n1,50\t\"a\tb\""),
        ("json", r#"[{"answer":"1,50","note":"a\tb"}]"#),
    ] {
        let (_folder, path) = saved(extension, text);
        Sheet::open(&path).unwrap().write().unwrap();
        let sheet = Sheet::open(&path).unwrap();
        let cells: Vec<_> = sheet.rows().map(|row| (row.cell("answer"), row.cell("note"))).collect();
        assert_eq!(cells, [("1,50", "a\tb")]);
    }
    let (_folder, path) = saved("csv", "answer,note\n");
    assert_eq!(Sheet::open(&path).unwrap().columns, ["answer", "note"]);

    let titled = "March marks,\nanswer,correct\na,yes\n";
    let (_folder, path) = saved("csv", titled);
    for sheet in [Sheet::open(&path).unwrap(), Sheet::empty(&path)] {
        let error = sheet.write().unwrap_err();
        assert!(error.to_string().contains("line 1: rewriting the file would lose this title"), "{error}");
    }
    assert_eq!(std::fs::read_to_string(&path).unwrap(), titled);
}

#[test]
fn a_flattened_struct_is_filled_whatever_the_header_case() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Inner {
        question: String,
        gold_answer: Option<String>,
        #[serde(rename = "Topic")]
        topic: Option<String>,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Outer {
        weight: Option<f64>,
        #[serde(flatten)]
        inner: Inner,
        #[serde(flatten)]
        rest: BTreeMap<String, String>,
    }
    let inner = Inner { question: "q".into(), gold_answer: Some("g".into()), topic: Some("t".into()) };
    let expected = Outer { weight: Some(0.5), inner, rest: [("My Note".into(), "n".into())].into() };
    for (extension, text) in [
        ("csv", "weight,question,gold_answer,Topic,My Note\n0.5,q,g,t,n"),
        ("csv", "March;;;;\nWEIGHT;Question;Gold Answer;Topic;My Note\n0,5;q;g;t;n"),
        ("csv", "March\nweight,question,gold_answer,Topic,My Note\n0.5,q,g,t,n"),
        ("jsonl", r#"{"Weight":0.5,"question":"q","Gold_Answer":"g","Topic":"t","My Note":"n"}"#),
    ] {
        assert_eq!(load::<Outer>(extension, text).unwrap()[0].value, expected, "{text}");
    }
    let rows = load::<Outer>("jsonl", "{\"question\":\"q\"}\n{\"question\":\"q\",\"Gold Answer\":\"g\"}");
    assert_eq!(rows.unwrap()[1].value.inner.gold_answer.as_deref(), Some("g"));
    refused::<Outer>("csv", "question,Weight\nq,heavy", "line 2, column `Weight`: cannot read `heavy`");
}

#[cfg(not(feature = "xlsx"))]
#[test]
fn a_workbook_names_the_feature_that_reads_it() {
    refused::<Case>("xlsx", "", "workbooks need gradus's `xlsx` feature");
}

#[cfg(not(any(feature = "yaml", feature = "parquet")))]
#[test]
fn yaml_and_parquet_name_the_features_that_read_them() {
    refused::<Case>("yml", "", "YAML files need gradus's `yaml` feature");
    refused::<Case>("parquet", "", "Parquet files need gradus's `parquet` feature");
}

#[test]
fn a_space_after_every_comma_is_no_part_of_the_text() {
    let case = |text| load::<Case>("csv", text).unwrap().remove(0).value;
    assert_eq!(case("gold_answer, id\nParis, 007\nRome, 7").id, "007");
    assert_eq!(case("id, gold_answer\n1,  two spaces").gold_answer, " two spaces");
    assert_eq!(case("id, gold_answer\n1, kept\n2,plain").gold_answer, " kept");
    assert_eq!(case("id,gold_answer\n1, kept").gold_answer, " kept");
}

#[test]
fn a_rewritten_header_fits_one_delimiter() {
    let (_folder, path) = saved("csv", "sep=;\nanswer;note, if any\n");
    Sheet::open(&path).unwrap().write().unwrap();
    assert_eq!(Sheet::open(&path).unwrap().columns, ["answer", "note, if any"]);
}

#[test]
fn a_record_is_the_same_wherever_a_block_of_the_file_ends() {
    const TEXT: &str = "é\"\r\n€𝄞,]";
    let (cell, json) = (TEXT.replace('"', "\"\""), serde_json::Value::from(TEXT));
    for shift in 0..80 {
        let long = "x".repeat(decode::BLOCK - 30 - shift);
        let objects = [format!(r#"{{"gold_answer":"{long}"}}"#), format!(r#"{{"gold_answer":{json}}}"#)];
        for (extension, text, last_line) in [
            ("csv", format!("gold_answer\r\n{long}\r\n\"{cell}\"\r\nend"), 5),
            ("jsonl", format!("{}\r\n{{}}", objects.join("\r\n")), 3),
            ("json", format!("[{},\r\n{{}}]", objects.join(",\r\n")), 3),
        ] {
            let rows = load::<Case>(extension, text).unwrap();
            assert_eq!(
                (&*rows[1].value.gold_answer, rows[2].line),
                (TEXT, last_line),
                "{extension}, {shift}"
            );
        }
    }
}

#[test]
fn a_rewritten_cell_may_look_like_rows() {
    let (_folder, path) = saved("tsv", "");
    let mut sheet = Sheet::open(&path).unwrap();
    sheet.push(vec![("answer".into(), "if x:\ty\nelse:".into()), ("note".into(), "a|b".into())]);
    sheet.write().unwrap();
    assert_eq!(Sheet::open(&path).unwrap().rows().next().unwrap().cell("answer"), "if x:\ty\nelse:");
}

#[test]
fn an_object_around_the_records_is_not_rewritten() {
    let (_folder, path) = saved("json", r#"{"name": "March", "rows": [{"answer": "a"}]}"#);
    let error = Sheet::open(&path).unwrap().write().unwrap_err();
    assert!(error.to_string().contains("would lose the object around its records"), "{error}");
}
