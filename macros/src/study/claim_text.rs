//! A claim's tokens as text, with the way back from a place in the text to the token.

use std::ops::Range;

use gradus_core::template::TextMistake;
use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, Lit, Result, Token};

pub struct ClaimText {
    pub text: String,
    places: Vec<(Range<usize>, Span)>,
    /// Whether the next token follows without a space.
    joined: bool,
}

impl ClaimText {
    /// Takes the tokens up to the next comma.
    pub fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut tokens = TokenStream::new();
        while !input.is_empty() && !input.peek(Token![,]) {
            tokens.extend([input.parse::<TokenTree>()?]);
        }
        let mut claim = Self { text: String::new(), places: Vec::new(), joined: true };
        claim.push_all(tokens);
        if claim.text.is_empty() {
            Err(input.error("nothing stands before this comma; remove it"))
        } else {
            Ok(claim)
        }
    }

    pub fn error(&self, TextMistake { at, message }: TextMistake) -> Error {
        let token_at = |byte: usize| {
            let place = self.places.iter().rfind(|(range, _)| range.start <= byte);
            Ident::new("_", place.map_or_else(Span::call_site, |(_, span)| *span))
        };
        let (first, last) = (token_at(at.start), token_at(at.end.saturating_sub(1)));
        Error::new_spanned(quote!(#first #last), message)
    }

    fn push_all(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::None => {
                            self.push_all(group.stream());
                            continue;
                        }
                    };
                    self.push(open, group.span_open(), true, true);
                    self.push_all(group.stream());
                    self.push(close, group.span_close(), true, false);
                }
                TokenTree::Punct(sign) => {
                    let character = sign.as_char();
                    let is_path = character == ':' && self.text.ends_with(':');
                    let negates = character == '-';
                    // Rust reads `>=-1` as three joint signs.
                    self.joined &= !(negates && self.text.ends_with(['=', '<', '>']));
                    let joins = sign.spacing() == Spacing::Joint || negates || is_path;
                    self.push(&character.to_string(), sign.span(), ",:".contains(character), joins);
                }
                TokenTree::Literal(literal) => {
                    let text = match Lit::new(literal.clone()) {
                        Lit::Str(text) => format!("\"{}\"", text.value()),
                        other => literal_label(&other).unwrap_or_else(|| literal.to_string()),
                    };
                    self.push(&text, literal.span(), false, false);
                }
                TokenTree::Ident(name) => self.push(&name.to_string(), name.span(), false, false),
            }
        }
    }

    fn push(&mut self, text: &str, span: Span, joins_last: bool, joins_next: bool) {
        if !(self.joined || joins_last) {
            self.text.push(' ');
        }
        self.places.push((self.text.len()..self.text.len() + text.len(), span));
        self.text.push_str(text);
        self.joined = joins_next;
    }
}

/// What a literal is called as a level, in a factor and in a claim alike.
pub fn literal_label(literal: &Lit) -> Option<String> {
    match literal {
        Lit::Str(text) => Some(text.value()),
        Lit::Int(number) => Some(number.base10_digits().to_owned()),
        Lit::Float(number) => Some(number.base10_digits().to_owned()),
        Lit::Bool(value) => Some(value.value.to_string()),
        Lit::Char(character) => Some(character.value().to_string()),
        _ => None,
    }
}
