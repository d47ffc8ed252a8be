//! What the factors do to each criterion, in sentences.

use std::fmt;

use super::saved::EffectsSummary;
use super::text::{counted, safe};
use crate::analysis::{
    ALPHA, Advice, Analysis, Basis, Component, Conclusion, Contrast, Diagnosis, Dissent, Estimate,
    FactorEffect, Fit, Measure, Standing, TermTest, Variation,
};
use crate::sorting::Sorting;

const MOST_LISTED: usize = 4;

/// A heading, and a sentence on each line.
impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        EffectsSummary::of(self).fmt(f)
    }
}

impl fmt::Display for EffectsSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let measure =
            self.measure.as_ref().map(|measure| format!(" (predicted {measure}, with 95% intervals)"));
        writeln!(f, "{}", safe(&format!("effects on {}{}", self.criterion, measure.unwrap_or_default())))?;
        self.sentences.iter().try_for_each(|line| writeln!(f, "  {}", safe(line)))
    }
}

pub(super) fn sentences(analysis: &Analysis) -> Vec<String> {
    let mut lines = match &analysis.fit {
        Err(reason) => vec![format!("Not analysed: {reason}.")],
        Ok(fit) => findings(analysis, fit),
    };
    lines.extend(left_out(analysis));
    lines
}

/// What a fit predicts, unless it can compare nothing.
pub(super) fn measure(fit: &Fit) -> Option<String> {
    (fit.basis != Basis::Nothing).then(|| match &fit.measure {
        Measure::Mean => "mean grade".to_owned(),
        Measure::ShareTrue => "share that pass".to_owned(),
        Measure::ShareAtLeast(grade) => format!("share at {grade} or better"),
    })
}

fn findings(analysis: &Analysis, fit: &Fit) -> Vec<String> {
    let units = Units::of(fit);
    let mut lines = Vec::new();
    for effects in analysis.factors.chunk_by(|left, right| left.test.term == right.test.term) {
        let shape = fit.shape_change(&effects[0].test.term);
        if let Some(test) = shape {
            lines.push(format!(
                "{} changes the shape of the grades ({}): the odds are not proportional, so each cut has its own model.",
                test.term,
                p(test)
            ));
        }
        for effect in effects {
            let cut = if shape.is_some() { at_cut(&effect.measure) } else { String::new() };
            lines.push(cut + &factor(effect, units));
        }
    }
    let own_cut = fit.cuts.iter().find(|cut| cut.measure == fit.measure);
    let interactions: Vec<&TermTest> =
        own_cut.unwrap_or(fit).tests.iter().filter(|test| test.term.contains(':')).collect();
    // Many factors make many interactions, and some would stand out by chance.
    let clear = interactions.iter().filter(|test| test.p_value * (interactions.len() as f64) < ALPHA);
    lines.extend(clear.take(MOST_LISTED).map(|test| {
        let (factors, rest) = (test.term.replace(':', " and "), aliases(test));
        format!("The effects of {factors} depend on each other ({}), so choose them together.{rest}", p(test))
    }));
    if let Some(best) = best(analysis, fit, units) {
        lines.push(if own_cut.is_some() { at_cut(&fit.measure) + &best } else { best });
    }
    lines.extend(frontier(&analysis.standings, units));
    let spread = [variation(&analysis.components), analysis.advice.map(advice)];
    lines.extend(spread.into_iter().flatten().reduce(|first, second| format!("{first} {second}")));
    lines.extend(fit.diagnoses.iter().filter_map(|diagnosis| note(diagnosis, fit)));
    lines
}

/// A diagnosis, unless the counts, the table of grades or the other sentences already say it.
fn note(diagnosis: &Diagnosis, fit: &Fit) -> Option<String> {
    match diagnosis {
        Diagnosis::Missing { .. } | Diagnosis::ZeroVariance { .. } | Diagnosis::RedundantGroup { .. } => None,
        Diagnosis::ShapeChanged { .. } => None,
        Diagnosis::UnusedLevel { column, .. } if fit.formula.starts_with(&format!("{column} ~")) => None,
        Diagnosis::Aliased { .. }
            if fit.tests.iter().any(|it| !it.term.contains(':') && !it.aliased_with.is_empty()) =>
        {
            None
        }
        Diagnosis::ConstantGrade { grade } if fit.measure == Measure::ShareTrue => Some(format!(
            "Every grade {}, so nothing can be compared.",
            if grade == "1" { "passes" } else { "fails" }
        )),
        _ => Some(diagnosis.to_string()),
    }
}

/// How a fit's measure is written.
#[derive(Clone, Copy)]
enum Units {
    Percent,
    Decimals(usize),
}

