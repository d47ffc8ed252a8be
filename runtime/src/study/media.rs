//! Holds every case's media against what the judge takes, while nothing has been paid for.
//!
//! Only `grade` knows what the judge is sent. Where it needs a system's output, it is given a blank one.

use serde::Deserialize;

use super::blank::Blank;
use super::cases::LoadedCases;
use super::check::SoundStudy;
use super::subject::{Origin, Output};
use crate::error::Error;
use crate::judge::Judge;
use crate::media::standing_in;
use crate::run::{Material, tried};

impl<C, O: Output> SoundStudy<C, O> {
    /// `answers` are the submitted ones, as JSON.
    pub(super) fn check_media(&self, loaded: &LoadedCases<C>, answers: &[String]) -> Result<(), Error> {
        let submitters =
            Vec::from_iter(self.study.submitters.iter().filter(|it| it.rubric.definition().has_media()));
        if submitters.is_empty() {
            return Ok(());
        }
        let judges = || self.grading.judge.iter().chain(self.rivals.iter().map(|(_, judge)| judge));
        for (position, case) in loaded.cases.iter().enumerate() {
            let filled = |blank: Blank| {
                let (value, output) =
                    (loaded.values.peek(position)?, self.early_output(answers.get(position), blank)?);
                Some(Vec::from_iter(submitters.iter().flat_map(|it| (it.submit)(&value, &output))))
            };
            // `grade` may take the first item of a list.
            let materials =
                [Blank::new(), Blank::with_one_item()].into_iter().find_map(|it| tried(|| filled(it)));
            let materials = materials.flatten().unwrap_or_default();
            judges()
                .try_for_each(|judge| check(judge, &materials))
                .map_err(|error| error.in_case(&case.id))?;
        }
        Ok(())
    }

    fn early_output(&self, answer: Option<&String>, blank: Blank) -> Option<O> {
        match &self.study.origin {
            Origin::Cases(nothing) => Some(nothing()),
            Origin::Answers(_) => serde_json::from_str(answer?).ok(),
            Origin::System(_) => standing_in(|| <O as Deserialize>::deserialize(blank)).ok(),
        }
    }
}

fn check(judge: &Judge, materials: &[Material]) -> Result<(), Error> {
    materials.iter().flat_map(Material::submissions).try_for_each(|submission| judge.check_media(submission))
}

/// The emptiest output, with a stand-in for any media.
pub(super) fn blank_output<O: Output>() -> Option<O> {
    standing_in(|| <O as Deserialize>::deserialize(Blank::new())).ok()
}
