//! The contenders that are written in Rust. Each grades `cases.csv` in its working folder.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use cpu_time::ProcessTime;
use gradus::model::Client;
use gradus::report::Summary;
use gradus::{Gradable, Output, Study};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{CONCURRENCY, Measured};

const ANSWER_BYTES: usize = 1024;

gradus::rubric! {
    Accuracy(question, reference, #[graded] answer) {
        /// Does the answer give the same fact as the reference?
        correct: binary,
    }
}

#[derive(Deserialize)]
struct Case {
    question: String,
    reference: String,
    answer: String,
}

/// Every answer is 1 KB long, and different, so that the cache answers none.
pub fn write_cases(folder: &Path, count: usize) {
    let words =
        ["the", "branch", "opens", "at", "nine", "on", "weekdays,", "and", "closes", "early", "Saturday."];
    let mut random = fastrand::Rng::with_seed(1);
    let mut file = BufWriter::new(std::fs::File::create(folder.join("cases.csv")).expect("a file"));
    writeln!(file, "id,question,reference,answer").expect("room");
    for id in 0..count {
        let mut answer = String::new();
        while answer.len() < ANSWER_BYTES {
            answer.extend([words[random.usize(..words.len())], " "]);
        }
        writeln!(
            file,
            "c{id},When does branch {id} open?,At nine on weekdays.,\"{}\"",
            &answer[..ANSWER_BYTES]
        )
        .expect("room");
    }
    file.flush().expect("room");
}

/// Everything is counted: reading the cases, the calls, the store, the saved run and the report.
pub fn run(contender: &str, url: &str) -> Measured {
    let (cpu, wall) = (ProcessTime::now(), Instant::now());
    let judge = Client::new("openai:scripted").expect("a name").base_url(url).api_key("scripted");
    let study = Study::<Case>::new("speed", "cases.csv")
        .judge(judge)
        .concurrency(CONCURRENCY)
        .require("share(correct) >= 0.9")
        .root(".");
    let filled = |case: &Case, answer: &str| {
        Ok(Accuracy { question: &case.question, reference: &case.reference, answer }.submission())
    };
    let judgments = match contender {
        "bare" => tokio::runtime::Runtime::new().expect("a runtime").block_on(bare(url)),
        "gradus" => as_a_test(study.grade(Accuracy::rubric(), move |_, case, ()| filled(case, &case.answer))),
        _ => {
            let study = study.system(async |case, _, _| Ok(case.answer.clone()));
            as_a_program(study.grade(Accuracy::rubric(), move |_, case, output| filled(case, output)))
        }
    };
    Measured {
        judgments,
        cpu_seconds: cpu.elapsed().as_secs_f64(),
        wall_seconds: wall.elapsed().as_secs_f64(),
        peak_megabytes: peak_megabytes().unwrap_or(0.0),
    }
}

fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

/// What the test that `study!` makes does.
fn as_a_test(study: Study<Case>) -> usize {
    gradus::__private::test(".", "speed", || study);
    let files = std::fs::read_dir(".gradus/runs/speed")
        .expect("a saved run")
        .map(|entry| entry.expect("a file").path());
    let page = files.into_iter().find(|path| path.extension().is_some_and(|extension| extension == "html"));
    let summary =
        serde_json::to_value(Summary::open(page.expect("a report")).expect("a summary")).expect("JSON");
    summary["sources"]["called"].as_u64().expect("a count") as usize
}

/// `Study::run` gives every trial back.
fn as_a_program<O: Output>(study: Study<Case, O>) -> usize {
    let results =
        tokio::runtime::Runtime::new().expect("a runtime").block_on(study.run()).expect("the study runs");
    assert!(
        results.passed() && results.report.is_some() && results.to_string().contains("PASS"),
        "{results}"
    );
    results.run.sources.called as usize
}

/// Formats a prompt, posts it, and reads the grade. It keeps nothing.
async fn bare(url: &str) -> usize {
    let cases = csv::Reader::from_path("cases.csv").expect("the cases").into_deserialize::<Case>();
    let (cases, client) =
        (Arc::new(Mutex::new(cases)), reqwest::Client::builder().no_proxy().build().expect("a client"));
    let mut workers = tokio::task::JoinSet::new();
    for _ in 0..CONCURRENCY {
        let (cases, client, url) = (Arc::clone(&cases), client.clone(), format!("{url}/chat/completions"));
        workers.spawn(async move {
            let (next, mut passed) = (|| cases.lock().expect("no panic").next(), 0);
            while let Some(Ok(Case { question, reference, answer })) = next() {
                let prompt = format!("Does the answer give the same fact as the reference?\n{question}\n{reference}\n{answer}");
                let body = json!({"model": "scripted", "temperature": 0, "messages": [{"role": "user", "content": prompt}]});
                let request = client.post(&url).bearer_auth("scripted").header("content-type", "application/json");
                let reply = request.body(body.to_string()).send().await.expect("a reply").bytes().await.expect("a body");
                let reply: Value = serde_json::from_slice(&reply).expect("JSON");
                let verdict: Value = serde_json::from_str(reply["choices"][0]["message"]["content"].as_str().expect("text")).expect("JSON");
                passed += usize::from(verdict["correct"]["grade"] == true);
            }
            passed
        });
    }
    workers.join_all().await.into_iter().sum()
}
