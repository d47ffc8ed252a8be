//! The measures of agreement, and the scales that each suits.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::rubric::{Criterion, Scale};

/// A measure of how well a judge agrees with people, or people with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The share of grades that are the same.
    #[serde(rename = "agreement")]
    Exact,
    /// The share of grades that are at most one level, or one point, apart.
    WithinOne,
    /// Cohen's kappa: agreement beyond chance. Among three or more people, Fleiss's.
    Kappa,
    /// Kappa with quadratic weights, so that a near miss costs little.
    WeightedKappa,
    /// Krippendorff's alpha: nominal, ordinal or interval, as the scale is.
    Alpha,
    /// The one-way intraclass correlation of single grades, ICC(1,1).
    Icc,
    /// Spearman's rank correlation.
    Spearman,
    /// Kendall's rank correlation, tau-b.
    Kendall,
    /// How much kinder the judge is than people: in points where grades can be averaged, and otherwise the
    /// share that it grades higher less the share that it grades lower.
    Leniency,
    /// Of the answers that people fail, the share that the judge passes.
    FalseAccept,
    /// Of the answers that people pass, the share that the judge fails.
    FalseReject,
}

impl Metric {
    /// Every metric, in the order that reports use.
    pub const ALL: &[Self] = &[
        Self::Exact,
        Self::WithinOne,
        Self::Kappa,
        Self::WeightedKappa,
        Self::Alpha,
        Self::Icc,
        Self::Spearman,
        Self::Kendall,
        Self::Leniency,
        Self::FalseAccept,
        Self::FalseReject,
    ];

    /// What a claim calls it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Exact => "agreement",
            Self::WithinOne => "within_one",
            Self::Kappa => "kappa",
            Self::WeightedKappa => "weighted_kappa",
            Self::Alpha => "alpha",
            Self::Icc => "icc",
            Self::Spearman => "spearman",
            Self::Kendall => "kendall",
            Self::Leniency => "leniency",
            Self::FalseAccept => "false_accept",
            Self::FalseReject => "false_reject",
        }
    }

    /// Whether it compares a judge with people, and means nothing among people alone.
    #[doc(hidden)]
    pub const fn needs_judge(self) -> bool {
        matches!(self, Self::Leniency | Self::FalseAccept | Self::FalseReject)
    }

    /// The values that it can take on `criterion`.
    #[doc(hidden)]
    pub fn range(self, criterion: &Criterion) -> RangeInclusive<f64> {
        match (self, criterion.scale.range()) {
            (Self::Exact | Self::WithinOne | Self::FalseAccept | Self::FalseReject, _) => 0.0..=1.0,
            (Self::Leniency, Some(scale)) if has_points(criterion) => {
                scale.start() - scale.end()..=scale.end() - scale.start()
            }
            _ => -1.0..=1.0,
        }
    }

    /// Whether it makes sense on `criterion`.
    ///
    /// # Errors
    /// The cause and the repair, in words.
    #[doc(hidden)]
    pub fn check(self, criterion: &Criterion) -> Result<(), String> {
        let name = &criterion.name;
        let needs_order = matches!(
            self,
            Self::WithinOne | Self::WeightedKappa | Self::Icc | Self::Spearman | Self::Kendall
        );
        let plain = if self == Self::WithinOne { Self::Exact } else { Self::Kappa };
        let is_one_step = match &criterion.scale {
            Scale::Ordinal(levels) => levels.len() <= 2,
            scale => scale.range().is_some_and(|range| range.end() - range.start() <= 1.0),
        };
        Err(match (self, &criterion.scale) {
            (_, Scale::Binary) if needs_order => {
                format!(
                    "`{self}` needs an ordinal or numeric scale, and `{name}` is binary; use `{plain}({name})`"
                )
            }
            (_, Scale::Nominal(_)) if needs_order => {
                format!(
                    "`{self}` needs an order, and the labels of `{name}` have none; use `{plain}({name})`"
                )
            }
            (Self::Exact | Self::Kappa, Scale::Float(_)) => {
                format!("`{self}` counts equal grades, and `{name}` can be any number; use `icc({name})`")
            }
            (Self::WithinOne, _) if is_one_step => {
                format!("all grades of `{name}` are within one of each other; use `weighted_kappa({name})`")
            }
            (Self::Icc, _) if !has_points(criterion) => format!(
                "`icc` averages grades, and the levels of `{name}` are categories; \
                 use `alpha({name})`, or add `#[equal_steps]`"
            ),
            (Self::FalseAccept | Self::FalseReject, _) | (Self::Leniency, Scale::Nominal(_))
                if !criterion.can_fail() =>
            {
                format!("`{self}` needs to know which grades of `{name}` pass; add `#[pass(…)]` to it")
            }
            _ => return Ok(()),
        })
    }
}

/// Whether the distance between two grades of `criterion` is a number of points.
pub fn has_points(criterion: &Criterion) -> bool {
    match criterion.scale {
        Scale::Integer(_) | Scale::Float(_) => true,
        Scale::Ordinal(_) => criterion.equal_steps,
        Scale::Binary | Scale::Nominal(_) => false,
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
