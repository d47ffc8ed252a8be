//! Claims about what people would say: the judge's grades, corrected by a random sample of marks.

use std::collections::{BTreeSet, HashMap};

use gradus_core::claim::Statistic;

use super::claims::{Assessment, Site};
use super::evidence::{Evidence, Unit};
use super::values::{self, Span, Worth, selects};
use super::{ClaimOutcome, Finding, Remedy};
use crate::audit::{Answer, Drawn, Marking, MarkingStep};
use crate::rubric::Criterion;
use crate::stats::{Interval, corrected_bounds};

impl Assessment<'_> {
    /// `judged` is the judge's evidence on every case.
    pub(super) fn corrected(
        &self,
        label: String,
        site: Site,
        judged: &Evidence<'_>,
        marking: &Marking,
    ) -> Finding {
        let people = match self.people(site, marking) {
            Ok(people) => people,
            Err((reason, step)) => return Finding::refused(label, reason, step),
        };
        // The judge's value is only a predictor here, so a guess for an unscored one biases nothing.
        let (units, marked) = (judged.by_unit(), people.by_unit());
        let predicted: Vec<f64> = units.values().map(|unit| guess(unit.mean)).collect();
        let bounds = |end: fn(&Span) -> f64| {
            let marked = units
                .keys()
                .enumerate()
                .filter_map(|(position, unit)| Some((position, end(&marked.get(unit)?.mean))));
            corrected_bounds(
                &predicted,
                &marked.collect::<Vec<_>>(),
                self.test.range.clone(),
                self.test.confidence,
            )
        };
        let Some((low, high)) = bounds(|span| span.low).zip(bounds(|span| span.high)) else {
            return Finding::refused(
                label,
                format!("{} marked cases are too few to correct by", marked.len()),
                marking.next_step,
            );
        };
        let interval = Some(Interval { lower: low.interval.lower, upper: high.interval.upper });
        let estimate = Span { low: low.estimate.min(high.estimate), high: high.estimate.max(low.estimate) };
        let mut finding = self.test.finding(label, Some(estimate), interval);
        (finding.units, finding.unknown) = (units.len(), people.gaps.unknown());
        if finding.outcome == ClaimOutcome::Inconclusive {
            finding.excusable = self.test.may_excuse(Some(estimate), &people) && !judged.has_obstacle;
            finding.outlook.marking = Some(marking.next_step);
            finding.remedy = people.gaps.first_remedy();
            if finding.remedy.is_none() && finding.unknown > 0 && finding.outlook.falls_short {
                finding.remedy = Some(Remedy::FewerUnscored);
            } else if finding.remedy.is_none() && marked.len() == units.len() {
                self.test.advise_more_cases(&mut finding, &people.unit_values());
            }
            finding.remedy.get_or_insert(Remedy::MoreMarks);
        }
        if judged.has_unequal_units() {
            self.test.guard_clusters(&mut finding, Some(estimate), corrected_over_cases(judged, &people));
        }
        let alone = predicted.iter().sum::<f64>() / predicted.len() as f64;
        finding.notes.push(format!(
            "corrected by {} marked at random; the judge alone gives {alone:.3}",
            marked.len()
        ));
        finding
    }

    /// People's evidence on the sample, or why their marks are not a random sample of this run's answers.
    fn people(&self, site: Site, marking: &Marking) -> Result<Evidence<'_>, (String, MarkingStep)> {
        if let Some(refusal) = &marking.refusal {
            return Err((refusal.clone(), MarkingStep::Restore));
        }
        let sample = marking
            .sample
            .as_ref()
            .map_err(|reason| (format!("not corrected: {reason}"), MarkingStep::first_draw()))?;
        let answers: HashMap<&str, &Answer> =
            marking.judged.iter().map(|judged| (judged.answer.item.as_str(), &judged.answer)).collect();
        let (run, claim) = (self.run, self.test.claim);
        let mut evidence = Evidence::new(claim, values::range(self.statistic, &run.criteria));
        let mut unmarked = 0;
        for Drawn { case, items } in
            sample.iter().filter(|drawn| selects(&claim.filters, &run.cases[drawn.case]))
        {
            let mut worths = |configuration: usize| {
                if run.outline(run.positions_of(*case, configuration).start).is_unknown() {
                    return vec![Worth::Outage];
                }
                let Some(item) = &items[configuration] else { return vec![Worth::SystemFailed] };
                let worths = answers
                    .get(item.as_str())
                    .map(|answer| marked(self.statistic, &run.criteria, answer))
                    .unwrap_or_default();
                unmarked += usize::from(worths.is_empty());
                worths
            };
            let (unit, new) = (Unit::of(&run.cases, *case), worths(site.configuration));
            match site.old {
                Some(old) => evidence.add_change(unit, &worths(old), &new),
                None => evidence.add_level(unit, &new),
            }
        }
        if unmarked > 0 {
            let reason = format!(
                "not corrected: {unmarked} of the drawn answers have no blind mark, and the rest are not a random sample"
            );
            return Err((reason, MarkingStep::Mark(unmarked)));
        }
        Ok(evidence)
    }
}

fn guess(value: Span) -> f64 {
    value.low.midpoint(value.high)
}

/// The judge's mean over the cases, moved by its mean error on the marked ones.
fn corrected_over_cases(judged: &Evidence<'_>, people: &Evidence<'_>) -> Option<Span> {
    let units = judged.by_unit();
    let mut errors = Vec::new();
    for (unit, marked) in people.by_unit() {
        if let Some(own) = units.get(&unit) {
            errors.extend(std::iter::repeat_n(marked.mean.minus(Span::exactly(guess(own.mean))), own.cases));
        }
    }
    let (alone, error) = (guess(Span::mean(judged.cases())?), Span::mean(&errors)?);
    Some(Span { low: alone + error.low, high: alone + error.high })
}

/// The value that each rater who marked an answer gave it.
fn marked(statistic: &Statistic, criteria: &[Criterion], answer: &Answer) -> Vec<Worth> {
    let raters: BTreeSet<usize> = answer.marks.iter().flat_map(|marks| marks.keys().copied()).collect();
    let worth = |rater: usize| {
        values::worth(statistic, criteria, Some(answer.marks.iter().map(|marks| marks.get(&rater)).collect()))
    };
    raters.into_iter().map(worth).filter(|worth| *worth != Worth::Unscored).collect()
}
