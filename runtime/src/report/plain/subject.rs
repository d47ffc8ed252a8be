//! What a claim measures, as the words before and after its figure.

use gradus_core::claim::{
    Against, Aggregate, Claim, Comparison, Context, Event, Measure, Quantifier, Resource, Statistic,
};
use gradus_core::metric::Metric;

use super::figures::{Figures, Quantity};
use crate::report::saved::SavedRange;
use crate::rubric::{Criterion, Grade, Scale};

#[derive(Default)]
pub(super) struct Subject {
    before: String,
    pub quantity: Quantity,
    after: String,
    /// What stands for the figure and the words after it, if nothing changed.
    unchanged: String,
}

/// How a statistic is spoken of.
enum Phrase {
    /// What is counted, and what those that count did.
    Share(&'static str, String),
    Number(String),
}

impl Subject {
    pub fn of(claim: &Claim, context: Context<'_>) -> Option<Self> {
        let name = |criterion: &usize| &context.criteria[*criterion].name;
        let phrase = |statistic| phrase(statistic, context.criteria);
        Some(match &claim.measure {
            Measure::Level(statistic) => Self::level(phrase(statistic)),
            Measure::Change(statistic, Against::Level { factor, from, to }) => {
                let factor = &context.factors[*factor];
                // A bare `3` or `true` cannot be the subject of a sentence.
                let is_a_name =
                    |level: &String| level.starts_with(char::is_alphabetic) && level.parse::<bool>().is_err();
                let prefix = if factor.levels.iter().all(is_a_name) {
                    String::new()
                } else {
                    format!("{}=", factor.name)
                };
                let [from, to] = [from, to].map(|level| format!("`{prefix}{}`", factor.levels[*level]));
                Self::change(phrase(statistic), &to, &from)
            }
            Measure::Change(statistic, Against::Baseline) => {
                let name = claim.baseline_name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
                Self::change(phrase(statistic), "this version", &format!("the baseline{name}"))
            }
            Measure::Shift(statistic, probe) => {
                let changed = format!("answers under the probe `{}`", context.probes.get(*probe)?);
                Self::change(phrase(statistic), &changed, "the same answers without it")
            }
            Measure::Flips(criterion) => {
                let changed =
                    format!("got another grade on `{}` when they were judged again", name(criterion));
                Self::level(Phrase::Share("answers", changed))
            }
            Measure::Agreement { metric, criterion, among_people } => {
                Self::level(agreement(*metric, &context.criteria[*criterion], *among_people))
            }
            Measure::AgreementChange { metric, criterion, from, to } => {
                let [from, to] = [from, to].map(|judge| format!("the judge `{}`", context.judges[*judge]));
                let share = |deed| Phrase::Share("grades", format!("{deed} on `{}`", name(criterion)));
                let phrase = match metric {
                    Metric::Exact => share("agreed with people"),
                    Metric::FalseAccept => share("passed the answers that people failed"),
                    Metric::FalseReject => share("failed the answers that people passed"),
                    _ => Phrase::Number(format!("the `{metric}` with people on `{}`", name(criterion))),
                };
                Self::change(phrase, &to, &from)
            }
        })
    }

    /// That of the claim that a study has when it states none.
    pub fn of_every_case(deed: &str) -> Self {
        Self::level(Phrase::Share("trials", deed.to_owned()))
    }

    /// `None` if an end of the estimate is open.
    pub fn with(&self, estimate: SavedRange, figures: Figures) -> Option<String> {
        Some(if figures.is_no_change(estimate) {
            format!("{}{}", self.before, self.unchanged)
        } else {
            format!("{}{}{}", self.before, figures.span(estimate)?, self.after)
        })
    }

    fn level(phrase: Phrase) -> Self {
        match phrase {
            Phrase::Share(counted, deed) => {
                Self { quantity: Quantity::Share, after: format!(" of {counted} {deed}"), ..Self::default() }
            }
            Phrase::Number(name) => Self { before: format!("{name} was "), ..Self::default() },
        }
    }

