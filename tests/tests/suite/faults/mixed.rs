//! A server that fails one attempt in five, in every way that it can.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use gradus::Cause;
use serde_json::json;

use super::*;

const JUDGMENTS: usize = 2_000;
const ATTEMPTS: usize = 3;
const KINDS: usize = 8;

/// Where a fault has room for a verdict, it carries one that differs from the case's own.
fn fault(kind: usize, case: usize) -> Reply {
    let wrong = verdict(&format!("stars={}", 1 + (case * 7 + 5) % 10));
    let choices = json!([{ "message": { "content": wrong }, "finish_reason": "stop" }]);
    match (kind, case % 2) {
        (0, _) => Reply::error(429, "rate_limit_exceeded", "slow down").header("retry-after-ms", "5"),
        (1, _) => Reply::json(500, &json!({ "choices": choices })),
        (2, _) => Reply::error(529, "overloaded_error", "overloaded"),
        (3, _) => {
            Reply::json(200, &json!({ "choices": choices, "error": { "code": 502, "message": "lost" } }))
        }
        (4, _) => Reply::reset(),
        (5, 0) => Reply::chat(wrong).delay(Duration::from_secs(60)),
        (5, _) => Reply::chat(wrong).stalled(),
        (6, 0) => Reply::chat(wrong).cut(),
        (6, _) => Reply::status(200, format!(r#"{{"choices":{choices}"#)),
        (_, 0) => Reply::status(502, "<html><h1>Bad gateway</h1></html>"),
        _ => Reply::status(200, format!("<html>Sign in. {wrong}</html>")),
    }
}

fn judged(server: &Server, timeout: Duration) -> Study<Row, ()> {
    Study::new("mixed", cases(JUDGMENTS))
        .judge(server.client().concurrency(64).retries(ATTEMPTS as u32 - 1).timeout(timeout))
        .grade(Stars::rubric(), |_, case, _| Ok(Stars { answer: &case.new }.submission()))
        .require("mean(stars) >= 4")
}

#[tokio::test]
async fn every_judgment_has_the_clean_runs_grade_or_a_cause() {
    let mut random = fastrand::Rng::with_seed(7);
    let plan: Vec<[Option<usize>; ATTEMPTS]> = (0..JUDGMENTS)
        .map(|_| std::array::from_fn(|_| (random.f64() < 0.2).then(|| random.usize(..KINDS))))
        .collect();
    let doomed: Vec<bool> = plan.iter().map(|faults| faults.iter().all(Option::is_some)).collect();
    let attempts: Vec<AtomicUsize> = plan.iter().map(|_| AtomicUsize::new(0)).collect();
    let (healed, served) =
        (Arc::new(AtomicBool::new(false)), Arc::new([const { AtomicUsize::new(0) }; KINDS]));
    let server = Server::start({
        let (healed, served) = (Arc::clone(&healed), Arc::clone(&served));
        move |request| {
            let case: usize = tagged(&request.prompt(), "answer").split(' ').next().unwrap().parse().unwrap();
            let planned = plan[case].get(attempts[case].fetch_add(1, SeqCst)).copied().flatten();
            let Some(kind) = planned.filter(|_| !healed.load(SeqCst)) else { return answer(request) };
            served[kind].fetch_add(1, SeqCst);
            fault(kind, case)
        }
    });
    let (project, patient) = (Project::default(), Duration::from_secs(600));
    let clean = Project::default().run(judged(&Server::start(answer), patient)).await.unwrap();
    let faulty = project.run(judged(&server, Duration::from_secs(1))).await.unwrap();

    assert!(served.iter().all(|count| count.load(SeqCst) >= 30), "{served:?}");
    assert!(doomed.contains(&true));
    for ((trial, clean), doomed) in faulty.run.trials.iter().zip(&clean.run.trials).zip(doomed) {
        match trial.unscored() {
            Some(unscored) => assert!(unscored.detail().contains("after 3 attempts"), "{unscored}"),
            None => assert!(!doomed && trial.judgments == clean.judgments, "{trial:?}"),
        }
    }
    let counts = faulty.run.counts();
    let unscored = JUDGMENTS - counts.scored;
    assert_eq!((counts.planned, counts.unscored), (JUDGMENTS, [(Cause::Failed, unscored)].into()));
    // About 16 are doomed. On a busy machine, a few sound attempts time out too.
    assert!(unscored < 100, "{unscored}");
    println!("{unscored} unscored, after these faults of each kind: {served:?}");

    healed.store(true, SeqCst);
    let again = project.run(judged(&server, patient)).await.unwrap();
    assert_eq!(again.run.sources.called, unscored as u64);
    assert!(findings(&again) == findings(&clean));
}
