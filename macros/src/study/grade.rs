//! Reads `grade: |case, output| Support { … }`.

use gradus_core::suggestion;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Error, Expr, ExprClosure, ExprStruct, Member, Path, Result, Stmt};

use crate::attributes::plain;
use crate::rubric::WrittenRubric;

pub struct WrittenGrade {
    pub closure: ExprClosure,
    /// What the closure does before its last expression.
    pub statements: Vec<Stmt>,
    /// One for each rubric.
    pub literals: Vec<ExprStruct>,
}

pub fn closure(input: ParseStream<'_>, shape: &str) -> Result<ExprClosure> {
    match bare(&input.parse()?) {
        Expr::Closure(closure) => Ok(closure.clone()),
        other => Err(Error::new_spanned(other, format!("expected a closure, as in `{shape}`"))),
    }
}

/// An expression without the invisible group that a `macro_rules!` fragment comes in.
pub fn bare(mut expression: &Expr) -> &Expr {
    while let Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) = expression
    {
        expression = expr;
    }
    expression
}

impl WrittenGrade {
    pub fn parse(input: ParseStream<'_>) -> Result<Self> {
        let closure = closure(input, "grade: |case, output| Support { … }")?;
        if let Some(keyword) = closure.asyncness {
            return Err(Error::new_spanned(
                keyword,
                "`grade` only fills in the rubric, and the study calls the judge; remove `async`",
            ));
        }
        let (statements, last) = match bare(&closure.body) {
            Expr::Block(block) => match block.block.stmts.split_last() {
                Some((Stmt::Expr(last, None), statements)) => (statements.to_vec(), last),
                _ => (Vec::new(), &*closure.body),
            },
            last => (Vec::new(), last),
        };
        let literal = |expression: &Expr| match bare(expression) {
            Expr::Struct(literal) => Ok(literal.clone()),
            other => Err(Error::new_spanned(
                other,
                "`grade` must end in a rubric's struct, as in `Support { question: &case.question, answer: output }`, \
                 or in a tuple of them",
            )),
        };
        let literals = match bare(last) {
            Expr::Tuple(tuple) if !tuple.elems.is_empty() => {
                tuple.elems.iter().map(literal).collect::<Result<_>>()?
            }
            last => vec![literal(last)?],
        };
        Ok(Self { closure, statements, literals })
    }

    pub fn rubrics(&self) -> Vec<&Path> {
        self.literals.iter().map(|literal| &literal.path).collect()
    }

    pub fn check_inputs(&self, rubrics: &[WrittenRubric]) -> Result<()> {
        for (literal, rubric) in self.literals.iter().zip(rubrics) {
            let known: Vec<&str> = rubric.inputs.iter().map(|(_, input)| input.name.as_str()).collect();
            let mut given = Vec::new();
            for field in &literal.fields {
                let name = if let Member::Named(name) = &field.member { plain(name) } else { String::new() };
                if !known.contains(&name.as_str()) {
                    let message = format!(
                        "`{}` has no input `{name}`; {}",
                        plain(&rubric.name),
                        suggestion(&name, &known)
                    );
                    return Err(Error::new_spanned(&field.member, message));
                }
                given.push(name);
            }
            if let Some(missing) =
                known.iter().find(|name| literal.rest.is_none() && !given.iter().any(|given| given == *name))
            {
                let message = format!(
                    "the input `{missing}` is not given, so the judge would lack it; add `{missing}: …`"
                );
                return Err(Error::new_spanned(&literal.path, message));
            }
        }
        Ok(())
    }
}

/// A study that graded something other than the system's output would pass whatever the system did.
pub fn check_parameters(closure: &ExprClosure, what: &str, has_output: bool) -> Result<()> {
    let parameters = &closure.inputs;
    let refuse = |tokens: &dyn ToTokens, message: &str| Err(Error::new_spanned(tokens, message));
    match (parameters.len(), parameters.last()) {
        (1, _) if !has_output => Ok(()),
        (1, _) => refuse(
            parameters,
            "the system's output would never be graded; write `|case, output|`, and use `output`",
        ),
        (2, Some(output)) if !has_output => refuse(
            output,
            "this study has no `system`, so there is no output; write `|case|`, or add a `system`",
        ),
        (2, _) => Ok(()),
        _ => refuse(
            &closure.inputs_begin,
            &format!("{what} takes `|case|`, or `|case, output|` in a study with a `system`"),
        ),
    }
}
