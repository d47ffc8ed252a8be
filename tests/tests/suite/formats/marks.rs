//! The samples of what is kept beside marks: a stratified sample, the uses of held-out marks, guidance, and a run
//! whose summary compares judges.

use gradus::gate::ClaimOutcome;
use gradus::model::{Model, Request, from_fn};
use gradus::report::Format;
use gradus::rubric::{Criterion, Input};
use gradus::{Judge, Marks, Rubric, Scale, Study};
use gradus_tests::{Row, rows, tagged, verdict};

use super::*;

fn rubric(guidance: Option<String>) -> Rubric {
    let rubric = Rubric::builder("Fact").input("question").input(Input::new("answer").graded());
    let rubric = rubric.criterion(Criterion::new("right", "Is it right?", Scale::Binary));
    guidance.into_iter().fold(rubric, |rubric, text| rubric.guidance(text)).build().unwrap()
}

/// A scripted judge that passes every answer, until its prompt has an example.
fn judge(name: &str) -> impl Model + use<> {
    from_fn(name.to_owned(), async |request: Request| {
        let prompt = &request.messages[0].text;
        Ok(verdict(&format!("right={}", tagged(prompt, "answer") == "good" || !prompt.contains("<example_"))))
    })
}

/// It must stay as it is, since the hashes of its answers are in the samples.
fn study(guidance: Option<String>) -> Study<Row> {
    let cases = rows(40, |index| ("", if index % 2 == 0 { "good" } else { "bad" }));
    Study::new("sample", cases).grade(&rubric(guidance), |rubric, case, ()| {
        rubric.submit([("question", case.id.as_str()), ("answer", case.new.as_str())])
    })
}

fn corrected() -> Study<Row> {
    study(None).judge(judge("a")).marks("evals/strata.csv").require("corrected(share(right)) >= 0.2")
}

fn held_out(guidance: Option<String>, rival: &str) -> Study<Row> {
    let study = study(guidance).named_judge("Own", judge("a")).named_judge("Rival", judge(rival));
    study.marks(Marks::file("evals/marks.csv").hold_out(0.5)).require("kappa(right) >= 0.5")
}

fn samples() -> PathBuf {
    super::samples().with_file_name("marks-1")
}

fn project() -> Project {
    let project = Project::default();
    copy(&samples().join("evals"), &project.root().join("evals"));
    project
}

#[tokio::test]
async fn the_stratified_sample_opens() {
    let results = project().run(corrected()).await.unwrap();
    assert_eq!(results.claims[0].outcome, ClaimOutcome::Shown, "{results}");
    assert!(results.to_string().contains("corrected by 20 marked at random within"), "{results}");
}

#[tokio::test]
async fn the_guidance_gives_the_judge_that_was_scored_and_the_uses_are_counted() {
    let guidance = fs::read_to_string(samples().join("evals/fact.guidance.md")).unwrap();
    let results = project().run(held_out(Some(guidance.clone()), "c")).await.unwrap();
    assert!(results.passed(), "{results}");
    // `a` with and without the guidance, `b` and now `c`.
    assert_eq!(results.audit.marking.unwrap().held_out.unwrap().judges, 4);
    let fingerprint = Judge::new(judge("a")).unwrap().fingerprint([&rubric(Some(guidance))]).to_string();
    let uses = fs::read_dir(samples().join("evals/marks.uses")).unwrap();
    assert!(
        uses.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
            .any(|it| it.contains(&fingerprint))
    );
}

#[test]
fn the_run_with_rivals_and_an_alignment_opens() {
    let path = samples().join("run.jsonl");
    let mut page = Vec::new();
    gradus::report::export(
        Format::Html,
        &Summary::open(&path).unwrap(),
        &Run::open(&path).unwrap(),
        &mut page,
    )
    .unwrap();
    let page = String::from_utf8(page).unwrap();
    assert!(
        ["The judges compared", "Alignment of Fact", "The raters"].iter().all(|part| page.contains(part))
    );
}

#[tokio::test]
#[ignore = "writes the samples"]
async fn write_these_samples() {
    assert!(!samples().exists(), "released samples are never rewritten");
    let project = Project::default();
    for (file, size, study) in
        [("evals/strata.csv", 20, corrected()), ("evals/marks.csv", 40, held_out(None, "b"))]
    {
        _ = project.run_with(|settings| settings.mark = Some(size), study).await.unwrap();
        let sheet = fs::read_to_string(project.root().join(file)).unwrap();
        project.write(file, sheet.replace("good,,", "good,yes,script").replace("bad,,", "bad,no,script"));
    }
    let results = project.run_with(|settings| settings.align = true, held_out(None, "b")).await.unwrap();
    assert!(results.audit.alignments[0].file.is_some(), "{results}");
    copy(&project.root().join("evals"), &samples().join("evals"));
    copy_last_run(&project, &samples());
}
