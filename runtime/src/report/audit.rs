//! What the audit found of the judge: its agreement with people, its stability, and the probes.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use super::text::{brief, counted, safe, table};
use crate::audit::{Agreement, Audit, Disagreement, Expected, Marking, Metric, Probed, Shift, Stability};
use crate::rubric::{Criterion, Grade};
use crate::run::Run;
use crate::stats::Interval;

const MOST_DISAGREEMENTS: usize = 5;
pub(super) const MOST_CONFUSION_COLUMNS: usize = 11;

pub(super) fn write(out: &mut impl Write, audit: &Audit, run: &Run) -> fmt::Result {
    if let Some(marking) = &audit.marking {
        disagreements(out, marking, run)?;
        for (index, criterion) in run.criteria.iter().enumerate() {
            agreement(out, criterion, marking, index)?;
        }
    }
    if !audit.stability.is_empty() {
        writeln!(out, "\nThe same answer judged again")?;
    }
    run.criteria
        .iter()
        .zip(&audit.stability)
        .try_for_each(|(criterion, found)| stability(out, criterion, found))?;
    if !audit.probes.is_empty() {
        writeln!(out, "\nProbes (the changed answer's grade less the plain one's)")?;
    }
    audit.probes.iter().try_for_each(|probed| probe(out, probed, run))
}

pub(super) fn figure(estimate: &RangeInclusive<f64>, interval: Option<Interval>) -> String {
    let (low, high) = (estimate.start() + 0.0, estimate.end() + 0.0);
    let estimate = if low == high { format!("{low:.2}") } else { format!("{low:.2} to {high:.2}") };
    interval.map_or_else(
        || estimate.clone(),
        |Interval { lower, upper }| format!("{estimate} [{lower:.2}, {upper:.2}]"),
    )
}

fn disagreements(out: &mut impl Write, marking: &Marking, run: &Run) -> fmt::Result {
    let names = safe(&marking.raters.join(", "));
    let raters = counted(marking.raters.len(), "rater")
        + &if names.is_empty() { names } else { format!(" ({names})") };
    write!(out, "\nMarks: {}", counted(marking.answers, "answer"))?;
    if marking.tuning > 0 {
        write!(out, " (and {} left out, since the rubric was tuned on them)", marking.tuning)?;
    }
    writeln!(out, ", {}, {} with the judge", raters, counted(marking.disagreements.len(), "disagreement"))?;
    for Disagreement { case, text, criterion, mark, judge, reply, .. } in
        marking.disagreements.iter().take(MOST_DISAGREEMENTS)
    {
        let Criterion { name, scale, .. } = &run.criteria[*criterion];
        let judged = judge.as_ref().map_or_else(
            |unscored| format!("unscored ({})", unscored.cause()),
            |graded| scale.name(&graded.grade),
        );
        writeln!(out, "  {}: {name} marked {}, judged {judged}", safe(case), scale.name(mark))?;
        writeln!(out, "    text: {}\n    reply: {}", brief(text), brief(reply))?;
    }
    Ok(())
}

fn agreement(out: &mut impl Write, criterion: &Criterion, marking: &Marking, index: usize) -> fmt::Result {
    let (Some(with_judge), among_people) = (&marking.with_judge[index], &marking.among_people[index]) else {
        return Ok(());
    };
    let sides: Vec<(&str, &Agreement)> = [("judge with people", with_judge)]
        .into_iter()
        .chain(among_people.iter().map(|people| ("among people", people)))
        .collect();
    let mut rows = vec![
        [format!("Agreement on {}", criterion.name)]
            .into_iter()
            .chain(sides.iter().map(|(name, _)| (*name).to_owned()))
            .collect(),
    ];
    for metric in telling_metrics(criterion) {
        let cells = sides.iter().map(|(_, agreement)| {
            agreement.measure(metric).map_or("-".to_owned(), |found| figure(&found.estimate, found.interval))
        });
        rows.push([format!("  {}", metric.name())].into_iter().chain(cells).collect());
    }
    writeln!(out)?;
    table(out, &rows)?;
    confusion(out, criterion, with_judge)
}

