//! Records as other programs lay them out.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Pair, assert_one, assert_refused, read};

const RECORDS: &str =
    r#"[{"id": "t1", "question": "1+1?", "answer": "2"}, {"id": "t2", "question": "2+2?", "answer": "4"}]"#;
const KEYED: &str =
    r#"{"t1": {"question": "1+1?", "answer": "2"}, "t2": {"question": "2+2?", "answer": "4"}}"#;

#[tokio::test]
async fn records_are_found_inside_an_object() {
    let clean = read::<Pair>("cases.json", RECORDS).await.unwrap();
    for text in [
        format!(r#"{{"name": "sums", "examples": {RECORDS}}}"#),
        format!(r#"{{"about": {{"by": "x"}}, "sums": {RECORDS}, "tags": ["a"], "version": 2}}"#),
        format!(r#"{{"evaluators": [{{"Equals": 1}}], "cases": {RECORDS}}}"#),
        format!(r#"{{"name": "sums", "cases": {KEYED}}}"#),
        format!(r#"{{"cases": {KEYED}}}"#),
        KEYED.to_owned(),
        KEYED.replace(r#""t1": {"#, r#""0": {"id": "t1", "#),
    ] {
        let found = read::<Pair>("cases.json", &text).await.unwrap();
        assert_eq!((&found.values, found.identities()), (&clean.values, clean.identities()), "{text}");
        assert_eq!(found.warnings, [""; 0]);
    }
}

#[tokio::test]
async fn no_list_of_records_is_dropped_without_a_word() {
    let text = format!(r#"{{"held_out": {RECORDS}, "cases": {RECORDS}}}"#);
    assert_one(&read::<Pair>("cases.json", text).await.unwrap().warnings, &["`held_out` is not read"]);
    let text = "defaults: {vital: true}\ncases:\n  - {question: q, answer: a}\n";
    assert_one(&read::<Pair>("cases.yaml", text).await.unwrap().warnings, &["`defaults` is not applied"]);
    for (text, expected) in [
        (&*format!(r#"{{"train": {RECORDS}, "test": {RECORDS}}}"#), "`train` and `test` could each hold"),
        (r#"{"question": "q", "answer": "a"}"#, "line 1: this object holds no list of records"),
        (r#"{"question": {"0": "q"}, "answer": {"0": "a"}}"#, "this is a column and no record"),
        ("{\"cases\": [\n{\"question\": \"q\"}]}", "line 2, field `answer`: it is missing"),
        (&KEYED.replace("t2", "t1"), "the id `t1` is also on line 1"),
    ] {
        assert_refused("cases.json", text, expected).await;
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Framed {
    contexts: Vec<String>,
    flags: BTreeMap<String, Option<bool>>,
    reference: Option<String>,
}

#[tokio::test]
async fn what_pandas_writes_is_read() {
    let line = r#"{"contexts": ["None", "it's \"NaN\"\n\u00a0\\"], "flags": {"a": true, "b": null}, "reference": null}"#;
    let clean = read::<Framed>("cases.jsonl", line).await.unwrap();
    assert_eq!(clean.values[0].contexts[1], "it's \"NaN\"\n\u{a0}\\");
    let csv = r#",contexts,flags,reference
0,"['None', 'it\'s ""NaN""\n\xa0\\']","{'a': True, 'b': None}","#;
    for (name, text) in [
        ("cases.csv", csv.to_owned()),
        ("numpy.csv", csv.replace("'None',", "'None'\n")),
        ("cases.jsonl", line.replace("null", "NaN")),
        ("cases.json", format!("[{}]", line.replace("null", "NaN"))),
    ] {
        let found = read::<Framed>(name, text).await.unwrap();
        assert_eq!((&found.values, found.identities()), (&clean.values, clean.identities()), "{name}");
    }
    let shortened = csv.replace("'None',", "'None' ...");
    assert!(read::<Framed>("cases.csv", shortened).await.unwrap_err().to_string().contains("not valid JSON"));
}

#[tokio::test]
async fn only_row_numbers_can_do_without_a_name() {
    let single = read::<BTreeMap<String, String>>("cases.csv", ",question\n0,Why?\n1,How?").await.unwrap();
    assert_eq!(single.values[1], [("question".into(), "How?".into())].into());
    assert_refused("cases.csv", ",question,answer\nt1,q,a", "column 1 holds `t1` but has no name").await;
}
