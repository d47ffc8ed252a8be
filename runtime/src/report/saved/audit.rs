//! What the audit found of the judge, as it is saved.

use serde::{Deserialize, Serialize};

use super::{MOST_LISTED, Span};
use crate::audit::{Agreement, Audit, Disagreement, Marking, Metric, Probed, Shift, Stability};
use crate::report::audit::{alarm, expectation, telling_metrics};
use crate::rubric::{Criterion, Grade};
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Audited {
    pub suspension: Option<String>,
    pub marks: Option<Marked>,
    pub stability: Vec<Steadiness>,
    pub probes: Vec<Probing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Marked {
    pub raters: Vec<String>,
    pub answers: usize,
    pub tuning: usize,
    pub agreement: Vec<Agreed>,
    pub disagreed: usize,
    pub disagreements: Vec<Disagreed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Agreed {
    pub criterion: String,
    pub metrics: Vec<Compared>,
    pub grades: Vec<String>,
    /// By the judge's grade, then the person's.
    pub confusion: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Compared {
    pub metric: String,
    pub with_judge: Option<Figure>,
    pub among_people: Option<Figure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Figure {
    pub estimate: Span,
    pub interval: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Disagreed {
    pub case: String,
    pub criterion: String,
    pub rater: String,
    pub mark: String,
    /// `None` if unscored.
    pub judged: Option<String>,
    pub text: String,
    pub explanation: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Steadiness {
    pub criterion: String,
    pub answers: usize,
    pub flip_rate: Span,
    pub pass_flip_rate: Option<f64>,
    pub confused: Vec<[String; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Probing {
    pub name: String,
    pub expected: String,
    pub lacking: Option<String>,
    pub cases: usize,
    pub shifts: Vec<Shifted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct Shifted {
    pub criterion: String,
    pub measure: String,
    pub shift: Figure,
    pub alarm: Option<String>,
}

impl Audited {
    pub fn of(audit: &Audit, run: &Run) -> Self {
        Self {
            suspension: audit.suspension.clone(),
            marks: audit.marking.as_ref().map(|marking| marked(marking, run)),
            stability: run.criteria.iter().zip(&audit.stability).map(steadiness).collect(),
            probes: audit.probes.iter().map(|probed| probing(probed, run)).collect(),
        }
    }
}

fn marked(marking: &Marking, run: &Run) -> Marked {
    let sides = run.criteria.iter().zip(&marking.with_judge).zip(&marking.among_people);
    let disagreed = |found: &Disagreement| {
        let Criterion { name, scale, .. } = &run.criteria[found.criterion];
        Disagreed {
            case: found.case.clone(),
            criterion: name.clone(),
            rater: found.rater.clone(),
            mark: scale.name(&found.mark),
            judged: found.judge.as_ref().ok().map(|graded| scale.name(&graded.grade)),
            text: found.text.clone(),
            explanation: (found.judge.as_ref())
                .map_or_else(ToString::to_string, |graded| graded.explanation.clone()),
        }
    };
    Marked {
        raters: marking.raters.clone(),
        answers: marking.answers,
        tuning: marking.tuning,
        agreement: sides
            .filter_map(|((criterion, judge), people)| {
                Some(agreed(criterion, judge.as_ref()?, people.as_ref()))
            })
            .collect(),
        disagreed: marking.disagreements.len(),
        disagreements: marking.disagreements.iter().take(MOST_LISTED).map(disagreed).collect(),
    }
}

fn agreed(criterion: &Criterion, judge: &Agreement, people: Option<&Agreement>) -> Agreed {
    let compared = |metric: Metric| {
        let figure = |agreement: &Agreement| {
            let found = agreement.measure(metric)?;
            Some(Figure { estimate: (&found.estimate).into(), interval: found.interval.map(Span::from) })
        };
        let (with_judge, among_people) = (figure(judge), people.and_then(figure));
        Compared { metric: metric.name().to_owned(), with_judge, among_people }
    };
    let confusion = judge.confusion();
    Agreed {
        criterion: criterion.name.clone(),
        metrics: telling_metrics(criterion).map(compared).collect(),
        grades: confusion.grades.iter().map(|grade| criterion.scale.name(grade)).collect(),
        confusion: confusion.counts,
    }
}

fn steadiness((criterion, found): (&Criterion, &Stability)) -> Steadiness {
    let named = |(low, high): &(Grade, Grade)| [low, high].map(|grade| criterion.scale.name(grade));
    Steadiness {
        criterion: criterion.name.clone(),
        answers: found.answers.len(),
        flip_rate: (&found.flip_rate).into(),
        pass_flip_rate: Some(found.pass_flip_rate).filter(|rate| criterion.can_fail() && rate.is_finite()),
        confused: found.confused.iter().map(named).collect(),
    }
}

fn probing(probed: &Probed, run: &Run) -> Probing {
    let shifted = |shift: &Shift| Shifted {
        criterion: run.criteria[shift.criterion].name.clone(),
        measure: shift.measure.to_owned(),
        shift: Figure { estimate: (&shift.estimate).into(), interval: shift.interval.map(Span::from) },
        alarm: alarm(probed.expected, shift.interval).map(str::to_owned),
    };
    Probing {
        name: probed.name.clone(),
        expected: expectation(probed.expected).to_owned(),
        lacking: probed.lacking.map(str::to_owned),
        cases: probed.pairs.chunk_by(|left, right| left.case == right.case).count(),
        shifts: probed.shifts.iter().map(shifted).collect(),
    }
}
