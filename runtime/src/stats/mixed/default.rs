//! The model that a table's design calls for.

use std::f64::consts::PI;

use serde::Serialize;

use super::formula::{Formula, quoted};
use super::frame::Frame;
use super::matrix::Matrix;
use super::{Basis, Family, Fit, FitOptions, Ratings};
use crate::Error;

/// Fewer raters than this say too little about their variance, and are a fixed effect.
const FEWEST_RANDOM_RATERS: usize = 5;
/// With more configurations than this, only pairs of factors interact.
const MOST_SATURATED: usize = 64;
/// With more factors than this, cases vary by configuration but not by each factor.
const MOST_VARYING_FACTORS: usize = 8;
const NODES: usize = 15;

/// What the columns of a table stand for.
#[derive(Clone, Debug)]
#[must_use]
pub struct Columns {
    grade: String,
    case: String,
    factors: Vec<String>,
    cluster: Option<String>,
    answer: Option<String>,
    rater: Option<String>,
}

impl Columns {
    /// Names the columns of the grade, the case and the factors.
    pub fn new(grade: &str, case: &str, factors: impl IntoIterator<Item = impl ToString>) -> Self {
        let factors = factors.into_iter().map(|factor| factor.to_string()).collect();
        Self {
            grade: grade.to_owned(),
            case: case.to_owned(),
            factors,
            cluster: None,
            answer: None,
            rater: None,
        }
    }

    /// Names the column that groups related cases. A cluster is then the unit of evidence.
    pub fn cluster(self, column: &str) -> Self {
        Self { cluster: Some(column.to_owned()), ..self }
    }

    /// Names the column that tells apart the answers to one case in one configuration, such as the repeat.
    pub fn answer(self, column: &str) -> Self {
        Self { answer: Some(column.to_owned()), ..self }
    }

    /// Names the column of the judge or the person who gave the grade.
    pub fn rater(self, column: &str) -> Self {
        Self { rater: Some(column.to_owned()), ..self }
    }

    /// Every random term that the design could call for, coarsest first.
    fn candidates(&self) -> Vec<(Variation, Vec<&String>)> {
        let mut terms = Vec::new();
        let cluster = self.cluster.iter().map(|cluster| (Variation::Clusters, vec![cluster]));
        let case = (Variation::Cases, vec![&self.case]);
        let mut configured = Vec::new();
        for (source, unit) in cluster.chain([case]) {
            terms.push((source, unit.clone()));
            if (2..=MOST_VARYING_FACTORS).contains(&self.factors.len()) {
                let by = |factor| {
                    (Variation::CaseByFactor(String::clone(factor)), [&unit[..], &[factor]].concat())
                };
                terms.extend(self.factors.iter().map(by));
            }
            configured = unit.into_iter().chain(&self.factors).collect();
            terms.push((Variation::CaseByConfiguration, configured.clone()));
        }
        terms.extend(
            self.answer.iter().map(|answer| (Variation::Answers, [&configured[..], &[answer]].concat())),
        );
        terms.extend(self.rater.iter().map(|rater| (Variation::Raters, vec![rater])));
        terms
    }

    fn fixed(&self, order: usize) -> String {
        let factors: Vec<String> = self.factors.iter().map(|factor| quoted(factor)).collect();
        let right = match factors.len() {
            0 => "1".to_owned(),
            count if count <= order => factors.join(" * "),
            _ => format!("({})^{order}", factors.join(" + ")),
        };
        format!("{} ~ {right}", quoted(&self.grade))
    }
}

/// Where variation in the grades comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Variation {
    /// Some clusters of cases are harder than others.
    Clusters,
    /// Some cases are harder than others.
    Cases,
    /// Cases, or their clusters, differ in which level of this factor suits them.
    CaseByFactor(String),
    /// Cases, or their clusters, differ in which configuration suits them.
    CaseByConfiguration,
    /// The system answers one case differently each time.
    Answers,
    /// Some raters are harsher than others.
    Raters,
    /// The judge's own noise, together with each source that the design cannot tell from it.
    Residual,
}

