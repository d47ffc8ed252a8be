//! The study that `scripts/bench-build` records and replays: 60 cases by 4 configurations by 3 repeats.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};

use gradus::model::{CallError, Model, Request, Response};

gradus::rubric! {
    Support(question, #[graded] answer) {
        /// Does it answer the question?
        #[pass(Partial)]
        correctness: ordinal { Wrong = 1 => "not at all", Partial = 2 => "in part", Complete = 3 => "fully" },
        /// Can a general reader follow it?
        clarity: numeric(0..=10),
        /// Is it polite?
        polite: binary,
    }
}

/// A scripted model that gives 1 KB answers and scattered grades. Having an endpoint, it is recorded.
struct Scattered;

impl Model for Scattered {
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
        static CALLS: AtomicU64 = AtomicU64::new(0);
        let mut hasher = DefaultHasher::new();
        CALLS.fetch_add(1, Ordering::Relaxed).hash(&mut hasher);
        let draw = hasher.finish();
        let grades = [
            ("correctness", (1 + draw % 3).to_string()),
            ("clarity", (draw % 11).to_string()),
            ("polite", (draw % 5 > 1).to_string()),
        ];
        let entries = grades.map(|(name, grade)| {
            format!(r#""{name}": {{"explanation": "A scripted reason.", "grade": {grade}}}"#)
        });
        let text = match request.schema {
            Some(_) => format!("{{{}}}", entries.join(", ")),
            None => format!("{draw:016x} ").repeat(60),
        };
        Box::pin(async { Ok(Response::new(text)) })
    }
}

#[derive(serde::Serialize)]
struct Ticket {
    question: String,
}

gradus::study! {
    #[ignore = "a benchmark"]
    replayed {
        cases: Ticket = (0..60).map(|number| Ticket { question: format!("Question {number}") }).collect::<Vec<_>>(),
        factors: { prompt: &str = [Old = "Answer.", New = "Answer briefly."], top_k: usize = [2, 8] },
        repeats: 3,
        system: async |case, config, trial| {
            Ok(trial.model(Scattered)?.ask(format!("{} {} {}", config.prompt, config.top_k, case.question)).await?)
        },
        judge: Scattered,
        grade: |case, output| Support { question: &case.question, answer: output },
        require: [share(correctness) >= 0.3, change(mean(clarity), prompt: Old -> New) >= -3],
    }
}
