//! Caps, dry runs, filters, and where settings come from.

use gradus::model::{Client, Price};
use gradus::{Cap, ErrorKind, Gradable, Mode, Outcome, Settings, Study};
use gradus_tests::{Project, Reply, Row, Server, child_test, rows, tagged, verdict};
use serde_json::json;

use crate::rubrics::Check;

/// Each call takes 90 tokens in and 10 out.
fn server() -> Server {
    Server::start(|request| {
        let message = json!({"role": "assistant", "content": verdict(tagged(&request.prompt(), "answer"))});
        let usage = json!({"prompt_tokens": 90, "completion_tokens": 10});
        Reply::json(200, &json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}))
    })
}

/// Of its twenty cases, `c3` and `c13` fail.
fn study(client: Client) -> Study<Row> {
    Study::new(
        "tests.running",
        rows(20, |index| (String::new(), format!("{index} pass={}", index % 10 != 3))),
    )
    .judge(client)
    .grade(Check::rubric(), |_, case: &Row, ()| Ok(Check { answer: &case.new }.submission()))
    .require("observed(share(pass) >= 0.9)")
}

#[tokio::test]
async fn a_cap_on_calls_stops_the_run_and_a_rerun_goes_on_from_there() {
    let (server, project) = (server(), Project::default());
    let capped = || study(server.client()).cap(Cap::new().calls(12));
    let error = project.run(capped()).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Cap && error.to_string().contains("cap of 12 calls"), "{error}");
    assert!((8..=12).contains(&server.requests().len()));
    assert!(project.run(capped()).await.unwrap().passed());
    assert_eq!(server.requests().len(), 20);
    assert!(project.run(study(server.client()).cap(Cap::new().calls(0))).await.unwrap().passed());
}

#[tokio::test]
async fn caps_on_tokens_and_cost_stop_at_the_call_that_reaches_them() {
    // A call costs 90 x 0.001 + 10 x 0.01 = 0.19.
    for (cap, calls) in [(Cap::new().tokens(450), 5), (Cap::new().cost(0.5), 3)] {
        let server = server();
        let study = study(server.client())
            .concurrency(1)
            .cap(cap)
            .prices([("openai:mock", Price::per_million(1e3, 1e4))]);
        assert_eq!(Project::default().run(study).await.unwrap_err().kind(), ErrorKind::Cap);
        assert_eq!(server.requests().len(), calls);
    }
}

#[tokio::test]
async fn a_cap_that_could_not_be_kept_is_refused() {
    let server = server();
    let error = Project::default().run(study(server.client()).cap(Cap::new().cost(9.0))).await.unwrap_err();
    assert!(
        error.to_string().contains("the price of `openai:mock` is unknown") && server.requests().is_empty(),
        "{error}"
    );
    let silent = Server::start(|_| {
        Reply::json(
            200,
            &json!({"choices": [{"message": {"content": verdict("pass=true")}, "finish_reason": "stop"}]}),
        )
    });
    let error = Project::default()
        .run(study(silent.client()).concurrency(1).cap(Cap::new().tokens(9)))
        .await
        .unwrap_err();
    assert!(error.to_string().contains("reported no tokens") && silent.requests().len() == 1, "{error}");
}

#[tokio::test]
async fn a_system_that_swallows_the_cap_does_not_pass() {
    let server = server();
    let client = server.client();
    let study = Study::new("tests.swallowing", rows(5, |_| ("", "")))
        .system(async move |case: &Row, _, trial| Ok(trial.model(&client)?.ask(&case.id).await.is_ok()))
        .check(gradus::rubric::Criterion::new("fine", "", gradus::Scale::Binary), |_, _| true)
        .cap(Cap::new().calls(2));
    assert_eq!(Project::default().run(study).await.unwrap_err().kind(), ErrorKind::Cap);
}

#[tokio::test]
async fn a_dry_run_counts_the_calls_to_pay_for_and_shows_a_prompt() {
    let (server, project) = (server(), Project::default());
    let partial =
        project.run_with(|settings| settings.limit = Some(5), study(server.client())).await.unwrap();
    assert_eq!(partial.run.cases.len(), 5);
    let error =
        project.run_with(|settings| settings.dry_run = true, study(server.client())).await.unwrap_err();
    let text = error.to_string();
    assert_eq!((error.kind(), server.requests().len()), (ErrorKind::DryRun, 5));
    assert!(text.contains("15 calls to pay for") && text.contains("5 more are recorded or cached"), "{text}");
    let sent = server
        .requests()
        .iter()
        .map(|request| request.prompt())
        .find(|prompt| prompt.contains("\n0 pass"))
        .unwrap();
    assert!(text.contains(&sent), "{text}");
}

