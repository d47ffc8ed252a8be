//! What real judges wrote in LLMBar's free-text replies, with a scripted verdict before or after it.

use serde::Deserialize;

use super::csv_rows;
use crate::rubrics::quality_of;

#[derive(Deserialize)]
struct Call {
    strategy: String,
    reply: String,
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn real_reasoning_seldom_competes_with_a_verdict_and_is_never_one() {
    let mut calls: Vec<Call> = csv_rows("llmbar/verdicts.csv");
    calls.retain(|call| call.strategy == "CoT");
    assert_eq!(calls.len(), 5028);
    let mut unscored = [0, 0];
    for Call { reply, .. } in &calls {
        assert!(quality_of("Ten.", reply).is_err(), "{reply}");
        let scored = [format!("{reply}\nScore: 4"), format!("Score: 4\n{reply}")];
        for (unscored, scored) in unscored.iter_mut().zip(scored) {
            match quality_of("Ten.", &scored) {
                Ok(grade) => assert_eq!(grade, 4, "{scored}"),
                Err(_) => *unscored += 1,
            }
        }
    }
    println!("unscored with the verdict last and first: {unscored:?} of {}", calls.len());
    assert!(unscored.iter().all(|unscored| unscored * 100 < calls.len()), "{unscored:?}");
}
