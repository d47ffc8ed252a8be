//! What would settle a claim, and what to do after a study that did not pass. All of it follows from the run's state.

use std::collections::BTreeSet;

use super::saved::Unit;
use super::test_command;
use super::text::counted;
use crate::audit::MarkingStep;
use crate::gate::{
    Baseline, ClaimOutcome, ClaimResult, Finding, HoldReason, Outcome, Outlook, Remedy, Results,
};
use crate::rubric::Cause;
use crate::run::FailureKind;

pub(super) fn remedy(claim: &ClaimResult, finding: &Finding, results: &Results) -> Option<String> {
    let (run, test) = (&results.run, test_command(&results.run.study));
    let unit = Unit::of(finding, run).noun();
    let mut remedy = match finding.remedy? {
        Remedy::MoreCases(Some(count)) if finding.drop_test.is_some() => {
            format!("with fewer than {}, no drop of any size could fail it", counted(count, unit))
        }
        Remedy::FewerSystemErrors if finding.drop_test.is_some() => {
            "the system's errors count against it: fix those first".to_owned()
        }
        Remedy::FewerUnscored if finding.drop_test.is_some() => {
            "the unknown values could hide a drop: get grades for them".to_owned()
        }
        Remedy::MoreCases(_) | Remedy::MoreMarks if finding.outlook.falls_short => {
            let refuting = match finding.remedy {
                Some(Remedy::MoreCases(Some(count))) => format!("about {} like these", counted(count, unit)),
                _ => "more evidence like this".to_owned(),
            };
            format!("the figure misses the threshold, so {refuting} would refute the claim, not show it")
        }
        Remedy::MoreCases(Some(count)) => more_cases(count, unit, finding.outlook, results.confidence),
        Remedy::MoreCases(None) => {
            format!("the figure is so near the threshold that no practical number of {unit}s would settle it")
        }
        Remedy::MoreMarks => format!("more marks would settle it: {}", marking(finding, results)?),
        Remedy::UsableMarks => marking(finding, results)?,
        Remedy::FewerOutages => outage_step(results, &test),
        Remedy::FewerSystemErrors => {
            "the system's errors keep it from being shown: fix those first".to_owned()
        }
        Remedy::NewBaseline => {
            format!(
                "if the cases were meant to change, accept again with `{} {test}`; if not, restore them",
                claim.baseline.clone().unwrap_or_default().variable()
            )
        }
        Remedy::KnownSpending => "what some trials spent is not known".to_owned(),
        Remedy::FewerUnscored if finding.units == 0 => "no case is left to judge it on".to_owned(),
        Remedy::FewerUnscored => match finding.outlook.units_if_all_were_known {
            Some(count) => format!(
                "it needs grades for the unknown values, and more {unit}s too: about {count} if those all turn out well"
            ),
            None if finding.outlook.falls_short => {
                "the unknown values decide it, and no number of cases cures that: get fewer values unknown"
                    .to_owned()
            }
            None => "the unknown values keep it from being shown: get grades for them".to_owned(),
        },
    };
    if finding.remedy == Some(Remedy::FewerUnscored) && run.sources.failed > 0 {
        remedy += &format!(". Calls failed, and `{test}` makes those anew");
    } else if finding.remedy == Some(Remedy::FewerUnscored) && has_retriable_grade(results) {
        remedy += &format!(". `GRADUS_RETRY=unscored {test}` asks the judge again");
    }
    if run.declared.allow_inconclusive && !finding.excusable {
        return Some(format!(
            "{remedy}. `inconclusive: allow` does not excuse this, as more than cases or marks is lacking"
        ));
    }
    Some(remedy)
}

fn has_retriable_grade(results: &Results) -> bool {
    results.run.outlines().any(|trial| trial.causes().any(Cause::may_be_retried))
}

fn retry_step(test: &str) -> String {
    format!(
        "run `GRADUS_RETRY=unscored {test}`, which asks again for just the judgments that gave no grade; if they stay \
         unscored, read why in the report, and mend the rubric or the judge, or add `review`"
    )
}

