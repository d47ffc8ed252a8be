//! The configurations that a study's factors make.

use std::fmt;

pub use gradus_core::design::Factor;
use serde::{Deserialize, Serialize};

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
