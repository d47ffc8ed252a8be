//! Where a study fails: its results by tag. They decide nothing.

use std::collections::HashMap;

use gradus_core::claim::{Against, Claim, Measure};

use super::baseline::{Baseline, Line};
use super::decide::Test;
use super::evidence::{Evidence, Unit};
use super::tag_rule::TagRule;
use super::values::{self, Span, Worth};
use super::{Baselines, ClaimResult, Gate, claims, default_claim};
use crate::audit::Measured;
use crate::run::{Run, pairs};
use crate::sorting::{Sorting, grouped};
use crate::stats::{Interval, drop_p_value};

/// Of more tags than this, those with the most cases.
const MOST_TAGS: usize = 200;

/// One share, by tag and configuration.
#[derive(Clone, Debug)]
pub(crate) struct TagTable {
    /// It completes "A trial passes here if". `None` if the trial must pass every criterion.
    pub rule: Option<String>,
    /// The criterion's position, if the rule is to pass just that.
    pub criterion: Option<usize>,
    /// By configuration, what its changes are from.
    pub references: Vec<Option<String>>,
    /// The worst first, each with a cell for every configuration.
    pub tags: Vec<(String, Vec<TagCell>)>,
    pub left_out: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct TagCell {
    pub cases: usize,
    /// Of the trials: how many count towards the share, how many do not, and how many are unknown.
    pub counts: [usize; 3],
    pub share: Measured,
    pub change: Option<Measured>,
    /// These two allow for the number of cells.
    pub is_below_the_rest: bool,
    pub fell: bool,
}

/// What a configuration is compared with.
enum Reference<'a> {
    Configuration(usize),
    /// Its line for each case that is unchanged, by the case's position.
    Baseline(String, HashMap<usize, &'a Line>),
}

/// One configuration's column of the table.
struct Column<'a> {
    run: &'a Run,
    claim: &'a Claim,
    rule: &'a TagRule,
    configuration: usize,
    reference: Option<Reference<'a>>,
}

impl Gate {
    /// `None` without tags, or if nothing says which trials are good.
    pub fn by_tag(&self, run: &Run, baselines: &Baselines, results: &[ClaimResult]) -> Option<TagTable> {
        let (tags, left_out) = largest_tags(run);
        let rule = self.tag_rule(&run.criteria, results).filter(|_| !tags.is_empty())?;
        let claim =
            Claim { observed: false, measure: Measure::Level(rule.share.clone()), ..default_claim(&[]) };
        let column = |configuration| {
            let reference = self.reference(run, baselines, configuration);
            Column { run, claim: &claim, rule: &rule, configuration, reference }
        };
        let columns: Vec<Column<'_>> = (0..run.configurations.len()).map(column).collect();
        let changing = columns.iter().filter(|column| column.reference.is_some()).count();
        let risk = (1.0 - self.confidence) / (tags.len() * (columns.len() + changing)) as f64;
        let overall: Vec<f64> = columns.iter().map(Column::overall).collect();
        let cells = |cases: &[usize]| -> Vec<TagCell> {
            columns
                .iter()
                .zip(&overall)
                .map(|(it, overall)| it.cell(cases, *overall, self.confidence, risk))
                .collect()
        };
        let mut tags: Vec<_> = tags.into_iter().map(|(tag, cases)| (tag.clone(), cells(&cases))).collect();

        // Where there is an old side and a new one, it is the new one that matters.
        let badness = |cells: &[TagCell]| {
            let new =
                cells.iter().zip(&columns).filter(|(_, column)| changing == 0 || column.reference.is_some());
            let is_flagged = new.clone().any(|(cell, _)| cell.fell || cell.is_below_the_rest);
            (is_flagged, -new.map(|(cell, _)| *cell.share.estimate.start()).fold(1.0, f64::min))
        };
        tags.order_by(|(_, one), (_, other)| {
            let (one, other) = (badness(one), badness(other));
            other.0.cmp(&one.0).then(other.1.total_cmp(&one.1))
        });
        Some(TagTable {
            rule: rule.words.clone(),
            criterion: rule.sole_criterion(),
            references: columns.iter().map(Column::reference_name).collect(),
            tags,
            left_out,
        })
    }

    /// That of the first claim that compares this configuration, or in a study without such claims the first configuration.
    fn reference<'a>(
        &self,
        run: &Run,
        baselines: &'a Baselines,
        configuration: usize,
    ) -> Option<Reference<'a>> {
        let mut changes =
            self.claims.iter().filter(|claim| matches!(claim.measure, Measure::Change(..))).peekable();
        if changes.peek().is_none() {
            return (configuration > 0).then_some(Reference::Configuration(0));
        }
        changes.find_map(|claim| match claim.measure {
            Measure::Change(_, Against::Level { factor, from, to }) => {
                let mut pairs = pairs(&run.configurations, factor, from, to);
                pairs.find(|(_, new)| *new == configuration).map(|(old, _)| Reference::Configuration(old))
            }
            _ => {
                let name = claims::baseline_of(claim)?;
                Some(Reference::Baseline(
                    name.to_string(),
                    unchanged_lines(baselines.get(&name)?, run, configuration),
                ))
            }
        })
    }
}

