//! Reading attributes and doc comments, and writing doc comments back.

use gradus_core::suggestion;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Expr, Lit, Meta, Result};

/// An attribute that an item may carry: its name, and how it is written.
pub type Known = (&'static str, &'static str);

/// An item's attributes, of which only known ones are kept.
pub struct Attributes {
    pub doc: String,
    kept: Vec<(Attribute, Known)>,
}

/// The first mistake met. Parsing goes on after it where it can, so that stand-in items can be made.
#[derive(Default)]
pub struct FirstMistake(pub Option<Error>);

impl FirstMistake {
    pub fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| _ = self.0.get_or_insert(error)).ok()
    }

    pub fn add(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.0.get_or_insert_with(|| Error::new_spanned(tokens, message));
    }
}

impl Attributes {
    /// `place` names the item, as in "a criterion". Only `example` may be repeated.
    pub fn parse(
        input: ParseStream<'_>,
        place: &str,
        known: &[Known],
        first: &mut FirstMistake,
    ) -> Result<Self> {
        let (mut lines, mut kept) = (Vec::new(), Vec::<(Attribute, Known)>::new());
        for attribute in Attribute::parse_outer(input)? {
            let name = attribute.path().to_token_stream().to_string();
            if name == "doc" {
                lines.extend(first.note(doc_line(&attribute)));
                continue;
            }
            match known.iter().find(|(known, _)| *known == name) {
                None if known.is_empty() => {
                    first.add(attribute.path(), format!("{place} takes no attributes; remove `#[{name}]`"))
                }
                None => {
                    let repair = suggestion(&name, known.iter().map(|(name, _)| name));
                    first.add(attribute.path(), format!("unknown attribute `{name}` on {place}; {repair}"));
                }
                Some(_) if name != "example" && kept.iter().any(|(_, (earlier, _))| *earlier == name) => {
                    first.add(attribute.path(), format!("`#[{name}]` is given twice; remove one"));
                }
                Some(found) => kept.push((attribute, *found)),
            }
        }
        Ok(Self { doc: gradus_core::template::normalised(lines.join("\n").trim()), kept })
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a (Attribute, Known)> {
        self.kept.iter().filter(move |(_, (known, _))| *known == name)
    }

    /// The attribute's name as it was written, if it is there.
    pub fn place(&self, name: &str) -> Option<TokenStream> {
        self.named(name).next().map(|(attribute, _)| attribute.path().to_token_stream())
    }

    pub fn flag(&self, name: &str, first: &mut FirstMistake) -> bool {
        let found = self.named(name).next();
        if let Some((attribute, _)) = found.filter(|(attribute, _)| !matches!(attribute.meta, Meta::Path(_)))
        {
            first.add(&attribute.meta, format!("`{name}` takes no value; write `#[{name}]`"));
        }
        found.is_some()
    }

    /// What `parse` reads from the parentheses of each attribute with this name.
    pub fn values<T>(
        &self,
        name: &str,
        parse: impl Fn(ParseStream<'_>) -> Result<T>,
        first: &mut FirstMistake,
    ) -> Vec<T> {
        let read = |(attribute, (_, usage)): &(Attribute, Known)| {
            let misspelt =
                |_| Error::new_spanned(&attribute.meta, format!("write this attribute as `{usage}`"));
            first.note(attribute.parse_args_with(&parse).map_err(misspelt))
        };
        self.named(name).filter_map(read).collect()
    }
}

pub fn doc_line(attribute: &Attribute) -> Result<String> {
    let mut value = attribute.meta.require_name_value().map(|meta| &meta.value);
    while let Ok(Expr::Group(group)) = value {
        value = Ok(&group.expr);
    }
    match value {
        Ok(Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. })) => {
            let text = text.value();
            Ok(text.strip_prefix(' ').unwrap_or(&text).trim_end().to_owned())
        }
        _ => Err(Error::new_spanned(
            &attribute.meta,
            "this text is needed while the macro runs; write it as a `///` comment",
        )),
    }
}

/// An identifier as a judge or a report shows it.
pub fn plain(name: &Ident) -> String {
    name.unraw().to_string()
}

/// `text` as a block that rustdoc neither runs nor lints.
pub fn fenced(text: &str) -> String {
    let runs = text.contains('`').then(|| text.split(|character| character != '`'));
    let longest = runs.into_iter().flatten().map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    if text.is_empty() {
        String::new()
    } else {
        format!("\n\n{fence}text\n{}\n{fence}", text.replace('\r', ""))
    }
}

/// A doc attribute with our own summary, and the judge's text beneath it.
pub fn documented(summary: &str, text: &str) -> TokenStream {
    let doc = format!("{summary}{}", fenced(text));
    quote!(#[doc = #doc])
}

/// The next identifier, or an error that says what belongs here.
pub fn name(input: ParseStream<'_>, expected: &str) -> Result<Ident> {
    if !input.peek(syn::Ident) && input.peek(Ident::peek_any) {
        let keyword = input.call(Ident::parse_any)?;
        let repair = match keyword.to_string().as_str() {
            "self" | "Self" | "super" | "crate" => "choose another name".to_owned(),
            _ if input.peek(syn::Ident) => format!("remove it, leaving {expected}"),
            _ => format!("write `r#{keyword}`, or choose another name"),
        };
        return Err(Error::new_spanned(&keyword, format!("`{keyword}` is a Rust keyword; {repair}")));
    }
    input.parse().map_err(|_| input.error(format!("expected {expected}")))
}

/// Items with commas between them.
pub fn separated<T>(
    input: ParseStream<'_>,
    what: &str,
    mut item: impl FnMut(ParseStream<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if input.peek(syn::Token![;]) {
            return Err(input.error(format!("commas separate {what}; write `,` here")));
        }
        if !input.is_empty() && input.parse::<Option<syn::Token![,]>>()?.is_none() {
            return Err(input.error(format!("expected a comma before this; commas separate {what}")));
        }
    }
    Ok(items)
}

/// What stands in the braces that come next, or `advice` as the error.
pub fn in_braces<'a>(input: ParseStream<'a>, advice: &str) -> Result<syn::parse::ParseBuffer<'a>> {
    if !input.peek(syn::token::Brace) {
        return Err(input.error(advice));
    }
    let inside;
    syn::braced!(inside in input);
    Ok(inside)
}

pub fn in_brackets<'a>(input: ParseStream<'a>, advice: &str) -> Result<syn::parse::ParseBuffer<'a>> {
    if !input.peek(syn::token::Bracket) {
        return Err(input.error(advice));
    }
    let inside;
    syn::bracketed!(inside in input);
    Ok(inside)
}

/// The items whose names have not come before, so that a stand-in for a broken item compiles.
pub fn distinct<T>(items: &[T], name: impl Fn(&T) -> &Ident) -> impl Iterator<Item = (usize, &T)> {
    let is_new = move |(index, item): &(usize, &T)| {
        !items[..*index].iter().any(|earlier| plain(name(earlier)) == plain(name(item)))
    };
    items.iter().enumerate().filter(is_new)
}
