//! No input panics a macro, or makes it write something that is not Rust.

use std::panic::catch_unwind;

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::invocation::expand;

const RUBRIC: &str = r#"
    /// Be strict.
    #[system("{instructions}")] #[prompt("{question} {notes} {answer} {criteria} {{é}} {format}")] #[reply(lines)]
    #[call_per_criterion] #[without(format)]
    pub Support(question, #[optional] #[list] notes, #[graded] answer) {
        /// Right?
        #[pass(Fair)] #[critical] #[equal_steps] #[example("Paris." => Good, "why")]
        right: ordinal { Poor = -1 => "bad", Fair, Good = 5 },
        /// Clear?
        #[clamp] #[not_applicable("empty")]
        clear: numeric(0..=10) { 0 => "fog" },
        /// Topic?
        topic: scales::Topic,
    }"#;
const SHARES: &str = r#"#[call_per_criterion] Grounded(question, #[list] notes, #[graded] answer) {
    /// Backed?
    #[pass(0.5)] backed: share(statements of answer given question),
    /// Used?
    used: share(items of notes),
}"#;
const SCALE: &str = r#"pub Quality: ordinal { Poor = 1 => "bad", Good } Chance: numeric(0.0..=1.0) { 0.5 => "even" }
    pub(crate) Flag: binary; Topic: nominal { Billing, Other => "else" }"#;
const TEMPLATE: &str =
    r#"pub Prompt(question, r#type) { Old = "{question}", New = "é {type} {{}}" } Hello(name) = "{name}";"#;
const STUDY: &str = r#"#[ignore] pub bot {
    cases: Ticket = "tickets.csv",
    factors: { prompt: Prompt = [Old, New], top_k: usize = [2, Many = 8] },
    exclude: [prompt == Old && top_k == 2],
    repeats: 2, confidence: 0.9, judge: Judge::new("openai:x")?.seed(1), inconclusive: allow,
    system: async |case, config, trial| Ok(trial.model("openai:y")?.ask(case).await?),
    grade: |case, output| { let answer = output.trim(); Support { question: &case.question, answer } },
    tags: |case| &case.tags, critical: |case| case.urgent, ship: prompt == New,
    require: [
        share(right >= Good) >= 0.8 where prompt == New && tag != "é",
        change(mean(clear), top_k: 2 -> Many) >= -0.5 where applicable,
        observed(max(tokens) <= 1_000),
    ],
}"#;
const OUTLINE: &str = r#"{ rubric Support(question, #[graded] answer) {
    #[pass(Good)] right: ordinal { Poor, Good }, #[not_applicable("empty")] clear: numeric(0..=10) } }"#;
const STRANGERS: &str = r##"_ self Self crate fn r#fn é 名 __ 'a 'é' "" "{" "}" "{é" "\u{feff}\r" r#"""# b"x" c"x" 0 1e999 1e-999 0x10
    2147483647 99999999999999999999999999 1.5f32 1u8 - , ; : = # ! | . < > & $ () [] {} true NotApplicable file verdict"##;

fn tokens(text: &str) -> TokenStream {
    text.parse().unwrap()
}

fn flattened(stream: TokenStream) -> Vec<TokenTree> {
    let with_inner = |token: TokenTree| match &token {
        TokenTree::Group(group) => [flattened(group.stream()), vec![token]].concat(),
        _ => vec![token],
    };
    stream.into_iter().flat_map(with_inner).collect()
}

/// Changes the token that `countdown` reaches.
fn mutated(stream: TokenStream, countdown: &mut isize, pool: &[TokenTree], random: &mut Rng) -> TokenStream {
    let mut output = TokenStream::new();
    for token in stream {
        *countdown -= 1;
        if *countdown != -1 {
            output.extend([match token {
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), mutated(group.stream(), countdown, pool, random)).into()
                }
                other => other,
            }]);
            continue;
        }
        let other = pool[random.usize(..pool.len())].clone();
        match random.u8(..8) {
            0 => {}
            1 => output.extend([token.clone(), token]),
            2 => output.extend([other, token]),
            3 => output.extend([TokenTree::from(Group::new(Delimiter::None, token.into()))]),
            4 => break,
            _ => output.extend([other]),
        }
    }
    output
}

fn survives(kind: &str, sound: &str, found: &str) {
    let (kind, sound, found) = (tokens(kind), tokens(sound), tokens(found));
    let output = expand(quote!(gradus #kind { #sound } #found)).to_string();
    assert!(!output.contains("compile_error"), "{output}");
    let own = flattened(sound.clone());
    let pools = [own.clone(), flattened(tokens(STRANGERS))];
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let mut input = sound.clone();
        for _ in 0..random.u8(1..=2) {
            let (mut countdown, pool) = (random.isize(0..own.len() as isize), &pools[random.usize(..2)]);
            input = mutated(input, &mut countdown, pool, &mut random);
        }
        let found = if seed % 4 == 0 { TokenStream::new() } else { found.clone() };
        let invocation = quote!(gradus #kind { #input } #found);
        let output = catch_unwind(std::panic::AssertUnwindSafe(|| expand(invocation)));
        let output = output.unwrap_or_else(|_| panic!("seed {seed} panics on {input}"));
        // A study's lookup calls back inside its function.
        let file = if kind.to_string() == "study" { quote!(fn study() { #output }) } else { output };
        if let Err(error) = syn::parse2::<syn::File>(file.clone()) {
            panic!("seed {seed}: {error}\n{input}\nbecomes\n{file}");
        }
    }
}

#[test]
fn mutated_rubrics() {
    survives("rubric", RUBRIC, "{ scale nominal { Billing, Other } }");
}

#[test]
fn mutated_shares() {
    survives("rubric", SHARES, "");
}

#[test]
fn mutated_pairs() {
    let pair = "pub Duel(question, #[graded] old, #[graded] new) {
        /// Which?
        #[pass(First, Tie)] #[quote] better: preference }";
    survives("rubric", pair, "");
}

#[test]
fn mutated_scales() {
    survives("scale", SCALE, "");
}

#[test]
fn mutated_templates() {
    survives("template", TEMPLATE, "");
}

#[test]
fn mutated_studies() {
    survives("study", STUDY, OUTLINE);
}
