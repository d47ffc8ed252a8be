//! An agent writes a cited essay with a search tool, directly and with reflection. Is reflection worth its cost?
//!
//! The recorded models cannot call tools, so without `--live` the writer and the judge are scripted.

mod script;

use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

use gradus::agent::{Agent, Reflection};
use gradus::model::Client;
use gradus_examples::{live, run};

#[derive(serde::Deserialize)]
struct Topic {
    question: String,
}

#[derive(Debug)]
enum Method {
    Direct,
    Reflect,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Essay {
    draft: String,
    last: String,
}

/// Searches the library. It gives each note that holds a word of the query, after its file's name.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Search {
    /// One or two key words.
    query: String,
}

const ROLE: &str =
    "Search the library, then answer in a short essay. Cite the notes that you use, as [name.md].";
const WILL_REVIEW: &str = "Your first essay is a draft, which you will review.";

fn search(query: &str) -> io::Result<String> {
    let mut notes = Vec::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("evals/essay/library"))? {
        let file = file?;
        notes.push(format!("[{}] {}", file.file_name().display(), fs::read_to_string(file.path())?));
    }
    notes.retain(|note| {
        query.split_whitespace().any(|word| note.to_lowercase().contains(&word.to_lowercase()))
    });
    notes.sort();
    Ok(if notes.is_empty() { "No note matches.".to_owned() } else { notes.concat() })
}

gradus::rubric! {
    Quality(question, library, #[graded] essay) {
        /// How fully does the essay explain the cause?
        #[pass(4)]
        explanation: numeric(1..=5),
        /// Does each claim cite a note of the library that supports it?
        #[pass(4)]
        sources: numeric(1..=5),
        /// How easily can a general reader follow it?
        #[pass(4)]
        clarity: numeric(1..=5),
    }
}

gradus::study! {
    /// Reflection must explain better than writing directly, and must not spoil the draft's citations, within a budget.
    cited_essay {
        cases: Topic = "evals/essay/topics.csv",
        factors: { method: Method = [Direct, Reflect] },
        system: async |case, config, trial| {
            let model = live().map_or_else(script::writer, |live| Client::new(&live.model))?;
            let (role, rounds) = match config.method {
                Method::Direct => (ROLE.to_owned(), 0),
                Method::Reflect => (format!("{ROLE} {WILL_REVIEW}"), 1),
            };
            let mut agent = Agent::new(trial.model(model)?)
                .system(role)
                .max_tokens(600)
                .tool("search", async |Search { query }| Ok(search(&query)?));
            let drafts = Reflection::new(rounds).run(&mut agent, &case.question).await?;
            Ok(Essay { draft: drafts.first_draft().to_owned(), last: drafts.final_draft().to_owned() })
        },
        outputs: { Draft = |essay| essay.draft, Final = |essay| essay.last },
        exclude: [method == Direct && output == Draft],
        judge: script::judge()?.max_tokens(600),
        // The name of every note holds ".md", so this finds them all.
        grade: |case, essay| Quality { question: &case.question, library: &search(".md").expect("a library"), essay },
        require: [
            observed(change(mean(explanation), method: Direct -> Reflect) > 0.0 where output == Final),
            observed(change(mean(sources), output: Draft -> Final) >= 0.0 where method == Reflect),
            observed(mean(calls) <= 6),
            observed(mean(tokens) <= 5000),
        ],
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let source = "Scripted: the essays and grades are made up, and say nothing of a real model. A word counts as a token.";
    run(source, cited_essay::study).await
}

#[cfg(test)]
mod tests {
    use gradus::model::Role;

    use super::*;

    #[test]
    fn the_search_finds_notes_by_any_word() {
        assert!(search("Kneading volcanoes").unwrap().starts_with("[gluten.md] Kneading"));
        assert_eq!(search("volcanoes").unwrap(), "No note matches.");
        assert_eq!(search(".md").unwrap().matches(".md]").count(), 5);
    }

    #[tokio::test]
    async fn three_essays_on_each_topic_are_graded_beside_their_calls() {
        let run = gradus_examples::replay(cited_essay::study()).await.unwrap().run;
        let calls: Vec<u64> = run.trials.iter().map(|trial| trial.system_spent.calls).collect();
        // A search and an essay, then a critique and a rewrite. The last topic's critique asks for no rewrite.
        assert_eq!(calls, [2, 4, 4, 2, 4, 4, 2, 3, 3]);
        assert_eq!(run.spent(Role::System).calls, 17);
        assert_eq!(run.counts().scored, 9);
    }
}
