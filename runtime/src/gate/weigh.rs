//! From evidence to a finding: its outcome, whether `inconclusive: allow` may excuse it, and what would settle it.

use super::decide::Test;
use super::evidence::{Evidence, Gaps};
use super::results::Outlook;
use super::values::Span;
use super::{ClaimOutcome, Finding, Remedy};

/// Large clusters are said to do worse when weighing by size loses this share of the values' range.
const CLUSTER_GAP: f64 = 0.01;

impl Test<'_> {
    pub fn weigh(&self, configuration: String, evidence: &Evidence<'_>) -> Finding {
        self.weigh_with(configuration, evidence, |finding, values, estimate| {
            // One unit has no interval and can refute nothing, so its failure is no mere lack of cases.
            finding.excusable = self.may_excuse(estimate, evidence)
                && (finding.interval.is_some() || self.bears_out(estimate));
            self.advise(finding, values, evidence.gaps);
        })
    }

    /// At a look before the end, where an open claim needs no advice and has no excuse.
    pub fn weigh_so_far(&self, configuration: String, evidence: &Evidence<'_>) -> Finding {
        self.weigh_with(configuration, evidence, |_, _, _| {})
    }

    fn weigh_with(
        &self,
        configuration: String,
        evidence: &Evidence<'_>,
        if_inconclusive: impl FnOnce(&mut Finding, &[Span], Option<Span>),
    ) -> Finding {
        let (values, gaps) = (evidence.judged_values(), evidence.gaps);
        let estimate = Span::mean(&values);
        let interval = if self.claim.observed { None } else { self.interval(&values) };
        let mut finding = self.finding(configuration, estimate, interval);
        (finding.units, finding.unknown) = (values.len(), gaps.unknown());
        if finding.outcome == ClaimOutcome::Inconclusive {
            if_inconclusive(&mut finding, &values, estimate);
        }
        if evidence.has_unequal_units() {
            self.guard_clusters(&mut finding, estimate, Span::mean(evidence.cases()));
        }
        finding.notes.extend(notes(gaps));
        finding
    }

    /// Whether it holds on these cases, with every unknown at its least favourable.
    pub fn bears_out(&self, estimate: Option<Span>) -> bool {
        estimate.is_some_and(|estimate| self.outcome(estimate) == ClaimOutcome::Shown)
    }

    /// Whether only a lack of evidence keeps the claim open. No fault, and no worse grade, can turn this from false to true.
    pub fn may_excuse(&self, estimate: Option<Span>, evidence: &Evidence<'_>) -> bool {
        !evidence.has_obstacle && (evidence.gaps.unknown() == 0 || self.bears_out(estimate))
    }

    /// Many small clusters must not outvote a large one that fails.
    pub fn guard_clusters(&self, finding: &mut Finding, by_unit: Option<Span>, by_case: Option<Span>) {
        let Some((by_unit, by_case)) = by_unit.zip(by_case) else { return };
        let (of_units, of_cases) = (by_unit.worst(self.claim), by_case.worst(self.claim));
        let loss = if self.claim.comparison.wants_high() { of_units - of_cases } else { of_cases - of_units };
        if loss >= CLUSTER_GAP * (self.range.end() - self.range.start()) {
            finding.warning = Some(format!(
                "the large clusters do worse than the small ones: the average case gives {of_cases:.3}, and the claim is \
                 about the average cluster, which gives {of_units:.3}"
            ));
        }
        if self.bears_out(Some(by_case)) {
            return;
        }
        finding.excusable = false;
        // More clusters like these would only come to the same.
        let lacks_only_cases =
            matches!(finding.remedy, Some(Remedy::MoreCases(_))) && self.bears_out(Some(by_unit));
        if finding.outcome == ClaimOutcome::Shown || lacks_only_cases {
            (finding.outcome, finding.remedy) = (ClaimOutcome::Inconclusive, None);
            finding.notes.push("it holds with each cluster weighing the same, but not over the cases: the large clusters do worse".to_owned());
        }
    }

    fn advise(&self, finding: &mut Finding, values: &[Span], gaps: Gaps) {
        let bears_out = self.bears_out(Span::mean(values));
        finding.remedy = gaps.first_remedy();
        if finding.remedy.is_some() {
            return;
        }
        if gaps.unknown() > 0 || values.is_empty() {
            let at_best: Vec<Span> =
                values.iter().map(|value| Span::exactly(value.best(self.claim))).collect();
            let grades_may_do = self.claim.observed || self.inferred(&at_best) == ClaimOutcome::Shown;
            if grades_may_do || !bears_out {
                finding.remedy = Some(Remedy::FewerUnscored);
                if !grades_may_do && self.bears_out(Span::mean(&at_best)) {
                    finding.outlook.units_if_all_were_known = self.units_needed(&at_best);
                }
                return;
            }
        }
        self.advise_more_cases(finding, values);
    }

    pub fn advise_more_cases(&self, finding: &mut Finding, values: &[Span]) {
        finding.remedy = Some(Remedy::MoreCases(self.units_needed(values)));
        let confidence = Outlook::second_try_confidence(self.confidence);
        finding.outlook.units_at_second_try =
            Test { confidence, range: self.range.clone(), ..*self }.units_needed(values);
    }
}

impl Gaps {
    /// What must be put right before more cases or grades are worth getting.
    pub fn first_remedy(self) -> Option<Remedy> {
        let remedies = [
            (self.outages, Remedy::FewerOutages),
            (self.failures + self.old_failures, Remedy::FewerSystemErrors),
            (self.lost, Remedy::NewBaseline),
        ];
        remedies.into_iter().find(|(count, _)| *count > 0).map(|(_, remedy)| remedy)
    }
}

pub(super) fn notes(gaps: Gaps) -> impl Iterator<Item = String> {
    let counted = [
        (gaps.not_applicable, "not applicable, and so counted at both extremes; see `where applicable`"),
        (gaps.left_out, "not applicable, and left out"),
        (
            gaps.unscored_in_baseline,
            "of the baseline's own grades are missing, until a run that has them is accepted",
        ),
        (
            gaps.missing_repeats,
            "repeats are lacking for this many tries, and count as unknown; a baseline needs as many as the claim",
        ),
        (gaps.outages, "unknown, since a call failed or was abandoned, or a simulated user failed"),
        (
            gaps.old_failures,
            "failed in the old system and count as unknown, since the worst grade would flatter the change",
        ),
        (
            gaps.lost,
            "of the baseline's cases were removed or edited, and count as unknown until a new baseline is accepted",
        ),
    ];
    counted.into_iter().filter(|(count, _)| *count > 0).map(|(count, note)| format!("{count} {note}"))
}
