//! A study's audit of its judge: what is read before the run, done after it, and written at the end.

mod align;
mod draw;
mod marks_file;

use std::path::Path;

use gradus_core::audit::{check_calibration, check_hold_out, check_stability, check_standing_rate};

use super::Marks;
use super::task::{Task, Updates};
use crate::audit::{Audit, Calibrated, Marking, Probe, Rivalry, Sitting, Yardstick, probe, stability};
use crate::error::{Error, ErrorKind};
use crate::gate::Gate;
use crate::judge::{Fingerprint, Judge};
use crate::model::{Role, Spent};
use crate::run::{Grading, Judging, Run};
#[cfg(feature = "cli")]
pub(crate) use draw::mark;
use marks_file::MarksFile;

/// What a study asks of its audit.
#[derive(Default)]
pub(super) struct AuditOptions {
    pub marks: Option<Marks>,
    pub calibration: Option<Calibrated>,
    pub stability: Option<u32>,
    pub probes: Vec<(String, Probe)>,
}

impl AuditOptions {
    pub fn check(&self) -> Result<(), String> {
        if self.calibration.is_some_and(|rule| !rule.is_possible()) {
            return Err("`most_disagreement` is a share between 0 and 1; 20% is written 0.2".to_owned());
        }
        if let Some((index, (name, _))) = self
            .probes
            .iter()
            .enumerate()
            .find(|(index, (name, _))| self.probes[..*index].iter().any(|(other, _)| other == name))
        {
            return Err(format!("probe {} is also called `{name}`; rename it", index + 1));
        }
        if let Some(Marks { held_out, standing_rate, .. }) = self.marks {
            held_out.map_or(Ok(()), check_hold_out)?;
            standing_rate.map_or(Ok(()), check_standing_rate)?;
        }
        self.stability.map_or(Ok(()), check_stability)?;
        check_calibration(self.calibration.is_some(), self.marks.is_some())
    }

    /// Whether nothing here measures agreement, which needs a simple sample.
    pub fn allows_strata(&self) -> bool {
        self.calibration.is_none()
            && matches!(self.marks, Some(Marks { held_out: None, standing_rate: None, .. }))
    }
}

/// An audit whose files have been read and checked. The default audits nothing.
#[derive(Default)]
pub(super) struct Auditor {
    options: AuditOptions,
    marks: Option<MarksFile>,
    judge: Fingerprint,
    /// The study's `judges`, by name.
    rivals: Vec<(String, Judge)>,
    yardsticks: Vec<Yardstick>,
    /// Once it has run, one for each of the `judges` but the first.
    pub regradings: Vec<Regrading>,
    pub warnings: Vec<String>,
}

/// The run and its marks, as another judge graded them.
pub(super) struct Regrading {
    pub run: Run,
    pub marking: Option<Marking>,
    spent: Spent,
}

impl Auditor {
    pub fn open(
        options: AuditOptions,
        rivals: Vec<(String, Judge)>,
        root: &Path,
        run: &Run,
        grading: &Grading,
        gate: &Gate,
        task: &Task,
    ) -> Result<Self, Error> {
        let (judge, yardsticks) = (grading.judge_fingerprint(), gate.yardsticks());
        let mut auditor = Self { options, judge, rivals, yardsticks, ..Self::default() };
        let Updates { sample, calibration: calibrating, guidance } = task.updates;
        let Some(declared) = &auditor.options.marks else {
            let asked = [(sample.is_some(), "drawn"), (guidance, "aligned")]
                .into_iter()
                .filter(|(is_asked, _)| *is_asked);
            auditor.warnings.extend(
                asked.map(|(_, done)| format!("nothing was {done}, since this study has no `marks` file")),
            );
            return Ok(auditor);
        };
        let file = MarksFile::open(declared, root, run, grading, gate, task, &mut auditor.warnings)?;
        let rivals = auditor.rivals.iter().map(|(_, judge)| judge);
        grading.judge.iter().chain(rivals).try_for_each(|judge| file.check_media(judge))?;
        let refuse =
            |message: String| Err(Error::in_file(ErrorKind::Calibration, &file.calibration.path(), message));
        if calibrating && !gate.claims_agreement(&run.criteria) {
            return refuse("nothing says how well the judge must agree; add a claim such as `kappa(…) >= 0.6` before calibrating".to_owned());
        }
        // Drawing a sample, aligning and calibrating are how a suspension ends, so those runs go ahead.
        let rule = auditor.options.calibration.filter(|_| !calibrating && !guidance && sample.is_none());
        if let Some(lapse) = rule.and_then(|rule| file.calibration.lapse(&auditor.judge, rule)) {
            let test = crate::report::test_command(&run.study);
            return refuse(format!("the judge is suspended: {lapse}. Run `GRADUS_CALIBRATE=1 {test}`"));
        }
        auditor.marks = Some(file);
        Ok(auditor)
    }

