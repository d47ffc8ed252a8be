//! What a reader should know about a run, though it does not decide the outcome.

pub(super) mod picked;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use gradus_core::claim::{Against, Claim, Event, Measure, Statistic, covers};

use super::claims::{sites, unit_range};
use crate::model::Role;
use crate::rubric::{Cause, Criterion, Grade, Input};
use crate::run::{Factor, Outline, PlainScore, Run, TrialRecord};

const CEILING_SHARE: f64 = 0.9;
const CEILING_LEAST_CASES: usize = 10;

pub(super) fn about(run: &Run, claims: &[Claim]) -> Vec<String> {
    let mut warnings: Vec<String> =
        (0..run.criteria.len()).filter_map(|criterion| ceiling(run, criterion)).collect();
    let only_passing =
        claims.iter().all(|claim| claim.measure == Measure::Level(Statistic::Share(Event::Passed)));
    if only_passing && !run.criteria.iter().any(Criterion::can_fail) {
        warnings.push(
            "no criterion has a pass level, so no grade can fail this study; add `#[pass(…)]` or a claim"
                .to_owned(),
        );
    }
    warnings.extend(claims.iter().filter_map(|claim| unpaired(run, claim)));
    warnings.extend(claims.iter().filter_map(|claim| vacuous(run, claim)));
    warnings.extend(
        repeated_cases(run)
            .filter(|_| !run.definitions.is_empty() && claims.iter().any(|claim| !claim.observed)),
    );
    warnings.extend(blank_input(run));
    warnings.extend(claims.iter().filter_map(|claim| unvaried(run, claim)).take(1));
    let on_grades = |claim: &Claim| {
        !claim.measure.is_about_the_judge()
            && !matches!(claim.measure.statistic(), Some(Statistic::Spent(..)))
    };
    if !claims.iter().any(on_grades) {
        warnings.push(
            "no claim is on the answers' grades, so only a critical failure of theirs can fail this study"
                .to_owned(),
        );
    }
    warnings
        .extend((0..run.criteria.len()).filter_map(|criterion| unclaimed_failures(run, claims, criterion)));
    let went_on = run.outlines().filter(|trial| trial.is_unknown() && trial.failure().is_none()).count();
    if went_on > 0 {
        warnings.push(format!(
            "in {went_on} trials a call of the system failed, was abandoned or was cut off, and it went on without the \
             reply, so they count as unknown; to grade such outputs, say `fallbacks: count`"
        ));
    }
    let reviewed: usize = run.outlines().map(|trial| trial.card.reviewed).sum();
    if reviewed > 0 {
        warnings.push(format!("{reviewed} grades were given by people in review"));
    }
    let judges = run.models.iter().filter(|(role, _)| *role == Role::Judge);
    for (_, name) in judges.filter(|(_, name)| run.models.contains(&(Role::System, name.clone()))) {
        warnings.push(if run.steering.iter().any(|steering| steering.contains(name.as_str())) {
            format!(
                "`{name}` steered the system and also scores it, so the answers may be fitted to its faults; \
                 score with another judge"
            )
        } else {
            format!("`{name}` judges its own answers, and models tend to favour their own; try another judge")
        });
    }
    warnings
}

/// A criterion that no claim names looks like a gate, and is none.
fn unclaimed_failures(run: &Run, claims: &[Claim], index: usize) -> Option<String> {
    let criterion = &run.criteria[index];
    let names_it = |claim: &Claim| match claim.measure.statistic() {
        _ if claim.measure.is_about_the_judge() => false,
        Some(statistic) => match statistic.event() {
            Some(Event::Passed) => true,
            Some(Event::Grade(_, _, Grade::NotApplicable)) => false,
            _ => statistic.criterion() == Some(index),
        },
        None => false,
    };
    if criterion.critical || !criterion.can_fail() || claims.iter().any(names_it) {
        return None;
    }
    let fails = |trial: &Outline<'_>| match trial.score(index) {
        PlainScore::Graded(grade) => criterion.passes(grade) == Some(false),
        PlainScore::Unscored(cause) => cause == Cause::CheckBroke,
        PlainScore::SystemFailed => false,
    };
    let (name, failures) = (&criterion.name, run.outlines().filter(fails).count());
    (failures > 0).then(|| {
        format!(
            "`{name}` does not pass in {failures} of {} trials, and no claim names it, so that does not fail the study; \
             add a claim on `share({name})` or `share(passed)`",
            run.trial_count()
        )
    })
}

/// Grades that pile up at the top in every configuration cannot tell the configurations apart.
fn ceiling(run: &Run, index: usize) -> Option<String> {
    let criterion = &run.criteria[index];
    // A critical criterion or a check is meant to be at its top.
    if criterion.critical
        || criterion.check
        || criterion.scale.range().is_none()
        || run.cases.len() < CEILING_LEAST_CASES
    {
        return None;
    }
    let mut tallies = vec![(0_u32, 0_u32); run.configurations.len()];
    for trial in run.outlines() {
        if let Some(merit) = trial.grade(index).and_then(|grade| criterion.merit(grade)) {
            let (top, graded) = &mut tallies[trial.configuration];
            *top += u32::from(merit == 1.0);
            *graded += 1;
        }
    }
    let least =
        tallies.iter().map(|(top, graded)| f64::from(*top) / f64::from(*graded).max(1.0)).fold(1.0, f64::min);
    (least >= CEILING_SHARE).then(|| {
        format!(
            "{} `{}` grades are at the top of the scale{}, so it can hardly tell one system from another; \
             add harder cases or a stricter top level",
            if least < 1.0 {
                format!("at least {:.0}% of", (100.0 * least).floor())
            } else {
                "all".to_owned()
            },
            criterion.name,
            if tallies.len() > 1 { " in every configuration" } else { "" },
        )
    })
}

