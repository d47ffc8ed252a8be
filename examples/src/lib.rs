//! What the examples share: replaying by default, and `--live MODEL`.

use std::io::Write;
use std::process::ExitCode;
use std::sync::OnceLock;

use gradus::{Error, Mode, Output, Settings, Study};

const RECORDED_MODEL: &str = "openai:SmolLM2-1.7B-Instruct";

static LIVE_MODEL: OnceLock<String> = OnceLock::new();

/// The model named after `--live`, or else the one that the recordings were made with.
pub fn model() -> &'static str {
    LIVE_MODEL.get().map_or(RECORDED_MODEL, String::as_str)
}

/// Runs a study as the command line asks, and prints its report.
pub async fn run<C: Send + Sync + 'static, O: Output>(study: impl FnOnce() -> Study<C, O>) -> ExitCode {
    let outcome = match settings() {
        Ok(Some(settings)) => study().settings(settings).run().await,
        Ok(None) => {
            eprintln!(
                "usage: give no argument to replay the recording, or `--live openai:MODEL` to call a model"
            );
            return ExitCode::from(2);
        }
        Err(error) => Err(error),
    };
    match outcome {
        Ok(results) => {
            // Unlike `print!`, this does not panic when the report is piped into `head`.
            _ = write!(std::io::stdout(), "{results}");
            if results.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// `None` if the arguments make no sense.
fn settings() -> Result<Option<Settings>, Error> {
    let mut settings = Settings::from_env()?;
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let live = match arguments.as_slice() {
        [] => None,
        [flag] if flag == "--live" && settings.judge.is_some() => settings.judge.clone(),
        [flag, name] if flag == "--live" => {
            Some(if name.contains(':') { name.clone() } else { format!("openai:{name}") })
        }
        _ => return Ok(None),
    };
    match live {
        Some(name) => {
            println!("Calling {} live.\n", LIVE_MODEL.get_or_init(|| name));
            settings.mode = Mode::Live;
        }
        None => {
            println!(
                "Replaying recorded calls to {RECORDED_MODEL}, served by llama.cpp. To call a model, add `-- --live openai:MODEL`.\n"
            );
            (settings.mode, settings.judge) = (Mode::Replay, None);
        }
    }
    Ok(Some(settings))
}
