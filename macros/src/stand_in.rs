//! What an item that could not be read becomes, so that code which uses it gives no further errors.
//!
//! The compiler says nothing of a failed import from a module that holds a `compile_error!`, and then accepts any
//! use of the imported name.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Visibility};

/// The visibility and the name, which can often be read from an item that is broken further on.
pub fn heading(tokens: TokenStream) -> Option<(Visibility, Ident)> {
    let parse = |input: ParseStream<'_>| {
        Attribute::parse_outer(input)?;
        let heading = (input.parse()?, input.parse()?);
        input.parse::<TokenStream>().map(|_| heading)
    };
    parse.parse2(tokens).ok()
}

/// The error, and imports of `name` and its companions that fail because of it.
pub fn types(visibility: &Visibility, name: &Ident, companions: &[Ident], error: Error) -> TokenStream {
    let (module, error) = (format_ident!("__gradus_broken_{}", name), error.into_compile_error());
    quote! {
        #[allow(non_snake_case)]
        mod #module { #error }
        #[allow(unused_imports)]
        #visibility use #module::{#name, #(#companions),*};
    }
}

/// The error, and a use of every name in `tokens`, so that the imports behind them are not called unused.
pub fn using(tokens: TokenStream, error: Error) -> TokenStream {
    let (mut names, error) = (Vec::new(), error.into_compile_error());
    collect_names(tokens, &mut names);
    quote! {
        mod __gradus_broken {
            #error
            #[allow(unused_imports)]
            pub(super) use super::*;
        }
        #[allow(unused_imports, deprecated)]
        use __gradus_broken::{#(#names as _),*};
    }
}

fn collect_names(tokens: TokenStream, names: &mut Vec<Ident>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => collect_names(group.stream(), names),
            TokenTree::Ident(name) if name == "$crate" || name == "gen" || names.contains(&name) => {}
            other => names.extend(syn::parse2::<Ident>(other.into())),
        }
    }
}
