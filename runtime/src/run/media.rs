//! A run's media. Its records hold hashes, and the store holds each distinct file once.

use std::path::Path;

use super::{OutputContent, Produced, Run, TrialRecord};
use crate::error::Error;
use crate::judge::Judge;
use crate::media::{Media, MediaFolder};
use crate::rubric::{Submission, Value};
use crate::store::store_media;

impl Produced {
    /// Refuses a file that has changed since it was opened, or that the judge would not take.
    pub(super) fn check_media(&self, judge: Option<&Judge>) -> Result<(), Error> {
        let submissions = self.submissions.iter().chain(self.turns.iter().flat_map(|(_, turns)| turns));
        let shown = submissions.clone().flat_map(Submission::media);
        self.returned.iter().chain(shown).try_for_each(Media::require_unchanged)?;
        let Some(judge) = judge else { return Ok(()) };
        submissions.into_iter().try_for_each(|submission| judge.check_media(submission))
    }

    /// Moves its media into the store, so that no trial holds bytes while it waits for the judge.
    ///
    /// What cannot be stored is judged all the same. [`Run::store_media`] reports it.
    pub(super) fn store_media(&mut self, store: &Path) {
        for returned in std::mem::take(&mut self.returned) {
            _ = store_media(store, &returned);
        }
        let submissions =
            self.submissions.iter_mut().chain(self.turns.iter_mut().flat_map(|(_, turns)| turns));
        for media in submissions.flat_map(|submission| &mut submission.values).flat_map(Value::media_mut) {
            if let Ok(stored) = store_media(store, media) {
                *media = stored;
            }
        }
    }
}

impl TrialRecord {
    /// What the judge was shown, and then what the system returned.
    pub(crate) fn media(&self) -> Vec<Media> {
        let mut all = Vec::new();
        for judgment in self.judgments.iter().flatten() {
            all.extend(judgment.inputs.peek().iter().flat_map(Value::media).cloned());
        }
        if let Some(output) = &self.output {
            all.extend(Media::in_json(&output.peek()));
        }
        all
    }
}

impl Run {
    /// Makes sure that the store has all of it, which a merge of shards brings from elsewhere.
    pub(crate) fn store_media(&self, store: &Path) -> Result<(), Error> {
        let folder = MediaFolder::within(store);
        let mut first_fault = Ok(());
        for media in self.media().filter(|media| !folder.has(media)) {
            first_fault = first_fault.and(store_media(store, media).map(drop));
        }
        first_fault
    }

    /// Keeps what a regrading needs beside this file of outputs.
    pub(crate) fn keep_answers_beside(&self, file: &Path) -> Result<(), Error> {
        if self.media().next().is_none() {
            return Ok(());
        }
        let folder = MediaFolder::beside(file);
        (0..self.trial_count()).try_for_each(|position| match self.saved_output(position).content {
            OutputContent::Output(json) => folder.keep_all(Media::in_json(&json)),
            OutputContent::Answers(all) => {
                folder.keep_all(all.iter().flatten().flat_map(Value::media).cloned())
            }
            OutputContent::Failure(_) => Ok(()),
        })
    }

    /// As [`graded_texts`](Self::graded_texts), with a label for each file.
    pub(crate) fn graded_or_labels(&self, trial: &TrialRecord) -> Vec<String> {
        let mut texts: Vec<String> = self.graded_texts(trial).map(str::to_owned).collect();
        for (inputs, judgment) in self.inputs().zip(trial.judgments.iter().flatten()) {
            let graded = inputs.iter().zip(&judgment.inputs).filter(|(input, _)| input.graded);
            texts.extend(graded.flat_map(|(_, value)| value.media()).map(Media::label));
        }
        texts
    }
}

/// Lets the media of the run that is saved at this path be found: a shard's beside it, and any other's in its store.
pub(super) fn remember_folders(saved: &Path) {
    MediaFolder::beside(saved).remember();
    if let Some(store) = std::path::absolute(saved).ok().as_deref().and_then(|path| path.ancestors().nth(3)) {
        MediaFolder::within(store).remember();
    }
}

/// Deletes the store's media that no saved run has. Only the cache can have named that.
#[cfg(feature = "cli")]
pub(crate) fn drop_unused_media(store: &Path) -> Result<(), Error> {
    if MediaFolder::within(store).existing().is_none() {
        return Ok(());
    }
    let listed =
        |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let mut used = std::collections::HashSet::new();
    for path in listed(&store.join("runs")).flat_map(|study| listed(&study)) {
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            used.extend(Run::open_compact(&path)?.media().map(Media::name));
        }
    }
    MediaFolder::within(store).retain(&used)
}