/// The configurations that a change would cover, had their counterparts not been excluded.
fn unpaired(run: &Run, claim: &Claim) -> Option<String> {
    let Measure::Change(_, Against::Level { factor, to, .. }) = claim.measure else {
        return None;
    };
    let paired: Vec<usize> =
        sites(claim, &run.configurations).iter().map(|site| site.configuration).collect();
    let alone = run.configurations.iter().enumerate().filter(|(index, configuration)| {
        configuration.levels()[factor] == to
            && covers(&claim.filters, configuration.levels())
            && !paired.contains(index)
    });
    let names: Vec<String> = alone.map(|(_, configuration)| format!("[{configuration}]")).collect();
    (!names.is_empty()).then(|| {
        format!("`{}` says nothing of {}, whose counterpart is not run", claim.text, names.join(" or "))
    })
}

fn vacuous(run: &Run, claim: &Claim) -> Option<String> {
    let (low, high) = unit_range(claim, &run.criteria).into_inner();
    let always = [low, high].into_iter().all(|end| claim.comparison.holds(end, claim.threshold));
    always.then(|| format!("`{}` holds whatever the grades are, so it tests nothing", claim.text))
}

/// Copies of one case are one piece of evidence, however many rows they fill.
fn repeated_cases(run: &Run) -> Option<String> {
    let content = |case: usize| {
        let mut hasher = DefaultHasher::new();
        for trial in
            (0..run.configurations.len()).flat_map(|configuration| run.outlines_of(case, configuration))
        {
            if trial.failure().is_some() {
                return None;
            }
            run.input_traits(trial.position).hash.hash(&mut hasher);
        }
        Some(hasher.finish())
    };
    let mut seen = HashSet::new();
    let unclustered = run.cases.iter().enumerate().filter(|(_, case)| case.cluster.is_none());
    let copies: Vec<&str> = unclustered
        .filter(|(index, _)| content(*index).is_some_and(|hash| !seen.insert(hash)))
        .map(|(_, case)| case.id.as_str())
        .collect();
    copies.first().map(|first| {
        format!(
            "{} cases, from `{first}` on, show the judge just what an earlier one does; if they are copies, \
             the intervals are too narrow, so remove them or name a `cluster`",
            copies.len()
        )
    })
}

/// Any answer agrees with a reference that says nothing, and a judge that gets no file may grade all the same.
fn blank_input(run: &Run) -> Option<String> {
    let blank = |trial: &TrialRecord| {
        run.inputs().zip(trial.judgments.iter().flatten()).find_map(|(inputs, judgment)| {
            let values = judgment.inputs.peek();
            let is_needed = |input: &Input| {
                !input.optional && (input.media || !(input.graded || input.list || input.checklist))
            };
            let found =
                inputs.iter().zip(values.iter()).find(|(input, value)| is_needed(input) && value.is_blank());
            found.map(|(input, _)| (trial.case, &input.name))
        })
    };
    let firsts = (0..run.trial_count()).step_by(run.repeats as usize);
    let suspects = firsts.filter(|position| run.input_traits(*position).has_blank);
    let mut cases: Vec<_> = suspects.filter_map(|position| blank(&run.record(position))).collect();
    cases.dedup_by_key(|(case, _)| *case);
    let &(first, name) = cases.first()?;
    let others = if cases.len() > 1 {
        format!(", and {} more have a blank input", cases.len() - 1)
    } else {
        String::new()
    };
    Some(format!(
        "the judge was shown a blank `{name}` for the case `{}`{others}; fill it in, or mark the input `#[optional]`",
        run.cases[first].id
    ))
}

/// A change that the system ignores is always "no worse".
fn unvaried(run: &Run, claim: &Claim) -> Option<String> {
    let Measure::Change(_, Against::Level { factor, from, to }) = claim.measure else {
        return None;
    };
    let outputs = |case, configuration| run.records_of(case, configuration).map(|trial| trial.output.clone());
    let mut pairs = crate::run::pairs(&run.configurations, factor, from, to);
    let same =
        pairs.all(|(old, new)| (0..run.cases.len()).all(|case| outputs(case, old).eq(outputs(case, new))));
    let Factor { name, levels, .. } = &run.factors[factor];
    let is_output = run.outputs > 1 && factor + 1 == run.factors.len();
    let fix = if is_output { "revises its drafts".to_owned() } else { format!("uses `config.{name}`") };
    same.then(|| {
        format!(
            "`{}` and `{}` gave the very same outputs; check that the system {fix}",
            levels[from], levels[to]
        )
    })
}
