//! Every key of a study, with rubrics imported in every way.

use std::time::Duration;

use evals::model::{Price, Scripted};

use crate::rubrics::{Grounded as Faithful, Prompt, PromptInputs};

/// A case.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Ticket {
    question: String,
    passages: Vec<String>,
    urgent: bool,
}

fn tickets() -> Vec<Ticket> {
    vec![Ticket { question: "Why?".to_owned(), passages: vec!["Because.".to_owned()], urgent: true }]
}

const REPLY: &str = "support: 3\ncited: N/A\nstars: 4\ntopic: Billing\nrude: false\ncomplaint: 0.1";
const MANY: usize = 8;

evals::study! {
    /// Uses nearly every key.
    #[ignore = "run by the suite"]
    pub everything {
        cases: Ticket = tickets(),
        factors: { prompt: Prompt = [Old, New], top_k: usize = [2, MANY], tone: &str = [Plain = "plain"] },
        exclude: [prompt == Old && top_k == 2],
        repeats: 2,
        system: async |case, config| {
            let prompt = config.prompt.render(PromptInputs { question: &case.question });
            Ok(format!("{prompt} {} {}", config.top_k, config.tone))
        },
        judge: evals::Judge::new(Scripted::always(REPLY))?.max_tokens(200),
        grade: |case, output| {
            let answer = output.trim();
            (
                Faithful { question: &case.question, reference: None, passages: &case.passages, history: None::<&[String]>, answer },
                crate::rubrics::Tone { question: &case.question, answer },
            )
        },
        tags: |_| ["billing"],
        cluster: |case| &case.question,
        critical: |case| case.urgent,
        require: [
            observed(share(support >= Fair) >= 1.0) where prompt == New && top_k == MANY && tag == billing,
            observed(change(mean(stars), prompt: Old -> New) >= 0) where top_k == MANY,
        ],
        ship: prompt == New,
        confidence: 0.9,
        inconclusive: allow,
        timeout: Duration::from_secs(5),
        concurrency: 2,
        prices: [("scripted", Price::per_million(1.0, 2.0))],
        baseline: "evals/before.jsonl",
        recording: "evals/everything.jsonl",
    }
}

mod by_glob {
    #[allow(clippy::wildcard_imports)]
    use crate::rubrics::*;

    evals::study! {
        #[ignore = "only compiled"]
        conversations {
            cases: Vec<String> = "evals/conversations.jsonl",
            factors: { first: bool = [false, true], twice: bool = [false, true], shift: i32 = [-1, 1] },
            fraction: 2,
            system: async |case| Ok(case.clone()),
            grade: |_, turns| OnTopic { turns },
        }
    }
}

mod ready {
    use evals::rubrics::{ContextPrecision, Faithfulness as Backed};

    evals::study! {
        #[ignore = "only compiled"]
        retrieval {
            cases: super::Ticket = super::tickets(),
            system: async |case| Ok((case.passages.clone(), case.question.clone())),
            grade: |case, output| (
                Backed { question: &case.question, contexts: &output.0, answer: &output.1 },
                ContextPrecision { question: &case.question, contexts: &output.0 },
            ),
            require: [mean(faithfulness) >= 0.9, share(context_precision >= 0.25) >= 0.8],
        }
    }
}