    fn change(phrase: Phrase, new: &str, old: &str) -> Self {
        match phrase {
            Phrase::Share(_, deed) => Self {
                before: format!("{new} {deed} "),
                quantity: Quantity::ChangeOfShare,
                after: format!(" than {old}"),
                unchanged: format!("as often as {old}"),
            },
            Phrase::Number(name) => Self {
                before: format!("{name} was "),
                quantity: Quantity::ChangeOfNumber,
                after: format!(" for {new} than for {old}"),
                unchanged: format!("the same for {new} as for {old}"),
            },
        }
    }
}

fn phrase(statistic: &Statistic, criteria: &[Criterion]) -> Phrase {
    match statistic {
        Statistic::Share(event) => Phrase::Share("trials", deed(event, criteria)),
        Statistic::Repeated { quantifier, event, tries } => {
            let how_many = if *quantifier == Quantifier::Always { "all" } else { "at least one" };
            Phrase::Share("cases", format!("{} (in {how_many} of {tries} tries)", deed(event, criteria)))
        }
        Statistic::Mean(criterion) => Phrase::Number(format!("the mean of `{}`", criteria[*criterion].name)),
        Statistic::Spent(aggregate, resource) => {
            let resource = match resource {
                Resource::Tokens => "number of tokens",
                Resource::Cost => "cost",
                Resource::Calls => "number of calls",
                Resource::Latency => "latency in seconds",
            };
            Phrase::Number(match aggregate {
                Aggregate::Mean => format!("a trial's mean {resource}"),
                Aggregate::Total => format!("the total {resource}"),
                Aggregate::Max => format!("a trial's highest {resource}"),
            })
        }
    }
}

fn deed(event: &Event, criteria: &[Criterion]) -> String {
    match event {
        Event::Passed => "passed every criterion".to_owned(),
        Event::Grade(criterion, comparison, grade) => got(&criteria[*criterion], *comparison, grade),
        Event::Passes(criterion) => {
            let criterion = &criteria[*criterion];
            match (&criterion.scale, criterion.pass.as_slice()) {
                (_, [] | [Grade::Binary(true)]) => format!("passed `{}`", criterion.name),
                (Scale::Binary | Scale::Nominal(_), passing) => {
                    let names: Vec<String> =
                        passing.iter().map(|grade| criterion.scale.name(grade)).collect();
                    format!("got {} on `{}`", names.join(" or "), criterion.name)
                }
                (_, [least, ..]) => got(criterion, Comparison::AtLeast, least),
            }
        }
    }
}

fn got(criterion: &Criterion, comparison: Comparison, grade: &Grade) -> String {
    if (comparison, grade) == (Comparison::Equal, &Grade::Binary(true))
        && criterion.passes(grade) == Some(true)
    {
        return format!("passed `{}`", criterion.name);
    }
    let grade = criterion.scale.name(grade);
    let grades = match comparison {
        Comparison::AtLeast => format!("{grade} or better"),
        Comparison::Above => format!("better than {grade}"),
        Comparison::AtMost => format!("{grade} or worse"),
        Comparison::Below => format!("worse than {grade}"),
        Comparison::Equal => grade,
        Comparison::Unequal => format!("a grade other than {grade}"),
    };
    format!("got {grades} on `{}`", criterion.name)
}

fn agreement(metric: Metric, criterion: &Criterion, among_people: bool) -> Phrase {
    let (grader, criterion) = (if criterion.check { "the check" } else { "the judge" }, &criterion.name);
    let who = if among_people { "among people".to_owned() } else { format!("between {grader} and people") };
    match metric {
        Metric::Exact => Phrase::Share("grades", format!("on `{criterion}` were the same {who}")),
        Metric::FalseAccept if !among_people => Phrase::Share(
            "the answers",
            format!("that people failed on `{criterion}` were passed by {grader}"),
        ),
        Metric::FalseReject if !among_people => Phrase::Share(
            "the answers",
            format!("that people passed on `{criterion}` were failed by {grader}"),
        ),
        _ => Phrase::Number(format!("the `{}` {who} on `{criterion}`", metric.name())),
    }
}
