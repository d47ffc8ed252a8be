//! `rubric!`: parse, validate, expand.

mod criterion;
mod expand;
mod parse;
mod valid;
mod value;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Error;
use syn::parse::Parser;

pub use parse::WrittenRubric;

use crate::invocation::{Invocation, Lookup, publish};

pub fn expand(invocation: &Invocation) -> TokenStream {
    let mut rubric = match WrittenRubric::parse.parse2(invocation.input.clone()) {
        Ok(rubric) => rubric,
        Err(error) => {
            let silent = parse::heading(invocation.input.clone())
                .map(|(visibility, name)| publish(&visibility, &name, &quote!()));
            let error = error.into_compile_error();
            return quote!(#error #silent);
        }
    };
    match invocation.look_up("scale", &rubric.named_scales()) {
        Lookup::Found(scales) => rubric.resolve(scales),
        Lookup::Instead(tokens) if tokens.is_empty() => {
            return publish(&rubric.visibility, &rubric.name, &quote!());
        }
        Lookup::Instead(tokens) => return tokens,
    }
    let checked = valid::check(&rubric);
    let items = expand::items(&invocation.gradus, &rubric, checked.as_ref().ok());
    let published =
        publish(&rubric.visibility, &rubric.name, &if checked.is_ok() { rubric.outline() } else { quote!() });
    let error = checked.err().map(Error::into_compile_error);
    quote!(#error #items #published)
}
