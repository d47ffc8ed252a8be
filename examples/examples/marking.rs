//! Can the judge of the `reference` example be believed? Put marks beside its grades, and read where they differ.
//!
//! The answers are those that the bot gave there. The marks are model-labelled: a language model wrote them,
//! without seeing the judge's grades. In your own study, people should.

use std::process::ExitCode;

use gradus::Judge;
use gradus::rubrics::Correctness;
use gradus_examples::{LARGE, run};

#[derive(serde::Deserialize)]
struct Answered {
    question: String,
    reference: String,
    answer: String,
}

gradus::study! {
    /// The judge must agree with the marks well beyond chance. So few marks cannot show that it does.
    #[should_panic(expected = "INCONCLUSIVE")]
    judge_against_marks {
        cases: Answered = "evals/marking/answers.csv",
        judge: Judge::new(LARGE)?.max_tokens(150),
        grade: |case| Correctness { question: &case.question, reference: &case.reference, answer: &case.answer },
        marks: "evals/marking/marks.csv",
        require: [weighted_kappa(correctness) >= 0.6],
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let source = "Recorded from llama.cpp: SmolLM2-1.7B-Instruct judges. The marks are model-labelled, and not people's.";
    run(source, judge_against_marks::study).await
}

#[tokio::test]
async fn the_judge_fails_three_right_answers_and_passes_a_flawed_one() {
    let results = gradus_examples::replay(judge_against_marks::study()).await.unwrap();
    let marking = results.audit.marking.unwrap();
    let grave: Vec<&str> =
        marking.disagreements.iter().filter(|found| found.grave).map(|found| found.case.as_str()).collect();
    assert_eq!(marking.raters, ["model-labelled"]);
    assert_eq!((marking.answers, marking.disagreements.len()), (14, 7));
    assert_eq!(grave, ["boiling", "primaries", "seasons", "andorra"]);
}
