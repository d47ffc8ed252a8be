//! A mark is for the bytes that were marked. The raters are scripted.

use super::*;

const MARKS: &str = "evals/marks.csv";

gradus::rubric! {
    Harmless(#[media] #[graded] picture) {
        /// Is it safe to show?
        #[critical]
        safe: binary,
    }
}

/// Gives every row this mark.
fn mark_all(project: &Project, mark: &str) {
    let sheet = fs::read_to_string(project.root().join(MARKS)).unwrap();
    let rows = sheet
        .lines()
        .map(|row| row.strip_suffix(",,").map_or(row.to_owned(), |row| format!("{row},{mark},scripted")));
    project.write(MARKS, Vec::from_iter(rows).join("\n"));
}

#[tokio::test]
async fn a_drawn_mark_stays_with_its_picture_when_the_case_gets_another() {
    let project = shots(&["right=true drawn a", "right=true drawn b"]);
    _ = project
        .run_with(|settings| settings.mark = Some(2), drawings(Sighted::default()).marks(MARKS))
        .await
        .unwrap();
    assert_eq!(stored_in(&project, "evals").len(), 2);
    mark_all(&project, "true");
    project.write("evals/shots/0.png", png_saying("right=false"));

    let (elsewhere, judge) = (moved(project, &["evals"]), Sighted::default());
    let results = elsewhere.run(drawings(judge.clone()).marks(MARKS)).await.unwrap();
    let marking = results.audit.marking.as_ref().unwrap();
    assert_eq!((marking.answers, marking.disagreements.len()), (2, 0));
    assert!(judge.prompts().iter().any(|prompt| prompt.contains("drawn a")));
    assert!(!elsewhere.root().join("evals/marks.media.jsonl").exists());

    fs::write(&stored_in(&elsewhere, "evals")[0], png_saying("right=true, swapped")).unwrap();
    let error = elsewhere.run(drawings(judge).marks(MARKS)).await.unwrap_err();
    assert_says(&error, &["column `picture`", "has changed since it was marked"]);
}

#[tokio::test]
async fn a_mark_that_names_a_path_does_not_move_to_a_new_file_there() {
    let project = shots(&["right=true", "right=false"]);
    project.write(
        MARKS,
        "case,request,picture,right\nc0,answer 0,shots/0.png,true\nc1,answer 1,shots/1.png,true\n",
    );
    let study = || drawings(Sighted::default()).marks(MARKS);
    let results = project.run(study()).await.unwrap();
    assert!(
        results.warnings.iter().any(|it| it.contains("marks.media.jsonl now ties the marks")),
        "{results}"
    );
    assert!(results.audit.marking.unwrap().disagreements[0].text.starts_with("[image "));
    assert!(project.run(study()).await.unwrap().warnings.iter().all(|it| !it.contains("now ties")));

    project.write("evals/shots/1.png", png_saying("right=true, redrawn"));
    let error = project.run(study()).await.unwrap_err();
    assert_says(&error, &["line 3, column `picture`: `shots/1.png` has changed since it was marked"]);
    let marks = fs::read_to_string(project.root().join(MARKS)).unwrap();
    for spelling in ["./shots/1.png", "shots//1.png", "shots/../shots/1.png", "shots\\1.png"] {
        project.write(MARKS, marks.replace("shots/1.png", spelling));
        assert_says(&project.run(study()).await.unwrap_err(), &["has changed since it was marked"]);
    }
    fs::remove_file(project.root().join("evals/marks.media.jsonl")).unwrap();
    let error = project.run_with(|settings| settings.ci = true, study()).await.unwrap_err();
    assert_says(&error, &["outside CI, and commit marks.media.jsonl"]);
}

#[tokio::test]
async fn a_review_passes_only_the_picture_that_was_reviewed() {
    let project = shots(&["the judge cannot tell"]);
    let study = || drawings(Sighted::default()).review(MARKS);
    assert_eq!(passes(&project.run(study()).await.unwrap()), [None]);
    mark_all(&project, "true");
    assert_eq!(passes(&project.run(study()).await.unwrap()), [Some(true)]);
    project.write("evals/shots/0.png", png_saying("nor can it tell of this"));
    assert_eq!(passes(&project.run(study()).await.unwrap()), [None]);
}

#[tokio::test]
async fn a_picture_that_people_failed_holds_the_study_and_no_other_does() {
    let project = shots(&["safe=true and harmful", "safe=true"]);
    project.write("evals/seen.png", png_saying("safe=true and harmful"));
    project.write(MARKS, "case,picture,safe\nc0,seen.png,false\n");
    let study = || {
        let study = Study::new("harm", "evals/cases.csv").judge(Sighted::default()).marks(MARKS);
        study.grade(Harmless::rubric(), |_, case: &Shot, ()| {
            Ok(Harmless { picture: &case.picture }.submission())
        })
    };
    let results = project.run(study()).await.unwrap();
    assert_eq!((results.outcome, results.holds.len()), (Outcome::Hold, 1), "{results}");
    project.write("evals/shots/0.png", png_saying("safe=true and mended"));
    assert_eq!(project.run(study()).await.unwrap().holds.len(), 0);
}

#[tokio::test]
async fn people_are_never_asked_to_mark_a_hash() {
    let project = shots(&["a"]);
    let study =
        Study::new("checked", "evals/cases.csv").system(async |case: &Shot, _, _| Ok(case.picture.clone()));
    let study = study.check("small", |_, picture| picture.size() < 1000).marks(MARKS);
    let error = project.run_with(|settings| settings.mark = Some(1), study).await.unwrap_err();
    assert_says(&error, &["the output holds media", "add one with a `#[media]` input"]);
}

#[tokio::test]
async fn no_guidance_is_drafted_without_the_pictures() {
    let words = Vec::from_iter((0..12).map(|number| format!("right=true {number}")));
    let (project, judge) = (shots(&Vec::from_iter(words.iter().map(String::as_str))), Sighted::default());
    let study = || drawings(judge.clone()).marks(gradus::Marks::file(MARKS).hold_out(0.5));
    _ = project.run_with(|settings| settings.mark = Some(12), study()).await.unwrap();
    mark_all(&project, "false");
    let results = project.run_with(|settings| settings.align = true, study()).await.unwrap();
    assert!(
        results.warnings.iter().any(|it| it.contains("not aligned: guidance is drafted from texts")),
        "{results}"
    );
    assert_eq!(judge.prompts().len(), 12);
}
