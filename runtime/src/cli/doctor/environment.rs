//! What the variables say, and whether a model answers.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use gradus_core::Provider;

use super::{Area, Diagnosis, Status};
use crate::error::{Error, ErrorKind};
use crate::model::{Access, Client};
use crate::report::text::brief;
use crate::run::block_on;
use crate::settings::{Settings, variable};

const PATIENCE: Duration = Duration::from_secs(60);

pub(super) fn settings(diagnosis: &mut Diagnosis) {
    let settings = match Settings::from_env().and_then(|settings| settings.check().map(|()| settings)) {
        Ok(settings) => settings,
        Err(error) => return diagnosis.add(Area::Settings, Status::Problem, error),
    };
    let (mode, ci) =
        (format!("{:?}", settings.mode).to_lowercase(), if settings.ci { ", and CI is set" } else { "" });
    diagnosis.add(Area::Settings, Status::Ok, format!("the mode is {mode}{ci}"));
    // Any unknown one has been refused by now, so none of these holds a key.
    let is_ours = |name: &String| name.starts_with("GRADUS_") && !name.starts_with("GRADUS_TEST_");
    let names: BTreeSet<String> =
        std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_ours).collect();
    for name in names {
        if let Ok(Some(value)) = variable(&name) {
            diagnosis.add(
                Area::Settings,
                Status::Note,
                format!("{name}={} applies to every study", brief(&value)),
            );
        }
    }
}

pub(super) fn providers(diagnosis: &mut Diagnosis) {
    let before = diagnosis.findings.len();
    // The Responses API shares OpenAI's variables.
    for provider in Provider::all().filter(|provider| *provider != Provider::OpenAiResponses) {
        let described = |Access { key_variable, url_variable, origin }| {
            let key = key_variable.map_or("no key is set".to_owned(), |name| format!("{name} is set"));
            format!("{}: {key}, and calls go to {origin} ({url_variable} moves them)", provider.prefix())
        };
        if let Some(access) = Access::if_set(provider).transpose() {
            diagnosis.checked(Area::Providers, access.map(described));
        }
    }
    if diagnosis.findings.len() == before {
        let detail = "no key or address is set, which suits recordings and local servers; for more, set OPENAI_API_KEY, say";
        diagnosis.add(Area::Providers, Status::Note, detail);
    }
}

pub(super) fn call(model: &str, diagnosis: &mut Diagnosis) {
    let start = Instant::now();
    let asked = block_on(async {
        let client = Client::new(model)?.retries(0).timeout(PATIENCE);
        let reply = client.ask("Reply with the one word: ready").await;
        reply.map_err(|cause| Error::new(ErrorKind::Provider, format!("{model} did not answer: {cause}")))
    });
    let answered = |reply: String| {
        format!("{model} answered in {:.1} s: {}", start.elapsed().as_secs_f64(), brief(&reply))
    };
    diagnosis.checked(Area::Call, asked.flatten().map(answered));
}
