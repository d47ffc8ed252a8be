//! A study's marks with the files beside them, and which of the marks its claims may use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::audit::{Calibration, Condemnations, Marking, MarkingStep, Marks, Samples, Split, Use, Uses};
use crate::error::{Error, ErrorKind};
use crate::gate::Gate;
use crate::judge::{Fingerprint, Judge};
use crate::report::test_command;
use crate::rubric::Rubric;
use crate::run::{Grading, Judging, Run};
use crate::study::task::{Goal, Task};

pub(super) struct MarksFile {
    pub declared: crate::Marks,
    pub path: PathBuf,
    /// Those that people mark by.
    pub rubrics: Vec<Rubric>,
    marks: Marks,
    pub samples: Samples,
    pub calibration: Calibration,
    pub condemnations: Condemnations,
    pub uses: Uses,
    /// Why no claim may rest on the marks.
    refusal: Option<String>,
    /// How many drawn answers have no mark.
    pub unmarked: usize,
    /// The drawn answers that no claim waits for.
    excused: BTreeSet<String>,
    /// Whether a claim rests on the marks.
    is_claimed: bool,
    pub is_in_ci: bool,
}

impl MarksFile {
    pub fn open(
        declared: &crate::Marks,
        root: &Path,
        run: &Run,
        grading: &Grading,
        gate: &Gate,
        task: &Task,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let path = root.join(&declared.path);
        let will_draw = task.updates.sample.is_some() || (declared.standing_rate.is_some() && !task.is_in_ci);
        if !path.exists() && !will_draw && task.goal != Goal::DryRun {
            let test = test_command(&run.study);
            let message = format!(
                "there is no such file; run `GRADUS_MARK=30 {test}` to draw the answers to 30 cases for people to mark"
            );
            return Err(Error::in_file(ErrorKind::Data, &path, message));
        }
        let (samples, rubrics) = (Samples::open(&path)?, run.rubrics_for_people(&grading.rubrics));
        let mut marks = Marks::read(&path, &rubrics, &samples, task.is_in_ci)?;
        let calibration = Calibration::open(&path, &rubrics)?;
        // Before the blind marks are restored, so that correcting a slip lifts the hold.
        let mut condemnations = Condemnations::default();
        condemnations.add(&marks);
        let uses = Uses::open(root, &path, task.is_in_ci)?;
        let (revised, gone) = calibration.restore(&mut marks);
        let [claimed, tuning] = uses.vanished(&marks, &calibration.tuned());
        let losses = [
            (gone, "marks were withdrawn after moderation", calibration.path()),
            (
                claimed,
                "marked answers were removed or edited after claims rested on them",
                uses.folder().to_owned(),
            ),
        ];
        let refusal = losses.into_iter().find(|(count, ..)| *count > 0).map(|(count, what, record)| {
            let record = record.strip_prefix(root).unwrap_or(&record).display();
            format!("{count} {what}; restore them, or delete {record} to start afresh")
        });
        let refusal = refusal.or_else(|| dispute(&marks, run));
        for (count, what) in [
            (revised, "marks were changed after moderation; the blind ones are used"),
            (tuning, "tuning answers were removed or edited; if one is held out now, it flatters the judge"),
            (marks.waiting.len(), "drawn answers have no mark yet"),
        ] {
            if count > 0 {
                warnings.push(format!("{}: {count} {what}", path.display()));
            }
        }
        warnings.append(&mut marks.warnings);
        if !marks.unread.is_empty() {
            let columns = gradus_core::listed(&marks.unread, "and");
            warnings.push(format!("{}: {columns} not read; besides inputs and criteria, the columns are `case`, `rater` and `tuning`", path.display()));
        }
        Ok(Self {
            declared: declared.clone(),
            uses,
            unmarked: marks.waiting.len(),
            excused: calibration.tuned(),
            is_claimed: gate.rests_on_marks(),
            is_in_ci: task.is_in_ci,
            path,
            rubrics,
            marks,
            samples,
            calibration,
            condemnations,
            refusal,
        })
    }

