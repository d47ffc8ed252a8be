//! How the grades were reached: weights, a panel's disagreement, and a pairwise judge's position bias.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::text::{counted, safe};
use crate::judge::Judgment;
use crate::rubric::{Criterion, Grade, Graded, Pick, Unweighted};
use crate::run::{Run, TrialRecord};
use crate::stats::mean_bounds;

/// For each bound, which makes a 95% interval.
const CONFIDENCE: f64 = 0.975;

/// One trial's judgment of one criterion.
#[derive(Clone, Copy)]
struct Judged<'a> {
    trial: &'a TrialRecord,
    judgment: &'a Judgment,
    /// The criterion's position in its own rubric.
    position: usize,
}

impl<'a> Judged<'a> {
    fn of(trial: &'a TrialRecord, criterion: usize) -> Option<Self> {
        let each = |judgment: &'a Judgment| {
            (0..judgment.grades.len()).map(move |position| Self { trial, judgment, position })
        };
        trial.judgments.iter().flatten().flat_map(each).nth(criterion)
    }

    fn graded(self) -> Option<&'a Graded> {
        self.judgment.grades.get(self.position)?.as_ref().ok()
    }

    fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.judgment.panel.iter().flat_map(|votes| &votes.members);
        members.map(move |(name, judgment)| (name.as_str(), Self { judgment, ..self }))
    }
}

pub(super) fn lines(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    if !run.outlines().any(|trial| trial.card.has_workings) {
        return lines;
    }
    let trials: Vec<_> = run.records().collect();
    for (index, criterion) in run.criteria.iter().enumerate() {
        let judged: Vec<Judged<'_>> = trials.iter().filter_map(|trial| Judged::of(trial, index)).collect();
        describe(run, criterion, &criterion.name, &judged, &mut lines);
    }
    lines
}

pub(super) fn write(out: &mut impl Write, run: &Run) -> fmt::Result {
    let lines = lines(run);
    if !lines.is_empty() {
        writeln!(out, "\nJudging")?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "  {}", safe(line)))
}

fn describe(run: &Run, criterion: &Criterion, title: &str, judged: &[Judged<'_>], lines: &mut Vec<String>) {
    let Some(votes) = judged.first().and_then(|first| first.judgment.panel.as_ref()) else {
        for (index, configuration) in run.configurations.iter().enumerate() {
            let own = judged.iter().filter(|judged| judged.trial.configuration == index);
            let name = if run.factors.is_empty() { String::new() } else { format!(" [{configuration}]") };
            let figures = weighted(criterion, own.filter_map(|judged| judged.graded()));
            lines.extend(figures.map(|figures| format!("{title}{name}: {figures}")));
        }
        return lines.extend(position_bias(run, judged).map(|bias| format!("{title}: {bias}")));
    };
    let size = votes.members.len();
    lines.push(format!("{title}: {} rule, {size} members; {}", votes.rule, disagreement(judged)));
    for (index, (name, _)) in votes.members.iter().enumerate() {
        let own: Vec<_> = judged.iter().filter_map(|judged| Some(judged.members().nth(index)?.1)).collect();
        describe(run, criterion, &format!("{title}, member {} ({name})", index + 1), &own, lines);
    }
}

fn disagreement(judged: &[Judged<'_>]) -> String {
    let (mut split, mut lacking) = (0, 0);
    for judged in judged {
        let grades: Vec<&Grade> =
            judged.members().filter_map(|(_, own)| Some(&own.graded()?.grade)).collect();
        split += usize::from(grades.iter().any(|grade| *grade != grades[0]));
        lacking += usize::from(grades.len() < judged.members().count());
    }
    let lacking =
        if lacking == 0 { String::new() } else { format!(", and a member is unscored in {lacking}") };
    format!("they disagree in {split} of {}{lacking}", counted(judged.len(), "trial"))
}

/// Grades that cannot be weighted are not a random few, so they stay in the mean as they were written.
fn weighted<'a>(criterion: &Criterion, grades: impl Iterator<Item = &'a Graded>) -> Option<String> {
    let (mut values, mut weighted, mut causes) = (Vec::new(), 0, BTreeMap::<Unweighted, usize>::new());
    for graded in grades {
        let weights = graded.weights.as_ref()?;
        match weights {
            Ok(_) => weighted += 1,
            Err(cause) => *causes.entry(*cause).or_default() += 1,
        }
        let expected = weights.as_ref().ok().and_then(|weights| weights.expected());
        values.extend(criterion.scale.value(&graded.grade).map(|written| expected.unwrap_or(written)));
    }
    let unweighted: usize = causes.values().sum();
    let mut figures =
        format!("{unweighted} of {} could not be weighted", counted(weighted + unweighted, "grade"));
    if weighted > 0 && !values.is_empty() {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let note = if unweighted == 0 { "" } else { " and count as written" };
        figures = format!("mean weighted grade {mean:.3}; {figures}{note}");
    }
    if unweighted > 0 {
        let causes: Vec<String> = causes.iter().map(|(cause, count)| format!("{count}: {cause}")).collect();
        figures += &format!(" ({})", causes.join("; "));
    }
    (weighted + unweighted > 0).then_some(figures)
}

/// The share of picks for the text shown first, less the share for the one shown second.
fn position_bias(run: &Run, judged: &[Judged<'_>]) -> Option<String> {
    let lean = |pick| match pick {
        Pick::ShownFirst => 0.5,
        Pick::ShownSecond => -0.5,
        Pick::Tie => 0.0,
    };
    let mut units: BTreeMap<Result<&str, usize>, Vec<f64>> = BTreeMap::new();
    for judged in judged {
        let Some(picks) = judged.graded().and_then(|graded| graded.picks) else { continue };
        let case = judged.trial.case;
        let unit = run.cases.get(case).and_then(|case| case.cluster.as_deref()).ok_or(case);
        units.entry(unit).or_default().push(picks.map(lean).iter().sum());
    }
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let values: Vec<f64> = units.values().map(|leans| mean(leans)).collect();
    let interval = mean_bounds(&values, -1.0..=1.0, CONFIDENCE)
        .map_or("no interval".to_owned(), |interval| {
            format!("95% interval {:+.3} to {:+.3}", interval.lower, interval.upper)
        });
    let complete: usize = units.values().map(Vec::len).sum();
    let noun = if units.keys().any(Result::is_ok) { "cluster" } else { "case" };
    (complete > 0).then(|| {
        format!(
            "position bias {:+.3} towards the text shown first ({interval}, {}); {} of {} incomplete",
            mean(&values),
            counted(values.len(), noun),
            judged.len() - complete,
            counted(judged.len(), "pair"),
        )
    })
}
