//! `gradus doctor` and `gradus cache`.

use gradus::Mode;
use gradus_tests::{Project, Reply, Server, verdict};

use super::saved::{BASELINE, bot};
use super::{answer, command, find, finish, gradus};
use crate::claims::YES;

const CACHE: &str = ".gradus/calls.sqlite";
const RECORDING: &str = "evals/recordings/bot.jsonl";

fn fresh() -> Project {
    let project = Project::default();
    project.write("Cargo.toml", "[package]\nname = \"app\"\n[dev-dependencies]\ngradus = \"0.1\"\n");
    project
}

/// With two cached calls, a recording and a baseline.
async fn used() -> Project {
    let (project, server) = (fresh(), Server::replying([Reply::chat(verdict(YES))]));
    let change = |settings: &mut gradus::Settings| (settings.mode, settings.accept) = (Mode::Record, true);
    _ = project.run_with(change, bot(&["another"]).judge(server.client())).await.unwrap();
    project
}

#[test]
fn a_fresh_crate_is_fine_and_is_left_as_it_was() {
    let project = fresh();
    gradus(project.root(), "doctor").says(0, &["depends on gradus", "the mode is auto", "Found 0 problems"]);
    gradus(project.root(), "cache").says(0, &["There is no cache"]);
    assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 1);
}

#[test]
fn keys_are_never_shown_and_a_model_is_called_only_on_request() {
    const KEY: &str = "sk-0123456789abcdef";
    let (project, server) =
        (fresh(), Server::replying([Reply::chat("ready"), Reply::error(401, "invalid_api_key", KEY)]));
    let doctor = |line: &str| {
        let url = format!("{}?key={KEY}", server.url());
        let variables = [("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", &url), ("GRADUS_TEST_KEY", KEY)];
        let ran = finish(command(project.root(), line).envs(variables));
        assert!(!ran.out.contains(KEY) && !ran.err.contains(KEY), "{}", ran.out);
        ran
    };
    doctor("doctor").says(0, &["OPENAI_API_KEY is set, and calls go to http://127.0.0.1:"]);
    assert!(server.requests().is_empty());
    doctor("doctor --call openai:mock").says(0, &["openai:mock answered in"]);
    let refused = doctor("doctor --call openai:mock --json").json(2);
    assert_eq!(find(&refused["findings"], "status", "problem")["area"], "call");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_bad_setting_is_a_problem() {
    let project = fresh();
    for (variables, part) in [
        (&[("GRADUS_MODE", "reply")][..], "did you mean `replay`?"),
        (&[("GRADUS_ACCEPT", "1"), ("CI", "1")], "refused in CI"),
        (&[("GRADUS_MOED", "live")], "did you mean `GRADUS_MODE`?"),
        (&[("VLLM_BASE_URL", "nowhere")], "VLLM_BASE_URL"),
    ] {
        let json = finish(command(project.root(), "doctor --json").envs(variables.iter().copied())).json(2);
        assert!(find(&json["findings"], "status", "problem")["detail"].to_string().contains(part), "{json}");
    }
}

#[tokio::test]
async fn each_damaged_file_is_a_problem() {
    let project = used().await;
    project.write("gradus.toml", "concurrency = 2\n");
    gradus(project.root(), "doctor")
        .says(0, &["2 calls", &format!("{RECORDING} is sound"), &format!("{BASELINE} is sound")]);
    for (file, area) in
        [(CACHE, "cache"), (RECORDING, "recordings"), (BASELINE, "baselines"), ("gradus.toml", "settings")]
    {
        let kept = std::fs::read(project.root().join(file)).unwrap();
        project.write(file, "<<<<<<< HEAD\n".repeat(50));
        let json = gradus(project.root(), "doctor --json").json(2);
        assert_eq!(find(&json["findings"], "status", "problem")["area"], area);
        project.write(file, kept);
    }
}

#[tokio::test]
async fn the_cache_is_cleared_only_when_that_is_confirmed() {
    let project = used().await;
    gradus(project.root(), "cache clear").says(2, &["forgets 2 calls", "--yes"]);
    assert_eq!(answer(project.root(), "cache check")["calls"], 2);
    assert_eq!(answer(project.root(), "cache clear --yes")["calls"], 0);
    assert!(project.root().join(RECORDING).exists() && answer(project.root(), "runs")["runs"][0].is_object());
    project.write(CACHE, "no database".repeat(50));
    gradus(project.root(), "cache check").says(2, &["damaged"]);
    assert_eq!(answer(project.root(), "cache clear --yes")["bytes"], 0);
}
