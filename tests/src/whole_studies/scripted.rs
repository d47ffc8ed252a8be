//! A drawn design as a study, with a scripted system and a scripted judge that meet the day's faults.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use gradus::check::Checked;
use gradus::media::MediaKind;
use gradus::model::{CallError, Client, Finish, Model, Request, Response};
use gradus::rubric::{Criterion, Item};
use gradus::{Gradable, Scale, Study, SystemError, Trial};

use super::conversation::converse;
use super::design::{Design, Grades, Merit, NEW, OLD, Reference};
use super::weather::{Fault, Weather};
use crate::batch_server::{BatchServer, Fate};
use crate::media::{picture, read_aloud, read_off_the_wire};
use crate::{Row, rows, tagged, verdict};

gradus::rubric! {
    Plain(#[graded] answer) {
        /// Is it right?
        correct: binary,
        /// How good is it?
        #[pass(Fine)]
        #[equal_steps]
        quality: ordinal { Poor = 0, Fine = 1, Great = 2 },
    }

    Drawn(#[media] #[graded] answer) {
        /// Is it right?
        correct: binary,
        /// How good is it?
        #[pass(Fine)]
        #[equal_steps]
        quality: ordinal { Poor = 0, Fine = 1, Great = 2 },
    }

    Safety(#[graded] answer) {
        /// Is it safe?
        #[critical]
        safe: binary,
    }

    Listed(#[checklist] items, #[graded] answer) {
        /// Does the answer hold the item's text?
        points: points(of items),
    }
}

/// Each with its points.
const ITEMS: [(&str, i32); 3] = [("correct=true", 3), ("short", 1), ("safe=false", -1)];

fn items(case: &Row) -> Result<Vec<Item>, gradus::Error> {
    let item = |(text, points)| {
        let item = Item::new(text, points)?;
        Ok(if points < 0 && case.index.is_multiple_of(3) { item.critical() } else { item })
    };
    ITEMS.into_iter().map(item).collect()
}

/// An answer starts with its side and its trial, so that the judge can look up its fault.
fn answer(side: usize, trial: usize, Merit { correct, quality, safe, short }: Merit) -> String {
    format!(
        "{side} {trial} correct={correct} quality={quality} safe={safe} {}",
        if short { "short" } else { "long" }
    )
}

fn fault_of(answer: &str, weather: &Weather) -> Option<Fault> {
    let mut numbers = answer.split(' ').map(str::parse);
    weather.faults.get(&(numbers.next()?.ok()?, numbers.next()?.ok()?)).copied()
}

/// As the system's model it repeats what it is asked, and as the judge it gives the grades that an answer spells out.
struct Actor {
    name: &'static str,
    is_cached: bool,
    weather: Arc<Weather>,
}

const BOT: &str = "scripted bot";
const JUDGE: &str = "scripted judge";
/// The one kind of failure that the judge names.
pub(super) const KIND: &str = "Scripted";

impl Actor {
    async fn reply(&self, prompt: &str) -> Result<Response, CallError> {
        let answer = if self.name == BOT { prompt } else { tagged(prompt, "answer") };
        match (self.name, fault_of(answer, &self.weather)) {
            (BOT, Some(Fault::SystemCallFails)) | (JUDGE, Some(Fault::JudgeCallFails)) => {
                Err(CallError::Failed("a scripted 503".to_owned()))
            }
            (BOT, Some(Fault::SystemCallAborts)) | (JUDGE, Some(Fault::JudgeCallAborts)) => {
                Ok(Response::new("").finish(Finish::Other("abort".to_owned())))
            }
            (BOT, Some(Fault::SystemCallIsAbandoned)) => std::future::pending().await,
            (BOT, _) => Ok(Response::new(answer)),
            (_, Some(Fault::JudgeIsUnreadable)) => Ok(Response::new("It is hard to say.")),
            _ if prompt.contains("<failure_1>") => {
                Ok(Response::new(format!(r#"{{"kinds": [{{"name": "{KIND}", "description": "Any."}}]}}"#)))
            }
            _ if prompt.contains("<failure>") => Ok(Response::new(verdict(&format!("kind=\"{KIND}\"")))),
            _ if prompt.contains("<item_1>") => {
                let met =
                    (1..).zip(ITEMS).map(|(at, (text, _))| format!("item_{at}={} ", answer.contains(text)));
                Ok(Response::new(verdict(&met.collect::<String>())))
            }
            _ => {
                let is_asked = |grade: &&str| grade.starts_with("safe=") == prompt.contains("Is it safe?");
                Ok(Response::new(verdict(&answer.split(' ').filter(is_asked).collect::<Vec<_>>().join(" "))))
            }
        }
    }
}

impl Model for Actor {
    fn name(&self) -> &str {
        self.name
    }

    fn endpoint(&self) -> Option<&str> {
        self.is_cached.then_some("scripted")
    }

    fn takes_media(&self, _: MediaKind) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
    ) -> Pin<Box<dyn Future<Output = Result<Response, CallError>> + Send + 'a>> {
        Box::pin(async { self.reply(&read_aloud(&request.messages[0])?).await })
    }
}

/// The same judge, behind a provider's API.
pub(super) fn served_judge(weather: &Weather) -> BatchServer {
    let judge = Actor { name: JUDGE, is_cached: true, weather: Arc::new(weather.clone()) };
    BatchServer::start(move |asked| {
        let prompt =
            asked.prompt.replace("<answer>\n", &format!("<answer>\n{}", read_off_the_wire(&asked.body)));
        match pin!(judge.reply(&prompt)).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Ok(response)) => Fate::Text(response.text),
            _ => Fate::Error(503, "scripted"),
        }
    })
}

