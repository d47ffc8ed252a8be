//! A file's bytes as text, decoded a block at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding};
use memchr::memchr2;

use super::encoding;
use super::fault::Fault;
use super::record::check_size;

pub(super) const MAX_FILE_GIB: u64 = 4;
pub(super) const BLOCK: usize = 64 << 10;

pub(super) trait Bytes: BufRead + Seek {}

impl<T: BufRead + Seek> Bytes for T {}

pub(super) fn open(path: &Path) -> Result<Box<dyn Bytes>, Fault> {
    let file = File::open(path)?;
    let (metadata, most) = (file.metadata()?, MAX_FILE_GIB << 30);
    if metadata.is_file() && metadata.len() <= most {
        return Ok(Box::new(BufReader::with_capacity(BLOCK, file)));
    }
    // A pipe has no length, and cannot be rewound.
    let mut bytes = Vec::new();
    if metadata.is_file() || file.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        return Err(Fault::of_file(format!("the file is over {MAX_FILE_GIB} GiB; split it")));
    }
    Ok(Box::new(Cursor::new(bytes)))
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::of_file(format!("cannot be read: {error}; check the path and its permissions"))
    }
}

pub(super) struct Text {
    bytes: Box<dyn Bytes>,
    pub encoding: &'static Encoding,
    /// `None` once the file has ended.
    decoder: Option<Decoder>,
    buffer: String,
    /// How much of the buffer has been scanned.
    scanned: usize,
    /// The line on which the next scan starts, from 1.
    pub line: u64,
}

impl Text {
    pub fn new(mut bytes: Box<dyn Bytes>) -> Result<Self, Fault> {
        let encoding = encoding::of(&mut *bytes)?;
        let mut text = Self::in_encoding(bytes, encoding)?;
        if text.scan(|ahead| (ahead.starts_with("```"), 0))? {
            return Err(Fault::new(1, "this is a Markdown fence; remove it, and the one at the end"));
        }
        Ok(text)
    }

    pub fn in_encoding(bytes: Box<dyn Bytes>, encoding: &'static Encoding) -> Result<Self, Fault> {
        let mut text = Self { bytes, encoding, decoder: None, buffer: String::new(), scanned: 0, line: 1 };
        text.rewind()?;
        Ok(text)
    }

    pub fn rewind(&mut self) -> Result<(), Fault> {
        self.decoder = Some(self.encoding.new_decoder_with_bom_removal());
        self.buffer.clear();
        self.scanned = 0;
        self.line = 1;
        Ok(self.bytes.rewind()?)
    }

    /// Reads one piece, such as a row. `scan` is given the text ahead, and returns the piece and its length.
    /// If it reaches the end of that text before the file's end, it is called again with more.
    pub fn scan<T>(&mut self, scan: impl Fn(&str) -> (T, usize)) -> Result<T, Fault> {
        loop {
            let ahead = &self.buffer[self.scanned..];
            let (piece, length) = scan(ahead);
            check_size(self.line, ahead[..length].trim_end().len(), 0).map_err(Fault::fatal)?;
            if length < ahead.len() || self.decoder.is_none() {
                self.line += line_breaks(&ahead[..length]);
                self.scanned += length;
                return Ok(piece);
            }
            self.decode_more()?;
        }
    }

    /// The next line, without its ending.
    pub fn next_line(&mut self) -> Result<Option<String>, Fault> {
        self.scan(|ahead| {
            let (line, after) = split_line(ahead);
            ((!ahead.is_empty()).then(|| line.to_owned()), ahead.len() - after.len())
        })
    }

    /// It at least doubles the text ahead, so a long record is scanned only a few times.
    fn decode_more(&mut self) -> Result<(), Fault> {
        self.buffer.drain(..std::mem::take(&mut self.scanned));
        let before = self.buffer.len();
        while let Some(decoder) = &mut self.decoder
            && self.buffer.len() <= 2 * before
        {
            let bytes = self.bytes.fill_buf()?;
            let (block, is_last) = (&bytes[..bytes.len().min(BLOCK)], bytes.is_empty());
            self.buffer.reserve(BLOCK);
            let (result, read) =
                decoder.decode_to_string_without_replacement(block, &mut self.buffer, is_last);
            self.bytes.consume(read);
            if let DecoderResult::Malformed(..) = result {
                return Err(self.fault_at(self.buffer.len(), &format!("not {}", self.encoding.name())));
            }
            if is_last {
                self.decoder = None;
            }
        }
        // UTF-16 without a mark is often valid UTF-8, with a zero in every other byte.
        match self.buffer[before..].find('\0') {
            Some(offset) => Err(self.fault_at(before + offset, "a zero byte, as in UTF-16 or a binary file")),
            None => Ok(()),
        }
    }

    fn fault_at(&self, offset: usize, cause: &str) -> Fault {
        let before = &self.buffer[..offset];
        let position = before.chars().rev().take_while(|char| !matches!(char, '\r' | '\n')).count() + 1;
        let message = format!("character {position} is {cause}; save the file as UTF-8 text");
        Fault::new(self.line + line_breaks(before), message).fatal()
    }
}

/// The first line, and what follows its LF, CRLF or CR.
pub(super) fn split_line(text: &str) -> (&str, &str) {
    let (line, ending) = text.split_at(memchr2(b'\r', b'\n', text.as_bytes()).unwrap_or(text.len()));
    (line, ending.strip_prefix("\r\n").or(ending.get(1..)).unwrap_or_default())
}

/// Counts LF, CRLF and lone CR.
pub(super) fn line_breaks(text: &str) -> u64 {
    let lone_returns = text.split('\r').skip(1).filter(|after| !after.starts_with('\n'));
    (text.matches('\n').count() + lone_returns.count()) as u64
}
