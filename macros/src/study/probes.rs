//! Reads `probes: all` and `probes: [padded, mine = Probe::rewrite(…)]`.

use gradus_core::claim::BUILT_IN_PROBES;
use gradus_core::suggestion;
use proc_macro2::Ident;
use syn::parse::ParseStream;
use syn::{Error, Expr, Result, Token, bracketed, token};

use crate::attributes::{distinct, name, plain, separated};

pub struct WrittenProbe {
    pub name: Ident,
    /// `None` for a built-in probe.
    pub value: Option<Expr>,
}

pub fn parse(input: ParseStream<'_>) -> Result<Vec<WrittenProbe>> {
    if let Some(all) = input.fork().parse::<Ident>().ok().filter(|word| word == "all") {
        input.parse::<Ident>()?;
        return Ok(BUILT_IN_PROBES
            .map(|name| WrittenProbe { name: Ident::new(name, all.span()), value: None })
            .into());
    }
    if !input.peek(token::Bracket) {
        return Err(
            input.error("write `probes: all`, or list them in brackets, as in `probes: [padded, plea]`")
        );
    }
    let inside;
    bracketed!(inside in input);
    let probes = separated(&inside, "probes", |input| {
        let name = name(input, "a probe's name")?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        if value.is_none() && !BUILT_IN_PROBES.contains(&plain(&name).as_str()) {
            let repair = suggestion(&plain(&name), BUILT_IN_PROBES);
            return Err(Error::new_spanned(
                &name,
                format!("no built-in probe is called `{name}` (your own is written `{name} = …`); {repair}"),
            ));
        }
        Ok(WrittenProbe { name, value })
    })?;
    let kept: Vec<usize> = distinct(&probes, |probe| &probe.name).map(|(index, _)| index).collect();
    match (0..probes.len()).find(|index| !kept.contains(index)).map(|index| &probes[index].name) {
        Some(name) => {
            Err(Error::new_spanned(name, format!("the probe `{name}` is listed twice; remove one")))
        }
        None => Ok(probes),
    }
}
