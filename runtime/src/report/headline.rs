//! A study's outcome in a sentence.

use super::text::{counted, safe};
use crate::gate::{ClaimOutcome, Outcome, Results};

pub(super) fn sentence(results: &Results) -> String {
    let regraded = if results.run.regraded { " REGRADED: the system did not run." } else { "" };
    format!("{}{regraded}", verdict(results))
}

fn verdict(results: &Results) -> String {
    let with = |outcome| results.claims.iter().filter(|claim| claim.outcome == outcome).count();
    let of_all = |outcome| format!("{} of {}", with(outcome), counted(results.claims.len(), "claim"));
    match results.outcome {
        Outcome::Pass if with(ClaimOutcome::Inconclusive) > 0 => {
            format!(
                "PASS: nothing refuted, but {} inconclusive, which this study allows.",
                of_all(ClaimOutcome::Inconclusive)
            )
        }
        Outcome::Pass => format!("PASS: {} shown.", of_all(ClaimOutcome::Shown)),
        Outcome::Accepted => {
            "ACCEPTED: this run is now the baseline, and no claim against it was judged. Commit it."
                .to_owned()
        }
        Outcome::Inconclusive => {
            format!("INCONCLUSIVE: {} neither shown nor refuted.", of_all(ClaimOutcome::Inconclusive))
        }
        Outcome::Suspended => format!(
            "SUSPENDED: the judge cannot be relied on, because {}.",
            safe(results.audit.suspension.as_deref().unwrap_or_default())
        ),
        Outcome::Partial => format!(
            "PARTIAL: {}, so this is not the study's result.",
            safe(results.run.partial.as_deref().unwrap_or_default())
        ),
        Outcome::Shard => format!(
            "SHARD: {}, and no claim was judged. Join the shards with `GRADUS_MERGE=FOLDER {}`.",
            safe(results.run.partial.as_deref().unwrap_or_default()),
            super::test_command(&results.run.study)
        ),
        Outcome::Fail => format!("FAIL: {} refuted.", of_all(ClaimOutcome::Refuted)),
        Outcome::Hold => {
            format!("HOLD: {}, whatever the averages say.", counted(results.holds.len(), "critical failure"))
        }
    }
}
