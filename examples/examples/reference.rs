//! One model answers questions, and another grades each answer against a reference, from 1 to 5.

use std::process::ExitCode;

use gradus::Judge;
use gradus::model::Request;
use gradus::rubrics::Correctness;
use gradus_examples::{LARGE, SMALL, model, run};

#[derive(serde::Deserialize)]
struct Question {
    question: String,
    reference: String,
}

gradus::study! {
    /// At least half of these answers must get 4 or 5.
    general_knowledge {
        cases: Question = "evals/reference/questions.csv",
        system: async |case, _config, trial| {
            let request = Request::new(&case.question).system("Answer in one short sentence.");
            Ok(trial.model(model(SMALL))?.complete(request.temperature(0.0).max_tokens(40)).await?.text)
        },
        judge: Judge::new(LARGE)?.max_tokens(150),
        grade: |case, output| Correctness { question: &case.question, reference: &case.reference, answer: output },
        require: [observed(share(correctness) >= 0.5)],
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let source = "Recorded from llama.cpp: SmolLM2-360M-Instruct answers, and SmolLM2-1.7B-Instruct judges.";
    run(source, general_knowledge::study).await
}

#[tokio::test]
async fn the_larger_model_passes_eight_of_the_smaller_ones_answers() {
    use gradus::model::Role;

    let run = gradus_examples::replay(general_knowledge::study()).await.unwrap().run;
    assert!(run.models.contains(&(Role::System, SMALL.into())));
    assert!(run.models.contains(&(Role::Judge, LARGE.into())));
    assert_eq!(run.counts().scored, 14);
    assert_eq!(run.trials.iter().filter(|trial| run.passed(trial) == Some(true)).count(), 8);
}