#[tokio::test]
async fn a_dry_run_never_starts_the_system() {
    let server = server();
    let study = Study::new("tests.dry", rows(4, |_| ("", "")))
        .factor("size", [1, 2])
        .repeats(3)
        .system(async |_: &Row, _, _| -> Result<String, _> { std::process::abort() })
        .judge(server.client())
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()));
    let text =
        Project::default().run_with(|settings| settings.dry_run = true, study).await.unwrap_err().to_string();
    assert!(
        ["system  24 runs", "judge   24 calls", "(the system's output)"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_filtered_run_never_passes() {
    let (server, project) = (server(), Project::default());
    assert!(project.run(study(server.client())).await.unwrap().passed());
    let filters: [(fn(&mut Settings), _); 3] = [
        (|settings| settings.failed = true, &["c3", "c13"]),
        (|settings| settings.limit = Some(2), &["c0", "c1"]),
        (|settings| settings.cases = vec!["c7".into(), "c2".into()], &["c2", "c7"]),
    ];
    for (filter, ids) in filters {
        let results = project.run_with(filter, study(server.client())).await.unwrap();
        assert!(results.run.cases.iter().map(|case| &case.id).eq(ids));
        assert!(results.outcome == Outcome::Partial && !results.passed());
        assert!(results.to_string().contains("ran 2 of 20 cases, so this is not the study's result"));
    }
    let still = project.run_with(|settings| settings.failed = true, study(server.client())).await.unwrap();
    assert!(
        still.run.cases.iter().map(|case| &case.id).eq(["c3", "c13"]),
        "runs of other cases must not hide these"
    );
    let unknown = project
        .run_with(|settings| settings.cases = vec!["c77".into()], study(server.client()))
        .await
        .unwrap_err();
    assert!(unknown.to_string().contains("no case has the id `c77`"), "{unknown}");
}

#[tokio::test]
async fn a_filtered_run_becomes_no_baseline_and_no_recording() {
    let (server, project) = (server(), Project::default());
    let uses: [fn(&mut Settings); 3] = [
        |settings| settings.accept = true,
        |settings| settings.mode = Mode::Record,
        |settings| settings.mark = Some(5),
    ];
    for change in uses {
        let limited = |settings: &mut Settings| {
            settings.limit = Some(2);
            change(settings);
        };
        let error =
            project.run_with(limited, study(server.client()).baseline("base.jsonl")).await.unwrap_err();
        assert!(error.to_string().contains("needs the whole study, and GRADUS_LIMIT"), "{error}");
    }
    assert!(server.requests().is_empty() && std::fs::read_dir(project.root()).unwrap().next().is_none());
}

#[tokio::test]
async fn a_variable_is_over_the_study_and_the_study_over_the_file() {
    let (server, project) = (server(), Project::default());
    project.write("gradus.toml", "concurrency = 1\n[cap]\ncalls = 1\n[models.\"openai:mock\"]\nprice = { input = 1000, output = 10000 }\n");
    let capped = |calls| study(server.client()).cap(Cap::new().calls(calls));
    assert!(project.run(study(server.client())).await.is_err() && server.requests().len() == 1);
    assert!(project.run(capped(2)).await.is_err() && server.requests().len() == 3);
    let results = project.run_with(|settings| settings.cap = Cap::new().calls(17), capped(2)).await.unwrap();
    assert!((results.run.spent(gradus::model::Role::Judge).cost - 20.0 * 0.19).abs() < 1e-9);
    assert_eq!(server.most_at_once(), 1);
}

#[tokio::test]
async fn a_mistake_in_the_file_is_named_with_its_line() {
    let mistakes = [
        ("\n\nconcurency = 4", "line 3: unknown field `concurency`"),
        ("[cap]\ncalls = -1", "line 2: invalid value"),
        ("concurrency = 0", "line 1: invalid value"),
        ("[cap]\ncost = nan", "the cap on cost"),
        ("judge = \"gpt\"", "judge: `gpt` names no provider"),
        ("[models.\"opnai:x\"]", "did you mean `openai`"),
        ("api_key = \"canary-not-a-real-key\"", "unknown field `api_key`"),
    ];
    let (server, project) = (server(), Project::default());
    for (text, message) in mistakes {
        project.write("gradus.toml", text);
        let error = project.run(study(server.client())).await.unwrap_err().to_string();
        assert!(error.contains(message) && !error.contains("canary"), "{error}");
    }
}

#[test]
fn an_unknown_variable_or_value_fails_the_test() {
    let mistakes = [
        ("GRADUS_DRYRUN", "1", "unknown variable `GRADUS_DRYRUN`; did you mean `GRADUS_DRY_RUN`?"),
        ("GRADUS_CAP_COST", "$5", "GRADUS_CAP_COST: `$5` is not a number"),
        ("GRADUS_CAP_COST", "NaN", "GRADUS_CAP_COST: `NaN` is not a number"),
        ("GRADUS_LIMIT", "0", "GRADUS_LIMIT: `0` is not a number from 1 up"),
        ("GRADUS_SHARD", "0/4", "GRADUS_SHARD: `0/4` is not a shard"),
    ];
    for (name, value, message) in mistakes {
        let (passed, output) = child_test("harness::fixture", &[(name, value), ("CI", "true")]);
        assert!(!passed && output.contains(message), "{output}");
    }
}

#[tokio::test]
async fn an_old_system_that_timed_out_waiting_for_its_model_flatters_no_change() {
    let study = Study::new("tests.waiting", rows(4, |_| ("", "")))
        .factor("prompt", ["Old", "New"])
        .timeout(std::time::Duration::from_secs(2))
        .system(async |_: &Row, config, trial| {
            let stalled = gradus::model::from_fn("stalled", async |_| {
                std::future::pending::<Result<String, _>>().await
            });
            Ok(config.level("prompt") == Some("Old") && trial.model(stalled)?.ask("Hello").await.is_ok())
        })
        .check(gradus::rubric::Criterion::new("right", "", gradus::Scale::Binary), |_, output| *output)
        .require("observed(change(share(right), prompt: Old -> New) >= 0)");
    assert_eq!(Project::default().run(study).await.unwrap().outcome, Outcome::Inconclusive);
}

#[tokio::test]
async fn an_agent_out_of_steps_is_counted_apart() {
    let study = Study::new("tests.steps", rows(1, |_| ("", "")))
        .system(async |_: &Row, _, trial| {
            let looping =
                gradus::model::Scripted::always(gradus::model::Response::new("").tool_call("search", "{}"));
            Ok(gradus::agent::Agent::new(trial.model(looping)?).step_limit(2).ask("Hello").await?)
        })
        .check(gradus::rubric::Criterion::new("said", "", gradus::Scale::Binary), |_, output| {
            !output.is_empty()
        });
    let counts = Project::default().run(study).await.unwrap().run.counts();
    assert_eq!(counts.system_failures, [(gradus::run::FailureKind::StepLimit, 1)].into());
}

#[tokio::test]
async fn a_call_that_goes_round_the_trial_is_warned_of() {
    for inside_record in [false, true] {
        let server = server();
        let client = server.client();
        let study = Study::new("tests.stray", rows(1, |_| ("", "")))
            .system(async move |_: &Row, _, trial| {
                if inside_record {
                    trial.record("key", client.ask("Hi")).await
                } else {
                    Ok(client.ask("Hi").await?)
                }
            })
            .check(gradus::rubric::Criterion::new("said", "", gradus::Scale::Binary), |_, output| {
                !output.is_empty()
            });
        let results = Project::default().run(study).await.unwrap();
        assert_eq!(results.to_string().contains("called `openai:mock` without its trial"), !inside_record);
    }
}

#[tokio::test]
async fn a_study_that_could_not_run_leaves_nothing_green() {
    let (server, project) = (server(), Project::default());
    project.write("Cargo.toml", "[package]\nname = \"user\"\n");
    let summary = project.root().join("summary.md");
    let show = |run| {
        std::process::Command::new(env!("CARGO_BIN_EXE_command"))
            .args(["show", run])
            .current_dir(project.root())
            .output()
            .unwrap()
            .status
            .code()
    };
    assert!(project.run(study(server.client())).await.unwrap().passed());
    let in_ci = |settings: &mut Settings| {
        (settings.mode, settings.step_summary) = (Mode::Replay, Some(summary.clone()))
    };
    assert!(project.run_with(in_ci, study(server.client())).await.is_err());
    assert!(std::fs::read_to_string(&summary).unwrap().contains("`tests.running` COULD NOT RUN"));
    assert_eq!((show("running"), show("running~0")), (Some(2), Some(0)));
    assert!(project.run(study(server.client())).await.unwrap().passed());
    assert_eq!(show("running"), Some(0));
}