/// One source's part in the variation that the factors leave.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Component {
    /// The source.
    pub source: Variation,
    /// In the grade's squared units, or on the logistic scale, where the residual's is π²/3.
    pub variance: f64,
    /// Its share of the whole.
    pub share: f64,
}

/// The fit of the default model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DefaultFit {
    /// The fit, which holds the formula that was chosen.
    pub fit: Fit,
    /// The variance components. Empty unless the fit's basis is the model.
    pub components: Vec<Component>,
}

impl Ratings {
    /// Fits the factors and their interactions, with every random term that the data can tell from the others.
    pub fn fit_default(
        &self,
        columns: &Columns,
        options: impl Into<FitOptions>,
    ) -> Result<DefaultFit, Error> {
        let mut options: FitOptions = options.into();
        options.cautious = true;
        let random = |columns: &[&String]| {
            format!(" + (1|{})", columns.iter().map(|column| quoted(column)).collect::<Vec<_>>().join(":"))
        };
        let candidates = columns.candidates();
        let widest = columns.fixed(2) + &candidates.iter().map(|(_, it)| random(it)).collect::<String>();
        let mut frame = Frame::new(self, &Formula::parse(&widest)?, options.family)?;

        let mut order = 2;
        while order < columns.factors.len()
            && frame.cells.count <= MOST_SATURATED
            && Matrix::new(&frame).is_ok_and(|matrix| matrix.width() < frame.cells.count)
            && let Ok(wider) = Formula::parse(&columns.fixed(order + 1))
        {
            (order, frame.terms) = (order + 1, wider.terms);
        }

        let (mut formula, mut terms, mut sources) = (columns.fixed(order), String::new(), Vec::new());
        // The first term says what the units are, so it stays even if it is redundant, and none takes its place.
        let mut has_units = false;
        for (position, (source, columns)) in candidates.into_iter().enumerate() {
            let name = columns.iter().map(|column| column.as_str()).collect::<Vec<_>>().join(":");
            let levels =
                frame.groups.iter().find(|group| group.name == name).map(|group| group.members.count);
            let is_new = sources.iter().all(|(other, _)| *other != name);
            if source == Variation::Raters && levels.is_some_and(|levels| levels < FEWEST_RANDOM_RATERS) {
                formula += &format!(" + {}", quoted(&name));
                options.block = Some(name);
            } else if position == 0
                || (levels.is_some() && is_new && (has_units || source == Variation::Raters))
            {
                has_units |= position == 0 && levels.is_some();
                terms += &random(&columns);
                sources.push((name, source));
            }
        }
        if sources.len() == 1 && options.family != Family::Numeric {
            options.nodes.get_or_insert(NODES);
        }
        let fit = self.fit(&(formula + &terms), options)?;
        Ok(DefaultFit { components: components(&fit, sources), fit })
    }
}

fn components(fit: &Fit, sources: Vec<(String, Variation)>) -> Vec<Component> {
    if fit.basis != Basis::Model {
        return Vec::new();
    }
    let mut variances: Vec<(Variation, f64)> = Vec::new();
    for (source, sd) in sources.into_iter().filter_map(|(name, source)| Some((source, fit.deviation(&name)?)))
    {
        match variances.iter_mut().find(|(other, _)| *other == source) {
            Some((_, variance)) => *variance += sd * sd,
            None => variances.push((source, sd * sd)),
        }
    }
    let residual = fit.deviations.last().filter(|_| fit.family == Family::Numeric);
    variances.push((Variation::Residual, residual.map_or(PI * PI / 3.0, |residual| residual.sd.powi(2))));
    let total: f64 = variances.iter().map(|(_, variance)| variance).sum();
    variances
        .into_iter()
        .map(|(source, variance)| Component { source, variance, share: variance / total })
        .collect()
}
