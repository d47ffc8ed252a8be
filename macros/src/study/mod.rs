//! `study!`: parse, validate, expand.

mod claim_text;
mod expand;
mod factors;
mod grade;
mod parse;
mod valid;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::{Error, Result};

use self::parse::{Heading, WrittenStudy};
use crate::invocation::{Invocation, Lookup};
use crate::rubric::WrittenRubric;

pub fn expand(invocation: &Invocation) -> TokenStream {
    let heading = match Heading::parse.parse2(invocation.input.clone()) {
        Ok(heading) => heading,
        Err(error) => return error.into_compile_error(),
    };
    // A broken study keeps its name and its `study()`, so that its one mistake gives one error.
    let broken = |error: Option<Error>| {
        let (error, items) =
            (error.map(Error::into_compile_error), expand::stand_in(&invocation.gradus, &heading));
        quote!(#error #items)
    };
    let study = match WrittenStudy::parse(&heading) {
        Ok(study) => study,
        Err(error) => return broken(Some(error)),
    };
    let outlines = match invocation.look_up("rubric", &study.grade.rubrics()) {
        Lookup::Found(outlines) => outlines,
        Lookup::Instead(tokens) if tokens.is_empty() => return broken(None),
        Lookup::Instead(tokens) => return tokens,
    };
    let rubrics: Result<Vec<_>> =
        outlines.into_iter().map(|outline| WrittenRubric::parse.parse2(outline)).collect();
    match rubrics.and_then(|rubrics| valid::check(&study, &rubrics)) {
        Ok(()) => expand::items(&invocation.gradus, &heading, &study),
        Err(error) => broken(Some(error)),
    }
}
