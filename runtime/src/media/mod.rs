//! Images, PDFs and audio, for judges and models.

mod folder;
mod kind;
mod name;
mod placed;
mod reading;
mod serial;
mod spelled;

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use folder::MediaFolder;
pub(crate) use kind::Encoding;
pub use kind::MediaKind;
pub(crate) use name::Name;
pub use placed::Part;
pub(crate) use placed::{Placed, parts};
use reading::Reading;
pub(crate) use reading::{TableFiles, standing_in};
pub(crate) use serial::{Base64, collected};
pub(crate) use spelled::refuse_spelled_media;

use crate::error::{Error, ErrorKind};

/// No provider takes a larger file in a request.
const MOST_BYTES: u64 = 100_000_000;

/// An image (PNG, JPEG, WebP or GIF), a PDF, or audio (WAV or MP3). It is cheap to clone.
///
/// Its type comes from its content. Two are equal if their bytes are. In a table of cases it is written as a path from
/// the table's folder, and anywhere else it is serialised as a hash.
#[derive(Clone)]
pub struct Media {
    identity: Identity,
    source: Source,
}

/// All that is known of a file without reading it again.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Identity {
    #[serde(rename = "gradus_media")]
    name: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pixels: Option<[u32; 2]>,
    size: u64,
}

#[derive(Clone)]
enum Source {
    Memory(Arc<Vec<u8>>),
    File(Arc<Path>),
    /// It was read back from JSON, and is looked for by its name.
    Stored,
}

impl Media {
    /// The file at this path. A relative one starts at the working directory, which under `cargo test` is the crate's
    /// root. The bytes are not kept in memory, so the file must stay as it is while it is in use.
    ///
    /// # Errors
    /// If the file cannot be read, is over 100 MB, or is not one of the types above.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let media = Self::of_file(path).map_err(|cause| Error::in_file(ErrorKind::Data, path, cause))?;
        Reading::current().note_made(media.name());
        Ok(media)
    }

    /// Media that is held in memory, such as an image that a system generated.
    ///
    /// # Errors
    /// If the bytes are over 100 MB, or are not one of the types above.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        let identity = Identity::of(&bytes)
            .map_err(|cause| Error::new(ErrorKind::Data, format!("`Media::from_bytes`: {cause}")))?;
        Reading::current().note_made(identity.name);
        Ok(Self { identity, source: Source::Memory(Arc::new(bytes)) })
    }

    /// Whether it is an image, a PDF or audio.
    pub fn kind(&self) -> MediaKind {
        self.encoding().kind()
    }

    /// Its media type, such as `image/png`.
    pub fn mime_type(&self) -> &'static str {
        self.encoding().mime_type()
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.identity.size
    }

    /// An image's width and height in pixels.
    pub fn dimensions(&self) -> Option<[u32; 2]> {
        self.identity.pixels
    }

    /// Its content.
    ///
    /// # Errors
    /// If its file is gone, or no longer holds the same bytes.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, Error> {
        match &self.source {
            Source::Memory(bytes) => Ok(bytes.as_slice().into()),
            Source::File(path) => self.name().read_from(path).map(Cow::Owned).map_err(|cause| {
                let fix =
                    "leave it alone while a study runs, and give a temporary file to `Media::from_bytes`";
                Error::in_file(ErrorKind::Data, path, format!("since it was opened, {cause}; {fix}"))
            }),
            Source::Stored => folder::find(self.name()).map(Cow::Owned),
        }
    }

    /// A stored copy or a cached reply would otherwise stand in for a file that has changed since it was opened.
    pub(crate) fn require_unchanged(&self) -> Result<(), Error> {
        match self.source {
            Source::File(_) => self.bytes().map(drop),
            Source::Memory(_) | Source::Stored => Ok(()),
        }
    }

    fn of_file(path: &Path) -> Result<Self, String> {
        let identity = Identity::of(&read(path)?)?;
        let path: Arc<Path> = std::path::absolute(path).unwrap_or_else(|_| PathBuf::from(path)).into();
        folder::remember_file(identity.name, Arc::clone(&path));
        Ok(Self { identity, source: Source::File(path) })
    }

    /// Takes the place of media that a system has not made yet.
    pub(crate) fn stand_in() -> Self {
        Self { identity: Identity { name: Name::STAND_IN, pixels: None, size: 0 }, source: Source::Stored }
    }

    pub(crate) fn is_stand_in(&self) -> bool {
        self.name() == Name::STAND_IN
    }

    pub(crate) fn name(&self) -> Name {
        self.identity.name
    }

    pub(crate) fn encoding(&self) -> Encoding {
        self.name().encoding
    }

    /// A copy that holds its bytes, so that reading them cannot fail.
    pub(crate) fn loaded(&self) -> Result<Self, Error> {
        Ok(match self.bytes()? {
            Cow::Borrowed(_) => self.clone(),
            Cow::Owned(bytes) => Self { identity: self.identity, source: Source::Memory(Arc::new(bytes)) },
        })
    }

    /// A copy that is looked for by its name.
    pub(crate) fn without_bytes(&self) -> Self {
        Self { identity: self.identity, source: Source::Stored }
    }

    /// What stands for it among texts. Digests and marks hash it, so it is a stored format.
    pub(crate) fn label(&self) -> String {
        if self.is_stand_in() { "(the system's media)".to_owned() } else { self.name().label() }
    }

    /// What a message calls it.
    pub(crate) fn described(&self) -> String {
        match &self.source {
            Source::File(path) => path.display().to_string(),
            Source::Memory(_) | Source::Stored => self.name().to_string(),
        }
    }

    /// A rough count of the input tokens that a model charges for it. Providers differ by a factor of several.
    pub(crate) fn estimated_tokens(&self) -> u64 {
        const PIXELS_IN_A_TOKEN: u64 = 750;
        const USUAL_IMAGE: u64 = 1600;
        const PAGE: u64 = 2500;
        const BYTES_IN_A_PAGE: u64 = 25_000;
        let size = self.size();
        match self.encoding() {
            Encoding::Pdf => size.div_ceil(BYTES_IN_A_PAGE).saturating_mul(PAGE),
            // At 32 tokens a second, for speech at 16 kHz and at 64 kbit/s.
            Encoding::Wav => size.div_ceil(1000),
            Encoding::Mp3 => size.div_ceil(250),
            Encoding::Png | Encoding::Jpeg | Encoding::WebP | Encoding::Gif => {
                self.dimensions().map_or(USUAL_IMAGE, |[width, height]| {
                    (u64::from(width) * u64::from(height) / PIXELS_IN_A_TOKEN).clamp(260, 4800)
                })
            }
        }
    }
}

