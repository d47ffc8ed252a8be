//! Users' and models' text stays text, in every form.

use gradus::report::Format;
use gradus::{Results, Study};
use gradus_tests::{MARKUP, Project, Row, obedient, rows};

use super::{RIGHT, WRONG, exported, rubric, skimming, study};

/// Markup in a case's id, an answer, the system's error and a warning.
pub(crate) async fn marked_up(project: &Project) -> Results {
    let mut cases =
        rows(2, |index| (RIGHT.to_owned(), [format!("{MARKUP} {WRONG}"), MARKUP.to_owned()][index].clone()));
    cases
        .iter_mut()
        .for_each(|case| case.id = format!("{}{}", MARKUP.replace(char::is_control, " "), case.index));
    let study: Study<Row, String> = Study::new("bot", cases)
        .factor("prompt", ["Old", "New"])
        .judge(skimming())
        .system(async |case, config, _| match config.level("prompt") {
            Some("Old") => Ok(case.old.clone()),
            _ if case.new == MARKUP => Err(MARKUP.into()),
            _ => Ok(case.new.clone()),
        })
        .grade(&rubric(), |rubric, _, output| rubric.submit([("question", MARKUP), ("answer", output)]))
        .require("change(share(quality >= Partial), prompt: Old -> New) >= 0");
    let mut results = project.run(study).await.unwrap();
    results.warnings.push(MARKUP.to_owned());
    results
}

#[tokio::test]
async fn nothing_printed_can_move_the_cursor_or_turn_the_line() {
    let results = marked_up(&Project::default()).await;
    let formats = [Format::Html, Format::Json, Format::Csv, Format::Junit, Format::Markdown];
    for text in formats.map(|format| exported(&results, format)).into_iter().chain([results.to_string()]) {
        assert!(text.contains("planted") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
    }
}

#[tokio::test]
async fn html_and_xml_gain_no_element_and_json_loses_no_character() {
    let results = marked_up(&Project::default()).await;
    let html = exported(&results, Format::Html);
    assert_eq!(["<script", "</script", "<img", "<!--"].map(|tag| html.matches(tag).count()), [2, 2, 0, 0]);

    let xml = exported(&results, Format::Junit);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let known = ["testsuites", "testsuite", "testcase", "failure", "system-out"];
    assert!(
        document
            .descendants()
            .filter(|node| node.is_element())
            .all(|node| known.contains(&node.tag_name().name()))
    );
    assert!(document.descendants().filter_map(|node| node.text()).any(|text| text.contains("\"'&amp; ]]>")));

    let json: serde_json::Value = serde_json::from_str(&exported(&results, Format::Json)).unwrap();
    assert_eq!(json["trials"][1]["output"], format!("{MARKUP} {WRONG}"));
    assert_eq!(json["trials"][3]["failure"]["message"], MARKUP);
}

#[tokio::test]
async fn no_cell_is_a_formula() {
    let text = exported(&marked_up(&Project::default()).await, Format::Csv);
    let records: Vec<_> =
        csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 8);
    assert!(records.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    assert!(records[7][0].starts_with("'=1+1") && records[7][12].contains("\n# heading | cell"));
}

/// What is left of a line without its code spans. One closes at the next run of exactly as many backticks.
fn outside_code(line: &str) -> String {
    let characters: Vec<char> = line.chars().collect();
    let (mut left, mut open) = (String::new(), None);
    for run in characters.chunk_by(|one, other| (*one == '`') == (*other == '`')) {
        match (run[0], open) {
            ('`', None) => open = Some(run.len()),
            ('`', Some(length)) if length == run.len() => open = None,
            (_, None) => left.extend(run),
            _ => {}
        }
    }
    assert_eq!(open, None, "{line}");
    left
}

#[tokio::test]
async fn markdown_has_no_link_mention_or_tag_but_ours() {
    let mut results = marked_up(&Project::default()).await;
    let odd = [
        "`a``b` `*c*`",
        "` www.x.invalid",
        "1. :tada: #12 $x$ ~~a~~ _b_ \\`<b>`",
        "``",
        "- > x",
        "(www.a.b),",
    ];
    results.warnings.extend(odd.map(String::from));
    let text = exported(&results, Format::Markdown);
    let (head, report) =
        text.split_once("<details><summary>The whole report</summary>\n\n````text\n").unwrap();
    assert!(head.contains("planted") && report.ends_with("\n````\n\n</details>\n\n"));
    assert_eq!(report.matches("````").count(), 1);
    for line in head.lines().map(outside_code) {
        let line = line.trim_start_matches(['#', ' ', '-']).replace("**", "");
        assert!(!line.contains(['<', '>', '[', '@', '#', '*', '_', '~', '$', '&', '\\', '|']), "{line}");
        assert!(!line.contains("www.") && !line.contains(":tada"), "{line}");
    }
}

#[tokio::test]
async fn markdown_fits_in_a_comment() {
    let mut results = Project::default().run(study(rows(2, |_| (RIGHT, WRONG)))).await.unwrap();
    results.warnings = vec!["long ".repeat(1000); 50];
    let text = exported(&results, Format::Markdown);
    assert!(text.len() < 65_536 && text.contains("FAIL") && text.ends_with("\n```\n\n</details>\n\n"));
}

#[tokio::test]
async fn a_study_name_cannot_lead_out_of_the_runs_folder() {
    for name in ["../outside", "..", "a/b", "a\\b", "<b>\u{1b}"] {
        let study = Study::new(name, rows(1, |_| (RIGHT, RIGHT)))
            .judge(obedient())
            .grade(&rubric(), |rubric, case, _| rubric.submit([("question", "?"), ("answer", &case.new)]));
        let project = Project::default();
        assert!(project.run(study).await.is_err(), "{name}");
        assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 0, "{name}");
    }
}
