//! How the grades were reached: weights, a panel's disagreement, and a pairwise judge's position bias.

use std::collections::BTreeMap;

use crate::judge::{Judgment, Rule};
use crate::report::text::counted;
use crate::rubric::{Criterion, Graded, Pick, Unweighted};
use crate::run::Run;
use crate::stats::mean_bounds;

/// For each bound, which makes a 95% interval.
const CONFIDENCE: f64 = 0.975;

/// Running totals of how one judge, which may be a panel or a member of one, graded one criterion.
#[derive(Default)]
struct Workings {
    trials: usize,
    /// By configuration.
    weights: BTreeMap<usize, WeightTotals>,
    leans: Leans,
    rule: Option<Rule>,
    members: Vec<(String, Workings)>,
    split_votes: usize,
    incomplete_votes: usize,
}

#[derive(Default)]
struct WeightTotals {
    has_plain_grade: bool,
    weighted: usize,
    unweighted: BTreeMap<Unweighted, usize>,
    values: usize,
    sum: f64,
}

/// The share of picks for the text shown first, less the share for the one shown second.
#[derive(Default)]
struct Leans {
    pairs: usize,
    /// Those of the unit of evidence that is being read.
    unit_pairs: usize,
    unit_sum: f64,
    /// How many units had each mean, by its bits. Units are many, and their means are few.
    means: BTreeMap<u64, usize>,
    has_clusters: bool,
}

pub(super) fn lines(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    if !run.outlines().any(|trial| trial.card.has_workings) {
        return lines;
    }
    let mut all: Vec<Workings> = run.criteria.iter().map(|_| Workings::default()).collect();
    let cluster = |case: &usize| run.cases[*case].cluster.as_deref();
    let mut cases: Vec<usize> = (0..run.cases.len()).collect();
    cases.sort_unstable_by_key(|case| (cluster(case), *case));
    for unit in cases.chunk_by(|one, other| cluster(one).is_some() && cluster(one) == cluster(other)) {
        for case in unit {
            add_case(run, *case, &mut all);
        }
        for workings in &mut all {
            workings.end_unit(cluster(&unit[0]).is_some());
        }
    }
    for (criterion, workings) in run.criteria.iter().zip(&all) {
        workings.describe(run, &criterion.name, &mut lines);
    }
    lines
}

fn add_case(run: &Run, case: usize, all: &mut [Workings]) {
    for trial in (0..run.configurations.len()).flat_map(|configuration| run.records_of(case, configuration)) {
        if trial.outage {
            continue;
        }
        let mut criteria = run.criteria.iter().zip(&mut *all);
        for judgment in trial.judgments.iter().flatten() {
            for (position, (criterion, workings)) in (0..judgment.grades.len()).zip(&mut criteria) {
                workings.add(criterion, trial.configuration, judgment, position);
            }
        }
    }
}

fn graded(judgment: &Judgment, position: usize) -> Option<&Graded> {
    judgment.grades.get(position)?.as_ref().ok()
}

impl Workings {
    /// `position` is the criterion's in its own rubric.
    fn add(&mut self, criterion: &Criterion, configuration: usize, judgment: &Judgment, position: usize) {
        self.trials += 1;
        if let Some(graded) = graded(judgment, position) {
            self.weights.entry(configuration).or_default().add(criterion, graded);
            self.leans.add(graded);
        }
        let Some(votes) = &judgment.panel else { return };
        if self.rule.replace(votes.rule).is_none() {
            self.members = votes.members.iter().map(|(name, _)| (name.clone(), Self::default())).collect();
        }
        let grades: Vec<_> = votes.members.iter().filter_map(|(_, own)| graded(own, position)).collect();
        self.split_votes += usize::from(grades.iter().any(|other| other.grade != grades[0].grade));
        self.incomplete_votes += usize::from(grades.len() < votes.members.len());
        for ((_, member), (_, own)) in self.members.iter_mut().zip(&votes.members) {
            member.add(criterion, configuration, own, position);
        }
    }

