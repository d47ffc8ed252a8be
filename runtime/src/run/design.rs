//! The configurations that a study's factors make.

use std::fmt;

use gradus_core::claim::{Filter, covers};
pub use gradus_core::design::Factor;
use serde::{Deserialize, Serialize};

use super::{Fraction, fraction};

/// One level of each factor. It is shown as `prompt=New, top_k=8`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Configuration {
    labels: Vec<(String, String)>,
    levels: Vec<usize>,
}

impl Configuration {
    /// The label of this factor's level.
    pub fn level(&self, factor: &str) -> Option<&str> {
        self.labels.iter().find(|(name, _)| name == factor).map(|(_, label)| label.as_str())
    }

    /// The position of each factor's level, in the factors' order.
    pub fn levels(&self) -> &[usize] {
        &self.levels
    }

    /// What the system is run with, and which of its `outputs` is graded.
    pub(crate) fn split(&self, outputs: usize) -> (Self, usize) {
        let mut own = self.clone();
        let output = (outputs > 1).then(|| own.labels.pop().and(own.levels.pop())).flatten();
        (own, output.unwrap_or(0))
    }

    /// As it is shown, but without the factor at this position.
    pub(crate) fn label_without(&self, factor: Option<usize>) -> String {
        let kept = self.labels.iter().enumerate().filter(|(index, _)| Some(*index) != factor);
        kept.map(|(_, (name, label))| format!("{name}={label}")).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.label_without(None))
    }
}

/// Every combination of levels, with the last factor changing fastest. No factors make one configuration.
pub(crate) fn configurations(factors: &[Factor]) -> Vec<Configuration> {
    let empty = Configuration { labels: Vec::new(), levels: Vec::new() };
    factors.iter().fold(vec![empty], |partial, factor| {
        let extended = |configuration: &Configuration, (level, label): (usize, &String)| {
            let mut configuration = configuration.clone();
            configuration.labels.push((factor.name.clone(), label.clone()));
            configuration.levels.push(level);
            configuration
        };
        let levels = || factor.levels.iter().enumerate();
        partial
            .iter()
            .flat_map(|configuration| levels().map(move |level| extended(configuration, level)))
            .collect()
    })
}

/// The configurations that a study runs.
pub(crate) struct Design {
    pub configurations: Vec<Configuration>,
    pub fraction: Option<Fraction>,
}

impl Design {
    /// Every combination that is in the fraction, if there is one, and that meets none of `excluded`.
    pub fn new(factors: &[Factor], excluded: &[Vec<Filter>], denominator: Option<u32>) -> Self {
        let (fraction, includes) =
            denominator.map(|denominator| fraction::choose(factors, denominator)).unzip();
        let mut configurations = configurations(factors);
        configurations.retain(|Configuration { levels, .. }| {
            includes.as_ref().is_none_or(|includes| includes(levels))
                && !excluded.iter().any(|filters| covers(filters, levels))
        });
        Self { configurations, fraction }
    }
}

/// The positions of the configurations, old and new, that differ only in this factor going `from` one level `to` another.
pub(crate) fn pairs(
    configurations: &[Configuration],
    factor: usize,
    from: usize,
    to: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let ending = configurations
        .iter()
        .enumerate()
        .filter(move |(_, configuration)| configuration.levels[factor] == to);
    ending.filter_map(move |(new, configuration)| {
        let mut levels = configuration.levels.clone();
        levels[factor] = from;
        Some((configurations.iter().position(|other| other.levels == levels)?, new))
    })
}
