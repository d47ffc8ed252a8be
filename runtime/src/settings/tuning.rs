//! What may be added to every request to a model: an effort, extra fields and headers.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How much a model reasons before it answers. Few models take every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// No reasoning.
    None,
    /// The least reasoning.
    Minimal,
    /// Little reasoning.
    Low,
    /// Some reasoning.
    Medium,
    /// Much reasoning.
    High,
    /// More than `High`.
    XHigh,
    /// The most reasoning.
    Max,
}

/// As `gradus.toml` spells it.
impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A client's effort, extra fields and headers, or a model's in `gradus.toml`.
// No `Debug`: the headers are secrets.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Tuning {
    pub effort: Option<Effort>,
    pub extra: BTreeMap<String, Value>,
    /// By their names in lower case.
    pub headers: BTreeMap<String, Header>,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub(crate) enum Header {
    Text(String),
    /// Read only when a call is made, so that a replay needs no secret.
    Variable {
        variable: String,
    },
}

impl Tuning {
    /// Each setting of this, or else that of `defaults`.
    pub fn or(self, defaults: &Self) -> Self {
        let mut merged = Self { effort: self.effort.or(defaults.effort), ..defaults.clone() };
        merged.extra.extend(self.extra);
        merged.headers.extend(self.headers);
        merged
    }
}
