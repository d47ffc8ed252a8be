//! The expression that makes a checked rubric at run time, with its prompts already built.

use gradus_core::rubric::{Call, Criterion, Definition, Grade, Input, Piece, ReplyForm, Share};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use super::valid::Checked;
use crate::scale::scale_value;

pub fn rubric(gradus: &TokenTree, Checked { definition, calls }: &Checked) -> TokenStream {
    let Definition { name, instructions, prompt, system, .. } = definition;
    let inputs = definition.inputs.iter().map(|declared| input(gradus, declared));
    let criteria = definition.criteria.iter().map(|declared| criterion(gradus, declared));
    let (prompt, system) = (prompt.iter(), system.iter());
    let flags = calls_when([
        (definition.without_criteria, quote!(without_criteria)),
        (definition.without_format, quote!(without_format)),
        (definition.call_per_criterion, quote!(call_per_criterion)),
    ]);
    let reply = match definition.reply {
        ReplyForm::Lines => quote!(Lines),
        ReplyForm::YesNo => quote!(YesNo),
        _ => quote!(Json),
    };
    let calls = calls.iter().map(|compiled| call(gradus, compiled));
    quote! {
        #gradus::__private::checked(
            #gradus::Rubric::builder(#name)
                .instructions(#instructions)
                #(.input(#inputs))*
                #(.criterion(#criteria))*
                #(.prompt(#prompt))*
                #(.system(#system))*
                #flags
                .reply(#gradus::rubric::ReplyForm::#reply),
            [#(#calls),*].into(),
        )
    }
}

fn calls_when<const N: usize>(flags: [(bool, TokenStream); N]) -> TokenStream {
    flags.into_iter().filter(|(set, _)| *set).map(|(_, method)| quote!(.#method())).collect()
}

fn input(gradus: &TokenTree, Input { name, description, graded, optional, list, .. }: &Input) -> TokenStream {
    let flags = calls_when([(*graded, quote!(graded)), (*optional, quote!(optional)), (*list, quote!(list))]);
    quote!(#gradus::rubric::Input::new(#name).description(#description) #flags)
}

fn criterion(gradus: &TokenTree, criterion: &Criterion) -> TokenStream {
    let Criterion { name, description, .. } = criterion;
    let grade = |grade: &Grade| match grade {
        Grade::Binary(value) => quote!(#value),
        Grade::Number(value) => quote!(#value),
        Grade::Label(label) => quote!(#label),
        _ => quote!(#gradus::Grade::NotApplicable),
    };
    let scale = scale_value(gradus, &criterion.scale);
    let (pass, not_applicable) = (criterion.pass.iter().map(grade), criterion.not_applicable.iter());
    let anchors = criterion.anchors.iter().map(|(value, description)| quote!(#value, #description));
    let examples = criterion.examples.iter().map(|example| {
        let (text, grade, explanation) = (&example.text, grade(&example.grade), &example.explanation);
        quote!(#text, #grade, #explanation)
    });
    let flags = calls_when([
        (criterion.critical, quote!(critical)),
        (criterion.equal_steps, quote!(equal_steps)),
        (criterion.clamp, quote!(clamp)),
        (criterion.quote, quote!(quote)),
    ]);
    let start = match &criterion.share {
        Some(Share { input, statements, given, .. }) => {
            let (kind, given) = (if *statements { quote!(statements) } else { quote!(items) }, given.iter());
            quote!(share(#name, #description, #gradus::rubric::Share::#kind(#input) #(.given(#given))*))
        }
        None => quote!(new(#name, #description, #scale)),
    };
    quote! {
        #gradus::rubric::Criterion::#start
            #(.pass(#pass))* #(.not_applicable(#not_applicable))* #(.anchor(#anchors))* #(.example(#examples))* #flags
    }
}

fn call(gradus: &TokenTree, Call { criteria, system, user, schema }: &Call) -> TokenStream {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => quote!(#gradus::__private::Piece::Text(#text.into())),
        Piece::Plain(index) => quote!(#gradus::__private::Piece::Plain(#index)),
        Piece::Tagged(index) => quote!(#gradus::__private::Piece::Tagged(#index)),
        Piece::Block(index) => quote!(#gradus::__private::Piece::Block(#index)),
        Piece::Numbered(index, noun) => quote!(#gradus::__private::Piece::Numbered(#index, #noun.into())),
    };
    let (start, end, system, user) =
        (criteria.start, criteria.end, system.iter().map(piece), user.iter().map(piece));
    quote! {
        #gradus::__private::Call {
            criteria: #start..#end,
            system: [#(#system),*].into(),
            user: [#(#user),*].into(),
            schema: #schema.into(),
        }
    }
}