impl Units {
    fn of(fit: &Fit) -> Self {
        let widths = fit.predictions.iter().map(|it| it.estimate.upper - it.estimate.lower);
        match fit.measure {
            Measure::Mean => {
                Self::Decimals((1.5 - widths.fold(0.0, f64::max).log10()).clamp(0.0, 6.0) as usize)
            }
            _ => Self::Percent,
        }
    }

    fn level(self, value: f64) -> String {
        match self {
            Self::Percent => format!("{:.0}%", 100.0 * value),
            Self::Decimals(decimals) => format!("{value:.decimals$}"),
        }
    }

    /// A change, with its interval if that is to be stated.
    fn change(self, contrast: &Contrast, with_interval: bool) -> String {
        let (scale, decimals, noun) = match self {
            Self::Percent => (100.0, 1, " points"),
            Self::Decimals(decimals) => (1.0, decimals, ""),
        };
        let Estimate { value, lower, upper } = contrast.difference;
        let [change, lower, upper] =
            [value, lower, upper].map(|it| format!("{:+.decimals$}", it * scale + 0.0));
        let (before, after) = (self.level(contrast.from_value), self.level(contrast.to_value));
        match (value == 0.0, with_interval) {
            (true, true) => format!("stays at {before} ({lower} to {upper}{noun})"),
            (true, false) => format!("stays at {before}"),
            (false, true) => format!("goes from {before} to {after}, {change}{noun} ({lower} to {upper})"),
            (false, false) => format!("goes from {before} to {after}, {change}{noun}"),
        }
    }
}

/// What starts a sentence that holds for one cut of the scale only.
fn at_cut(measure: &Measure) -> String {
    match measure {
        Measure::ShareAtLeast(grade) => format!("{grade} or better: "),
        _ => String::new(),
    }
}

fn p(test: &TermTest) -> String {
    if test.p_value < 0.001 { "p < 0.001".to_owned() } else { format!("p = {:.3}", test.p_value) }
}

fn aliases(test: &TermTest) -> String {
    match &test.aliased_with[..] {
        [] => String::new(),
        terms => format!(" This design cannot tell that from {}.", brief_list(terms.to_vec(), ", ")),
    }
}

fn factor(effect: &FactorEffect, units: Units) -> String {
    let FactorEffect { test, conclusion, pairs, pairs_told_apart, clearest, dissent, .. } = effect;
    let (name, p) = (&test.term, p(test));
    let is_overruled = dissent.as_ref().is_some_and(|dissent| dissent.same_question);
    let mut line = match conclusion {
        Conclusion::Matters if is_overruled => format!("{name} matters"),
        Conclusion::Matters => format!("{name} matters ({p})"),
        Conclusion::ShiftsGrades => format!("{name} shifts the grades ({p}), but not clearly this share"),
        Conclusion::MayMatter => format!("{name} may matter ({p})"),
        Conclusion::HangsOnUnscored => {
            format!("{name} cannot be judged, since the unscored trials could undo this")
        }
        Conclusion::Unclear => format!("{name} makes no clear difference ({p})"),
    };
    if let Some(contrast) = clearest {
        line += &match pairs {
            1 => ":".to_owned(),
            _ => format!(", with {pairs_told_apart} of {pairs} pairs told apart. The clearest:"),
        };
        line += &format!(
            " {} -> {} {}",
            contrast.from,
            contrast.to,
            units.change(contrast, !is_overruled && *conclusion != Conclusion::HangsOnUnscored)
        );
        if let Some(Estimate { value, lower, upper }) = contrast.odds_ratio {
            line += &format!(", odds ratio {} ({} to {})", short(value), short(lower), short(upper));
        }
    }
    line += ".";
    if let Some(Dissent { claim, shows_change, same_question }) = dissent {
        line += &match (shows_change, same_question) {
            (true, true) => format!(" The bounds of `{claim}` show it; a two-sided 95% test would not."),
            (false, true) => format!(" The bounds of `{claim}` are more cautious, and do not rule out zero."),
            (true, false) => {
                format!(" `{claim}` measures or selects the trials differently, and shows a change.")
            }
            (false, false) => {
                format!(" `{claim}` measures or selects the trials differently, and does not rule out zero.")
            }
        };
    }
    line + &aliases(test)
}

/// A positive number to two significant figures, or whole.
pub(super) fn short(value: f64) -> String {
    let decimals = if value > 0.0 { (1.0 - value.log10().floor()).clamp(0.0, 9.0) as usize } else { 0 };
    format!("{value:.decimals$}")
}

fn brief_list(mut items: Vec<String>, separator: &str) -> String {
    if items.len() > MOST_LISTED {
        let more = items.split_off(MOST_LISTED - 1).len();
        items.push(format!("and {more} more"));
    }
    items.join(separator)
}