    pub fn other_judges(&self) -> usize {
        self.rivals.len().saturating_sub(1)
    }

    pub async fn run(
        &mut self,
        run: &Run,
        judging: &mut Judging<'_>,
        updates: Updates,
    ) -> Result<Audit, Error> {
        let (mut audit, confidence) = (Audit::default(), run.declared.confidence);
        if let Some(file) = &mut self.marks {
            file.draw(run, updates.sample, &mut self.warnings)?;
            file.narrow(run, &mut self.warnings);
            audit.marking = Some(file.marking(run, judging).await?);
            audit.condemnations = file.condemnations.clone();
        }
        self.regrade(run, judging).await?;
        if let Some((file, marking)) = self.marks.as_mut().zip(audit.marking.as_mut()) {
            if updates.guidance {
                audit.alignments = file.align(run, marking, judging, &mut self.warnings).await?;
            }
            // A check that is tuned on the marks wears them as a judge does.
            let own = if run.declared.audits_checks { &run.fingerprint } else { &self.judge };
            let others =
                self.rivals.iter().skip(1).map(|(_, judge)| judge.fingerprint(&judging.grading.rubrics));
            let judges: Vec<Fingerprint> = [own.clone()].into_iter().chain(others).collect();
            self.warnings.extend(file.note_use(run, marking, &judges));
            marking.measure_tendencies(run, confidence);
            if let Some(earlier) = file.calibration.versions().filter(|_| !updates.calibration) {
                let mut versions = judging.recorder.versions();
                versions.extend(run.versions.clone());
                self.warnings.extend(versions.changes_since(earlier, "calibration"));
            }
        }
        audit.rivalry = self.rivalry(run, audit.marking.as_ref());
        if let Some(times) = self.options.stability {
            audit.stability = stability(times, run, judging).await?;
        }
        for (name, own) in &self.options.probes {
            audit.probes.push(probe(name, own, run, judging, confidence).await?);
        }
        Ok(audit)
    }

    async fn regrade(&mut self, run: &Run, judging: &mut Judging<'_>) -> Result<(), Error> {
        for (_, judge) in self.rivals.iter().skip(1) {
            judging.judge = Some(judge.clone());
            let (run, spent) = judging.regrade(run).await?;
            let marking = match &self.marks {
                Some(file) => Some(file.marking(&run, judging).await?),
                None => None,
            };
            self.regradings.push(Regrading { run, marking, spent });
        }
        judging.judge.clone_from(&judging.grading.judge);
        Ok(())
    }

    fn rivalry(&self, run: &Run, marking: Option<&Marking>) -> Option<Rivalry> {
        let others = self.regradings.iter().map(|it| (&it.run, it.marking.as_ref(), it.spent));
        let graded = [(run, marking, run.spent(Role::Judge))].into_iter().chain(others);
        let sittings: Vec<Sitting<'_>> = (self.rivals.iter().zip(graded))
            .map(|((name, judge), (run, marking, spent))| Sitting {
                name,
                model: judge.name(),
                run,
                marking,
                spent,
            })
            .collect();
        (!sittings.is_empty())
            .then(|| Rivalry::new(&sittings, self.yardsticks.clone(), run.declared.confidence))
    }

    /// Writes the calibration. It counts only if `agreement_is_shown`.
    pub fn calibrate(&mut self, run: &Run, audit: &Audit, agreement_is_shown: bool) -> Result<(), Error> {
        let (Some(MarksFile { calibration, .. }), Some(marking)) = (&mut self.marks, &audit.marking) else {
            return Ok(());
        };
        let unmarked = (marking.answers + marking.tuning == 0).then_some("there are no marks yet");
        if let Some(refusal) = marking.refusal.as_deref().or(unmarked) {
            return Err(Error::in_file(
                ErrorKind::Calibration,
                &calibration.path(),
                format!("not written: {refusal}"),
            ));
        }
        let rule = self.options.calibration;
        self.warnings.push(calibration.renew(marking, run, &self.judge, agreement_is_shown, rule)?);
        Ok(())
    }

    pub fn calibration_date(&self) -> Option<String> {
        self.marks.as_ref()?.calibration.date()
    }

    /// Why the judge cannot be relied on, in a study that requires a current calibration.
    pub fn suspension(&self, audit: &Audit) -> Option<String> {
        let (rule, marking) = (self.options.calibration?, audit.marking.as_ref()?);
        let calibration = &self.marks.as_ref()?.calibration;
        let lapse = calibration.lapse(&self.judge, rule).or_else(|| marking.refusal.clone());
        lapse.or_else(|| calibration.drift(marking, rule))
    }
}
