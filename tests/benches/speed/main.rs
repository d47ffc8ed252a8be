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
const ROUNDS: usize = 3;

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

/// The round of median CPU.
fn measure(contender: &str, url: &str, judgments: usize, rounds: usize) -> Measured {
    let round = |_| {
        let mut command = if contender == "pydantic-evals" {
            let mut python =
                Command::new(std::env::var("GRADUS_TEST_PYTHON").expect("run scripts/bench-speed"));
            python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/pydantic_contender.py"));
            python
        } else {
            Command::new(std::env::current_exe().expect("this program"))
        };
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder");
        contenders::write_cases(folder.path(), judgments);
        let output =
            command.args([contender, url]).current_dir(&folder).output().expect("the contender starts");
        let measured: Measured = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{contender} failed: {}", String::from_utf8_lossy(&output.stderr)));
        assert_eq!(measured.judgments, judgments, "{contender} must score every case");
        measured
    };
    let mut all: Vec<Measured> = (0..rounds).map(round).collect();
    all.sort_by(|one, other| one.cpu_seconds.total_cmp(&other.cpu_seconds));
    let median = all[rounds / 2];
    println!(
        "{contender:<18} {judgments:>9} {:>12.1} {:>8.2} {:>8.0}",
        median.microseconds(),
        median.wall_seconds,
        median.peak_megabytes
    );
    median
}

fn main() -> ExitCode {
    if let [_, contender, url] = &std::env::args().collect::<Vec<_>>()[..] {
        println!("{}", serde_json::to_string(&contenders::run(contender, url)).expect("numbers"));
        return ExitCode::SUCCESS;
    }
    let (instant, slow) = (server::start(Duration::ZERO), server::start(LATENCY));
    println!("contender          judgments  CPU each, µs  wall, s  peak MB");
    let pydantic = measure("pydantic-evals", &instant, 1_000, 1);
    let bare = measure("bare", &instant, 10_000, ROUNDS);
    let small = measure("gradus", &instant, 10_000, ROUNDS);
    let large = measure("gradus", &instant, 100_000, ROUNDS);
    let with_system = measure("gradus-with-system", &instant, 100_000, 1);
    let waves = 50;
    let waiting = measure("gradus", &slow, waves * CONCURRENCY, 1);
    let huge = measure("gradus", &instant, 1_000_000, 1);
    let targets = [
        ("CPU against pydantic-evals", small.microseconds() / pydantic.microseconds(), 1.0 / 75.0),
        ("CPU against the bare loop", small.microseconds() / bare.microseconds(), 3.0),
        (
            "time against the ideal, at 200 ms",
            waiting.wall_seconds / (waves as f64 * LATENCY.as_secs_f64()),
            1.05,
        ),
        ("MB for 100,000", large.peak_megabytes.max(with_system.peak_megabytes), 200.0),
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
