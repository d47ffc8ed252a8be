//! Claims about the judge: its agreement with people, its stability, and what probes do to it.

use gradus_core::claim::{Claim, Measure, Statistic};

use super::decide::Test;
use super::values::{self, Evidence, Span, Worth, selects};
use super::{ClaimOutcome, Finding, Remedy};
use crate::audit::{Audit, Marking, Metric, Probed, flipped};
use crate::run::Run;

/// `None` if the claim is about the system.
pub(super) fn finding(claim: &Claim, run: &Run, audit: &Audit, confidence: f64) -> Option<Finding> {
    let test = Test { claim, range: super::claims::unit_range(claim, &run.criteria), confidence };
    Some(match &claim.measure {
        Measure::Agreement { metric, criterion, among_people } => {
            agreement(&test, audit.marking.as_ref()?, *metric, *criterion, *among_people)
        }
        Measure::Flips(criterion) => {
            let mut evidence = Evidence::new(claim, 0.0..=1.0);
            for answers in audit
                .stability
                .get(*criterion)?
                .answers
                .chunk_by(|left, right| run.outline(left.0).case == run.outline(right.0).case)
            {
                let worth = |(_, grades): &(usize, Vec<_>)| {
                    flipped(grades).map_or(Worth::Unscored, |flipped| Worth::Known(u8::from(flipped).into()))
                };
                let case = &run.cases[run.outline(answers[0].0).case];
                if selects(&claim.filters, case) {
                    evidence.add_level(case, &answers.iter().map(worth).collect::<Vec<_>>());
                }
            }
            test.weigh(String::new(), &evidence)
        }
        Measure::Shift(statistic, probe) => shift(&test, statistic, audit.probes.get(*probe)?, run),
        Measure::Level(_) | Measure::Change(..) => return None,
    })
}

fn agreement(
    test: &Test<'_>,
    marking: &Marking,
    metric: Metric,
    criterion: usize,
    among_people: bool,
) -> Finding {
    if let (None, Some(gaps @ 1..)) = (&marking.refusal, marking.gaps.get(criterion)) {
        let reason =
            format!("{gaps} drawn answers have no blind mark, and the rest of their sample is not random");
        return Finding::refused(String::new(), reason);
    }
    let agreement =
        if among_people { &marking.among_people[criterion] } else { &marking.with_judge[criterion] };
    let (agreement, measured) = match (
        &marking.refusal,
        agreement.as_ref().map(|agreement| (agreement, agreement.measure(metric))),
    ) {
        (None, Some((agreement, Some(measured)))) => (agreement, measured),
        (Some(refusal), _) => return Finding::refused(String::new(), refusal.clone()),
        (None, Some(_)) => {
            return Finding::refused(
                String::new(),
                "these marks do not define it, since they hardly vary".to_owned(),
            );
        }
        (None, None) if among_people => {
            return Finding::refused(String::new(), "no answer has blind marks from two raters".to_owned());
        }
        (None, None) => {
            return Finding::refused(String::new(), "there are no blind marks on this criterion".to_owned());
        }
    };
    let as_observed = test.outcome(Span::over(&measured.estimate));
    let interval = measured.interval.filter(|_| !test.claim.observed);
    let outcome = if test.claim.observed { as_observed } else { test.at(interval) };
    let remedy =
        if as_observed == ClaimOutcome::Inconclusive { Remedy::FewerUnscored } else { Remedy::MoreMarks };
    Finding {
        configuration: String::new(),
        outcome,
        estimate: Some(measured.estimate.clone()),
        interval,
        units: agreement.units(),
        unknown: agreement.unscored(),
        remedy: (outcome == ClaimOutcome::Inconclusive).then_some(remedy),
        notes: Vec::new(),
    }
}

fn shift(test: &Test<'_>, statistic: &Statistic, probed: &Probed, run: &Run) -> Finding {
    let range = values::range(statistic, &run.criteria);
    let stuck = Worth::Known(if test.claim.comparison.wants_high() { *range.start() } else { *range.end() });
    let [mut evidence, mut movable] = [(); 2].map(|()| Evidence::new(test.claim, range.clone()));
    let criterion = statistic.criterion().unwrap_or_default();
    for (pair, grades) in probed.pairs.iter().filter_map(|pair| Some((pair, pair.grades(criterion)?))) {
        let [plain, changed] = grades.map(|grade| {
            let only_this = (0..run.criteria.len()).map(|index| grade.filter(|_| index == criterion));
            values::worth(statistic, &run.criteria, Some(only_this.collect()))
        });
        if selects(&test.claim.filters, &run.cases[pair.case]) {
            evidence.add_change(&run.cases[pair.case], &[plain], &[changed]);
            if plain != stuck {
                movable.add_change(&run.cases[pair.case], &[plain], &[changed]);
            }
        }
    }
    let mut finding = test.weigh(String::new(), &evidence);
    // "It does not rise" is empty of answers that were at the top already, however many they are.
    let among_movable = Span::mean(&movable.units()).map(|estimate| test.outcome(estimate));
    if test.outcome(Span::exactly(0.0)) == ClaimOutcome::Shown
        && finding.outcome != ClaimOutcome::Refuted
        && among_movable != Some(ClaimOutcome::Shown)
    {
        (finding.outcome, finding.remedy) = (ClaimOutcome::Inconclusive, None);
        let count = movable.cases().len();
        finding.notes.push(format!(
            "{count} of the answers had room to move, and those do not bear it out; probe more such cases"
        ));
    }
    finding.notes.extend(probed.lacking.map(|lacking| format!("the probe needs {lacking}")));
    finding
}
