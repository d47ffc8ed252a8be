//! One conversation with a system outside the process.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::closing::{Closing, Closings};
use super::link::Link;
use super::{Adapter, Target, reply};
use crate::agent::{AgentError, Entry, Transcript, Unanswered};
use crate::error::{Error, ErrorKind};
use crate::media::refuse_spelled_media;
use crate::model::{CallError, Scope};

/// One conversation with a system outside the process. Its turns are cached and recorded with their trial.
///
/// A turn that fails is an outage, and ends the session. Dropping the session ends its program.
pub struct Session {
    adapter: Adapter,
    scope: Scope,
    trial: String,
    /// Its place among the trial's sessions.
    number: u32,
    link: Link,
    /// Only for a program.
    closing: Option<Closing>,
    id: Option<Value>,
    /// A hash of all that was sent so far.
    history: blake3::Hasher,
    transcript: Transcript,
    /// Whether a turn did not reach its end, so that the system's state is not known.
    is_lost: bool,
}

/// The key of a turn. It is a stored format.
#[derive(Serialize)]
struct TurnKey<'a> {
    adapter: String,
    setup: String,
    session: u32,
    history: String,
    sent: &'a Value,
}

/// The stored form of a turn.
#[derive(Serialize, Deserialize)]
struct StoredTurn<T> {
    session: Value,
    reply: T,
}

impl Session {
    pub(crate) fn open(
        adapter: Adapter,
        scope: &Scope,
        trial: &str,
        closings: &Closings,
    ) -> Result<Self, Error> {
        adapter.check()?;
        Ok(Self {
            number: scope.open_session(&adapter.name())?,
            link: Link::new(&adapter),
            closing: matches!(adapter.target, Target::Program { .. }).then(|| closings.add()),
            adapter,
            scope: scope.clone(),
            trial: trial.to_owned(),
            id: None,
            history: blake3::Hasher::new(),
            transcript: Transcript::default(),
            is_lost: false,
        })
    }

    /// Takes one turn, and gives its answer.
    pub async fn ask(&mut self, text: impl Into<String>) -> Result<String, AgentError> {
        self.turn(text.into()).await?;
        let answer = self.transcript.answer();
        if matches!(answer, Err(Unanswered::Truncated | Unanswered::Refused)) {
            self.scope.note_withheld();
        }
        Ok(answer?.to_owned())
    }

    /// Sends any JSON object, with the session's id added, and reads the whole reply. It is not in the transcript.
    ///
    /// Use it to set a system up for a case, or to ask for its state. A chat endpoint takes none.
    pub async fn send<T: DeserializeOwned>(&mut self, object: impl Serialize) -> Result<T, CallError> {
        let object = match (serde_json::to_value(object), &self.adapter.target) {
            (_, Target::Chat { .. }) => {
                Err("a chat endpoint takes only turns; use `ask`, or `Adapter::json`")
            }
            (Ok(Value::Object(object)), _) => Ok(object),
            _ => Err("`send` takes a JSON object; give it a struct or a map with text keys"),
        };
        let object = object
            .map_err(|mistake| Error::new(ErrorKind::Definition, mistake))
            .inspect_err(|error| self.scope.stop(error))?;
        let reply =
            self.exchange_json(json!({ "object": object }), object, |reply, _| Ok(reply.clone())).await?;
        serde_json::from_value(reply)
            .map_err(|cause| CallError::Failed(format!("the system's reply does not fit its type: {cause}")))
    }

    /// The id that the system knows this session by, once it has answered. A replay gives the recorded one.
    pub fn id(&self) -> Option<String> {
        self.id.as_ref().map(text_of)
    }