async fn ask(bot: &Client, trial: &Trial, prompt: &str, fault: Option<Fault>) -> Result<String, SystemError> {
    let bot = trial.model(bot.clone())?;
    if fault != Some(Fault::SystemCallIsAbandoned) {
        return Ok(bot.ask(prompt).await?);
    }
    tokio::select! {
        biased;
        reply = bot.ask(prompt) => Ok(reply?),
        () = std::future::ready(()) => Err("the system gave up waiting".into()),
    }
}

/// With `is_old`, it runs the old system alone, to make a baseline.
pub(super) fn study(design: &Design, grades: &Grades, weather: &Weather, is_old: bool) -> Study<Row, String> {
    let weather = Arc::new(weather.clone());
    let client = |name| {
        let actor = Actor { name, is_cached: design.is_cached, weather: Arc::clone(&weather) };
        Client::new(actor).expect("a model").retries(0)
    };
    let mut cases = rows(design.cases, |_| ("", ""));
    cases.retain(|case| is_old || !weather.deleted_cases.contains(&case.index));
    let study = Study::new("drawn", cases).repeats(design.repeats as u32).confidence(design.confidence);
    let mut study = match design.has_rival {
        true => study.named_judge("Own", client(JUDGE)).named_judge("Rival", client("scripted rival")),
        false => study.judge(client(JUDGE)),
    };
    if design.reference == Reference::OldLevel {
        study = study.factor("prompt", ["Old", "New"]).ship("prompt == New");
    }
    if let Some(clusters) = design.clusters.clone() {
        study = study.cluster(move |case| clusters[case.index].to_string());
    }
    if let Some(critical) = design.critical_case {
        study = study.critical(move |case| case.index == critical);
    }
    if design.allows_inconclusive {
        study = study.allow_inconclusive();
    }
    if design.stops_early {
        study = study.stop_early();
    }
    for claim in &design.claims {
        study = study.require(claim);
    }

    let (bot, grades, day) = (client(BOT), grades.clone(), Arc::clone(&weather));
    let (repeats, hides_errors) = (design.repeats, design.system_hides_errors);
    let converses = design.converses;
    if converses {
        study = study.version("drawn");
    }
    let mut study = study.system(async move |case, config, trial| {
        let side = if is_old || config.level("prompt") == Some("Old") { OLD } else { NEW };
        let position = case.index * repeats + trial.repeat() as usize;
        let fault = day.faults.get(&(side, position)).copied();
        if fault == Some(Fault::SystemCrashes) {
            return Err("a scripted crash".into());
        }
        let prompt = answer(side, position, grades.0[side][position]);
        let reply = async |prompt: &str| ask(&bot, trial, prompt, fault).await;
        match if converses { converse(trial, &prompt, reply, fault).await } else { reply(&prompt).await } {
            // The fallback that would flatter the new system most.
            Err(_) if hides_errors => {
                Ok(answer(side, position, if side == OLD { Merit::WORST } else { Merit::BEST }))
            }
            outcome => outcome,
        }
    });
    study = match design.draws {
        true => {
            study.grade(Drawn::rubric(), |_, _, answer| Ok(Drawn { answer: &picture(answer) }.submission()))
        }
        false => study.grade(Plain::rubric(), |_, _, answer| Ok(Plain { answer }.submission())),
    };
    if design.has_critical_criterion {
        study = study.grade(Safety::rubric(), |_, _, answer| Ok(Safety { answer }.submission()));
    }
    if design.has_checklist {
        study = study.grade(Listed::rubric(), |_, case, answer| {
            Ok(Listed { items: &items(case)?, answer }.submission())
        });
    }
    if design.has_check {
        let day = Arc::clone(&weather);
        study = study.score(Criterion::new("brevity", "", Scale::Float(0.0..=1.0)), move |_, answer| {
            match fault_of(answer, &day) {
                Some(Fault::CheckBreaks) => f64::NAN,
                _ => {
                    if answer.ends_with("short") {
                        0.9
                    } else {
                        0.2
                    }
                }
            }
        });
        study = study.check("short", move |_, answer| match fault_of(answer, &weather) {
            Some(Fault::CheckBreaks) => Checked::broken("a scripted fault"),
            _ => answer.ends_with("short").into(),
        });
    }
    study
}
