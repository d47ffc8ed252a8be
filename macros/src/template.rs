//! `template!`: the user's own prompts, with checked placeholders.

use gradus_core::template::{self, Segment};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result, Token, Visibility, braced, parenthesized, token};

use crate::attributes::{Attributes, FirstMistake, distinct, documented, fenced, name, plain, separated};
use crate::invocation::Invocation;
use crate::source::Source;
use crate::stand_in;

const SHAPE: &str = "`pub Prompt(question) { Old = \"…\", New = file(\"prompts/new.txt\") }`";

struct WrittenTemplate {
    doc: String,
    visibility: Visibility,
    name: Ident,
    inputs: Vec<Described>,
    /// The named versions. `None` for a template that is one text.
    versions: Option<Vec<Described>>,
    /// One for each version. `None` where a file could not be read.
    sources: Vec<Option<Source>>,
}

struct Described {
    name: Ident,
    doc: String,
}

pub fn expand(invocation: &Invocation) -> TokenStream {
    let mut first = FirstMistake::default();
    let parsed = (|input: ParseStream<'_>| parse(input, &mut first)).parse2(invocation.input.clone());
    let written = match parsed {
        Ok(written) => written,
        Err(error) => {
            return match stand_in::heading(invocation.input.clone()) {
                Some((visibility, name)) => stand_in::types(&visibility, &name, &[inputs_name(&name)], error),
                None => error.into_compile_error(),
            };
        }
    };
    let texts = first.note(check(&written)).unwrap_or_default();
    let (error, items) = (first.0.map(Error::into_compile_error), items(&written, &texts));
    quote!(#error #items)
}

fn inputs_name(template: &Ident) -> Ident {
    format_ident!("{}Inputs", template)
}

fn parse(input: ParseStream<'_>, first: &mut FirstMistake) -> Result<WrittenTemplate> {
    let doc = Attributes::parse(input, "a template", &[], first)?.doc;
    let visibility = input.parse()?;
    let name = name(input, &format!("the template's name, as in {SHAPE}"))?;
    if !input.peek(token::Paren) {
        return Err(Error::new_spanned(name, format!("list the inputs in parentheses, as in {SHAPE}")));
    }
    let (inputs, inside);
    parenthesized!(inputs in input);
    let inputs = separated(&inputs, "inputs", |input| described(input, "an input of a template", first))?;
    let (versions, sources) = if input.peek(token::Brace) {
        braced!(inside in input);
        let version =
            |input: ParseStream<'_>| Ok((described(input, "a version", first)?, source(input, first)?));
        let (versions, sources) = separated(&inside, "versions", version)?.into_iter().unzip();
        (Some(versions), sources)
    } else {
        (None, vec![source(input, first)?])
    };
    if !input.is_empty() {
        return Err(input.error("expected a semicolon before this; semicolons separate templates"));
    }
    Ok(WrittenTemplate { doc, visibility, name, inputs, versions, sources })
}

fn described(input: ParseStream<'_>, place: &str, first: &mut FirstMistake) -> Result<Described> {
    let doc = Attributes::parse(input, place, &[], first)?.doc;
    let name = name(input, &format!("the name of {place}"))?;
    if input.peek(Token![:]) {
        return Err(input.error(format!("{place} takes no colon and no type; write it as in {SHAPE}")));
    }
    Ok(Described { name, doc })
}

fn source(input: ParseStream<'_>, first: &mut FirstMistake) -> Result<Option<Source>> {
    let expected = || input.error("expected the text, as in `= \"…\"` or `= file(\"prompts/new.txt\")`");
    input.parse::<Token![=]>().map_err(|_| expected())?;
    if input.peek(LitStr) {
        return Ok(Some(Source::inline(input.parse()?)));
    }
    if !(input.fork().parse::<Ident>().is_ok_and(|name| name == "file") && input.peek2(token::Paren)) {
        return Err(expected());
    }
    let path;
    input.parse::<Ident>()?;
    parenthesized!(path in input);
    Ok(first.note(Source::file(path.parse()?)))
}

fn check(written: &WrittenTemplate) -> Result<Vec<Vec<Segment>>> {
    for (what, items) in
        [("input", written.inputs.as_slice()), ("version", written.versions.as_deref().unwrap_or_default())]
    {
        let kept: Vec<usize> = distinct(items, |item| &item.name).map(|(index, _)| index).collect();
        if let Some(Described { name, .. }) =
            (0..items.len()).find(|index| !kept.contains(index)).map(|index| &items[index])
        {
            return Err(Error::new_spanned(
                name,
                format!("the {what} `{}` is declared twice; remove or rename one", plain(name)),
            ));
        }
    }
    if written.sources.is_empty() {
        return Err(Error::new_spanned(
            &written.name,
            format!("this template has no versions; add one, as in {SHAPE}"),
        ));
    }
    let names: Vec<String> = written.inputs.iter().map(|input| plain(&input.name)).collect();
    let known: Vec<&str> = names.iter().map(String::as_str).collect();
    let parse = |source: &Source| {
        template::parse(&source.text, &known)
            .map_err(|mistake| source.error(Some(mistake.at), &mistake.message))
    };
    let texts: Vec<Vec<Segment>> = written.sources.iter().flatten().map(parse).collect::<Result<_>>()?;
    match (0..known.len()).find(|&index| !template::uses(&texts, index)) {
        Some(index) => {
            Err(Error::new_spanned(&written.inputs[index].name, template::unused_input(known[index], &texts)))
        }
        None => Ok(texts),
    }
}

fn items(written: &WrittenTemplate, texts: &[Vec<Segment>]) -> TokenStream {
    let WrittenTemplate { visibility, name, sources, .. } = written;
    let tracked = sources.iter().flatten().map(Source::tracked);
    let fields = distinct(&written.inputs, |input| &input.name).map(|(_, Described { name, doc })| {
        let doc = documented(&format!("The text for `{{{}}}`.", plain(name)), doc);
        quote!(#doc pub #name: &'a str)
    });
    let (declared, elided) =
        if written.inputs.is_empty() { (quote!(), quote!()) } else { (quote!(<'a>), quote!(<'_>)) };
    let shown = |index: usize| {
        sources.get(index).and_then(Option::as_ref).map(|source| fenced(&source.text)).unwrap_or_default()
    };
    let rendered = |index: usize| {
        let parts = texts.get(index).into_iter().flatten().map(|segment| match segment {
            Segment::Text(text) => quote!(#text),
            Segment::Placeholder(input) => {
                let field = &written.inputs[*input].name;
                quote!(inputs.#field)
            }
        });
        quote!(<[&str]>::concat(&[#(#parts),*]))
    };
    let inputs = |name: &Ident, doc: TokenStream| {
        quote! {
            #(#tracked)*
            #doc
            #[derive(Clone, Copy, Debug)]
            #[allow(dead_code, clippy::struct_field_names)]
            #visibility struct #name #declared { #(#fields,)* }
        }
    };
    let render = quote! {
        /// The text with each input put in once, unchanged.
        #[must_use]
        #[allow(dead_code, unused_variables)]
        pub fn render
    };
    let summary = format!("The `{}` template.{}", plain(name), fenced(&written.doc));
    let Some(versions) = &written.versions else {
        let (inputs, text) = (inputs(name, documented(&(summary + &shown(0)), "")), rendered(0));
        return quote!(#inputs impl #name #elided { #render(&self) -> ::std::string::String { let inputs = self; #text } });
    };
    let inputs_name = inputs_name(name);
    let inputs =
        inputs(&inputs_name, documented(&format!("The inputs of the `{}` template.", plain(name)), ""));
    let (variants, arms): (Vec<TokenStream>, Vec<TokenStream>) = distinct(versions, |version| &version.name)
        .map(|(index, Described { name, doc })| {
            let (doc, text) =
                (format!("The version `{}`.{}{}", plain(name), fenced(doc), shown(index)), rendered(index));
            (quote!(#[doc = #doc] #name), quote!(Self::#name => #text))
        })
        .unzip();
    quote! {
        #inputs

        #[doc = #summary]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(dead_code, clippy::enum_variant_names)]
        #visibility enum #name { #(#variants,)* }

        impl #name {
            #render(self, inputs: #inputs_name #elided) -> ::std::string::String {
                match self { #(#arms,)* }
            }
        }
    }
}
