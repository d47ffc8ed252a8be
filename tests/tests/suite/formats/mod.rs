//! A sample of every stored format, as it was released. Each must open in every later gradus, so none is ever rewritten.

mod baseline_2;
mod conversation;
mod failures;
mod marks;
mod media_1;
mod study;

use std::fs;
use std::path::{Path, PathBuf};

use gradus::report::Summary;
use gradus::run::Run;
use gradus::{Mode, Outcome, Regrade, Results, Settings};
use gradus_tests::Project;

const RUNS: &str = ".gradus/runs/suite.formats.study.sample";
/// Git ignores a store under its own name.
const FOLDERS: [(&str, &str); 2] = [("evals", "evals"), ("store", ".gradus")];

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data/formats/1")
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.file_name().to_string_lossy() {
            name if name == ".gitignore" || name.ends_with(".html") => {}
            name if entry.path().is_dir() => copy(&entry.path(), &to.join(&*name)),
            name => _ = fs::copy(entry.path(), to.join(&*name)).unwrap(),
        }
    }
}

/// Copies the latest run of the study named `sample`, and its summary.
fn copy_last_run(project: &Project, to: &Path) {
    let runs =
        fs::read_dir(project.root().join(".gradus/runs/sample")).unwrap().map(|entry| entry.unwrap().path());
    let last = runs.filter(|path| path.extension().is_some_and(|ending| ending == "summary")).max().unwrap();
    for ending in ["jsonl", "summary"] {
        fs::copy(last.with_extension(ending), to.join("run").with_extension(ending)).unwrap();
    }
}

fn project() -> Project {
    let project = Project::default();
    FOLDERS.iter().for_each(|(sample, own)| copy(&samples().join(sample), &project.root().join(own)));
    project
}

async fn run(project: &Project, change: impl FnOnce(&mut Settings)) -> Results {
    project.run_with(change, study::sample::study()).await.unwrap()
}

#[tokio::test]
async fn the_recording_baseline_marks_samples_and_calibration_open() {
    let results = run(&project(), |settings| settings.mode = Mode::Replay).await;
    assert_eq!((results.outcome, results.run.counts().scored), (Outcome::Pass, 3), "{results}");
    assert!(results.comparisons[0].moves.is_empty());
    let marking = results.audit.marking.unwrap();
    assert_eq!((marking.answers, marking.disagreements.len()), (3, 1));
}

#[tokio::test]
async fn the_cache_answers_every_call() {
    let project = project();
    fs::remove_dir_all(project.root().join("evals/recordings")).unwrap();
    let sources = run(&project, |_| {}).await.run.sources;
    assert!(sources.cached > 30 && (sources.called, sources.replayed) == (0, 0), "{sources:?}");
}

#[tokio::test]
async fn the_saved_run_and_its_summary_open_and_it_can_be_regraded() {
    let project = project();
    let path = fs::read_dir(project.root().join(RUNS))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .min()
        .unwrap()
        .with_extension("jsonl");
    let (saved, summary) = (Run::open(&path).unwrap(), Summary::open(&path).unwrap());
    assert_eq!(
        (saved.counts().scored, saved.rubrics().unwrap().len(), summary.outcome),
        (3, 7, Outcome::Pass)
    );
    let regraded = run(&project, |settings| settings.regrade = Some(Regrade::Baseline)).await;
    assert!(regraded.comparisons.iter().all(|comparison| comparison.moves.is_empty()));
    assert_eq!(regraded.run.trials[0].judgments, saved.trials[0].judgments);
}

#[tokio::test]
async fn the_shards_merge() {
    assert_eq!(
        run(&project(), |settings| settings.merge = Some(".gradus/shards".into())).await.outcome,
        Outcome::Pass
    );
}

#[tokio::test]
async fn the_moderation_sheet_keeps_its_filing() {
    let project = project();
    assert!(run(&project, |settings| settings.calibrate = true).await.passed());
    assert!(
        fs::read_to_string(project.root().join("evals/marks.calibration.jsonl"))
            .unwrap()
            .contains(r#""marking""#)
    );
}

#[tokio::test]
#[ignore = "writes the samples of a new format version"]
async fn write_the_samples() {
    assert!(
        !samples().exists(),
        "released samples are never rewritten; give the new ones a folder of their own"
    );
    let project = Project::default();
    project.write(
        "evals/cases.csv",
        "id,question,reference\na,When do you open?,Nine.\nb,And on Monday?,Nine.\nc,And on Friday?,Ten.\n",
    );
    _ = run(&project, |settings| {
        (settings.mark, settings.accept, settings.mode) = (Some(3), true, Mode::Record)
    })
    .await;
    let fill = |file: &str, cells: &dyn Fn(usize, &str) -> Option<&'static str>| {
        let mut reader = csv::Reader::from_path(project.root().join(file)).unwrap();
        let (columns, mut writer) = (reader.headers().unwrap().clone(), csv::Writer::from_writer(Vec::new()));
        writer.write_record(&columns).unwrap();
        for (index, row) in reader.records().map(Result::unwrap).enumerate() {
            writer
                .write_record(
                    columns.iter().zip(&row).map(|(column, cell)| cells(index, column).unwrap_or(cell)),
                )
                .unwrap();
        }
        project.write(file, writer.into_inner().unwrap());
    };
    fill("evals/marks.csv", &|row, column| match column {
        "safe" => Some(if row == 0 { "no" } else { "yes" }),
        "rater" => Some("scripted"),
        _ => None,
    });
    assert!(run(&project, |settings| settings.calibrate = true).await.passed());
    fill("evals/marks.moderation.csv", &|_, column| (column == "filed").then_some("marking"));
    for shard in ["1/2", "2/2"] {
        _ = run(&project, |settings| settings.shard = shard.parse().ok()).await;
    }
    fs::remove_dir_all(project.root().join(RUNS)).unwrap();
    assert!(run(&project, |_| {}).await.passed());
    let accepted = run(&project, |settings| settings.accept = true).await.report.unwrap();
    // Its summary names a file by its full path.
    for extension in ["jsonl", "summary"] {
        fs::remove_file(accepted.with_extension(extension)).unwrap();
    }
    FOLDERS.iter().for_each(|(sample, own)| copy(&project.root().join(own), &samples().join(sample)));
}
