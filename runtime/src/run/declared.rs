//! What a study asked of a run, kept with it so that the command can act on the run without the study's code.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gradus_core::claim::Context;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::settings::Shard;

/// Paths are from the crate's root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Declared {
    pub claims: Vec<String>,
    pub ship: Option<String>,
    pub confidence: f64,
    pub allow_inconclusive: bool,
    /// Whether what the system gives after a failed call is graded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub count_fallbacks: bool,
    /// The baseline without a name. `None` if the study neither gives its path nor makes a claim against it.
    pub baseline: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub named_baselines: Option<NamedBaselines>,
    pub marks: Option<PathBuf>,
    /// Whether anything follows the trials that needs the study's code: an audit of the judge, or a review.
    pub audited: bool,
    /// Whether marks and probes test the checks too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub audits_checks: bool,
    #[serde(default, skip_serializing_if = "Sampling::is_simple")]
    pub sampling: Sampling,
    /// The `version` of the system that gave the outputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

/// How answers are drawn for people to mark.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sampling {
    /// Every unit has the same chance, as a measure of agreement needs.
    #[default]
    Simple,
    /// By the judge's verdicts, for a study whose marks only correct shares.
    Stratified {
        /// The positions of the criteria that those shares read.
        criteria: BTreeSet<usize>,
        /// Whether they are all changes, to which identical answers add nothing.
        skips_identical: bool,
    },
}

impl Sampling {
    pub fn is_simple(&self) -> bool {
        *self == Self::Simple
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NamedBaselines {
    /// Where the baseline without a name is, or would be.
    pub beside: PathBuf,
    pub names: BTreeSet<String>,
}

/// A shard's place in its study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub shard: Shard,
    /// How many cases the whole study has.
    pub cases: usize,
    /// A hash of them all.
    pub digest: String,
    /// A hash of the submitted answers, if they come from a file of their own.
    pub answers: Option<String>,
    /// A hash of the changes that were not committed, if there were any.
    pub uncommitted: Option<String>,
}

impl Run {
    /// For reading its claims on the system again, which were checked when it ran.
    pub(crate) fn claim_context(&self) -> Context<'_> {
        Context {
            criteria: &self.criteria,
            factors: &self.factors,
            marks: true,
            tags: true,
            system: true,
            stability: false,
            probes: &[],
            judges: &[],
            repeats: Some(self.repeats),
        }
    }
}
