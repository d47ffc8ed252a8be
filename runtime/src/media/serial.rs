//! Media in JSON: a path in a table, a hash in what gradus stores, and base64 on the wire.

use std::cell::RefCell;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::reading::Reading;
use super::{Identity, Media, Source, spelled};

/// How a serialised [`Identity`] begins, even with its keys sorted. Inside a JSON string the quotes would be escaped.
const OPENING: &str = r#"{"gradus_media":"#;

thread_local! {
    static SERIALISED: RefCell<Option<Vec<Media>>> = const { RefCell::new(None) };
}

/// What `write` gives, and the media that it serialised, whose bytes the JSON does not hold.
pub(crate) fn collected<T>(write: impl FnOnce() -> T) -> (T, Vec<Media>) {
    struct Restore(Option<Vec<Media>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SERIALISED.set(self.0.take());
        }
    }
    let _restore = Restore(SERIALISED.replace(Some(Vec::new())));
    (write(), SERIALISED.take().unwrap_or_default())
}

impl Media {
    /// The media in a value of any type that was serialised as this JSON.
    pub(crate) fn in_json(json: &str) -> impl Iterator<Item = Self> {
        memchr::memmem::find_iter(json.as_bytes(), OPENING).filter_map(|at| {
            let identity =
                Identity::deserialize(&mut serde_json::Deserializer::from_str(&json[at..])).ok()?;
            Some(Self { identity, source: Source::Stored })
        })
    }
}

impl Serialize for Media {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SERIALISED.with_borrow_mut(|all| all.iter_mut().for_each(|all| all.push(self.clone())));
        spelled::note(self.name());
        self.identity.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Media {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Reading::current() {
            Reading::Stored => deserializer.deserialize_any(Stored),
            Reading::Table(files) => {
                files.open(&String::deserialize(deserializer)?).map_err(de::Error::custom)
            }
            Reading::StandIn => Ok(Self::stand_in()),
        }
    }
}

struct Stored;

impl<'de> Visitor<'de> for Stored {
    type Value = Media;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("media as gradus stores it")
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<Media, E> {
        Err(E::custom(
            "only a study's table can name media by a path; read a `String`, and call `Media::open`",
        ))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Media, A::Error> {
        Ok(Media {
            identity: Identity::deserialize(MapAccessDeserializer::new(map))?,
            source: Source::Stored,
        })
    }
}

/// Serialises the bytes without a copy of their encoding.
#[derive(Clone, Copy)]
pub(crate) enum Base64<'a> {
    Bare(&'a Media),
    DataUrl(&'a Media),
}

impl Base64<'_> {
    /// How long this many bytes are once encoded.
    pub fn length(bytes: u64) -> u64 {
        bytes.div_ceil(3).saturating_mul(4)
    }
}

impl Serialize for Base64<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self::Bare(media) | Self::DataUrl(media)) = self;
        let bytes = media.bytes().map_err(ser::Error::custom)?;
        let encoded = Base64Display::new(&bytes, &BASE64_STANDARD);
        match self {
            Self::Bare(_) => serializer.collect_str(&encoded),
            Self::DataUrl(_) => {
                serializer.collect_str(&format_args!("data:{};base64,{encoded}", media.mime_type()))
            }
        }
    }
}
