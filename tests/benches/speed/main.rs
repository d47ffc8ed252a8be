//! CPU, time and memory of a study, beside a bare reqwest loop and pydantic-evals. Memory is measured on Linux only.
//!
//! Each contender runs in a process of its own against one scripted server. `scripts/bench-speed` installs
//! pydantic-evals and runs this.

mod contenders;
mod server;

use std::process::{Command, ExitCode};
use std::time::Duration;

use serde::{Deserialize, Serialize};

const CONCURRENCY: usize = 64;
const LATENCY: Duration = Duration::from_millis(200);
const ROUNDS: usize = 6;

/// What a contender prints.
#[derive(Clone, Copy, Deserialize, Serialize)]
struct Measured {
    judgments: usize,
    cpu_seconds: f64,
    wall_seconds: f64,
    peak_megabytes: f64,
}

impl Measured {
    fn microseconds(self) -> f64 {
        1e6 * self.cpu_seconds / self.judgments as f64
    }
}

fn measure(contender: &str, url: &str, judgments: usize) -> Measured {
    let mut command = if contender == "pydantic-evals" {
        let mut python = Command::new(std::env::var("GRADUS_TEST_PYTHON").expect("run scripts/bench-speed"));
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/pydantic_contender.py"));
        python
    } else {
        Command::new(std::env::current_exe().expect("this program"))
    };
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder");
    contenders::write_cases(folder.path(), judgments);
    let output = command
        .args([contender, url])
        .env_remove("CI")
        .current_dir(&folder)
        .output()
        .expect("the contender starts");
    let measured: Measured = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{contender} failed: {}", String::from_utf8_lossy(&output.stderr)));
    assert_eq!(measured.judgments, judgments, "{contender} must score every case");
    measured
}

/// Prints and gives the mean of some rounds, with their highest memory.
fn summed_up(contender: &str, rounds: &[Measured]) -> Measured {
    let mean = |part: fn(&Measured) -> f64| rounds.iter().map(part).sum::<f64>() / rounds.len() as f64;
    let all = Measured {
        judgments: rounds[0].judgments,
        cpu_seconds: mean(|round| round.cpu_seconds),
        wall_seconds: mean(|round| round.wall_seconds),
        peak_megabytes: rounds.iter().map(|round| round.peak_megabytes).fold(0.0, f64::max),
    };
    println!(
        "{contender:<18} {:>9} {:>12.1} {:>8.2} {:>8.0}",
        all.judgments,
        all.microseconds(),
        all.wall_seconds,
        all.peak_megabytes
    );
    all
}

fn main() -> ExitCode {
    if let [_, contender, url] = &std::env::args().collect::<Vec<_>>()[..] {
        println!("{}", serde_json::to_string(&contenders::run(contender, url)).expect("numbers"));
        return ExitCode::SUCCESS;
    }
    let (instant, slow) = (server::start(Duration::ZERO), server::start(LATENCY));
    println!("contender          judgments  CPU each, µs  wall, s  peak MB");
    // A shared machine's speed drifts within a minute, so the contenders take turns, on both sides of the longest run.
    let [mut pydantic, mut bare, mut small, mut large, mut huge] = [const { Vec::new() }; 5];
    for round in 0..ROUNDS {
        pydantic.push(measure("pydantic-evals", &instant, 1_000));
        for _ in 0..4 {
            bare.push(measure("bare", &instant, 10_000));
            small.push(measure("gradus", &instant, 10_000));
        }
        large.push(measure("gradus", &instant, 100_000));
        huge.extend((round + 1 == ROUNDS / 2).then(|| measure("gradus", &instant, 1_000_000)));
    }
    let (pydantic, bare) = (summed_up("pydantic-evals", &pydantic), summed_up("bare", &bare));
    let [small, large, huge] = [small, large, huge].map(|rounds| summed_up("gradus", &rounds));
    let once = |contender, url, judgments| summed_up(contender, &[measure(contender, url, judgments)]);
    let (with_system, waves) = (once("gradus-with-system", &instant, 100_000), 50);
    let waiting = once("gradus", &slow, waves * CONCURRENCY);
    let targets = [
        ("CPU against pydantic-evals", small.microseconds() / pydantic.microseconds(), 1.0 / 100.0),
        ("CPU against the bare loop", small.microseconds() / bare.microseconds(), 2.5),
        (
            "time against the ideal, at 200 ms",
            waiting.wall_seconds / (waves as f64 * LATENCY.as_secs_f64()),
            1.05,
        ),
        ("MB for 100,000", large.peak_megabytes.max(with_system.peak_megabytes), 200.0),
        ("MB for 1,000,000", huge.peak_megabytes, 300.0),
        ("time for 100,000 against 10,000", large.wall_seconds / small.wall_seconds, 11.0),
        ("time for 1,000,000 against 100,000", huge.wall_seconds / large.wall_seconds, 11.0),
    ];
    println!();
    for (name, figure, most) in targets {
        println!(
            "{name:<36} {figure:>9.4}  at most {most:<8.4} {}",
            if figure <= most { "met" } else { "MISSED" }
        );
    }
    if targets.iter().all(|(_, figure, most)| figure <= most) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
