//! Does a "check your answer" turn help a model to find the due date of a tricky invoice?
//!
//! Code grades the dates by exact match, so there is no judge.

use std::process::ExitCode;

use gradus::model::{Client, Message, Request};
use gradus::{SystemError, check};
use gradus_examples::{LARGE, model, run};

#[derive(serde::Deserialize)]
struct Invoice {
    text: String,
    due: String,
}

const TASK: &str = "Give the due date of the invoice. Reply with only the date, as YYYY-MM-DD.";
const CHECK: &str = "Check your answer against the invoice. Reply with only the due date.";

/// It takes the text and not the case, so the reference cannot reach the model.
async fn due_date(model: Client, invoice: &str, second_turn: bool) -> Result<String, SystemError> {
    let mut request = Request::new(invoice).system(TASK).temperature(0.0).max_tokens(20);
    let mut reply = model.complete(request.clone()).await?;
    if second_turn {
        request.messages.extend([Message::from(reply), Message::user(CHECK)]);
        reply = model.complete(request).await?;
    }
    Ok(reply.text)
}

gradus::study! {
    /// The second turn doubles the calls, so it must get more of these invoices right.
    due_dates {
        cases: Invoice = "evals/invoices/invoices.csv",
        factors: { turns: bool = [Once = false, Checked = true] },
        system: async |case, config, trial| due_date(trial.model(model(LARGE))?, &case.text, config.turns).await,
        checks: {
            /// The reply is the due date, and nothing else.
            exact: |case, output| check::exact(output.trim(), &case.due),
        },
        require: [
            observed(change(share(exact), turns: Once -> Checked) > 0.0),
            observed(mean(calls) <= 2),
        ],
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    run("Recorded from llama.cpp: SmolLM2-1.7B-Instruct answers.", due_dates::study).await
}

#[cfg(test)]
mod tests {
    use gradus::model::Role;
    use gradus_examples::replay;

    use super::*;

    #[tokio::test]
    async fn the_second_turn_mends_one_invoice_for_twice_the_calls() {
        let results = replay(due_dates::study()).await.unwrap();
        let run = &results.run;
        let right =
            |turns| (0..14).filter(|&case| run.passed(&run.trials_of(case, turns)[0]) == Some(true)).count();
        let flipped: Vec<&str> =
            results.comparisons[0].moves.iter().map(|moved| moved.case.as_str()).collect();
        assert_eq!((right(0), right(1)), (3, 4));
        assert_eq!(flipped, ["plain"]);
        assert_eq!(run.spent(Role::System).calls, 14 + 2 * 14);
    }

    #[test]
    fn the_model_was_sent_no_reference() {
        let invoices = include_str!("../evals/invoices/invoices.csv");
        let calls: Vec<&str> =
            include_str!("../evals/recordings/invoices.due_dates.jsonl").lines().skip(1).collect();
        assert_eq!(calls.len(), 28);
        for call in calls {
            let call: serde_json::Value = serde_json::from_str(call).unwrap();
            let messages = call["call"]["request"]["messages"].as_array().unwrap();
            for message in messages.iter().filter(|message| message["role"] != "assistant") {
                let text = message["text"].as_str().unwrap();
                // Only the `text` column is quoted.
                assert!(
                    [TASK, CHECK].contains(&text) || invoices.contains(&format!(",\"{text}\",")),
                    "{text}"
                );
            }
        }
    }
}