/// A reply that was cut off or refused is cached like any other, so running again would not cure that.
fn outage_step(results: &Results, test: &str) -> String {
    if results.run.sources.unanswered() > 0 {
        return format!("run `{test}` again; only the calls that failed are made anew");
    }
    if results.run.outlines().any(|trial| trial.failure() == Some(FailureKind::SimulatorFailed)) {
        return format!(
            "read why the simulated user failed, and give it a stronger model or a higher `max_tokens`, or ask anew \
             with `GRADUS_MODE=live {test}`"
        );
    }
    format!(
        "if the system hid a reply that was cut off or refused, raise its limit, pass the error on, or ask anew with \
         `GRADUS_MODE=live {test}`; if a plain `Client` failed, run it again"
    )
}

/// A larger study is a second try at the same claim, and the chances of a false pass in the two add up at worst.
fn more_cases(count: usize, unit: &str, outlook: Outlook, confidence: f64) -> String {
    let percent = |share: f64| (share * 1e6).round() / 1e4;
    let (risk, stricter) = (1.0 - confidence, Outlook::second_try_confidence(confidence));
    let mut advice = format!(
        "about {} with results like these would show it. Add them once: a second try raises the chance of a false pass \
         from {}% to at most {}%",
        counted(count, unit),
        percent(risk),
        percent(2.0 * risk)
    );
    if let Some(count) = outlook.units_at_second_try {
        advice += &format!(
            ", or to {}% with `confidence: {}` and about {count}",
            percent(risk + 1.0 - stricter),
            (stricter * 1e9).round() / 1e9
        );
    }
    advice
}

fn marking(finding: &Finding, results: &Results) -> Option<String> {
    let (path, test) = (results.run.declared.marks.as_ref()?.display(), test_command(&results.run.study));
    Some(match finding.outlook.marking? {
        MarkingStep::Mark(count) => {
            format!("have people mark the {} in {path}", counted(count, "drawn answer"))
        }
        MarkingStep::Draw(size) if finding.remedy == Some(Remedy::MoreMarks) => format!(
            "run `GRADUS_MARK={size} {test}` and have people mark the new rows of {path}. Do that once: each further try \
             adds to the chance of a false pass"
        ),
        MarkingStep::Draw(size) => {
            format!("run `GRADUS_MARK={size} {test}` and have people mark the new rows of {path}")
        }
        MarkingStep::AddCases => {
            "every answer is marked already, so add cases, and then draw and mark their answers".to_owned()
        }
        MarkingStep::AddRater => {
            format!("copy rows of {path} for a second rater, and name each under `rater`")
        }
        MarkingStep::Restore => format!("restore {path} from version control"),
    })
}

pub(super) fn next_step(results: &Results) -> String {
    let (run, test) = (&results.run, test_command(&results.run.study));
    let mut step = first_step(results, &test);
    if run.outlines().any(|trial| trial.is_unknown() && trial.failure().is_none()) {
        step += ". If the system is meant to go on without those calls, say `fallbacks: count`";
    }
    let open =
        results.claims.iter().filter(|claim| claim.outcome != ClaimOutcome::Shown && !claim.saw_no_drop());
    let objecting: BTreeSet<_> =
        open.filter(|claim| !claim.findings.is_empty()).filter_map(|claim| claim.baseline.as_ref()).collect();
    for name in objecting.into_iter().filter(|_| Baseline::objection(run, results.outcome).is_none()) {
        step += &format!(". If the change since the {name} is meant, run `{} {test}`", name.variable());
    }
    step
}

