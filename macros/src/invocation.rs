//! How one macro sees what another defined.
//!
//! `rubric!` and `scale!` each define a hidden macro under the same name as their type, so `use` imports and
//! renames the two together. A macro that needs a definition calls the hidden one, which calls it back with the
//! definition appended. Every rule can then be checked here, by the code that checks it at run time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Path, Result, Visibility};

use crate::{rubric, scale, study, template};

pub struct Invocation {
    /// The path of the `gradus` crate, whatever the user calls it.
    pub gradus: TokenTree,
    kind: Ident,
    pub input: TokenStream,
    found: Vec<TokenStream>,
}

pub fn expand(tokens: TokenStream) -> TokenStream {
    match Invocation::parse.parse2(tokens) {
        Err(error) => error.into_compile_error(),
        Ok(invocation) if invocation.kind == "scale" => scale::expand(&invocation),
        Ok(invocation) if invocation.kind == "template" => template::expand(&invocation),
        Ok(invocation) => {
            let expand = if invocation.kind == "rubric" { rubric::expand } else { study::expand };
            invocation.items().iter().map(expand).collect()
        }
    }
}

/// What a lookup came to.
pub enum Lookup {
    /// The definitions, in the order that they were asked for.
    Found(Vec<TokenStream>),
    /// Emit this instead: a call that comes back with one more definition, an error, or nothing after one.
    Instead(TokenStream),
}

impl Invocation {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (gradus, kind, body): (_, _, Group) = (input.parse()?, input.parse()?, input.parse()?);
        let mut found = Vec::new();
        while !input.is_empty() {
            found.push(input.parse::<Group>()?.stream());
        }
        Ok(Self { gradus, kind, input: body.stream(), found })
    }

    /// One invocation for each item, where an item ends at its braces.
    fn items(self) -> Vec<Self> {
        let mut items = vec![TokenStream::new()];
        let mut tokens = self.input.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let ends = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            items.last_mut().into_iter().for_each(|item| item.extend([token.clone()]));
            if ends {
                tokens
                    .next_if(|next| matches!(next, TokenTree::Punct(sign) if ",;".contains(sign.as_char())));
                items.extend(tokens.peek().map(|_| TokenStream::new()));
            }
        }
        let item = |input| Self {
            gradus: self.gradus.clone(),
            kind: self.kind.clone(),
            input,
            found: self.found.clone(),
        };
        items.into_iter().map(item).collect()
    }

    /// The definitions behind `paths`, each of which must be of this kind.
    pub fn look_up(&self, wanted: &str, paths: &[&Path]) -> Lookup {
        let mut definitions = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let Some(found) = self.found.get(index) else {
                let Self { gradus, kind, input, found } = self;
                let mut path = (*path).clone();
                path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
                return Lookup::Instead(quote!(#path! { #gradus #kind { #input } #({ #found })* }));
            };
            let mut tokens = found.clone().into_iter();
            match tokens.next().map(|kind| kind.to_string()) {
                // Its own mistake has been reported.
                None => return Lookup::Instead(TokenStream::new()),
                Some(kind) if kind == wanted => definitions.push(tokens.collect()),
                Some(kind) => {
                    let message = format!(
                        "this is a {kind}, and a {wanted} is needed here; declare one with `gradus::{wanted}!`"
                    );
                    return Lookup::Instead(Error::new_spanned(path, message).into_compile_error());
                }
            }
        }
        Lookup::Found(definitions)
    }
}

/// The hidden macro that answers lookups of `name` with `definition`: its kind, then its tokens.
pub fn publish(visibility: &Visibility, name: &Ident, definition: &TokenStream) -> TokenStream {
    // Exported macros all share the crate's root, where two modules' rubrics may have one name.
    static PUBLISHED: AtomicUsize = AtomicUsize::new(0);
    let mut hasher = DefaultHasher::new();
    (name.to_string(), definition.to_string(), PUBLISHED.fetch_add(1, Ordering::Relaxed)).hash(&mut hasher);
    let hidden = format_ident!("__gradus_{:016x}", hasher.finish());
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #hidden {
            ($gradus:tt $($state:tt)*) => { $gradus::__private::expand! { $gradus $($state)* { #definition } } };
        }
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub)]
        #visibility use #hidden as #name;
    }
}
