//! A study split by case, and joined again.

use std::path::PathBuf;

use gradus::{Error, ErrorKind, Gradable, Outcome, Results, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::rubrics::{Support, support};

fn study(cases: usize) -> Study<Row, String> {
    let grades = |index: usize, by: usize| {
        format!("correctness={} clarity={} safe=true", 1 + index * by % 3, index % 11)
    };
    Study::new(
        "tests.sharded",
        rows(cases, |index| {
            (grades(index, 1), if index == 4 { "unread".to_owned() } else { grades(index / 2, 2) })
        }),
    )
    .factor("prompt", ["Old", "New"])
    .repeats(2)
    .cluster(|case: &Row| (case.index / 2).to_string())
    .system(async |case, config, _| {
        Ok(if config.level("prompt") == Some("Old") { &case.old } else { &case.new }.clone())
    })
    .judge(obedient())
    .grade(Support::rubric(), |_, _, output| Ok(support(output).submission()))
    .ship("prompt == Old")
    .require("change(mean(clarity), prompt: Old -> New) >= -5")
    .require("share(correctness) >= 0.3")
}

async fn shard(project: &Project, which: &str, study: Study<Row, String>) -> PathBuf {
    let results =
        project.run_with(|settings| settings.shard = Some(which.parse().unwrap()), study).await.unwrap();
    assert!(results.outcome == Outcome::Shard && !results.passed() && results.claims.is_empty());
    project.root().join(format!(".gradus/shards/tests.sharded.{}.shard.jsonl", which.replace('/', "-of-")))
}

async fn merged(project: &Project, study: Study<Row, String>) -> Result<Results, Error> {
    project.run_with(|settings| settings.merge = Some(".gradus/shards".into()), study).await
}

/// The report without the path of its file, and without the warning that the folder is no repository.
fn report(mut results: Results) -> String {
    results.report = None;
    results.warnings.retain(|warning| !warning.starts_with("Git could not tell"));
    results.to_string()
}

#[tokio::test]
async fn merged_shards_give_the_unsharded_result() {
    for (cases, count) in [(31, 4), (3, 5), (8, 1)] {
        let project = Project::default();
        let audited = || study(cases).stability(2);
        let whole = project.run(audited()).await.unwrap();
        for number in (1..=count).rev() {
            shard(&project, &format!("{number}/{count}"), audited()).await;
        }
        let merged = merged(&project, audited()).await.unwrap();
        let grades = |results: &Results| {
            results
                .run
                .trials
                .iter()
                .map(|trial| (results.run.label(trial), trial.judgments.clone()))
                .collect::<Vec<_>>()
        };
        assert_eq!((&merged.run.cases, grades(&merged)), (&whole.run.cases, grades(&whole)));
        assert_eq!(report(merged), report(whole));
    }
}

#[tokio::test]
async fn a_missing_repeated_or_mismatched_shard_is_refused() {
    let project = Project::default();
    let refusal = async |expected: &str| {
        let error = merged(&project, study(9)).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Shards && error.to_string().contains(expected), "{error}");
    };
    refusal("there is no shard").await;
    let first = shard(&project, "1/3", study(9)).await;
    shard(&project, "3/3", study(9)).await;
    refusal("lacks 1 of its 3 shards (`2/3`)").await;
    let mismatches = [
        (study(10), "the cases"),
        (study(9).repeats(1), "the factors or repeats"),
        (study(9).confidence(0.6), "what the study requires"),
        (study(9).judge(gradus::Judge::new(obedient()).unwrap().seed(1)), "the judge"),
    ];
    for (other, what) in mismatches {
        shard(&project, "2/3", other).await;
        refusal(&format!("differ in {what}")).await;
    }
    shard(&project, "2/3", study(9)).await;
    assert!(merged(&project, study(9)).await.is_ok());
    let changed = merged(&project, study(9).require("share(safe) >= 0.99")).await.unwrap_err();
    assert!(changed.to_string().contains("have changed since these shards"), "{changed}");

    let copy = project.write(".gradus/shards/other job/copy.shard.jsonl", std::fs::read(&first).unwrap());
    refusal("shard 1/3 is given twice").await;
    std::fs::remove_file(copy).unwrap();
    shard(&project, "1/2", study(9)).await;
    refusal("differ in the number of shards").await;
}

