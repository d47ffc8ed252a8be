//! Does a model answer questions on a policy better when it is shown the policy?
//!
//! `cargo run --example quickstart` replays recorded calls to a real model, and needs no key.
//! `cargo run --example quickstart -- --live openai:MODEL` calls that model instead.

use std::process::ExitCode;

use gradus::Judge;
use gradus::model::Request;
use gradus_examples::{LARGE, model, run};

#[derive(serde::Deserialize)]
struct Question {
    question: String,
    reference: String,
}

gradus::rubric! {
    Accuracy(question, reference, #[graded] answer) {
        /// Does the answer give the same fact as the reference? A different name, number or day is false.
        correct: binary,
    }
}

const POLICY: &str = include_str!("../evals/policy.md");

gradus::study! {
    /// Showing the model the policy must make its answers better.
    policy_bot {
        cases: Question = "evals/questions.csv",
        factors: { context: &str = [Nothing = "", Policy = POLICY] },
        system: async |case, config, trial| {
            let role = "You answer questions about the Marrowby Tool Library, in one short sentence.";
            let request = Request::new(&case.question).system(format!("{role}\n\n{}", config.context));
            Ok(trial.model(model(LARGE))?.complete(request.temperature(0.0).max_tokens(40)).await?.text)
        },
        judge: Judge::new(LARGE)?.max_tokens(200),
        grade: |case, output| Accuracy { question: &case.question, reference: &case.reference, answer: output },
        require: [
            change(share(correct), context: Nothing -> Policy) >= 0.1,
            share(correct) >= 0.6 where context == Policy,
        ],
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    run("Recorded from llama.cpp: SmolLM2-1.7B-Instruct answers and judges.", policy_bot::study).await
}