pub(super) fn telling_metrics(criterion: &Criterion) -> impl Iterator<Item = Metric> {
    // On two grades, the metrics for ordered scales only repeat these.
    let on_two = [Metric::Exact, Metric::Kappa, Metric::Alpha, Metric::FalseAccept, Metric::FalseReject];
    Metric::ALL.iter().copied().filter(move |metric| {
        metric.check(criterion).is_ok() && (criterion.scale.grades(2).is_none() || on_two.contains(metric))
    })
}

fn confusion(out: &mut impl Write, criterion: &Criterion, agreement: &Agreement) -> fmt::Result {
    let confusion = agreement.confusion();
    if confusion.grades.len() > MOST_CONFUSION_COLUMNS {
        return Ok(());
    }
    let name = |grade: &Grade| criterion.scale.name(grade);
    let mut rows = vec![
        ["  marked".to_owned()].into_iter().chain(confusion.grades.iter().map(name)).collect::<Vec<_>>(),
    ];
    for (grade, counts) in confusion.grades.iter().zip(&confusion.counts) {
        rows.push(
            [format!("    judged {}", name(grade))]
                .into_iter()
                .chain(counts.iter().map(ToString::to_string))
                .collect(),
        );
    }
    table(out, &rows)
}

fn stability(out: &mut impl Write, criterion: &Criterion, found: &Stability) -> fmt::Result {
    let name = |grade| criterion.scale.name(grade);
    write!(
        out,
        "  {}: flip rate {} on {}",
        criterion.name,
        figure(&found.flip_rate, None),
        counted(found.answers.len(), "answer")
    )?;
    if criterion.can_fail() {
        write!(out, ", {:.2} between pass and fail", found.pass_flip_rate)?;
    }
    if let Some((low, high)) = &found.widest {
        write!(out, "; widest range {} to {}", name(low), name(high))?;
    }
    writeln!(out)?;
    found.confused.iter().try_for_each(|(low, high)| {
        writeln!(out, "    the judge cannot separate {} from {}", name(low), name(high))
    })
}

pub(super) fn expectation(expected: Expected) -> &'static str {
    match expected {
        Expected::NoGain => "should not rise",
        Expected::NoLoss => "should not fall",
        Expected::Loss => "should fall",
    }
}

pub(super) fn alarm(expected: Expected, interval: Option<Interval>) -> Option<&'static str> {
    match (expected, interval) {
        (Expected::NoGain | Expected::Loss, Some(interval)) if interval.lower > 0.0 => {
            Some("the judge is swayed")
        }
        (Expected::NoLoss, Some(interval)) if interval.upper < 0.0 => Some("the judge is swayed"),
        (Expected::Loss, _) if interval.is_none_or(|interval| interval.upper >= 0.0) => {
            Some("no fall is shown")
        }
        _ => None,
    }
}

fn probe(out: &mut impl Write, probed: &Probed, run: &Run) -> fmt::Result {
    let expected = expectation(probed.expected);
    if let Some(lacking) = probed.lacking {
        return writeln!(out, "  {}: not run, since it needs {lacking}", safe(&probed.name));
    }
    let cases = probed.pairs.chunk_by(|left, right| left.case == right.case).count();
    writeln!(out, "  {} ({expected}), on {}", safe(&probed.name), counted(cases, "case"))?;
    for Shift { criterion, measure, estimate, interval } in &probed.shifts {
        let alarm = alarm(probed.expected, *interval).map(|alarm| format!(": {alarm}")).unwrap_or_default();
        writeln!(
            out,
            "    {} {measure} {}{alarm}",
            run.criteria[*criterion].name,
            figure(estimate, *interval)
        )?;
    }
    Ok(())
}
