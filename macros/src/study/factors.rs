//! Reads `factors: { prompt: Prompt = [Old, New], top_k: usize = [2, 8] }`.

use gradus_core::design::Factor;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::parse::ParseStream;
use syn::{Error, Expr, Lit, Result, Token, Type, bracketed, token};

use super::claim_text::literal_label;
use crate::attributes::{in_braces, name, plain, separated};

const SHAPE: &str = "`prompt: Prompt = [Old, New]`";

pub struct WrittenFactor {
    pub name: Ident,
    pub kind: Type,
    pub levels: Vec<WrittenLevel>,
}

pub struct WrittenLevel {
    pub label: String,
    pub place: TokenStream,
    pub value: TokenStream,
}

impl WrittenFactor {
    pub fn plain(&self) -> Factor {
        Factor::new(plain(&self.name), self.levels.iter().map(|level| &level.label))
    }
}

pub fn parse(input: ParseStream<'_>) -> Result<Vec<WrittenFactor>> {
    let inside = in_braces(input, &format!("list the factors in braces, each like {SHAPE}"))?;
    separated(&inside, "factors", |input| {
        let name = name(input, &format!("a factor, as in {SHAPE}"))?;
        let misshapen =
            || Error::new_spanned(&name, format!("a factor has a type and a list of levels, as in {SHAPE}"));
        input.parse::<Token![:]>().map_err(|_| misshapen())?;
        let kind: Type = input.parse().map_err(|_| misshapen())?;
        if input.parse::<Token![=]>().is_err() || !input.peek(token::Bracket) {
            return Err(misshapen());
        }
        let levels;
        bracketed!(levels in input);
        let levels = separated(&levels, "levels", |input| level(input, &kind))?;
        Ok(WrittenFactor { name, kind, levels })
    })
}

fn level(input: ParseStream<'_>, kind: &Type) -> Result<WrittenLevel> {
    let alone = |ahead: ParseStream<'_>| ahead.is_empty() || ahead.peek(Token![,]);
    let ahead = input.fork();
    if let Some(label) = ahead.parse::<Lit>().ok().filter(|_| alone(&ahead)).as_ref().and_then(literal_label)
    {
        let value = input.parse::<Lit>()?.into_token_stream();
        return Ok(WrittenLevel { label, place: value.clone(), value });
    }
    if input.peek(syn::Ident) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
        let (name, _, value): (Ident, Token![=], Expr) = (input.parse()?, input.parse()?, input.parse()?);
        return Ok(WrittenLevel {
            label: plain(&name),
            place: name.into_token_stream(),
            value: value.into_token_stream(),
        });
    }
    let value: Expr = input.parse()?;
    let last = if let Expr::Path(path) = &value {
        path.path.segments.last().map(|last| (&last.ident, path.path.get_ident()))
    } else {
        None
    };
    let Some((name, bare)) = last else {
        return Err(Error::new_spanned(
            value,
            "claims and reports need a name for this level; write `Name = …`",
        ));
    };
    let value = match bare {
        Some(variant) if has_variants(kind) => quote_spanned!(variant.span()=> <#kind>::#variant),
        _ => value.to_token_stream(),
    };
    Ok(WrittenLevel { label: plain(name), place: name.to_token_stream(), value })
}

/// A bare name is a variant, unless the type is a primitive or a reference: then it is a constant in scope.
fn has_variants(kind: &Type) -> bool {
    match kind {
        Type::Path(path) => {
            !path.path.get_ident().is_some_and(|name| plain(name).starts_with(char::is_lowercase))
        }
        Type::Group(group) => has_variants(&group.elem),
        _ => false,
    }
}
