//! How fast a client sends: concurrency under 429s, limits on rate, and the spans that show it.

use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use gradus::model::{CallError, Client};
use gradus::{ErrorKind, Gradable, Study};
use gradus_tests::{Project, Reply, Row, Server, child_test, rows, verdict};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::rubrics::Check;

/// Shorter than the minute that a wrongly limited call would wait.
const PATIENCE: Duration = Duration::from_secs(50);

fn too_many() -> Reply {
    Reply::error(429, "rate_limit_exceeded", "slow down").header("retry-after-ms", "10")
}

fn passing() -> Server {
    Server::replying([Reply::chat(verdict("pass=true"))])
}

/// A limit belongs to a name for the whole process, so each test has its own.
fn named(model: &str, server: &Server) -> Client {
    Client::new(format!("openai:{model}")).unwrap().base_url(server.url()).api_key("")
}

fn study(judge: Client) -> Study<Row, ()> {
    Study::new("paced", rows(6, |index| (String::new(), index.to_string())))
        .judge(judge)
        .grade(Check::rubric(), |_, case, _| Ok(Check { answer: &case.new }.submission()))
}

async fn ask_many(client: &Client, count: usize) -> Result<Vec<String>, CallError> {
    let calls = vec![client.clone(); count].into_iter().map(|client| async move { client.ask("q").await });
    calls.collect::<JoinSet<_>>().join_all().await.into_iter().collect()
}

#[tokio::test]
async fn concurrency_halves_under_429s_and_recovers() {
    const FULL: usize = 16;
    const CALLS: usize = 100;
    let (together, under_way, answered) = (Barrier::new(FULL), AtomicUsize::new(0), AtomicUsize::new(0));
    let server = Server::start(move |request| {
        // The first wave and the last are answered only once they are whole.
        if !(FULL..FULL + CALLS).contains(&request.index) {
            together.wait();
            return if request.index < FULL { too_many() } else { Reply::chat("recovered") };
        }
        let now = under_way.fetch_add(1, SeqCst) + 1;
        assert!(now <= FULL / 2 + answered.load(SeqCst) / 8, "{now} at request {}", request.index);
        std::thread::sleep(Duration::from_millis(30));
        answered.fetch_add(1, SeqCst);
        under_way.fetch_sub(1, SeqCst);
        Reply::chat("hi")
    });
    let client = server.client().concurrency(FULL);
    assert_eq!(ask_many(&client, CALLS).await.unwrap(), ["hi"; CALLS]);
    assert_eq!(timeout(PATIENCE, ask_many(&client, FULL)).await.unwrap().unwrap(), ["recovered"; FULL]);
}

#[tokio::test]
async fn a_server_with_room_for_four_answers_all_of_sixty_four_at_once() {
    let under_way = AtomicUsize::new(0);
    let server = Server::start(move |_| {
        if under_way.fetch_update(SeqCst, SeqCst, |now| (now < 4).then_some(now + 1)).is_err() {
            return too_many();
        }
        std::thread::sleep(Duration::from_millis(20));
        under_way.fetch_sub(1, SeqCst);
        Reply::chat("hi")
    });
    assert_eq!(ask_many(&server.client().concurrency(64).retries(6), 200).await.unwrap(), ["hi"; 200]);
    assert!(server.requests().len() < 400, "{}", server.requests().len());
}

#[tokio::test]
async fn a_limit_is_shared_by_the_studies_of_a_process_and_binds_only_its_model() {
    type Limit = fn(Client, u32) -> Client;
    let limits: [(_, Limit); 2] =
        [("one-request", Client::requests_per_minute), ("one-token", Client::tokens_per_minute)];
    for (model, limit) in limits {
        let (server, other, project) = (passing(), passing(), Project::default());
        let (limited, plain) = (limit(named(model, &server), 1), named(model, &server));
        let meanwhile = async {
            while server.requests().is_empty() {
                sleep(Duration::from_millis(5)).await;
            }
            project.run(study(other.client())).await.unwrap()
        };
        tokio::select! {
            _ = project.run(study(limited)) => panic!("{model}: the limit did not hold"),
            _ = project.run(study(plain)) => panic!("{model}: the limit was not shared"),
            results = meanwhile => assert!(results.passed()),
        }
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn waiting_calls_get_their_turn() {
    let server = passing();
    let client = named("brisk", &server).requests_per_minute(6_000).tokens_per_minute(600_000);
    assert_eq!(ask_many(&client, 30).await.unwrap().len(), 30);
}

#[tokio::test]
async fn a_cached_reply_waits_for_no_limit() {
    let (server, project) = (passing(), Project::default());
    assert_eq!(project.run(study(named("cached", &server))).await.unwrap().run.sources.failed, 0);
    let again = project.run(study(named("cached", &server).requests_per_minute(1)));
    assert_eq!(timeout(PATIENCE, again).await.unwrap().unwrap().run.sources.cached, 6);
}

#[tokio::test]
async fn a_stop_does_not_wait_for_a_limit_or_a_backoff() {
    let bad_key = Reply::error(401, "invalid_api_key", "who?");
    let later = Reply::error(503, "busy", "later").header("retry-after", "100");
    let (first, second) = (Server::replying([bad_key.clone()]), Server::replying([later, bad_key]));
    for judge in [named("stopped", &first).requests_per_minute(1), second.client()] {
        let outcome = timeout(PATIENCE, Project::default().run(study(judge))).await.unwrap();
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Provider);
    }
    assert_eq!(first.requests().len(), 1);
}

/// Each span of gradus, as its name and fields.
#[derive(Clone, Default)]
struct Spans(Arc<Mutex<Vec<String>>>);

impl Subscriber for Spans {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("gradus")
    }

    fn new_span(&self, span: &Attributes) -> Id {
        self.0.lock().unwrap().push(span.metadata().name().to_owned());
        let id = Id::from_u64(self.0.lock().unwrap().len() as u64);
        self.record(&id, &Record::new(span.values()));
        id
    }

    fn record(&self, span: &Id, values: &Record) {
        let line = &mut self.0.lock().unwrap()[span.into_u64() as usize - 1];
        values.record(&mut |field: &Field, value: &dyn Debug| *line += &format!(" {field}={value:?}"));
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[tokio::test]
#[ignore = "run in a process of its own, since it sets the global subscriber"]
async fn traced() {
    let spans = Spans::default();
    tracing::subscriber::set_global_default(spans.clone()).unwrap();
    let inside = serde_json::json!({ "error": { "code": 429, "message": "too many: private prompt" } });
    let inside = Reply::json(200, &inside).header("retry-after", "0");
    let server = Server::replying([Reply::reset(), inside, Reply::chat("private reply")]);
    server.client().api_key("canary-not-a-real-key").ask("private prompt").await.unwrap();
    let expected = [
        r#"call model="openai:mock" attempt=1 outcome="transient""#,
        r#"call model="openai:mock" attempt=2 status=429 outcome="transient""#,
        r#"call model="openai:mock" attempt=3 status=200 outcome="complete" input_tokens=10 cached_input_tokens=0 output_tokens=5"#,
    ];
    assert_eq!(*spans.0.lock().unwrap(), expected);
}

#[test]
fn each_attempt_is_a_span_that_holds_no_text_and_no_key() {
    let (passed, output) = child_test("pacing::traced", &[]);
    assert!(passed, "{output}");
}
