//! Claims about what people would say: the judge's grades, corrected by a random sample of marks.

use std::collections::HashMap;

use gradus_core::claim::Statistic;

use super::claims::{Assessment, Site};
use super::values::{self, Evidence, Span, Worth, selects};
use super::{ClaimOutcome, Finding, Remedy};
use crate::audit::{Answer, Drawn, Marking};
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
            Err(reason) => return Finding::refused(label, reason),
        };
        // The judge's value is only a predictor here, so a guess for an unscored one biases nothing.
        let (units, marked) = (judged.keyed_units(), people.keyed_units());
        let predicted: Vec<f64> = units.values().map(|span| span.low.midpoint(span.high)).collect();
        let bounds = |end: fn(&Span) -> f64| {
            let marked = units
                .keys()
                .enumerate()
                .filter_map(|(position, unit)| Some((position, end(marked.get(unit)?))));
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
            );
        };
        let interval = Some(Interval { lower: low.interval.lower, upper: high.interval.upper });
        let estimate = Span { low: low.estimate.min(high.estimate), high: high.estimate.max(low.estimate) };
        let outcome = self.test.at(interval);
        let remedy = match self.test.outcome(estimate) {
            ClaimOutcome::Shown => Remedy::MoreMarks,
            _ if people.failures + people.unavailable > 0 => Remedy::FewerSystemErrors,
            ClaimOutcome::Inconclusive => Remedy::FewerUnscored,
            ClaimOutcome::Refuted => Remedy::MoreMarks,
        };
        let alone = predicted.iter().sum::<f64>() / predicted.len() as f64;
        Finding {
            configuration: label,
            outcome,
            estimate: Some(estimate.low..=estimate.high),
            interval,
            units: units.len(),
            unknown: people.unknown(),
            remedy: (outcome == ClaimOutcome::Inconclusive).then_some(remedy),
            notes: vec![format!(
                "corrected by {} marked at random; the judge alone gives {alone:.3}",
                marked.len()
            )],
        }
    }

    /// People's evidence on the sample, or why their marks are not a random sample of this run's answers.
    fn people(&self, site: Site, marking: &Marking) -> Result<Evidence<'_>, String> {
        marking.refusal.clone().map_or(Ok(()), Err)?;
        let sample = marking.sample.as_ref().map_err(|reason| format!("not corrected: {reason}"))?;
        let answers: HashMap<&str, &Answer> =
            marking.judged.iter().map(|judged| (judged.answer.item.as_str(), &judged.answer)).collect();
        let mut evidence = Evidence::new(self.test.claim, values::range(self.statistic, &self.run.criteria));
        let mut unmarked = 0;
        for Drawn { case: index, items } in
            sample.iter().filter(|drawn| selects(&self.test.claim.filters, &self.run.cases[drawn.case]))
        {
            let mut worths = |configuration: usize| {
                let Some(item) = &items[configuration] else { return vec![Worth::SystemFailed] };
                let worths = answers
                    .get(item.as_str())
                    .map(|answer| marked(self.statistic, &self.run.criteria, answer))
                    .unwrap_or_default();
                unmarked += usize::from(worths.is_empty());
                worths
            };
            let (case, new) = (&self.run.cases[*index], worths(site.configuration));
            match site.old.map(|old| (old, worths(old))) {
                Some((old, _))
                    if self.never_ran(old)
                        || self.run.outlines_of(*index, old).take(1).any(|trial| trial.is_unknown()) =>
                {
                    evidence.add_change(case, &[Worth::Unavailable], &new);
                }
                Some((_, old)) => evidence.add_change(case, &old, &new),
                None => evidence.add_level(case, &new),
            }
        }
        match unmarked {
            0 => Ok(evidence),
            _ => Err(format!(
                "not corrected: {unmarked} of the drawn answers have no blind mark, and the rest are not a random sample"
            )),
        }
    }
}

/// The value that each rater who marked an answer gave it.
fn marked(statistic: &Statistic, criteria: &[Criterion], answer: &Answer) -> Vec<Worth> {
    let raters = answer.marks.first().map_or(0, Vec::len);
    let worth = |rater: usize| {
        values::worth(
            statistic,
            criteria,
            Some(answer.marks.iter().map(|marks| marks[rater].as_ref()).collect()),
        )
    };
    (0..raters).map(worth).filter(|worth| *worth != Worth::Unscored).collect()
}
