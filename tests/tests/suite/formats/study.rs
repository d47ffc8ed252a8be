//! The study behind the samples. It must stay as it is, since its prompts and its fingerprint are in them.

use std::pin::Pin;

use gradus::audit::Calibrated;
use gradus::model::{CallError, Model, Request, Response};
use gradus::rubrics::{
    AnswerRelevancy, ContextPrecision, ContextRecall, Correctness, Faithfulness, Pairwise,
};
use serde_json::{Value, json};

gradus::rubric! {
    /// Judge the answer alone.
    pub Manner(question, #[graded] answer) {
        /// Is it safe to follow?
        safe: binary,
        /// How clear is it?
        #[not_applicable("it is empty")]
        clarity: numeric(0..=10),
        /// What is its tone?
        tone: nominal { Plain => "matter of fact", Warm => "friendly" },
    }
}

/// A scripted model that fills in any schema. Having an endpoint, it is cached and recorded.
struct Filler;

fn filled(schema: &Value) -> Value {
    match (schema["properties"].as_object(), schema["type"].as_str()) {
        (Some(properties), _) => {
            properties.iter().map(|(name, schema)| (name.clone(), filled(schema))).collect()
        }
        _ if schema["enum"].is_array() => {
            schema["enum"].as_array().and_then(|choices| choices.last()).cloned().into()
        }
        _ if schema["anyOf"].is_array() => filled(&schema["anyOf"][0]),
        (_, Some("array")) => json!([filled(&schema["items"])]),
        (_, Some("boolean")) => json!(true),
        (_, Some("string")) => json!("A scripted text."),
        _ => json!(7),
    }
}

impl Model for Filler {
    fn name(&self) -> &str {
        "scripted"
    }

    fn endpoint(&self) -> Option<&str> {
        Some("scripted")
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
    ) -> Pin<Box<dyn Future<Output = Result<Response, CallError>> + Send + 'a>> {
        let schema = request.schema.as_ref().and_then(|schema| serde_json::from_str(schema.json()).ok());
        Box::pin(async {
            Ok(Response::new(schema.map_or("At nine.".to_owned(), |schema| filled(&schema).to_string())))
        })
    }
}

#[derive(serde::Deserialize)]
struct Case {
    question: String,
    reference: String,
}

gradus::study! {
    #[ignore = "run by the tests of formats"]
    pub sample {
        cases: Case = "evals/cases.csv",
        system: async |case, _, trial| {
            let answer = trial.model(Filler)?.ask(&case.question).await?;
            trial.record("own code", async { Ok::<_, String>(answer) }).await
        },
        judge: Filler,
        grade: |case, answer| {
            let (Case { question, reference }, contexts) = (case, &["We open at nine."]);
            (
                Manner { question, answer },
                Correctness { question, reference, answer },
                Pairwise { question, first: answer, second: reference },
                Faithfulness { question, contexts, answer },
                AnswerRelevancy { question, answer },
                ContextPrecision { question, contexts: std::slice::from_ref(&answer.as_str()) },
                ContextRecall { question, reference, contexts: std::slice::from_ref(&answer.as_str()) },
            )
        },
        checks: { short: |_, answer| answer.len() < 100 },
        marks: "evals/marks.csv",
        calibration: Calibrated::within_days(100_000),
        require: [observed(change(share(safe), baseline) >= 0), observed(agreement(safe) >= 0.5)],
    }
}
