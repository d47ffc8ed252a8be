//! Studies under faults of the server, the process and the disk. Every reply is scripted.

#[cfg(unix)]
mod disk;
#[cfg(target_os = "linux")]
mod exited;
#[cfg(unix)]
mod killed;
mod mixed;
mod shared;

use std::io::Read;
use std::process::{Command, Stdio};
use std::{env, io};

use gradus::model::Client;
use gradus::{Gradable, Judgment, Mode, Results, Settings, Study};
use gradus_tests::{Project, Received, Reply, Row, Server, rows, tagged, verdict};

use crate::rubrics::Stars;

const CASES: usize = 30;
/// One for the system and one for the judge in each case.
const CALLS: usize = 2 * CASES;
const AT_ONCE: usize = 4;
const RECORDING: &str = "evals/recordings/faulty.jsonl";

/// Grades as the answer spells out, and answers any other prompt with itself.
fn answer(request: &Received) -> Reply {
    let prompt = request.prompt();
    match tagged(&prompt, "answer") {
        "" => Reply::chat(&prompt),
        grades => Reply::chat(verdict(grades)),
    }
}

fn cases(count: usize) -> Vec<Row> {
    rows(count, |index| (String::new(), format!("{index} stars={}", 1 + index * 7 % 10)))
}

fn study(client: Client) -> Study<Row, String> {
    Study::new("faulty", cases(CASES))
        .judge(client.clone())
        .system(async move |case, _, trial| Ok(trial.model(&client)?.ask(&case.new).await?))
        .grade(Stars::rubric(), |_, _, output| Ok(Stars { answer: output }.submission()))
        .require("mean(stars) >= 4")
        .concurrency(AT_ONCE)
}

type OutputAndJudgments = (Option<String>, Vec<Judgment>);

/// What two runs must agree on: all but the latencies and where the replies came from.
fn findings(results: &Results) -> (Vec<OutputAndJudgments>, String) {
    let trials = results.run.trials.iter();
    let trials = trials.map(|trial| (trial.output.as_deref().cloned(), trial.judgments.clone().unwrap()));
    (trials.collect(), format!("{:?}", results.claims))
}

async fn clean_run() -> Results {
    let server = Server::start(answer);
    let results = Project::default().run(study(server.client())).await.unwrap();
    assert!(results.passed() && results.run.counts().scored == CASES, "{results}");
    results
}

/// A run that cannot be saved only warns.
fn assert_passed_and_saved(results: &Results) {
    assert!(
        results.passed() && !results.warnings.iter().any(|warning| warning.contains(".gradus")),
        "{results}"
    );
}

fn in_mode(mode: Mode) -> Settings {
    let mut settings = Settings::default();
    settings.mode = mode;
    settings
}

/// Records the study, and lives until its input is closed.
#[tokio::test]
#[ignore = "run in a process of its own by the tests beside it"]
async fn child() {
    let (Ok(root), Ok(url)) = (env::var("ROOT"), env::var("URL")) else { return };
    let client = Client::new("openai:mock").unwrap().base_url(url).api_key("");
    let results = study(client).root(root).settings(in_mode(Mode::Record)).run().await.unwrap();
    assert_passed_and_saved(&results);
    io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

/// Makes `command`, which ends in this test binary, run [`child`].
fn as_child<'a>(command: &'a mut Command, project: &Project, server: &Server) -> &'a mut Command {
    command.args(["--ignored", "--exact", "faults::child"]).env_clear();
    command.env("ROOT", project.root()).env("URL", server.url()).current_dir(project.root());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped())
}

fn this_binary() -> std::path::PathBuf {
    env::current_exe().unwrap()
}
