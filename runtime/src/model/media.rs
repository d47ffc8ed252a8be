//! Media in a request, and whether a model takes it.

use std::borrow::Cow;

use gradus_core::ModelName;

use super::api::Allowance;
use super::{Client, Message, Request, Speaker};
use crate::error::{Error, ErrorKind};
use crate::media::{self, Media, MediaKind, Part, Placed, refuse_spelled_media};

const SAY_SO: &str = "if it does, implement `Model::takes_media`, or make it with `from_fn_with_media`";

impl Message {
    /// Adds an image, a PDF or audio, after any other and before the text. Only a user's turn can hold media.
    #[must_use]
    pub fn media(mut self, media: &Media) -> Self {
        let position = self.media.partition_point(|placed| placed.at == 0);
        self.media.insert(position, Placed { at: 0, media: media.clone() });
        self
    }

    /// Its text and its media, in order.
    pub fn parts(&self) -> Vec<Part<'_>> {
        media::parts(&self.text, &self.media)
    }

    pub(crate) fn with_placed(self, media: Vec<Placed>) -> Self {
        Self { media, ..self }
    }
}

impl Request {
    /// Adds an image, a PDF or audio to the last message, as [`Message::media`] does. If that is not the user's, it
    /// starts a new one.
    #[must_use]
    pub fn media(mut self, media: &Media) -> Self {
        let last = self.messages.pop_if(|message| message.speaker == Speaker::User);
        self.messages.push(last.unwrap_or_else(|| Message::user("")).media(media));
        self
    }

    pub(super) fn all_media(&self) -> impl Iterator<Item = &Media> {
        self.messages.iter().flat_map(|message| &message.media).map(|placed| &placed.media)
    }

    pub(super) fn has_media(&self) -> bool {
        self.all_media().next().is_some()
    }

    pub(super) fn with_loaded_media(&self) -> Result<Cow<'_, Self>, Error> {
        if !self.has_media() {
            return Ok(Cow::Borrowed(self));
        }
        let mut loaded = self.clone();
        for placed in loaded.messages.iter_mut().flat_map(|message| &mut message.media) {
            placed.media = placed.media.loaded()?;
        }
        Ok(Cow::Owned(loaded))
    }
}

impl Client {
    /// Stops the run if the request's media would be refused or overlooked, even if a system goes on.
    pub(super) fn admit_media(&self, request: &Request) -> Result<(), Error> {
        self.check_media(request).inspect_err(|error| {
            if let Some(scope) = self.scope.clone().or_else(|| self.home.scope()) {
                scope.stop(error);
            }
        })
    }

    /// It needs no key and reads no file.
    pub(crate) fn check_media(&self, request: &Request) -> Result<(), Error> {
        for message in &request.messages {
            refuse_spelled_media("the text of a prompt", &message.text)?;
        }
        if !request.has_media() {
            return Ok(());
        }
        if request
            .messages
            .iter()
            .any(|message| message.speaker != Speaker::User && !message.media.is_empty())
        {
            return Err(
                self.refusal("is given media in a turn that is not the user's; move it to `Message::user`")
            );
        }
        let media: Vec<&Media> = request.all_media().filter(|media| !media.is_stand_in()).collect();
        let cause = match self.caller.own_model() {
            Some(model) => media.iter().find(|media| !model.takes_media(media.kind())).map(|media| {
                format!(
                    "has not said that it takes the {} {}; {SAY_SO}",
                    media.kind().noun(),
                    media.described()
                )
            }),
            None => ModelName::parse(self.name())
                .ok()
                .and_then(|name| Allowance::of(name).check(&media, request.bytes() as u64).err()),
        };
        cause.map_or(Ok(()), |cause| Err(self.refusal(&cause)))
    }

    /// Refuses a model of the user's own that takes no media at all. `what` is the media that it would be sent.
    pub(crate) fn require_some_media(&self, what: &str) -> Result<(), Error> {
        match self.caller.own_model() {
            Some(model) if !MediaKind::ALL.into_iter().any(|kind| model.takes_media(kind)) => {
                Err(self.refusal(&format!("has not said that it takes media, such as {what}; {SAY_SO}")))
            }
            _ => Ok(()),
        }
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::new(ErrorKind::Setting, format!("`{}` {cause}", self.name()))
    }
}
