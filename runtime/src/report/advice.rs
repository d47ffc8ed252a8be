//! What would settle a claim, and what to do after a study that did not pass.

use super::saved::Unit;
use super::test_command;
use super::text::counted;
use crate::gate::{Earlier, Finding, Outcome, Remedy, Results};
use crate::rubric::Cause;

pub(super) fn remedy(finding: &Finding, results: &Results) -> Option<String> {
    let run = &results.run;
    let unit = Unit::of(finding, run).noun();
    Some(match finding.remedy? {
        Remedy::MoreCases(Some(count)) => {
            format!(
                "about {} with results like these would settle it; adding cases until a claim passes voids its error rate",
                counted(count, unit)
            )
        }
        Remedy::MoreCases(None) => {
            format!("the figure is so near the threshold that no practical number of {unit}s would settle it")
        }
        Remedy::FewerSystemErrors => {
            "the system's errors keep it from being shown: fix those first".to_owned()
        }
        Remedy::MoreMarks => "more marks would settle it; draw them with GRADUS_MARK".to_owned(),
        Remedy::UsableMarks => format!(
            "have every drawn answer marked; if none of these answers is drawn yet, `GRADUS_MARK=30 {}` draws those of 30 cases",
            test_command(&run.study)
        ),
        Remedy::KnownSpending => "what some trials spent is not known".to_owned(),
        Remedy::FewerUnscored if finding.units == 0 => "no case is left to judge it on".to_owned(),
        Remedy::FewerUnscored => {
            "the unknown values decide it, and no number of cases cures that: get fewer values unknown"
                .to_owned()
        }
    })
}

pub(super) fn steps(results: &Results) -> Vec<String> {
    let (run, test) = (&results.run, test_command(&results.run.study));
    let needs = |wanted: fn(Remedy) -> bool| {
        results
            .claims
            .iter()
            .flat_map(|claim| &claim.findings)
            .filter_map(|finding| finding.remedy)
            .any(wanted)
    };
    let first = match results.outcome {
        _ if run.counts().unscored.contains_key(&Cause::Failed) => {
            format!("run `{test}` again; only the calls that failed are made anew")
        }
        Outcome::Inconclusive
            if needs(|remedy| matches!(remedy, Remedy::MoreMarks | Remedy::UsableMarks)) =>
        {
            format!("have people mark the answers that are drawn, and run `{test}`")
        }
        Outcome::Inconclusive if needs(|remedy| matches!(remedy, Remedy::MoreCases(Some(_)))) => {
            format!("add cases, or improve the worst answers in the report, and run `{test}`")
        }
        _ => format!("read the worst cases in the report, change what is at fault, and run `{test}`"),
    };
    let mut lines = vec![format!("next: {first}")];
    if results.comparisons.iter().any(|comparison| comparison.with == Earlier::Baseline)
        && results.holds.is_empty()
    {
        lines.push(format!("      if the change since the baseline is meant, run `GRADUS_ACCEPT=1 {test}`"));
    }
    if run.sources.replayed > 0 {
        lines.push(format!("      after changing a prompt or a case, run `GRADUS_MODE=record {test}`"));
    }
    lines
}