    fn end_unit(&mut self, is_cluster: bool) {
        self.leans.end_unit(is_cluster);
        for (_, member) in &mut self.members {
            member.end_unit(is_cluster);
        }
    }

    fn describe(&self, run: &Run, title: &str, lines: &mut Vec<String>) {
        let Some(rule) = self.rule else {
            for (index, weights) in self.weights.iter().filter(|(_, weights)| !weights.has_plain_grade) {
                let configuration = &run.configurations[*index];
                let name = if run.factors.is_empty() { String::new() } else { format!(" [{configuration}]") };
                lines.push(format!("{title}{name}: {}", weights.figures()));
            }
            if self.leans.pairs > 0 {
                lines.push(format!("{title}: {}", self.leans.figures(self.trials)));
            }
            return;
        };
        let (size, split, trials) = (self.members.len(), self.split_votes, counted(self.trials, "trial"));
        let mut line = format!("{title}: {rule} rule, {size} members; they disagree in {split} of {trials}");
        if self.incomplete_votes > 0 {
            line += &format!(", and a member is unscored in {}", self.incomplete_votes);
        }
        lines.push(line);
        for (number, (name, member)) in (1..).zip(&self.members) {
            member.describe(run, &format!("{title}, member {number} ({name})"), lines);
        }
    }
}

impl WeightTotals {
    /// Grades that cannot be weighted are not a random few, so they stay in the mean as they were written.
    fn add(&mut self, criterion: &Criterion, graded: &Graded) {
        let mut expected = None;
        match &graded.weights {
            None => self.has_plain_grade = true,
            Some(Err(cause)) => *self.unweighted.entry(*cause).or_default() += 1,
            Some(Ok(weights)) => {
                self.weighted += 1;
                expected = weights.expected();
            }
        }
        if let Some(written) = criterion.scale.value(&graded.grade) {
            self.values += 1;
            self.sum += expected.unwrap_or(written);
        }
    }

    fn figures(&self) -> String {
        let unweighted: usize = self.unweighted.values().sum();
        let grades = counted(self.weighted + unweighted, "grade");
        let mut figures = format!("{unweighted} of {grades} could not be weighted");
        if self.weighted > 0 && self.values > 0 {
            let note = if unweighted == 0 { "" } else { " and count as written" };
            figures = format!("mean weighted grade {:.3}; {figures}{note}", self.sum / self.values as f64);
        }
        if unweighted > 0 {
            let causes: Vec<_> =
                self.unweighted.iter().map(|(cause, count)| format!("{count}: {cause}")).collect();
            figures += &format!(" ({})", causes.join("; "));
        }
        figures
    }
}

impl Leans {
    fn add(&mut self, graded: &Graded) {
        let Some(picks) = graded.picks else { return };
        self.pairs += 1;
        self.unit_pairs += 1;
        for pick in picks {
            self.unit_sum += match pick {
                Pick::ShownFirst => 0.5,
                Pick::ShownSecond => -0.5,
                Pick::Tie => 0.0,
            };
        }
    }

    fn end_unit(&mut self, is_cluster: bool) {
        if self.unit_pairs > 0 {
            *self.means.entry((self.unit_sum / self.unit_pairs as f64).to_bits()).or_default() += 1;
            self.has_clusters |= is_cluster;
            (self.unit_pairs, self.unit_sum) = (0, 0.0);
        }
    }

    fn figures(&self, trials: usize) -> String {
        let means =
            self.means.iter().flat_map(|(bits, units)| std::iter::repeat_n(f64::from_bits(*bits), *units));
        let means: Vec<f64> = means.collect();
        let interval = match mean_bounds(&means, -1.0..=1.0, CONFIDENCE) {
            Some(interval) => format!("95% interval {:+.3} to {:+.3}", interval.lower, interval.upper),
            None => "no interval".to_owned(),
        };
        format!(
            "position bias {:+.3} towards the text shown first ({interval}, {}); {} of {} incomplete",
            means.iter().sum::<f64>() / means.len() as f64,
            counted(means.len(), if self.has_clusters { "cluster" } else { "case" }),
            trials - self.pairs,
            counted(trials, "pair"),
        )
    }
}
