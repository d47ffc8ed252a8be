//! What can be wrong with a table or a fit, and what can still be said.

use std::fmt;

use gradus_core::listed;
use serde::Serialize;

/// Something to know before using a [`Fit`](super::Fit). `Display` says it in a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "name", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Diagnosis {
    /// Rows were left out because a cell was missing.
    Missing {
        /// The first column of the formula that they lack.
        column: String,
        /// How many.
        rows: usize,
    },
    /// A level of a factor, or an ordinal grade, has no rating.
    UnusedLevel {
        /// The factor's or the grade's column.
        column: String,
        /// The level.
        level: String,
    },
    /// A factor has ratings at one level only.
    SingleLevel {
        /// The factor.
        factor: String,
    },
    /// Every rating has the same grade.
    ConstantGrade {
        /// That grade.
        grade: String,
    },
    /// The combinations that occur cannot tell some effects from earlier ones.
    Aliased {
        /// The terms that lost columns.
        terms: Vec<String>,
        /// The coefficients that were left out.
        columns: Vec<String>,
    },
    /// A random term was left out: it has one level, or one for each rating, or repeats another term.
    RedundantGroup {
        /// The term.
        group: String,
    },
    /// A random term's variance is estimated at zero.
    ZeroVariance {
        /// The term.
        group: String,
    },
    /// The factors divide the grades perfectly, so an odds ratio is infinite.
    Separation,
    /// Repeated ratings nearly always agree, as at temperature 0.
    NearIdenticalRepeats,
    /// The groups and factors all but fix the grade, so the model's variances are not to be trusted.
    ExtremeVariance,
    /// There are too few independent units for the model's approximations.
    TooFewCases {
        /// How many there are.
        units: usize,
    },
    /// The search for the most likely parameters failed.
    NotConverged,
    /// The model would take too long to fit.
    TooLarge,
    /// A factor does not move every cut of an ordinal scale alike: the odds are not proportional.
    ShapeChanged {
        /// The factor.
        factor: String,
    },
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INSTEAD: &str = "so the comparisons use each case's average instead";
        const MOST_NAMED: usize = 4;
        match self {
            Self::Missing { column, rows: 1 } => write!(f, "1 row has no `{column}`, and was left out."),
            Self::Missing { column, rows } => write!(f, "{rows} rows have no `{column}`, and were left out."),
            Self::UnusedLevel { column, level } => {
                write!(f, "No rating has `{column}` at `{level}`, so nothing is said of that level.")
            }
            Self::SingleLevel { factor } => {
                write!(f, "`{factor}` has ratings at one level only, so its effect is unknown.")
            }
            Self::ConstantGrade { grade } => {
                write!(
                    f,
                    "Every grade is `{grade}`, so nothing can be compared; try other cases or a finer scale."
                )
            }
            Self::Aliased { terms, .. } => {
                let named = listed(terms.iter().take(MOST_NAMED), "and");
                let more = terms.len().saturating_sub(MOST_NAMED);
                let more = if more > 0 { format!(" (and {more} more)") } else { String::new() };
                write!(
                    f,
                    "These combinations cannot fully tell {named}{more} from the other effects; run more of them."
                )
            }
            Self::RedundantGroup { group } => {
                write!(f, "`{group}` cannot be told from the rest of the model, and was left out of it.")
            }
            Self::ZeroVariance { group } => {
                write!(f, "No variation by `{group}` was found beyond chance; the rest of the fit stands.")
            }
            Self::Separation => write!(
                f,
                "Some configuration's grades are all at one end, or never pass another's: odds are infinite, {INSTEAD}."
            ),
            Self::NearIdenticalRepeats => {
                write!(f, "Repeats nearly always get the same grade, which misleads the model, {INSTEAD}.")
            }
            Self::ExtremeVariance => write!(
                f,
                "The case and the configuration all but fix the grade, which misleads the model, {INSTEAD}."
            ),
            Self::TooFewCases { units } => {
                write!(f, "Too few independent cases ({units}) to rely on a comparison; add more.")
            }
            Self::NotConverged => write!(f, "The model did not converge, {INSTEAD}."),
            Self::TooLarge => write!(f, "The model would take too long to fit, {INSTEAD}."),
            Self::ShapeChanged { factor } => write!(
                f,
                "`{factor}` changes the shape of the grades: the odds are not proportional, so each cut has its own \
                 binary model."
            ),
        }
    }
}
