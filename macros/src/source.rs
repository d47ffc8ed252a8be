//! A template's text, from a literal or a file, and errors that point into it.

use std::ops::Range;
use std::path::PathBuf;

use gradus_core::excerpt;
use gradus_core::template::normalised;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, LitStr, Result};

pub struct Source {
    /// The template, or the path of its file.
    literal: LitStr,
    file: Option<PathBuf>,
    pub text: String,
}

impl Source {
    pub fn inline(literal: LitStr) -> Self {
        Self { text: normalised(&literal.value()), literal, file: None }
    }

    pub fn file(literal: LitStr) -> Result<Self> {
        let written = literal.value();
        let path = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&written);
        let bytes = std::fs::read(&path).map_err(|cause| {
            let cause = if cause.kind() == std::io::ErrorKind::NotFound {
                "there is no such file".to_owned()
            } else {
                cause.to_string()
            };
            let message = format!(
                "cannot read `{written}`: {cause}; the path starts at the folder of this crate's Cargo.toml"
            );
            Error::new_spanned(&literal, message)
        })?;
        let valid = std::str::from_utf8(&bytes).map_or_else(|error| error.valid_up_to(), str::len);
        // UTF-16 without a byte-order mark is valid UTF-8, with a zero in every other byte.
        let valid = bytes[..valid].iter().position(|byte| *byte == 0).unwrap_or(valid);
        let source = Self { text: normalised(&String::from_utf8_lossy(&bytes)), literal, file: Some(path) };
        if valid == bytes.len() {
            return Ok(source);
        }
        let start = normalised(&String::from_utf8_lossy(&bytes[..valid])).len();
        Err(source.error(Some(start..start), "this file is not UTF-8; save it as UTF-8"))
    }

    /// An error on the literal. Stable Rust cannot underline part of one, so the message does that itself.
    pub fn error(&self, at: Option<Range<usize>>, message: &str) -> Error {
        let Some(at) = at else {
            return Error::new_spanned(&self.literal, message);
        };
        let (line, column, excerpt) = excerpt(&self.text, &at);
        let place = match self.file {
            Some(_) => format!("{}:{line}:{column}\n", self.literal.value()),
            None if self.text.contains('\n') => format!("line {line}, column {column} of the template\n"),
            None => String::new(),
        };
        Error::new_spanned(&self.literal, format!("{message}\n{place}{excerpt}"))
    }

    /// Makes cargo rebuild when the file changes.
    pub fn tracked(&self) -> TokenStream {
        let path = self.file.iter().map(|path| path.to_string_lossy());
        quote!(#(const _: &[u8] = ::core::include_bytes!(#path);)*)
    }
}
