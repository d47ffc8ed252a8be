//! The words, numbers and signs of a claim.

use std::ops::Range;

use super::Comparison;
use crate::template::TextMistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    Quoted,
    Sign,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without quotes, and without the `r#` of a raw identifier.
    pub text: &'a str,
    pub at: Range<usize>,
}

impl Token<'_> {
    pub fn mistake<T>(&self, message: impl Into<String>) -> Result<T, TextMistake> {
        Err(TextMistake { at: self.at.clone(), message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Result<T, TextMistake> {
        match self.kind {
            Kind::End => self.mistake(format!("this ends too soon; expected {what}")),
            _ => self.mistake(format!("expected {what}, found `{}`", self.text)),
        }
    }

    pub fn number(&self) -> Option<f64> {
        let number = self.text.replace('_', "").parse::<f64>().ok();
        number.filter(|number| self.kind == Kind::Number && number.is_finite())
    }

    pub fn comparison(&self) -> Option<Comparison> {
        let comparison = match self.text {
            ">=" => Comparison::AtLeast,
            ">" => Comparison::Above,
            "<=" => Comparison::AtMost,
            "<" => Comparison::Below,
            "==" => Comparison::Equal,
            "!=" => Comparison::Unequal,
            _ => return None,
        };
        (self.kind == Kind::Sign).then_some(comparison)
    }
}

pub(super) struct Tokens<'a> {
    text: &'a str,
    position: usize,
    /// The last token taken, where a mistake at the very end is shown.
    pub last: Range<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0, last: 0..0 }
    }

    pub fn peek(&self) -> Token<'a> {
        let rest = self.text[self.position..].trim_start();
        let start = self.text.len() - rest.len();
        let token = |kind, text, length| Token { kind, text, at: start..start + length };
        let Some(first) = rest.chars().next() else {
            return Token { kind: Kind::End, text: "", at: self.last.clone() };
        };
        let in_word = |character: char| character.is_alphanumeric() || character == '_';
        if let Some(end) = rest.strip_prefix('"').and_then(|inside| inside.find('"')) {
            return token(Kind::Quoted, &rest[1..=end], end + 2);
        }
        if rest.strip_prefix('-').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) {
            let continues = |(index, character): &(usize, char)| {
                in_word(*character)
                    || *character == '.'
                    || (*character == '-' && (*index == 0 || rest[..*index].ends_with(['e', 'E'])))
            };
            let length =
                rest.char_indices().find(|pair| !continues(pair)).map_or(rest.len(), |(index, _)| index);
            return token(Kind::Number, &rest[..length], length);
        }
        if in_word(first) {
            let word = rest.strip_prefix("r#").unwrap_or(rest);
            let after = word.trim_start_matches(in_word);
            return token(Kind::Word, &word[..word.len() - after.len()], rest.len() - after.len());
        }
        let pair =
            [">=", "<=", "==", "!=", "&&", "||", "->", "=>", "::"].iter().any(|sign| rest.starts_with(sign));
        let length = if pair { 2 } else { first.len_utf8() };
        token(Kind::Sign, &rest[..length], length)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        if token.kind != Kind::End {
            self.position = token.at.end;
            self.last = token.at.clone();
        }
        token
    }

    /// Takes the next token if it is this word or sign.
    pub fn eat(&mut self, text: &str) -> bool {
        let token = self.peek();
        let found = token.text == text && token.kind != Kind::Quoted;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), TextMistake> {
        if self.eat(text) { Ok(()) } else { self.peek().expected(&format!("`{text}`")) }
    }

    /// Takes a level: a name, the last segment of a path, a number or a string.
    pub fn level(&mut self) -> Result<Token<'a>, TextMistake> {
        let mut token = self.take();
        while token.kind == Kind::Word && self.eat("::") {
            token = self.take();
        }
        match token.kind {
            Kind::Word | Kind::Number | Kind::Quoted => Ok(token),
            Kind::Sign | Kind::End => token.expected("a level"),
        }
    }
}