fn unchanged_lines<'a>(baseline: &'a Baseline, run: &Run, configuration: usize) -> HashMap<usize, &'a Line> {
    let lines = baseline.matched(&run.configurations[configuration].to_string(), &run.cases).into_iter();
    lines
        .filter_map(|(line, case)| Some((case.filter(|it| run.cases[*it].digest == line.digest)?, line)))
        .collect()
}

/// Each with the positions of its cases, the largest first, and how many more tags there are.
fn largest_tags(run: &Run) -> (Vec<(&String, Vec<usize>)>, usize) {
    let mut tagged = Vec::new();
    for (position, case) in run.cases.iter().enumerate() {
        tagged.extend(case.tags.iter().map(|tag| (tag, position)));
    }
    let mut tags = grouped(tagged);
    tags.iter_mut().for_each(|(_, cases)| cases.dedup());
    tags.order_by_key(|(_, cases)| std::cmp::Reverse(cases.len()));
    let left_out = tags.split_off(tags.len().min(MOST_TAGS)).len();
    (tags, left_out)
}

impl Column<'_> {
    fn reference_name(&self) -> Option<String> {
        Some(match self.reference.as_ref()? {
            Reference::Configuration(old) => self.run.configurations[*old].to_string(),
            Reference::Baseline(name, _) => format!("the {name}"),
        })
    }

    fn worths(&self, case: usize, configuration: usize) -> Vec<Worth> {
        self.rule.as_passes(Worth::of_case(self.run, case, configuration, &self.rule.share))
    }

    fn old_worths(&self, case: usize) -> Option<Vec<Worth>> {
        let criteria = &self.run.criteria;
        Some(match self.reference.as_ref()? {
            Reference::Configuration(old) => self.worths(case, *old),
            Reference::Baseline(_, lines) => {
                let repeats = lines.get(&case)?.plain_grades(criteria);
                self.rule.as_passes(
                    repeats.map(|grades| values::worth(&self.rule.share, criteria, grades)).collect(),
                )
            }
        })
    }

    /// The share over all the cases or all the clusters, whichever is lower, with every unknown at its lowest.
    fn overall(&self) -> f64 {
        let mut evidence = Evidence::new(self.claim, 0.0..=1.0);
        for case in 0..self.run.cases.len() {
            evidence.add_level(Unit::of(&self.run.cases, case), &self.worths(case, self.configuration));
        }
        let means = [Span::mean(&evidence.unit_values()), Span::mean(evidence.cases())];
        means.into_iter().map(|mean| mean.map_or(0.0, |mean| mean.low)).fold(1.0, f64::min)
    }

    /// `risk` is the chance of a false flag that each of its two tests may have.
    fn cell(&self, cases: &[usize], overall: f64, confidence: f64, risk: f64) -> TagCell {
        let [mut level, mut change] = [(); 2].map(|()| Evidence::new(self.claim, 0.0..=1.0));
        let mut counts = [0; 3];
        for case in cases {
            let (unit, new) = (Unit::of(&self.run.cases, *case), self.worths(*case, self.configuration));
            for worth in &new {
                counts[match worth {
                    Worth::Known(value) if *value > 0.0 => 0,
                    Worth::Known(_) | Worth::SystemFailed => 1,
                    _ => 2,
                }] += 1;
            }
            level.add_level(unit, &new);
            if let Some(old) = self.old_worths(*case) {
                change.add_change(unit, &old, &new);
            }
        }
        let at_best: Vec<f64> = change.unit_values().iter().map(|change| change.high).collect();
        let change = self.measured(&change, -1.0, confidence);
        let is_lower = change.as_ref().is_some_and(|change| *change.estimate.end() < 0.0);
        let surely = self.measured(&level, 0.0, 1.0 - risk).and_then(|share| share.interval);
        TagCell {
            cases: cases.len(),
            counts,
            share: self
                .measured(&level, 0.0, confidence)
                .unwrap_or(Measured { estimate: 0.0..=1.0, interval: None }),
            change,
            is_below_the_rest: surely.is_some_and(|interval| interval.upper < overall),
            fell: is_lower && drop_p_value(&at_best).is_some_and(|p_value| p_value <= risk),
        }
    }

    /// The mean is over the cases, as the counts beside it are. The interval is that of the clusters, and reaches it.
    fn measured(&self, evidence: &Evidence<'_>, bottom: f64, confidence: f64) -> Option<Measured> {
        let Span { low, high } = Span::mean(evidence.cases())?;
        let test = Test { claim: self.claim, range: bottom..=1.0, confidence };
        let interval = test.interval(&evidence.unit_values());
        let interval = interval.map(|it| Interval { lower: it.lower.min(low), upper: it.upper.max(high) });
        Some(Measured { estimate: low..=high, interval })
    }
}

impl TagTable {
    /// An average can hide a tag that fell, if another rose.
    pub fn warning(&self) -> Option<String> {
        let fallen = self.tags.iter().filter(|(_, cells)| cells.iter().any(|cell| cell.fell));
        let fallen: Vec<&String> = fallen.map(|(tag, _)| tag).collect();
        let (first, others) = fallen.split_first()?;
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(format!(
            "the pass rate fell for the tag `{first}`{others}; to gate on it, add a claim `where tag == {first:?}`"
        ))
    }
}
