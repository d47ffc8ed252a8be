//! Scales as they are written, in a criterion or in `scale!`.

mod expand;
mod parse;

use gradus_core::rubric::check_scale;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Token, Visibility};

pub use expand::grade_type;
pub use parse::{Number, WrittenScale};

use crate::attributes::{Attributes, FirstMistake, documented, name, plain};
use crate::invocation::{Invocation, publish};
use crate::stand_in;

pub fn expand(invocation: &Invocation) -> TokenStream {
    let parse = |input: ParseStream<'_>| named_scale(invocation, input);
    parse.parse2(invocation.input.clone()).unwrap_or_else(|error| {
        let Some((visibility, name)) = stand_in::heading(invocation.input.clone()) else {
            return error.into_compile_error();
        };
        let (types, silent) =
            (stand_in::types(&visibility, &name, &[], error), publish(&visibility, &name, &quote!()));
        quote!(#types #silent)
    })
}

fn named_scale(invocation: &Invocation, input: ParseStream<'_>) -> Result<TokenStream> {
    let mut first = FirstMistake::default();
    let attributes = Attributes::parse(input, "a scale", &[], &mut first)?;
    let visibility: Visibility = input.parse()?;
    let name: Ident = name(input, "the scale's name, as in `pub Quality: ordinal { … }`")?;
    input.parse::<Token![:]>().map_err(|_| {
        Error::new_spanned(
            &name,
            format!("a colon must follow the scale's name, as in `{name}: ordinal {{ … }}`"),
        )
    })?;
    let written = WrittenScale::parse(input, &mut first)?;
    if !input.is_empty() {
        return Err(input.error("expected a semicolon before this; semicolons separate scales"));
    }
    if let Err((part, message)) = check_scale(&written.scale, &written.anchor_values()) {
        first.add(written.place(part), message);
    }
    let doc = documented(&format!("A grade on the `{}` scale.", plain(&name)), &attributes.doc);
    let (definition, primitive) = grade_type(&invocation.gradus, &written, &doc, &visibility, &name);
    let alias =
        definition.is_empty().then(|| quote!(#doc #[allow(dead_code)] #visibility type #name = #primitive;));
    let tokens = &written.tokens;
    let published =
        publish(&visibility, &name, &if first.0.is_none() { quote!(scale #tokens) } else { quote!() });
    let error = first.0.map(Error::into_compile_error);
    Ok(quote!(#error #definition #alias #published))
}
