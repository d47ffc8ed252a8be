//! `no_worse`: a gate that fails on evidence of a drop, and otherwise says what it could have missed.

use super::decide::Test;
use super::evidence::Evidence;
use super::values::Span;
use super::{ClaimOutcome, DropTest, Finding, Remedy, weigh};
use crate::stats::{drop_p_value, mean_bounds, noticed_falls};

/// A wider margin than this share of the scale is too weak a gate to suggest.
const WIDEST_MARGIN: f64 = 0.1;
/// At this many times the interval's reach, an unchanged system shows a margin in about four runs of five.
const MARGIN_ROOM: f64 = 1.5;

impl Test<'_> {
    pub fn no_worse(&self, configuration: String, evidence: &Evidence<'_>) -> Finding {
        let (values, gaps) = (evidence.unit_values(), evidence.gaps);
        let estimate = Span::mean(&values);
        let mut finding = self.finding(configuration, estimate, self.interval(&values));
        (finding.units, finding.unknown) = (values.len(), gaps.unknown());

        // As shares of the scale, and negative where the new side is worse.
        let scale = if self.claim.comparison.wants_high() { *self.range.end() } else { *self.range.start() };
        let at_worst: Vec<f64> = values.iter().map(|value| value.worst(self.claim) / scale).collect();
        let at_best: Vec<f64> = values.iter().map(|value| value.best(self.claim) / scale).collect();
        let risk = 1.0 - self.confidence;
        let p_value = drop_p_value(&at_worst).unwrap_or(0.0);
        // Below this, not even the collapse of every unit would fail the test.
        let fewest_units = (-risk.log2()).ceil() as usize;

        // Where the old side failed too, a missing value is no drop, but a run of little else has tested nothing.
        let is_mostly_unmeasured = 2 * evidence.unmeasured >= evidence.cases().len();
        let blind_spot = noticed_falls(&at_worst, self.confidence) / values.len() as f64;
        let by_case = Span::mean(evidence.cases());
        let case_drop = by_case.map_or(0.0, |change| -change.worst(self.claim) / scale);

        finding.outcome = ClaimOutcome::Inconclusive;
        let mut test = DropTest { p_value, passed: false, blind_spot: None };
        if p_value <= risk && drop_p_value(&at_best).is_none_or(|p_value| p_value <= risk) {
            finding.outcome = ClaimOutcome::Refuted;
        } else if p_value <= risk
            || is_mostly_unmeasured
            || (values.len() < fewest_units && evidence.has_obstacle)
        {
            finding.remedy = gaps.first_remedy().or(Some(Remedy::FewerUnscored));
        } else if values.len() < fewest_units {
            finding.remedy = Some(Remedy::MoreCases(Some(fewest_units)));
            finding.outlook.falls_short = false;
        } else if evidence.has_unequal_units() && case_drop > blind_spot {
            finding.notes.push(
                "few clusters got worse, but they are large: the average case fell too far to pass"
                    .to_owned(),
            );
        } else {
            let blind_spot = blind_spot * scale.abs();
            test.passed = true;
            test.blind_spot = (blind_spot < evidence.largest_drop()).then_some(blind_spot);
            finding.outlook.margin = self.margin(&at_worst).map(|margin| margin * scale.abs());
        }
        finding.drop_test = Some(test);
        if evidence.has_unequal_units() {
            self.guard_clusters(&mut finding, estimate, by_case);
        }
        finding.notes.extend(weigh::notes(gaps));
        finding
    }

    /// The margin that an unchanged system would usually show, as a share of the scale. It rests on how much the cases move
    /// and not on which way, so that it is not fitted to this run's result.
    fn margin(&self, differences: &[f64]) -> Option<f64> {
        let mut sizes: Vec<f64> = differences.iter().map(|difference| difference.abs()).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        for size in sizes.iter_mut().step_by(2) {
            *size = -*size;
        }
        let bounds = mean_bounds(&sizes, -1.0..=1.0, self.confidence)?;
        let margin = (MARGIN_ROOM * (bounds.upper - bounds.lower) / 2.0 * 100.0).ceil() / 100.0;
        (margin <= WIDEST_MARGIN).then_some(margin)
    }
}
