//! Which matters more to a RAG bot: what its search looks at, or how many passages it is given?
//!
//! The study runs every combination, and a mixed model says what each factor does. The references are a
//! word or two, so code can grade the answers. For longer ones, see the RAG rubrics in `gradus::rubrics`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::process::ExitCode;

use gradus::model::Request;
use gradus_examples::{SMALL, model, run};

#[derive(serde::Deserialize)]
struct Question {
    question: String,
    reference: String,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Reply {
    passages: Vec<String>,
    answer: String,
}

#[derive(Debug)]
enum Index {
    Titles,
    Bodies,
}

const HANDBOOK: &str = include_str!("../evals/rag/handbook.txt");

fn words(text: &str) -> HashSet<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .map(str::to_lowercase)
        .filter(|word| word.len() > 2)
        .collect()
}

/// The passages that share the most words with the question.
fn search(question: &str, index: &Index, top_k: usize) -> Vec<String> {
    let asked = words(question);
    let mut passages: Vec<(&str, &str)> = HANDBOOK.lines().filter_map(|line| line.split_once(": ")).collect();
    passages.sort_by_cached_key(|(title, body)| {
        let indexed = match index {
            Index::Titles => title,
            Index::Bodies => body,
        };
        Reverse(words(indexed).intersection(&asked).count())
    });
    passages.iter().take(top_k).map(|(title, body)| format!("{title}: {body}")).collect()
}

gradus::study! {
    /// More passages must not make these answers worse.
    island_guide {
        cases: Question = "evals/rag/questions.csv",
        factors: { index: Index = [Titles, Bodies], top_k: usize = [1, 3] },
        // The bot samples its answers, so repeats tell its noise from the effects.
        repeats: 2,
        system: async |case, config, trial| {
            let passages = search(&case.question, &config.index, config.top_k);
            let request = Request::new(format!("{}\n\n{}", passages.join("\n"), case.question))
                .system("Answer from the notes, in one short sentence.");
            let reply = trial.model(model(SMALL))?.complete(request.temperature(1.0).max_tokens(24)).await?;
            Ok(Reply { passages, answer: reply.text })
        },
        checks: {
            /// The answer holds the name, number or date that was asked for.
            correct: |case, output| gradus::check::text().contains(&output.answer, &case.reference),
            /// The search found the passage that holds the answer.
            retrieved: |case, output| gradus::check::text().contains(output.passages.join("\n"), &case.reference),
        },
        require: [observed(change(share(correct), top_k: 1 -> 3) >= 0.0)],
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    run("Recorded from llama.cpp: SmolLM2-360M-Instruct answers.", island_guide::study).await
}

#[tokio::test]
async fn the_mixed_model_finds_no_clear_effect_in_ten_cases() {
    let results = gradus_examples::replay(island_guide::study()).await.unwrap();
    let correct = results.effects.iter().find(|analysis| analysis.criterion == "correct").unwrap();
    let fit = correct.fit.as_ref().unwrap();
    assert_eq!((fit.basis, fit.ratings, fit.units), (gradus::analysis::Basis::Model, 80, 10));
    for factor in ["index", "top_k"] {
        assert!(fit.tests.iter().any(|test| test.term == factor && test.p_value > 0.05), "{results}");
    }
}