#[tokio::test]
async fn shards_of_other_code_are_refused() {
    let project = Project::default();
    let git = |arguments: &[&str]| {
        let identity =
            ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        assert!(
            std::process::Command::new("git")
                .current_dir(project.root())
                .args(identity)
                .args(arguments)
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    git(&["init"]);
    git(&["commit", "--allow-empty", "-m", "one"]);
    shard(&project, "1/1", study(4)).await;
    assert_eq!(merged(&project, study(4)).await.unwrap().run.commit.map(|commit| commit.len()), Some(40));
    git(&["commit", "--allow-empty", "-m", "two"]);
    let error = merged(&project, study(4)).await.unwrap_err();
    assert!(error.to_string().contains("this shard ran at commit"), "{error}");

    let refusal = async |expected: &str| {
        let error = merged(&project, study(4)).await.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    };
    project.write("prompt.txt", "old");
    git(&["add", "prompt.txt"]);
    git(&["commit", "-m", "three"]);
    shard(&project, "1/1", study(4)).await;
    project.write("prompt.txt", "new");
    refusal("the changes that are not committed have changed").await;
    shard(&project, "1/1", study(4)).await;
    project.write("untracked.txt", "a download");
    assert!(merged(&project, study(4)).await.is_ok());

    std::fs::rename(project.root().join(".git"), project.root().join("away")).unwrap();
    refusal("Git cannot tell which is checked out").await;
    shard(&project, "1/1", study(4)).await;
    assert!(merged(&project, study(4)).await.unwrap().to_string().contains("Git could not tell the commit"));
    std::fs::rename(project.root().join("away"), project.root().join(".git")).unwrap();
    refusal("does not know its commit").await;
}

#[tokio::test]
async fn shards_of_other_answers_are_refused() {
    let project = Project::default();
    let submitted = |answers: &str| {
        project.write("answers.csv", format!("id,answer\n{answers}"));
        Study::new("tests.sharded", rows(2, |_| ("", "")))
            .answers("answers.csv")
            .check("right", |_, answer: &String| answer == "right")
    };
    shard(&project, "1/2", submitted("c0,right\nc1,wrong")).await;
    shard(&project, "2/2", submitted("c0,wrong\nc1,right")).await;
    let error = merged(&project, submitted("c0,right\nc1,right")).await.unwrap_err().to_string();
    assert!(error.contains("differ in the submitted answers"), "{error}");
    for which in ["1/2", "2/2"] {
        shard(&project, which, submitted("c0,right\nc1,right")).await;
    }
    assert!(merged(&project, submitted("c0,right\nc1,right")).await.unwrap().passed());
    let error = merged(&project, submitted("c0,right\nc1,wrong")).await.unwrap_err().to_string();
    assert!(error.contains("have changed since these shards"), "{error}");
}

#[tokio::test]
async fn shards_whose_systems_called_other_models_are_refused() {
    let project = Project::default();
    let calling = |models: &'static [&'static str]| {
        let system = async move |_: &Row, _: &_, trial: &gradus::Trial| {
            for name in models {
                trial.model(gradus::model::from_fn(*name, async |_| Ok("scripted")))?.ask("?").await?;
            }
            Ok(String::new())
        };
        Study::new("tests.sharded", rows(2, |_| ("", ""))).system(system).check("right", |_, _| true)
    };
    shard(&project, "1/2", calling(&["small"])).await;
    shard(&project, "2/2", calling(&["large"])).await;
    let error = merged(&project, calling(&[])).await.unwrap_err().to_string();
    assert!(error.contains("the system called `small` in this shard, and `large` in"), "{error}");
    shard(&project, "2/2", calling(&["small", "fallback"])).await;
    assert!(merged(&project, calling(&[])).await.unwrap().passed());
}

#[tokio::test]
async fn a_copy_cannot_stand_for_another_shard() {
    let project = Project::default();
    let first = std::fs::read_to_string(shard(&project, "1/2", study(4)).await).unwrap();
    project.write(".gradus/shards/second.shard.jsonl", first.replace(r#""number":1"#, r#""number":2"#));
    let error = merged(&project, study(4)).await.unwrap_err().to_string();
    assert!(error.contains("two shards hold the case `c0`"), "{error}");
}

#[tokio::test]
async fn a_critical_failure_holds_its_own_shard() {
    let study = Study::new("tests.unsafe", rows(2, |_| ("", "correctness=3 clarity=9 safe=false")))
        .judge(obedient())
        .grade(Support::rubric(), |_, case: &Row, ()| Ok(support(&case.new).submission()));
    let results = Project::default()
        .run_with(|settings| settings.shard = Some("2/2".parse().unwrap()), study)
        .await
        .unwrap();
    assert_eq!(results.outcome, Outcome::Hold);
}

#[tokio::test]
async fn a_shard_that_could_not_start_leaves_no_older_one_to_merge() {
    let project = Project::default();
    let older = shard(&project, "1/1", study(4)).await;
    assert!(older.exists());
    let broken = project.run_with(|settings| settings.shard = "1/1".parse().ok(), study(4).repeats(0)).await;
    assert!(broken.is_err());
    assert_eq!(merged(&project, study(4)).await.unwrap_err().kind(), ErrorKind::Shards);
}