impl Identity {
    fn of(bytes: &[u8]) -> Result<Self, String> {
        let size = bytes.len() as u64;
        check_size(size)?;
        let encoding = Encoding::of(bytes)?;
        let pixels = (encoding.kind() == MediaKind::Image).then(|| dimensions(bytes)).transpose()?;
        Ok(Self { name: Name::of(bytes, encoding), pixels, size })
    }
}

fn dimensions(image: &[u8]) -> Result<[u32; 2], String> {
    let size = imagesize::blob_size(image).ok().filter(|size| size.width > 0 && size.height > 0);
    let size = size.ok_or("the image is damaged, and does not give its size; save it again")?;
    Ok([size.width, size.height].map(|side| u32::try_from(side).unwrap_or(u32::MAX)))
}

fn check_size(size: u64) -> Result<(), String> {
    if size > MOST_BYTES {
        return Err(format!("it is over the {} that gradus takes; make it smaller", shown_size(MOST_BYTES)));
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |cause: std::io::Error| format!("it cannot be read: {cause}; check the path");
    // Opening a pipe would wait for ever.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err("it is not a file; name an image, a PDF or audio".to_owned());
    }
    check_size(metadata.len())?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

/// A number of bytes, for people.
pub(crate) fn shown_size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{} MB", bytes.div_ceil(100_000) as f64 / 10.0),
    }
}

impl PartialEq for Media {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Media {}

impl Hash for Media {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().hash(hasher);
    }
}

// There is no `Display`, so that media cannot end up in a prompt as words.
impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spelled::note(self.name());
        write!(f, "Media({})", self.name())
    }
}
