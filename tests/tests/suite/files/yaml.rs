//! Cases in YAML.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Pair, assert_refused, read};

#[tokio::test]
async fn every_layout_gives_the_cases_that_json_does() {
    let json = r#"[{"id": "007", "question": "Two\nlines", "answer": "no"}, {"id": "t2", "question": "q", "answer": "1.10"}]"#;
    let clean = read::<Pair>("cases.json", json).await.unwrap();
    let list = "- id: 007\n  question: |-\n    Two\n    lines\n  answer: no # a comment\n- {id: t2, question: q, answer: 1.10}\n";
    for text in [
        list.to_owned(),
        format!("\u{feff}name: sums\nexamples:\n{list}").replace('\n', "\r\n"),
        "007: {question: \"Two\\nlines\", answer: no}\nt2:\n  question: q\n  answer: 1.10".into(),
        "---\nid: 007\nquestion: 'Two\n\n  lines'\nanswer: no\n---\nid: t2\nquestion: q\nanswer: 1.10\n---\n".into(),
        "base: &base {question: &q q, answer: no}\ncases:\n- id: 007\n  question: \"Two\\nlines\"\n  <<: *base\n\
         - {<<: [{answer: !!str 1.10}, *base], id: t2, question: *q}"
            .into(),
    ] {
        let found = read::<Pair>("cases.yaml", &text).await.unwrap();
        assert_eq!((&found.values, found.identities()), (&clean.values, clean.identities()), "{text}");
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Typed {
    answer: String,
    texts: Vec<String>,
    inner: Inner,
    flags: BTreeMap<u8, bool>,
    maybe: Vec<Option<String>>,
    checks: Vec<Check>,
    any: Value,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Inner {
    version: String,
    weight: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
enum Check {
    Polite,
    Equals(String),
}

#[tokio::test]
async fn the_field_gives_a_scalar_its_type_at_any_depth() {
    let text = "
- answer: true
  texts: [no, 1.10, True, 007, 0x1F, 1e3, 2024-03-01, 12:30, .5, NaN]
  inner: {version: 1.10, weight: 1.10}
  flags: {1: no, 2: True}
  maybe: [~, null, '', 'null']
  checks: [Polite, Equals: 1.10]
  any: [no, 1.10, True, 'True', false, 007, .5, +5, '5', {a: ~}]";
    let texts = ["no", "1.10", "True", "007", "0x1F", "1e3", "2024-03-01", "12:30", ".5", "NaN"];
    let expected = Typed {
        answer: "true".into(),
        texts: texts.map(String::from).into(),
        inner: Inner { version: "1.10".into(), weight: 1.1 },
        flags: [(1, false), (2, true)].into(),
        maybe: vec![None, None, Some(String::new()), Some("null".into())],
        checks: vec![Check::Polite, Check::Equals("1.10".into())],
        any: json!(["no", 1.1, true, "True", false, "007", 0.5, 5, "5", {"a": null}]),
    };
    assert_eq!(read::<Typed>("cases.yml", text).await.unwrap().values, [expected]);
}

#[tokio::test]
async fn a_fault_is_refused_at_its_line() {
    let first = "# Sums\n- question: |\n    a\n    b\n  answer: c\n\n";
    for (second, expected) in [
        ("- question: q\n  other: a", "line 7, field `answer`: it is missing"),
        ("- question: q\n  answer:", "line 7, field `answer`: invalid type: null"),
        ("- question: q\n  answer: a\n  answer: b", "line 7, field `answer`: the record has it twice"),
        ("- question: q\n  answer: Note: no", "line 8: mapping values are not allowed"),
        ("- question: q\n  answer: {{name}}", "line 8: a key is not text"),
        ("- question: q\n  answer: !include a.txt", "line 8: the tag `!include` is not known"),
        ("- &a {question: *a}", "line 7: an alias is inside the value that it names"),
        ("- {<<: text}", "line 7: `<<` merges mappings"),
        ("- just text", "line 7: invalid type: string \"just text\", expected an object; write a list"),
        (
            &format!("- question: {}{}", "[".repeat(200), "]".repeat(200)),
            "line 7: the value is nested over 100",
        ),
    ] {
        assert_refused("cases.yaml", format!("{first}{second}"), expected).await;
    }
    assert_refused("cases.yaml", "# Nothing yet\n", "there are no cases").await;
    assert_refused("cases.yaml", "question,answer\nq,a", "this is one text").await;
}

#[tokio::test]
async fn aliases_do_not_expand_without_limit() {
    let mut text = "l0: &l0 [ha]\n".to_owned();
    for level in 1..20 {
        text += &format!("l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 10].join(", "));
    }
    assert_refused("cases.yaml", text, "the aliases expand to over 128 MiB").await;
}

#[tokio::test]
async fn a_comment_does_not_cut_an_answer_short_without_a_word() {
    let reading =
        read::<Pair>("cases.yaml", "- question: q # why\n  answer: Call us about order #12\n").await.unwrap();
    assert_eq!(reading.values[0].answer, "Call us about order");
    super::assert_one(&reading.warnings, &["line 2", "`#12` is a comment"]);
}