fn first_step(results: &Results, test: &str) -> String {
    let run = &results.run;
    // Patching just the cases that failed makes a claim pass without making it true.
    let mend = |what: &str| {
        format!("read the {what} in the report, mend their cause and not only those cases, and run `{test}`")
    };
    let mend_what_fails = || {
        let worst =
            results.claims.iter().map(|claim| claim.outcome).max().filter(|it| *it != ClaimOutcome::Shown);
        let mut failing = results.claims.iter().filter(|claim| Some(claim.outcome) == worst);
        match failing.any(|claim| claim.is_about_the_judge) {
            true => format!(
                "the grading is at fault, so read the report's part on the judge, improve the rubric, the model or the \
                 check, and run `{test}`"
            ),
            false => mend("worst cases"),
        }
    };
    let has_failed_grade = results.holds.iter().any(|hold| {
        !matches!(hold.reason, HoldReason::Unscored | HoldReason::SystemFailed | HoldReason::NeedsReview)
    });
    let has_failed_call = run.outlines().any(|trial| trial.has_failed_call());
    match results.outcome {
        Outcome::Partial => return format!("run the whole study, with `{test}` and no filter"),
        Outcome::Shard => {
            return format!("run the other shards, and join them with `GRADUS_MERGE=FOLDER {test}`");
        }
        Outcome::Hold if has_failed_grade => return mend("critical failures"),
        Outcome::Fail => return mend_what_fails(),
        _ if has_failed_call => return outage_step(results, test),
        Outcome::Hold if results.holds.iter().any(|hold| hold.reason == HoldReason::NeedsReview) => {
            return format!(
                "have people mark the answers that wait in the study's `review` file, and run `{test}`"
            );
        }
        Outcome::Hold
            if has_retriable_grade(results)
                && results.holds.iter().any(|hold| hold.reason == HoldReason::Unscored) =>
        {
            return retry_step(test);
        }
        Outcome::Hold => return mend("critical failures"),
        _ => {}
    }
    let unjudged = results.claims.iter().filter(|claim| claim.findings.is_empty());
    if let Some(name) = unjudged.filter_map(|claim| claim.baseline.as_ref()).next() {
        return format!("do what the warning about the {name} says, since no claim against it can be judged");
    }
    let allowed =
        |finding: &Finding| finding.saw_no_drop() || (run.declared.allow_inconclusive && finding.excusable);
    let mut open = results.claims.iter().flat_map(|claim| &claim.findings);
    let open = open.find(|finding| finding.outcome == ClaimOutcome::Inconclusive && !allowed(finding));
    let Some(finding) = open.filter(|_| results.outcome == Outcome::Inconclusive) else {
        return match results.audit.marking.as_ref().map(|marking| marking.next_step) {
            Some(MarkingStep::Mark(_)) if results.outcome == Outcome::Suspended => {
                format!("have people mark the drawn answers, and run `GRADUS_CALIBRATE=1 {test}`")
            }
            _ if results.outcome == Outcome::Suspended => {
                format!("mend what the first line names, and run `GRADUS_CALIBRATE=1 {test}`")
            }
            _ => mend_what_fails(),
        };
    };
    match finding.remedy {
        Some(Remedy::MoreCases(_) | Remedy::MoreMarks) if finding.outlook.falls_short => mend_what_fails(),
        Some(Remedy::MoreCases(Some(count))) => {
            format!(
                "grow the study once, to {} or more, and run `{test}`",
                counted(count, Unit::of(finding, run).noun())
            )
        }
        Some(Remedy::MoreMarks | Remedy::UsableMarks) => match marking(finding, results) {
            Some(step) => format!("{step}; then run `{test}`"),
            None => mend_what_fails(),
        },
        Some(Remedy::NewBaseline) => {
            "restore the cases that were removed or edited since the baseline".to_owned()
        }
        Some(Remedy::FewerSystemErrors) => mend("system's errors"),
        Some(Remedy::FewerUnscored) if has_retriable_grade(results) => retry_step(test),
        // Replies are cached, so running again would give the same.
        Some(Remedy::FewerUnscored) if !run.counts().unscored.is_empty() => format!(
            "read why trials are unscored in the report, and mend the rubric, the judge or the check, or add `review`; then run `{test}`"
        ),
        _ => mend_what_fails(),
    }
}
