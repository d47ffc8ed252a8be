//! A run whose texts do not all stay in memory.

use gradus::run::Run;
use gradus::{Gradable, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::rubrics::Check;

#[tokio::test]
async fn every_text_is_still_there_in_the_results_and_in_the_saved_run() {
    let answer = |index: usize| format!("pass={} {}", index != 29, format!("{index}é\"").repeat(40_000));
    let study = Study::new("tests.large", rows(30, |_| ("", "")))
        .system(async move |case: &Row, _, _| Ok(answer(case.index)))
        .judge(obedient())
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()));
    let project = Project::default();
    let results = project.run(study).await.unwrap();
    for (index, trial) in results.run.trials.iter().enumerate() {
        assert!(results.run.graded_texts(trial).eq([answer(index)]));
        assert!(serde_json::from_str::<String>(trial.output.as_ref().unwrap()).unwrap() == answer(index));
    }
    assert!(results.to_string().contains("text: pass=false 29é"));
    let saved = Run::open(results.report.unwrap().with_extension("jsonl")).unwrap();
    let texts = |run: &Run| {
        run.trials.iter().map(|trial| (trial.output.clone(), trial.judgments.clone())).collect::<Vec<_>>()
    };
    assert!(texts(&saved) == texts(&results.run));
}

#[derive(serde::Deserialize)]
struct Numbered {
    id: usize,
    answer: String,
}

#[tokio::test]
async fn a_large_file_is_read_as_a_small_one_is() {
    let answer = |id: usize| format!("\"{id}\"; é,\r\n{}", "x".repeat(4000));
    let study = |file: &str| {
        Study::new("tests.file", file)
            .check("right", move |case: &Numbered, ()| case.answer == answer(case.id))
    };
    let csv: String =
        (0..400).map(|id| format!("{id};\"{}\"\r\n", answer(id).replace('"', "\"\""))).collect();
    let lines: String =
        (0..400).map(|id| format!("{}\r\n", serde_json::json!({"id": id, "answer": answer(id)}))).collect();
    let project = Project::default();
    for (file, text, line) in [
        ("a.csv", format!("\u{feff}id;answer\r\n{csv}"), 802),
        ("b.csv", format!("Title\nid;answer\n{csv}"), 803),
        ("c.jsonl", lines, 401),
    ] {
        project.write(file, &text);
        let results = project.run(study(file)).await.unwrap();
        assert!(results.passed() && results.run.cases.len() == 400, "{file}");
        project.write(file, text + "1;2;3");
        let error = project.run(study(file)).await.unwrap_err().to_string();
        assert!(error.contains(&format!("line {line}")), "{error}");
    }
}

#[derive(serde::Deserialize)]
struct Weighed {
    id: usize,
    weight: f64,
    answer: String,
}

#[tokio::test]
async fn the_cases_of_a_huge_file_come_back_from_the_disk_as_they_were_read() {
    let answer = |id: usize| format!("\"{id}\"; é\r\n{}", "x".repeat(900_000));
    let weight = |id: usize| if id == 19 { 0.5 } else { 1.25 };
    let study = |file: &str| {
        Study::new("tests.huge", file)
            .repeats(2)
            .tags(|case: &Weighed| vec![case.id.to_string()])
            .system(async |case, _, _| Ok(case.id))
            .check("right", move |case, id| case.answer == answer(*id) && case.weight == weight(*id))
    };
    // Only the last row shows that the commas before it are decimal marks.
    let row = |id| {
        format!("{id}\t{}\t\"{}\"\n", if id == 19 { "0,5" } else { "1,250" }, answer(id).replace('"', "\"\""))
    };
    let line =
        |id| format!("{}\n", serde_json::json!({"id": id, "weight": weight(id), "answer": answer(id)}));
    let project = Project::default();
    for (file, text, fault) in [
        ("a.tsv", format!("id\tweight\tanswer\n{}", (0..20).map(row).collect::<String>()), "20\theavy\ta"),
        ("b.jsonl", (0..20).map(line).collect(), r#"{"id": 20, "weight": "heavy", "answer": "a"}"#),
    ] {
        project.write(file, &text);
        let results = project.run(study(file)).await.unwrap();
        assert!(results.passed() && results.run.trials.len() == 40, "{file}");
        assert!(
            results
                .run
                .cases
                .iter()
                .enumerate()
                .all(|(id, case)| case.id == id.to_string() && case.tags == [&*case.id])
        );
        project.write(file, text + fault);
        let error = project.run(study(file)).await.unwrap_err().to_string();
        assert!(error.contains("`weight`: cannot read"), "{error}");
    }
}
