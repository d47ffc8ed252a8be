//! A summary that the first release saved renders in every format.

use std::path::{Path, PathBuf};

use gradus::report::{Format, Summary, export};
use gradus::run::Run;
use serde_json::Value;

fn saved() -> PathBuf {
    let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/formats/1/store/runs");
    runs.join("suite.formats.study.sample/01798230107088295.jsonl")
}

fn exported(format: Format) -> String {
    let mut out = Vec::new();
    export(format, &Summary::open(saved()).unwrap(), &Run::open(saved()).unwrap(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn its_json_has_every_saved_field_unchanged() {
    let file = std::fs::read_to_string(saved().with_extension("summary")).unwrap();
    let stored: Value = serde_json::from_str(file.lines().nth(1).unwrap()).unwrap();
    let json: Value = serde_json::from_str(&exported(Format::Json)).unwrap();
    for (name, value) in stored.as_object().unwrap() {
        assert_eq!(&json[name], value, "{name}");
    }
}

#[test]
fn its_page_markdown_and_junit_have_its_outcome_claims_and_marks() {
    let everywhere = [
        "PASS: 2 of 2 claims shown.",
        "observed(agreement(safe)",
        "0.667, on 3 cases",
        "Since the baseline",
        "0 grades moved, 0 of them down; 0 flipped between pass and fail",
        "position bias +0.000 towards the text shown first",
        "1 rater (scripted)",
        "0.67 [0.13, 0.99]",
        "judges its own answers",
        "39 replayed from the recording",
    ];
    for format in [Format::Html, Format::Markdown, Format::Junit] {
        let text = exported(format);
        for part in everywhere {
            assert!(text.contains(part), "{format:?} lacks `{part}`");
        }
    }
    assert!(exported(Format::Html).contains("safe marked <b>false</b>, judged <b>true</b>"));
}
