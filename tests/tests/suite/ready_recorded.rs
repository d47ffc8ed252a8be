//! The ready rubrics, replayed from what SmolLM2-1.7B-Instruct wrote.
//!
//! To record again: `GRADUS_MODE=record scripts/llama-server -- cargo test --test suite ready_recorded`.

use gradus::rubric::Preference;
use gradus::rubrics::{AnswerRelevancy, ContextPrecision, ContextRecall, Faithfulness, Pairwise};
use gradus::{Gradable, Grade, Judge, Study};
use gradus_tests::Project;

const QUESTION: &str = "When does the library close on Saturday?";
const REFERENCE: &str = "It closes at two on Saturday.";
const HOURS: &str = "The library is open from ten until two on Saturday.";
const RECIPE: &str = "Rye bread is baked for fifty minutes.";

#[derive(serde::Serialize)]
struct Asked {
    contexts: Vec<&'static str>,
    answer: &'static str,
}

#[tokio::test]
async fn a_real_model_s_replies_to_each_are_read() {
    let cases = vec![
        Asked { contexts: vec![HOURS, RECIPE], answer: "The library closes at two on Saturday." },
        Asked { contexts: vec![RECIPE], answer: "Penguins live in Antarctica." },
    ];
    let (question, reference) = (QUESTION, REFERENCE);
    let study = Study::new("ready", cases)
        .judge(Judge::new("openai:SmolLM2-1.7B-Instruct").unwrap().max_tokens(300))
        .concurrency(1)
        .recording(concat!(env!("CARGO_MANIFEST_DIR"), "/data/ready.jsonl"))
        .grade(Faithfulness::<String>::rubric(), move |_, Asked { contexts, answer }, ()| {
            Ok(Faithfulness { question, contexts, answer }.submission())
        })
        .grade(AnswerRelevancy::rubric(), move |_, Asked { answer, .. }, ()| {
            Ok(AnswerRelevancy { question, answer }.submission())
        })
        .grade(ContextPrecision::<String>::rubric(), move |_, Asked { contexts, .. }, ()| {
            Ok(ContextPrecision { question, contexts }.submission())
        })
        .grade(ContextRecall::<String>::rubric(), move |_, Asked { contexts, .. }, ()| {
            Ok(ContextRecall { question, reference, contexts }.submission())
        })
        .grade(Pairwise::rubric(), move |_, Asked { answer, .. }, ()| {
            Ok(Pairwise { question, first: answer, second: reference }.submission())
        });
    let mode = std::env::var("GRADUS_MODE").map_or(gradus::Mode::Replay, |mode| mode.parse().unwrap());
    let run = Project::default().run_in(mode, study).await.unwrap().run;
    let grades = |trial: usize| {
        [0, 1, 2, 3, 4].map(|criterion| run.trials[trial].score(criterion).unwrap().grade().cloned())
    };
    let written = |shares: [f64; 4], pick: Preference| {
        let [faithfulness, relevancy, precision, recall] = shares.map(Grade::from);
        [faithfulness, relevancy, precision, recall, pick.into()].map(Some)
    };
    // These are the model's verdicts, not the truth: it finds that bread and penguins bear on the question.
    assert_eq!(grades(0), written([1.0, 1.0, 1.0, 1.0], Preference::Inconsistent));
    assert_eq!(grades(1), written([1.0, 1.0, 1.0, 0.0], Preference::Second));
}
