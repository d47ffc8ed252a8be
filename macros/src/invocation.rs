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
    let invocation = match Invocation::parse.parse2(tokens) {
        Ok(invocation) => invocation,
        Err(error) => return error.into_compile_error(),
    };
    let expand = match invocation.kind.to_string().as_str() {
        "scale" => scale::expand,
        "template" => template::expand,
        "rubric" => rubric::expand,
        _ => study::expand,
    };
    invocation.items().iter().map(expand).collect()
}

/// What a lookup came to.
pub enum Lookup {
    /// The definitions, in the order that they were asked for.
    Found(Vec<TokenStream>),
    /// Emit this call, which comes back with one more definition.
    Ask(TokenStream),
    /// One of them has a mistake of its own, which has been reported.
    Broken,
    WrongKind(Error),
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

    /// One invocation for each item, so that a mistake in one leaves the others whole.
    fn items(self) -> Vec<Self> {
        let is_among = |token: &TokenTree, signs: &str| matches!(token, TokenTree::Punct(sign) if signs.contains(sign.as_char()));
        let separators = if self.kind == "scale" { ",;" } else { ";" };
        let (mut items, mut item) = (Vec::new(), TokenStream::new());
        // Keys that lack a study's name and braces around them are one mistake.
        let mut in_bare_keys = false;
        let mut tokens = self.input.into_iter().peekable();
        while let Some(token) = tokens.next() {
            in_bare_keys |= self.kind == "study" && is_among(&token, ":");
            let braces = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            let ends = !in_bare_keys && (braces || is_among(&token, separators));
            if braces || !ends {
                item.extend([token]);
            }
            if ends {
                while tokens.next_if(|next| is_among(next, ",;")).is_some() {}
                items.push(std::mem::take(&mut item));
            }
        }
        if items.is_empty() || !item.is_empty() {
            items.push(item);
        }
        let item = |input| Self {
            gradus: self.gradus.clone(),
            kind: self.kind.clone(),
            input,
            found: self.found.clone(),
        };
        items.into_iter().map(item).collect()
    }

    /// Whether a lookup has called back, in the place where its call stood.
    pub fn is_callback(&self) -> bool {
        !self.found.is_empty()
    }

    /// The definitions behind `paths`, each of which must be of this kind.
    pub fn look_up(&self, wanted: &str, paths: &[&Path]) -> Lookup {
        let mut definitions = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let Some(found) = self.found.get(index) else {
                let Self { gradus, kind, input, found } = self;
                let mut path = (*path).clone();
                path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
                return Lookup::Ask(quote!(#path! { #gradus #kind { #input } #({ #found })* }));
            };
            let mut tokens = found.clone().into_iter();
            match tokens.next().map(|kind| kind.to_string()) {
                None => return Lookup::Broken,
                Some(kind) if kind == wanted => definitions.push(tokens.collect()),
                Some(kind) => {
                    let message = format!(
                        "this is a {kind}, and a {wanted} is needed here; declare one with `gradus::{wanted}!`"
                    );
                    return Lookup::WrongKind(Error::new_spanned(path, message));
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