    /// Refuses a marked file that the judge would not take.
    pub fn check_media(&self, judge: &Judge) -> Result<(), Error> {
        let mut submissions = self.marks.answers.iter().flat_map(|answer| &answer.submissions);
        submissions
            .try_for_each(|submission| judge.check_media(submission))
            .map_err(|error| Error::in_file(error.kind(), &self.path, error.to_string()))
    }

    /// Leaves out the marks that this run has no use for, or that would bias it.
    pub fn narrow(&mut self, run: &Run, warnings: &mut Vec<String>) {
        let Self { marks, samples, excused, .. } = self;
        if run.partial.is_some() {
            // A filter is meant to keep a run small, so marks on other cases are not paid for.
            marks.answers.retain(|answer| run.cases.iter().any(|case| case.id == answer.case));
        }
        if run.declared.sampling.is_simple() {
            excused.extend(samples.stratified_items());
            let stratified =
                marks.answers.extract_if(.., |answer| samples.is_stratified(&answer.item)).count();
            if stratified > 0 {
                warnings.push(format!(
                    "{stratified} marked answers are left out, since they were drawn by strata, which serves only a \
                     study whose marks correct shares and do nothing else; draw a simple sample with GRADUS_MARK"
                ));
            }
        }
        if let Some(split) = self.declared.held_out.map(|share| Split::new(share, run)) {
            excused.extend(samples.items_of(|case| !split.holds_out(case)));
            let crossed = split.leave_out_crossed(marks, &self.uses.items(|kind| *kind == Use::Tuning));
            if crossed > 0 {
                warnings.push(format!(
                    "{crossed} held-out answers are left out, since their cases were once for tuning; \
                     put `hold_out` and `cluster` back as they were"
                ));
            }
        }
    }

    /// The marks beside the grades of the judge whose turn it is, which `run` has too.
    pub async fn marking(&self, run: &Run, judging: &mut Judging<'_>) -> Result<Marking, Error> {
        let Self { marks, samples, .. } = self;
        let split = self.declared.held_out.map(|share| Split::new(share, run));
        let sample = samples.of(run);
        let next_step =
            MarkingStep::of(run, marks, sample.as_ref().ok().map(|it| &it.drawn[..]), self.unmarked);
        let marking =
            Marking::new(marks.clone(), split.as_ref(), sample, run, judging, run.declared.confidence)
                .await?;
        Ok(Marking {
            gaps: (0..run.audited().len())
                .map(|criterion| samples.gaps(marks, criterion, &self.excused))
                .collect(),
            stratified: marks.answers.iter().filter(|answer| samples.is_stratified(&answer.item)).count(),
            refusal: self.refusal.clone(),
            next_step,
            ..marking
        })
    }

    /// Notes that these judges were scored on the marks, and says why the marks may flatter them.
    pub fn note_use(&mut self, run: &Run, marking: &mut Marking, judges: &[Fingerprint]) -> Vec<String> {
        let mut wording = self.calibration.rubric().to_owned();
        if run.declared.audits_checks {
            wording += &run.fingerprint.to_string();
        }
        let mut noted = self.uses.note_run(marking, judges, &wording);
        if self.declared.standing_rate.is_some() && marking.held_out.is_none() {
            noted = noted.and(self.uses.note(Use::Counted, &marking.judged));
        }
        let unwritten = noted.err().map(|error| error.to_string());
        let wear = self.uses.warnings(marking, &wording, self.is_claimed, run.declared.confidence);
        unwritten.into_iter().chain(wear).collect()
    }
}

fn dispute(marks: &Marks, run: &Run) -> Option<String> {
    let disputed = marks.disputed(run);
    Some(format!(
        "{} drawn answers, such as `{}`, have another mark in a row with the same texts and no `item`; \
         remove one mark, or give that row the item and the name of its `rater`",
        disputed.len(),
        disputed.first()?
    ))
}
