//! Tests against a real model, under `scripts/llama-server`.

use std::path::PathBuf;

use gradus::{Judge, Mode};
use gradus_tests::Project;

gradus::rubric! {
    Fact(question, reference, #[graded] answer) {
        /// Does the answer give the same fact as the reference?
        correct: binary,
    }
}

fn judge() -> Judge {
    let name = std::env::var("GRADUS_JUDGE").expect("run this under scripts/llama-server");
    Judge::new(name).unwrap().max_tokens(300)
}

#[tokio::test]
#[ignore = "needs scripts/llama-server"]
async fn a_real_model_gives_a_typed_verdict() {
    let inputs =
        Fact { question: "What is the capital of France?", reference: "Paris", answer: "It is Paris." };
    let verdict = judge().grade(inputs).await.unwrap();
    // The smallest model's opinion is worth nothing, so only its reading is checked.
    let raw: serde_json::Value = serde_json::from_str(verdict.raw()).unwrap();
    assert_eq!(raw["correct"]["grade"], verdict.correct.grade);
    assert_eq!(raw["correct"]["explanation"], verdict.correct.explanation);
}

#[derive(Clone, serde::Deserialize, serde::Serialize)]
struct Marked {
    id: String,
    question: String,
    reference: String,
    answer: String,
    human_correct: bool,
}

/// The first 100 answers of the EVOUNA sample (Wang et al., 2023), which its authors marked.
fn evouna() -> Vec<Marked> {
    let data = PathBuf::from(std::env::var_os("GRADUS_TEST_DATA").expect("set GRADUS_TEST_DATA"));
    let text = std::fs::read_to_string(data.join("evouna/nq_example_200.jsonl")).unwrap();
    text.lines().take(100).map(|line| serde_json::from_str(line).unwrap()).collect()
}

gradus::study! {
    #[ignore = "slow; `a_real_model_grades_public_answers` runs it"]
    public_answers {
        cases: Marked = evouna(),
        judge: judge(),
        concurrency: 1,
        grade: |case| Fact { question: &case.question, reference: &case.reference, answer: &case.answer },
        require: [share(correct) >= 0.5],
    }
}

#[tokio::test]
#[ignore = "slow, and needs scripts/llama-server and GRADUS_TEST_DATA"]
async fn a_real_model_grades_public_answers() {
    let results = Project::default().run_in(Mode::Live, public_answers::study()).await.unwrap();
    let mut table = std::collections::BTreeMap::new();
    for (case, trial) in evouna().iter().zip(&results.run.trials) {
        *table.entry((case.human_correct, results.run.passed(trial))).or_insert(0) += 1;
    }
    println!("{results}\n(people, judge): {table:?}");
    assert!(results.run.counts().scored >= 90);
}
