//! Evidence on whether to believe a judge: agreement with people, calibration, stability and probes.

mod agreement;
mod alignment;
mod calibration;
mod condemnation;
mod held_out;
mod marking;
mod marks;
mod moderation;
mod next_step;
mod probe;
mod probing;
mod rivalry;
mod self_preference;
mod stability;
mod tendency;
mod tournament;
mod uses;
mod wear;

pub use agreement::{Agreement, Confusion, Marked, Measured};
pub(crate) use alignment::Aligner;
pub use alignment::{Alignment, Gain, TuningScore};
pub use calibration::Calibrated;
pub(crate) use calibration::Calibration;
pub(crate) use condemnation::Condemnations;
pub use gradus_core::metric::Metric;
pub use held_out::HeldOut;
pub(crate) use held_out::Split;
pub use marking::{Disagreement, Marking};
pub(crate) use marks::{Answer, Drawn, Form, Marks, Samples, Unmarked};
pub(crate) use next_step::MarkingStep;
pub use probe::{Expected, Probe};
pub(crate) use probing::run as probe;
pub use probing::{Probed, ProbedPair, Shift};
pub use rivalry::{Rival, Rivalry, Yardstick};
pub(crate) use rivalry::{Sitting, is_an_error_rate};
pub use self_preference::SelfPreference;
pub use stability::Stability;
pub(crate) use stability::{flipped, measure as stability};
pub use tendency::Tendency;
#[cfg(feature = "cli")]
pub(crate) use tournament::Scoresheet;
pub use tournament::{Strength, Tally, Tournament, Unranked};
pub(crate) use uses::{Use, Uses};

use crate::model::Spent;

/// What a study found out about its judge.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// The judge beside people, if the study has marks.
    pub marking: Option<Marking>,
    /// One for each criterion, if the study asks for `stability`.
    pub stability: Vec<Stability>,
    /// One for each probe, in declared order.
    pub probes: Vec<Probed>,
    /// How the judges compare, if the study has `judges`.
    pub rivalry: Option<Rivalry>,
    /// Under `GRADUS_ALIGN`, one for each rubric that could be aligned.
    pub alignments: Vec<Alignment>,
    /// Why the judge is suspended, if it is.
    pub suspension: Option<String>,
    /// What the audit's own calls cost.
    pub spent: Spent,
    /// When the judge was last calibrated.
    pub(crate) calibrated: Option<String>,
    /// From the study's marks and its review.
    pub(crate) condemnations: Condemnations,
}
