//! What the examples share: replaying by default, and `--live MODEL [JUDGE]`.

use std::io::Write;
use std::process::ExitCode;
use std::sync::OnceLock;

use gradus::{Error, Mode, Output, Results, Settings, Study, SystemError};

/// The larger of the two models that were recorded.
pub const LARGE: &str = "openai:SmolLM2-1.7B-Instruct";

/// The smaller one. Its provider differs so that each model can have a server of its own.
pub const SMALL: &str = "llamacpp:SmolLM2-360M-Instruct";

const USAGE: &str =
    "give no argument to run without a key, or `--live openai:MODEL [openai:JUDGE]` to call models";

/// The models that `--live` names.
#[derive(Debug)]
pub struct Live {
    /// The model under study.
    pub model: String,
    /// The judge, which is the same model unless another is named.
    pub judge: String,
}

static LIVE: OnceLock<Live> = OnceLock::new();

/// The models to call, if the example was run with `--live`.
pub fn live() -> Option<&'static Live> {
    LIVE.get()
}

/// The model named after `--live`, or else the one that the recording was made with.
pub fn model(recorded: &'static str) -> &'static str {
    live().map_or(recorded, |live| &live.model)
}

/// Runs a study as the command line asks, and prints its report. `source` says who answers without `--live`.
pub async fn run<C: Send + Sync + 'static, O: Output>(
    source: &str,
    study: impl FnOnce() -> Study<C, O>,
) -> ExitCode {
    let outcome = match settings(source) {
        Ok(settings) => study().settings(settings).run().await.map_err(SystemError::from),
        Err(error) => Err(error),
    };
    match outcome {
        Ok(results) => {
            say(&results);
            if results.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Runs a study from its recording, for a test to examine the results.
pub async fn replay<C: Send + Sync + 'static, O: Output>(study: Study<C, O>) -> Result<Results, Error> {
    let mut settings = Settings::default();
    settings.mode = Mode::Replay;
    study.settings(settings).run().await
}

/// Unlike `print!`, this does not panic when the output is piped into `head`.
pub fn say(text: impl std::fmt::Display) {
    _ = write!(std::io::stdout(), "{text}");
}

fn settings(source: &str) -> Result<Settings, SystemError> {
    let mut settings = Settings::from_env()?;
    let from_variable = settings.judge.take();
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let (model, judge) = match (arguments.as_slice(), &from_variable) {
        ([], _) => {
            say(format_args!("{source}\nTo call a model, add `-- --live openai:MODEL`.\n\n"));
            if settings.mode != Mode::Record {
                settings.mode = Mode::Replay;
            }
            return Ok(settings);
        }
        ([flag], Some(name)) | ([flag, name], None) if flag == "--live" => (name, name),
        ([flag, model], Some(judge)) | ([flag, model, judge], _) if flag == "--live" => (model, judge),
        _ => return Err(USAGE.into()),
    };
    let live = LIVE.get_or_init(|| Live { model: with_provider(model), judge: with_provider(judge) });
    say(format_args!("Live, with {} as the model and {} as the judge.\n\n", live.model, live.judge));
    (settings.mode, settings.judge) = (Mode::Live, Some(live.judge.clone()));
    Ok(settings)
}

fn with_provider(name: &str) -> String {
    if name.contains(':') { name.to_owned() } else { format!("openai:{name}") }
}
