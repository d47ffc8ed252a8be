//! What `GRADUS_ALIGN` found.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::audit::Measurement;
use crate::audit::{Alignment, Gain, Metric};
use crate::report::text::counted;
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct AlignmentSummary {
    pub rubric: String,
    /// Each with its score on the tuning marks.
    pub candidates: Vec<(String, f64)>,
    pub gains: Vec<GainSummary>,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct GainSummary {
    pub criterion: String,
    pub metric: Metric,
    pub answers: usize,
    pub before: Measurement,
    pub after: Measurement,
    pub change: Measurement,
}

impl AlignmentSummary {
    pub fn of(alignment: &Alignment, run: &Run) -> Self {
        let gain = |gain: &Gain| GainSummary {
            criterion: run.criteria[gain.criterion].name.clone(),
            metric: gain.metric,
            answers: gain.answers,
            before: (&gain.before).into(),
            after: (&gain.after).into(),
            change: (&gain.change).into(),
        };
        Self {
            rubric: alignment.rubric.clone(),
            candidates: alignment.candidates.iter().map(|it| (it.label.clone(), it.score)).collect(),
            gains: alignment.gains.iter().map(gain).collect(),
            file: alignment.file.clone(),
        }
    }

    pub fn scores(&self) -> String {
        let scores =
            Vec::from_iter(self.candidates.iter().map(|(label, score)| format!("{label} {score:.2}")));
        format!("On the tuning marks, which flatter the best: {}.", scores.join(", "))
    }

    pub fn sentence(&self) -> String {
        let (rubric, gains) = (&self.rubric, self.gains());
        match &self.file {
            Some(file) => format!(
                "guidance for `{rubric}` was written: on the held-out marks, {gains}. Read it, and add \
                 `#[guidance_file({:?})]` to the rubric",
                file.display().to_string()
            ),
            None if gains.is_empty() => {
                format!("no guidance for `{rubric}` was written, since no candidate was better")
            }
            None => format!(
                "no guidance for `{rubric}` was written, since the best candidate is not shown to be better: on the \
                 held-out marks, {gains}"
            ),
        }
    }

    fn gains(&self) -> String {
        let words = |GainSummary { criterion, metric, answers, before, after, change }: &GainSummary| {
            let [before, after] = [before, after].map(|it| Measurement { interval: None, ..*it });
            let answers = counted(*answers, "answer");
            format!(
                "{metric}({criterion}) is {after} with it and {before} without, a change of {change} on {answers}"
            )
        };
        Vec::from_iter(self.gains.iter().map(words)).join("; ")
    }
}

/// What the winning guidance did on the held-out marks, as a clause.
pub(crate) fn describe_gains(alignment: &Alignment, run: &Run) -> String {
    AlignmentSummary::of(alignment, run).gains()
}
