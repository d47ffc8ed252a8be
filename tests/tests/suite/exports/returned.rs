//! Files of marks that come back beside the marks file.

use gradus_tests::{Project, rows};

use super::{RIGHT, WRONG, study};

#[tokio::test]
async fn returned_marks_join_those_in_the_file_and_never_replace_one() {
    let project = Project::default();
    let study = || study(rows(2, |_| (WRONG, RIGHT))).marks("evals/marks.csv");
    let _ = project.run_with(|settings| settings.mark = Some(2), study()).await.unwrap();
    let blank = std::fs::read_to_string(project.root().join("evals/marks.csv")).unwrap();
    let marked = |cells: &str| blank.replace(",,,\n", &format!(",{cells}\n"));
    project.write("evals/marks.csv", marked("Right,yes,Ada"));
    for name in ["marks.from-bo.1.csv", "marks.from-bo.1 (1).csv"] {
        project.write(&format!("evals/{name}"), marked("Wrong,yes,Bo"));
    }
    project.write("evals/other.from-cy.1.csv", marked("Wrong,yes,Cy"));
    let marking = project.run(study()).await.unwrap().audit.marking.unwrap();
    assert_eq!((marking.answers, marking.disagreements.len()), (4, 4));
    assert_eq!(marking.raters, ["Ada", "Bo"]);

    project.write("evals/marks.from-ada.1.csv", marked("Partial,yes,Ada"));
    let error = project.run(study()).await.unwrap_err().to_string();
    assert!(
        error.contains("marks.from-ada.1.csv: line 2, column `quality`") && error.contains("older file"),
        "{error}"
    );
}
