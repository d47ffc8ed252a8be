//! Steps through a JSON document one value at a time. serde_json would not give a value's line.

use super::Syntax;
use super::tree::outside_strings;
use crate::table::decode::Text;
use crate::table::fault::Fault;

/// An array or an object that is being read.
pub(super) struct Container {
    closer: char,
    is_at_start: bool,
    /// In an object, the key of the value ahead.
    pub key: Option<String>,
}

impl Container {
    pub fn open(text: &mut Text) -> Result<Self, Fault> {
        let (opener, closer) = if peek(text)? == Some('{') { ('{', '}') } else { ('[', ']') };
        expect(text, opener)?;
        Ok(Self { closer, is_at_start: true, key: None })
    }

    /// Moves to the next value, or past the end if there is none.
    pub fn next(&mut self, text: &mut Text) -> Result<bool, Fault> {
        if peek(text)? == Some(self.closer) {
            return expect(text, self.closer).map(|()| false);
        }
        if !std::mem::take(&mut self.is_at_start) {
            expect(text, ',')?;
        }
        if self.closer == '}' {
            let key = serde_json::from_str(&value(text)?);
            self.key = Some(key.map_err(|_| unexpected(text, "a key in double quotes"))?);
            expect(text, ':')?;
        }
        match peek(text)? {
            None | Some(',' | ']' | '}') => Err(unexpected(text, "a value")),
            Some(_) => Ok(true),
        }
    }
}

/// Skips white space, and gives the character after it.
pub(super) fn peek(text: &mut Text) -> Result<Option<char>, Fault> {
    text.scan(|ahead| {
        let rest = ahead.trim_start();
        (rest.chars().next(), ahead.len() - rest.len())
    })
}

/// The text of the next value, which has yet to be checked.
pub(super) fn value(text: &mut Text) -> Result<String, Fault> {
    text.scan(|ahead| {
        let mut depth = 0_usize;
        for (offset, byte) in outside_strings(ahead) {
            match byte {
                b',' | b':' | b']' | b'}' if depth == 0 => return (ahead[..offset].to_owned(), offset),
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        (ahead.to_owned(), ahead.len())
    })
}

fn expect(text: &mut Text, sign: char) -> Result<(), Fault> {
    if peek(text)? != Some(sign) {
        return Err(unexpected(text, &format!("`{sign}`")));
    }
    text.scan(|_| ((), 1))
}

pub(super) fn expect_end(text: &mut Text) -> Result<(), Fault> {
    match peek(text)? {
        Some(_) => Err(unexpected(text, "the end of the file")),
        None => Ok(()),
    }
}

fn unexpected(text: &Text, expected: &str) -> Fault {
    Syntax::Document.fault(text.line, &format!("expected {expected}")).fatal()
}
