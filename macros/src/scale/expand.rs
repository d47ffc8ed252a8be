//! The Rust type of a scale's grades.

use gradus_core::rubric::Scale;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::Visibility;

use super::WrittenScale;
use crate::attributes::{distinct, documented, plain};

/// The definition of an enum called `name`, or nothing if a primitive serves, and the type itself.
pub fn grade_type(
    gradus: &TokenTree,
    written: &WrittenScale,
    doc: &TokenStream,
    visibility: &Visibility,
    name: &Ident,
) -> (TokenStream, TokenStream) {
    let values: Option<Vec<i32>> = match &written.scale {
        Scale::Ordinal(levels) => Some(levels.iter().map(|level| level.value).collect()),
        scale if scale.is_preference() => return (quote!(), quote!(#gradus::rubric::Preference)),
        Scale::Nominal(_) => None,
        Scale::Integer(_) => return (quote!(), quote!(i32)),
        Scale::Float(_) => return (quote!(), quote!(f64)),
        _ => return (quote!(), quote!(bool)),
    };
    let levels: Vec<_> = distinct(&written.levels, |level| &level.name).collect();
    let variants: Vec<&Ident> = levels.iter().map(|(_, level)| &level.name).collect();
    let labels: Vec<String> = variants.iter().map(|variant| plain(variant)).collect();
    let docs = levels
        .iter()
        .map(|(_, level)| documented(&format!("The grade `{}`.", plain(&level.name)), &level.description));
    let values: Option<Vec<i32>> =
        values.map(|values| levels.iter().map(|(index, _)| values[*index]).collect());
    let grades: Vec<TokenStream> = match &values {
        Some(values) => values.iter().map(|value| quote!(#value)).collect(),
        None => labels.iter().map(|label| quote!(#label)).collect(),
    };
    // Discriminants let `as i32` give the value. Those of a broken scale might collide.
    let rising = values.as_ref().filter(|values| values.is_sorted_by(|low, high| low < high));
    let discriminants = (0..variants.len())
        .map(|index| rising.map(|values| values[index] as isize).map(|value| quote!(= #value)));
    let pick = if values.is_some() { quote!(level) } else { quote!(label) };
    let ordered = values.as_ref().map(|_| quote!(#[derive(PartialOrd, Ord)]));
    let value = values.iter().map(|values| {
        quote! {
            impl #name {
                /// The number that stands for this level.
                #[must_use]
                #[allow(dead_code)]
                pub const fn value(self) -> i32 {
                    match self { #(Self::#variants => #values,)* }
                }
            }
        }
    });
    let definition = quote! {
        #doc
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #ordered
        #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::upper_case_acronyms)]
        #visibility enum #name { #(#docs #variants #discriminants,)* }

        #(#value)*

        impl ::core::fmt::Display for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(match *self { #(Self::#variants => #labels,)* })
            }
        }

        impl #gradus::__private::FromGrade for #name {
            fn from_grade(grade: &#gradus::Grade) -> ::core::option::Option<Self> {
                #gradus::__private::#pick(grade, &[#((#grades, Self::#variants)),*])
            }
        }
    };
    (definition, quote!(#name))
}
