//! Credentials are masked wherever they turn up, and nothing else is.

use std::path::Path;

use gradus::model::Client;
use gradus::{Mode, Results, Study};
use gradus_tests::{Project, Reply, Row, Server, child_test};

use crate::outages::{outages, study};

const KEY: &str = "finch/not+a-real-credential";
/// What every spelling of it has in common.
const TRACE: &str = "finch";
const SPELLINGS: [&str; 8] = [
    KEY,
    r"finch\/not+a-real-credential",
    r"finch\\\/not\u002Ba-real-credential",
    "finch&#x2F;not&#43;a-real-credential",
    "finch&amp;#x2f;not&plus;a-real-credential",
    "finch%2Fnot%2ba-real-credential",
    "finch%252Fnot%252Ba-real-credential",
    r"finch\x2fnot\u{2b}a-real-credential",
];

fn asking(client: Client) -> Study<Row, String> {
    study(async move |case, trial| Ok(trial.model(&client)?.ask(&case.new).await?))
}

fn all_bytes(path: &Path) -> Vec<u8> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| all_bytes(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read(path).unwrap(),
    }
}

/// Records the study, and gives all that it showed or wrote.
async fn everything(study: Study<Row, String>) -> (Results, String) {
    let project = Project::default();
    let change = |settings: &mut gradus::Settings| {
        (settings.mode, settings.step_summary) = (Mode::Record, Some(project.root().join("summary.md")));
    };
    let results = project.run_with(change, study).await.unwrap();
    let text = format!("{results}{}", String::from_utf8_lossy(&all_bytes(project.root())));
    (results, text)
}

#[tokio::test]
async fn a_word_in_the_url_that_is_no_credential_stays_in_a_reply() {
    let server = Server::replying([Reply::chat("Ask customer-support.")]);
    for ending in ["?team=customer-support", "/customer-support"] {
        let study = asking(server.client().base_url(server.url() + ending))
            .check("discreet", |_, output: &String| !output.contains("customer-support"));
        let (results, text) = everything(study).await;
        assert!(!results.passed() && outages(&results) == 0 && !text.contains("[redacted]"), "{results}");
    }
}

#[tokio::test]
async fn a_reply_that_holds_the_key_is_neither_stored_nor_masked_into_a_pass() {
    let server = Server::start(|request| Reply::chat(format!("It is {}.", SPELLINGS[request.index])));
    let study =
        asking(server.client().api_key(KEY)).check("discreet", |_, output: &String| !output.contains(TRACE));
    let (results, text) = everything(study).await;
    assert!(!results.passed() && outages(&results) == 3, "{results}");
    assert!(text.contains("holds a credential") && !text.contains(TRACE));
}

#[tokio::test]
async fn every_spelling_is_masked_in_a_reply_and_in_a_complaint() {
    for spelling in SPELLINGS {
        let said = format!("é 50% & \\ <{spelling}>");
        let server = Server::replying([Reply::chat(&said), Reply::status(400, &said)]);
        let client = server.client().api_key(KEY);
        assert_eq!(client.ask("q").await.unwrap(), "é 50% & \\ <[redacted]>");
        assert!(client.ask("q").await.unwrap_err().to_string().ends_with("é 50% & \\ <[redacted]>"));
    }
}

#[tokio::test]
async fn a_credential_in_the_url_is_masked_when_it_is_shown_or_echoed() {
    let server = Server::start(|request| {
        Reply::status(
            400,
            format!("no {} for {}", request.path, request.header("authorization").unwrap_or("")),
        )
    });
    let url = server.url();
    let cases = [
        (format!("{url}/wren-0123456789"), "", "wren"),
        (format!("{url}/wren-not-a-real-key"), "", "wren"),
        (format!("{url}/wren-in-both-places"), "wren-in-both-places", "wren"),
        (format!("{url}?apiKey=wren"), "", "wren"),
        // `printf 'me:wren/pass' | base64`
        (url.replace("://", "://me:wren%2Fpass@"), "", "bWU6d3Jlbi9wYXNz"),
    ];
    for (url, key, trace) in cases {
        let (_, text) = everything(asking(server.client().base_url(&url).api_key(key))).await;
        assert!(text.contains("[redacted]") && !text.contains(trace), "{url}");
    }
}

#[tokio::test]
async fn a_key_in_the_systems_own_error_output_or_request_reaches_no_file() {
    let server = Server::replying([Reply::chat("hi")]);
    let client = server.client().api_key(KEY);
    let studies = [
        study(async |case, _| Err(format!("bad key {}", SPELLINGS[case.index]).into())),
        study(async |_, _| Err("no reply from (https://sdk.invalid/v1?key=finch-of-another-sdk)".into())),
        study(async |_, _| Ok(format!("Sorry: {KEY} was refused"))),
        study(async |_, trial| trial.record("k", async { Err::<String, _>(format!("bad key {KEY}")) }).await),
        study(async |_, trial| trial.record("k", async { Ok::<_, std::fmt::Error>(KEY.to_owned()) }).await),
    ];
    for study in studies {
        let (results, text) = everything(study).await;
        assert!(!results.passed() && !text.contains(TRACE), "{results}");
    }
    let (results, text) =
        everything(study(async move |_, trial| Ok(trial.model(&client)?.ask(KEY).await?))).await;
    assert!(results.to_string().contains("hold a credential") && !text.contains(TRACE), "{results}");
}

#[test]
fn a_key_from_the_environment_is_masked_in_a_panic() {
    let (passed, output) = child_test("credentials::child_panics_with_its_key", &[("OWN_SDK_API_KEY", KEY)]);
    assert!(!passed && output.contains("bad key [redacted]") && !output.contains(TRACE), "{output}");
}

#[tokio::test]
#[ignore = "run by another test, with its variables"]
async fn child_panics_with_its_key() {
    let Ok(key) = std::env::var("OWN_SDK_API_KEY") else { return };
    let (results, text) = everything(study(async move |_, _| panic!("bad key {key}"))).await;
    // The test fails, so that what was captured is printed.
    assert!(results.passed(), "{text}");
}

#[tokio::test]
async fn a_key_in_a_checks_explanation_reaches_no_file() {
    let server = Server::replying([Reply::chat("Hello.")]);
    let study = asking(server.client().api_key(KEY))
        .check("reachable", |_, _| gradus::check::Checked::fail(format!("curl -H 'Bearer {KEY}' failed")));
    let (results, text) = everything(study).await;
    assert!(!results.passed() && text.contains("Bearer [redacted]") && !text.contains(TRACE), "{results}");
}
