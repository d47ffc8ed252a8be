//! Whether the system's output reaches the text under judgment. If not, a study passes whatever the system does.
//!
//! This follows names, not values, and errs towards accepting.

use std::collections::HashSet;

use gradus_core::rubric::Input;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Error, ExprClosure, FieldValue, Member, Pat, Result, Stmt};

use super::grade::WrittenGrade;
use crate::attributes::plain;
use crate::rubric::WrittenRubric;

type Names = HashSet<String>;

pub fn check(grade: &WrittenGrade, rubrics: &[WrittenRubric]) -> Result<()> {
    let Some(output) = grade.closure.inputs.iter().nth(1) else {
        return Ok(());
    };
    let derived = derived(output, &grade.statements);
    for (literal, rubric) in grade.literals.iter().zip(rubrics) {
        let value = |input: &Input| {
            let is_it = |field: &&FieldValue| matches!(&field.member, Member::Named(name) if plain(name) == input.name);
            literal
                .fields
                .iter()
                .find(is_it)
                .map(|field| &field.expr)
                .or(literal.rest.as_deref())
                .to_token_stream()
        };
        // One side of a pair may be a stored answer.
        let graded = || rubric.inputs.iter().map(|(_, input)| input).filter(|input| input.graded);
        if let Some(input) =
            graded().next().filter(|_| graded().all(|input| names(value(input)).is_disjoint(&derived)))
        {
            let message = format!(
                "`{}` is the text under judgment, and this is not the system's output, so the study would pass \
                 whatever the system did; fill it from the second parameter of `grade`",
                input.name
            );
            return Err(Error::new_spanned(value(input), message));
        }
    }
    Ok(())
}

pub fn check_reads_output(check: &ExprClosure) -> Result<()> {
    match check.inputs.iter().nth(1) {
        Some(output) if bound(output).is_disjoint(&names(check.body.to_token_stream())) => {
            Err(Error::new_spanned(
                &check.body,
                "this check never looks at the output, so it would give the same grade whatever the system did; use its second parameter",
            ))
        }
        _ => Ok(()),
    }
}

/// The variables that may hold some of the output after `statements`.
fn derived(output: &Pat, statements: &[Stmt]) -> Names {
    let (mut derived, mut locals) = (bound(output), Names::new());
    for statement in statements {
        let (declared, used) = match statement {
            Stmt::Local(local) => {
                (bound(&local.pat), names(local.init.as_ref().map(|init| &init.expr).to_token_stream()))
            }
            other => (Names::new(), names(other.to_token_stream())),
        };
        if used.is_disjoint(&derived) {
            derived.retain(|name| !declared.contains(name));
        } else {
            // As in `text.push_str(output)`.
            derived.extend(used.intersection(&locals).chain(&declared).cloned());
        }
        locals.extend(declared);
    }
    derived
}

fn bound(pattern: &Pat) -> Names {
    match pattern {
        Pat::Type(typed) => bound(&typed.pat),
        _ => names(pattern.to_token_stream())
            .into_iter()
            .filter(|name| !["_", "mut", "ref"].contains(&name.as_str()))
            .collect(),
    }
}

/// The names that could be variables: not fields or methods, but those that a format string captures.
fn names(tokens: TokenStream) -> Names {
    let (mut found, mut dots) = (Names::new(), 0);
    for token in tokens {
        match &token {
            TokenTree::Ident(name) if dots != 1 => _ = found.insert(plain(name)),
            TokenTree::Group(group) => found.extend(names(group.stream())),
            TokenTree::Literal(text) => {
                let leading_name = |rest: &str| {
                    rest.chars().take_while(|next| next.is_alphanumeric() || *next == '_').collect()
                };
                found.extend(text.to_string().split('{').skip(1).map(leading_name));
            }
            _ => {}
        }
        dots = if matches!(&token, TokenTree::Punct(sign) if sign.as_char() == '.') { dots + 1 } else { 0 };
    }
    found
}
