//! Claims about what people would say: the judge's grades, corrected by a random sample of marks.

use std::collections::{BTreeSet, HashMap};

use gradus_core::claim::Statistic;

use super::claims::{Assessment, Site};
use super::evidence::{Evidence, Unit};
use super::shortfall::Shortfall;
use super::values::{self, Span, Worth, selects};
use super::{ClaimOutcome, Finding, Remedy};
use crate::audit::{Answer, Drawn, Marking, MarkingStep};
use crate::rubric::Criterion;
use crate::stats::{Interval, corrected_bounds};

type End = fn(Span) -> f64;
const LOW: End = |span| span.low;
const HIGH: End = |span| span.high;

impl Assessment<'_> {
    pub(super) fn corrected(&self, label: String, site: Site, marking: &Marking) -> Finding {
        let people = match self.people(site, marking) {
            Ok(people) => people,
            Err((reason, step)) => return Finding::refused(label, reason, step),
        };
        // A tuned judge errs less on its tuning cases, so the held-out marks would correct those too far.
        let cases = || self.selected().filter(|case| marking.covers(*case));
        let judged = self.evidence(site, cases(), |trials| trials);
        let first = self.evidence(site, cases(), |trials| trials.into_iter().take(1).collect());
        let later = self.evidence(site, cases(), |trials| trials.into_iter().skip(1).collect());
        let shortfall = Shortfall::of(self.test.claim, &first, &later, self.run.repeats);
        let mut finding = match marking.sample.as_ref().ok().and_then(|sample| sample.strata.as_ref()) {
            Some(strata) => self.stratified(label, site, [&judged, &people], strata, shortfall, marking),
            None => self.by_simple_sample(label, [&judged, &people], shortfall, marking),
        };
        if let Some(note) = shortfall.note() {
            let estimate = finding.estimate.as_ref().map(Span::over);
            finding.excusable &= self.test.bears_out(estimate);
            finding.notes.push(note);
        }
        finding
    }

    fn by_simple_sample(
        &self,
        label: String,
        [judged, people]: [&Evidence<'_>; 2],
        shortfall: Shortfall,
        marking: &Marking,
    ) -> Finding {
        let (units, marked) = (judged.by_unit(), people.by_unit());
        // An unknown grade of a marked unit sets the judge's error too, so there either end could be the less favourable.
        let bounds = |end: End, end_where_marked: End| {
            let (mut predicted, mut marks) = (Vec::new(), Vec::new());
            for (position, (unit, value)) in units.iter().enumerate() {
                let mark = marked.get(unit);
                predicted.push(if mark.is_some() { end_where_marked(value.mean) } else { end(value.mean) });
                marks.extend(mark.map(|mark| (position, end(mark.mean))));
            }
            corrected_bounds(&predicted, &marks, self.test.range.clone(), self.test.confidence)
        };
        let (Some(low), Some(also_low), Some(high), Some(also_high)) =
            (bounds(LOW, LOW), bounds(LOW, HIGH), bounds(HIGH, HIGH), bounds(HIGH, LOW))
        else {
            return Finding::refused(
                label,
                format!("{} marked cases are too few to correct by", marked.len()),
                marking.next_step,
            );
        };
        let interval = Interval {
            lower: low.interval.lower.min(also_low.interval.lower),
            upper: high.interval.upper.max(also_high.interval.upper),
        };
        let estimates = [low, also_low, high, also_high].map(|bounds| bounds.estimate);
        let estimate = Span {
            low: estimates.into_iter().fold(f64::INFINITY, f64::min),
            high: estimates.into_iter().fold(f64::NEG_INFINITY, f64::max),
        };
        let (estimate, interval) = shortfall.widen(estimate, interval, &self.test.range);
        let mut finding = self.test.finding(label, Some(estimate), Some(interval));
        (finding.units, finding.unknown) = (units.len(), judged.gaps.unknown().max(people.gaps.unknown()));
        if finding.outcome == ClaimOutcome::Inconclusive {
            finding.excusable = self.test.may_excuse(Some(estimate), people) && !judged.has_obstacle;
            finding.outlook.marking = Some(marking.next_step);
            finding.remedy = judged.gaps.first_remedy();
            if finding.remedy.is_none() && finding.unknown > 0 && finding.outlook.falls_short {
                finding.remedy = Some(Remedy::FewerUnscored);
            } else if finding.remedy.is_none() && marked.len() == units.len() {
                self.test.advise_more_cases(&mut finding, &people.unit_values());
            }
            finding.remedy.get_or_insert(Remedy::MoreMarks);
        }
        if judged.has_unequal_units() {
            self.test.guard_clusters(&mut finding, Some(estimate), corrected_over_cases(judged, people));
        }
        let alone =
            units.values().map(|unit| unit.mean.worst(self.test.claim)).sum::<f64>() / units.len() as f64;
        finding.notes.push(format!(
            "corrected by {} marked at random; the judge alone gives {alone:.3}",
            marked.len()
        ));
        finding.notes.extend(marking.held_out.as_ref().map(|_| "on the held-out cases alone".to_owned()));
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
        let covered = sample.drawn.iter().filter(|drawn| marking.covers(drawn.case));
        for Drawn { case, items } in covered.filter(|drawn| selects(&claim.filters, &run.cases[drawn.case])) {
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

/// The judge's mean over the cases, moved by its mean error on the marked ones.
fn corrected_over_cases(judged: &Evidence<'_>, people: &Evidence<'_>) -> Option<Span> {
    let units = judged.by_unit();
    let mut errors = Vec::new();
    for (unit, marked) in people.by_unit() {
        if let Some(own) = units.get(&unit) {
            errors.extend(std::iter::repeat_n(marked.mean.minus(own.mean), own.cases));
        }
    }
    let (alone, error) = (Span::mean(judged.cases())?, Span::mean(&errors)?);
    Some(Span { low: alone.low + error.low, high: alone.high + error.high })
}

/// The value that each rater who marked an answer gave it.
fn marked(statistic: &Statistic, criteria: &[Criterion], answer: &Answer) -> Vec<Worth> {
    let raters: BTreeSet<usize> = answer.marks.iter().flat_map(|marks| marks.keys().copied()).collect();
    let worth = |rater: usize| {
        let mark =
            |criterion: usize| answer.settled(criterion).or_else(|| answer.marks[criterion].get(&rater));
        values::worth(statistic, criteria, Some((0..answer.marks.len()).map(mark).collect()))
    };
    raters.into_iter().map(worth).filter(|worth| *worth != Worth::Unscored).collect()
}