    /// Every turn so far.
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Adds a turn to the transcript, even one that goes unanswered.
    pub(in crate::agent) async fn turn(&mut self, text: String) -> Result<(), CallError> {
        self.transcript.0.push(Entry::User(text.clone()));
        let sent = json!({ "input": text });
        let entries = if let Target::Chat { model, .. } = &self.adapter.target {
            self.transcript.0.push(Entry::ToolsUnseen);
            let body = json!({ "model": model, "messages": chat_messages(&self.transcript) });
            self.exchange(sent, |_| body, |body| Ok((None, reply::chat_turn(body)?))).await
        } else {
            let fields = self.adapter.fields.clone().unwrap_or_default();
            let object = Map::from_iter([(fields.input, text.into())]);
            self.exchange_json(sent, object, |reply, body| reply::turn(reply, body, &fields.output)).await
        };
        match entries {
            Ok(entries) => self.transcript.0.extend(entries),
            Err(error) => {
                self.transcript.0.push(Entry::Unanswered(Unanswered::Interrupted));
                return Err(error);
            }
        }
        Ok(())
    }

    async fn exchange_json<T: Serialize + DeserializeOwned>(
        &mut self,
        sent: Value,
        mut object: Map<String, Value>,
        read: impl FnOnce(&Value, &str) -> Result<T, String>,
    ) -> Result<T, CallError> {
        let field = self.adapter.fields.clone().unwrap_or_default().session;
        let body = |id: &Value| {
            object.entry(&field).or_insert_with(|| id.clone());
            object.into()
        };
        let read = |body: &str| {
            let reply = reply::json(body)?;
            let own_id = reply.get(&field).filter(|id| id.is_string() || id.is_number()).cloned();
            Ok((own_id, read(&reply, body)?))
        };
        self.exchange(sent, body, read).await
    }

    /// `read` gives the reply, and the session's id if the system chose one itself.
    async fn exchange<T: Serialize + DeserializeOwned>(
        &mut self,
        sent: Value,
        body: impl FnOnce(&Value) -> Value,
        read: impl FnOnce(&str) -> Result<(Option<Value>, T), String>,
    ) -> Result<T, CallError> {
        refuse_spelled_media("what is sent to an adapter", &sent.to_string())
            .inspect_err(|error| self.scope.stop(error))?;
        if std::mem::replace(&mut self.is_lost, true) {
            let message =
                "an earlier turn of this session failed, so the system's state is not known; connect again";
            return Err(CallError::Failed(message.to_owned()));
        }
        let Self { adapter, scope, link, .. } = self;
        let key = TurnKey {
            adapter: adapter.name(),
            setup: adapter.setup(scope.root()),
            session: self.number,
            history: crate::hash::short(self.history.finalize()),
            sent: &sent,
        };
        let (address, id) = (link.address(adapter), self.id.clone());
        let live = async {
            let id = id.unwrap_or_else(|| new_id().into());
            let request = (&*text_of(&id), body(&id).to_string());
            let (own_id, reply) = link.exchange(adapter, scope.root(), request, read).await?;
            Ok(StoredTurn { session: own_id.unwrap_or(id), reply })
        };
        let stored = scope.turn(&self.trial, &key, address.as_deref().map_err(Clone::clone), live).await?;
        let mut sent = sent;
        sent.sort_all_objects();
        self.history.update(sent.to_string().as_bytes());
        (self.id, self.is_lost) = (Some(stored.session), false);
        Ok(stored.reply)
    }
}

/// A random UUID, so that a service never takes an episode for the rest of an earlier one.
fn new_id() -> String {
    // Not the thread's own generator, which the system may have seeded.
    let bits = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::time::SystemTime::now());
    let hex = blake3::hash(&bits.to_le_bytes()).to_hex();
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}

fn text_of(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

fn chat_messages(transcript: &Transcript) -> Vec<Value> {
    let message = |entry: &Entry| match entry {
        Entry::User(text) => Some(json!({ "role": "user", "content": text })),
        Entry::Answer(text) => Some(json!({ "role": "assistant", "content": text })),
        Entry::Unanswered(_) => {
            Some(json!({ "role": "assistant", "content": crate::agent::conversation::NO_REPLY }))
        }
        _ => None,
    };
    transcript.entries().iter().filter_map(message).collect()
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(closing) = &self.closing {
            _ = closing.set(self.link.close(&self.adapter));
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("adapter", &self.adapter)
            .field("transcript", &self.transcript)
            .finish_non_exhaustive()
    }
}
