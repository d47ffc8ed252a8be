//! Which model answered to a name. An alias or a deployment can be pointed at another without a word.

use std::collections::{BTreeMap, BTreeSet};

use gradus_core::listed;
use serde::{Deserialize, Serialize};

/// For each model's name, what its server called the models that answered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Versions(BTreeMap<String, BTreeSet<String>>);

impl Versions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, model: &str, version: &str) {
        if !self.0.get(model).is_some_and(|known| known.contains(version)) {
            self.0.entry(model.to_owned()).or_default().insert(version.to_owned());
        }
    }

    pub fn extend(&mut self, other: Self) {
        for (model, versions) in other.0 {
            self.0.entry(model).or_default().extend(versions);
        }
    }

    pub fn of(&self, model: &str) -> impl Iterator<Item = &String> {
        self.0.get(model).into_iter().flatten()
    }

    /// Those of the models that `is_wanted`.
    pub fn only(&self, is_wanted: &dyn Fn(&str) -> bool) -> Self {
        Self(self.0.clone().into_iter().filter(|(model, _)| is_wanted(model)).collect())
    }

    /// A warning for each name that several models answered to.
    pub fn mixtures(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|(_, versions)| versions.len() > 1).map(|(model, versions)| {
            format!(
                "`{model}` answered as {} in this one run; name a fixed version, or run with GRADUS_MODE=rerecord \
                 to replace stored replies",
                listed(versions, "and")
            )
        })
    }

    /// A warning for each name that other models answered to for `earlier`, which `what` names.
    pub fn changes_since(&self, earlier: &Self, what: &str) -> Vec<String> {
        let change = |(model, now): (&String, &BTreeSet<String>)| {
            let then = earlier.0.get(model).filter(|then| *then != now)?;
            Some(format!(
                "`{model}` answered as {}, and for the {what} as {}, so the {what} may not hold for it; \
                 name a fixed version, or renew the {what}",
                listed(now, "and"),
                listed(then, "and")
            ))
        };
        self.0.iter().filter_map(change).collect()
    }
}
