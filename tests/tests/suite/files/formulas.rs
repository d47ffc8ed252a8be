//! A model's text never reaches a spreadsheet as a formula.

use gradus::report::Format;
use gradus::{Gradable, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::rubrics::Check;

const FORMULAS: [&str; 10] =
    ["=1+1", " =1+1", "\n+1+1", "\u{a0}-1+1", "\u{3000}@A1", "\u{200b}=1", "＝1+1", "＋1", " ＠A1", "' =1"];

fn study() -> Study<Row> {
    Study::new("tests.formulas", rows(FORMULAS.len(), |index| ("", FORMULAS[index])))
        .tags(|case: &Row| vec![case.new.clone()])
        .judge(obedient())
        .grade(Check::rubric(), |_, case: &Row, ()| Ok(Check { answer: &case.new }.submission()))
        .marks("marks.csv")
}

#[track_caller]
fn assert_guarded(table: &[u8], column: usize) {
    let mut cells: Vec<String> =
        csv::Reader::from_reader(table).records().map(|row| row.unwrap()[column].to_owned()).collect();
    let mut expected = FORMULAS.map(|formula| format!("'{formula}"));
    cells.sort();
    expected.sort();
    assert_eq!(cells, expected);
}

#[tokio::test]
async fn every_spelling_is_guarded_in_the_export_and_in_a_sheet_that_reads_back() {
    let project = Project::default();
    let results = project.run_with(|settings| settings.mark = Some(FORMULAS.len()), study()).await.unwrap();
    let mut export = Vec::new();
    results.export(Format::Csv, &mut export).unwrap();
    assert_guarded(&export, 2);
    let sheet = std::fs::read_to_string(project.root().join("marks.csv")).unwrap();
    assert_guarded(sheet.as_bytes(), 1);

    // A row whose text is not what was drawn is refused. The second sheet is as gradus 0.1 wrote it.
    let older = sheet.replace("' =1+1", " =1+1").replace("'＝", "＝").replace("'' =1", "' =1");
    for sheet in [sheet, older] {
        project.write("marks.csv", sheet);
        let warnings = project.run(study()).await.unwrap().warnings;
        assert!(
            warnings.iter().any(|warning| warning.contains("10 drawn answers have no mark")),
            "{warnings:?}"
        );
    }
}