fn best_first(standings: &[Standing], keep: fn(&Standing) -> bool) -> Vec<&Standing> {
    let mut kept: Vec<&Standing> = standings.iter().filter(|standing| keep(standing)).collect();
    kept.order_by(|left, right| right.quality.value.total_cmp(&left.quality.value));
    kept
}

fn best(analysis: &Analysis, fit: &Fit, units: Units) -> Option<String> {
    let standings = &analysis.standings;
    // A factor can stand out over all configurations together when no two of them do.
    let is_change_stated = analysis.factors.iter().any(|effect| {
        let is_claimed = effect.dissent.as_ref().is_some_and(|dissent| dissent.shows_change);
        effect.measure == fit.measure && (effect.conclusion == Conclusion::Matters || is_claimed)
    });
    let named = |it: &&Standing| format!("{} at {}", it.configuration, units.level(it.quality.value));
    Some(match &best_first(standings, |standing| standing.could_be_best)[..] {
        _ if standings.len() < 2 => return None,
        [only] => {
            let (lower, upper) = (units.level(only.quality.lower), units.level(only.quality.upper));
            format!("The best is {} ({lower} to {upper}).", named(only))
        }
        all if all.len() == standings.len() && is_change_stated => return None,
        all if all.len() == standings.len() => "No configuration can be told from the best.".to_owned(),
        some => {
            format!("Any of these could be the best: {}.", brief_list(some.iter().map(named).collect(), "; "))
        }
    })
}

fn frontier(standings: &[Standing], units: Units) -> Option<String> {
    let named = |it: &Standing| {
        let cost = it.cost.map_or("unknown cost".to_owned(), |cost| format!("cost {}", short(cost)));
        let seconds = short(it.latency.unwrap_or_default().as_secs_f64());
        format!("{} ({}, {cost}, {seconds} s)", it.configuration, units.level(it.quality.value))
    };
    let unbeaten: Vec<String> =
        best_first(standings, |it| it.on_frontier == Some(true)).into_iter().map(named).collect();
    let unknown = match standings.iter().filter(|standing| standing.on_frontier.is_none()).count() {
        0 => String::new(),
        count => format!(" The spending of {} is unknown.", counted(count, "configuration")),
    };
    (!unbeaten.is_empty()).then(|| {
        format!("Unbeaten on quality, cost and time per trial: {}.{unknown}", brief_list(unbeaten, "; "))
    })
}

fn variation(components: &[Component]) -> Option<String> {
    let mut shares: Vec<(&str, f64)> = Vec::new();
    for component in components {
        let name = match component.source {
            Variation::Clusters | Variation::Cases => "cases",
            Variation::CaseByFactor(_) | Variation::CaseByConfiguration => {
                "cases that suit one configuration"
            }
            Variation::Answers => "repeats",
            Variation::Raters => "judges",
            Variation::Residual => "noise in the system and the judge",
        };
        match shares.iter_mut().find(|(other, _)| *other == name) {
            Some((_, share)) => *share += component.share,
            None => shares.push((name, component.share)),
        }
    }
    let parts: Vec<String> =
        shares.iter().map(|(name, share)| format!("{:.0}% {name}", 100.0 * share)).collect();
    (!parts.is_empty()).then(|| format!("The remaining variation is {}.", parts.join(", ")))
}

fn advice(advice: Advice) -> String {
    let cases =
        format!("Twice the cases would narrow the intervals by {:.0}%", 100.0 * advice.twice_the_cases);
    match advice.twice_the_repeats {
        None => format!("{cases}."),
        Some(repeats) => {
            let choice = if repeats > 0.75 * advice.twice_the_cases { "either helps" } else { "add cases" };
            format!("{cases}, twice the repeats by {:.0}%: {choice}.", 100.0 * repeats)
        }
    }
}

fn left_out(analysis: &Analysis) -> Vec<String> {
    let mut lines = Vec::new();
    let kinds = [(analysis.unscored, "unscored"), (analysis.not_applicable, "not applicable")];
    let counts: Vec<String> =
        kinds.iter().filter(|(count, _)| *count > 0).map(|(n, kind)| format!("{n} {kind}")).collect();
    if !counts.is_empty() {
        let total = analysis.unscored + analysis.not_applicable;
        let most = analysis.standings.iter().find(|standing| 2 * standing.left_out > total);
        let place = most.map(|it| format!(" ({} in {})", it.left_out, it.configuration)).unwrap_or_default();
        lines.push(format!("Left out, which may tilt the comparisons: {}{place}.", counts.join(" and ")));
    }
    if analysis.system_failures > 0 {
        lines.push(format!("{} took the worst grade.", counted(analysis.system_failures, "system failure")));
    }
    lines
}
