//! A study's audit of its judge: what is read before the run, done after it, and written at the end.

use std::path::{Path, PathBuf};

use crate::audit::{Audit, Calibrated, Calibration, Marking, Marks, Probe, Samples, probe, stability};
use crate::error::{Error, ErrorKind};
use crate::gate::{Gate, Outcome, Results};
use crate::judge::Fingerprint;
use crate::report::{marking_page, test_command};
use crate::rubric::Rubric;
use crate::run::{Judging, Plan, Run};
use crate::settings::Settings;

/// What a study asks of its audit.
#[derive(Default)]
pub(super) struct Asked {
    pub marks: Option<PathBuf>,
    pub calibration: Option<Calibrated>,
    pub stability: Option<u32>,
    pub probes: Vec<(String, Probe)>,
}

impl Asked {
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
        self.stability.map_or(Ok(()), gradus_core::design::check_stability)?;
        gradus_core::design::check_calibration(self.calibration.is_some(), self.marks.is_some())
    }
}

/// An audit whose files have been read and checked.
pub(super) struct Auditor {
    asked: Asked,
    marked: Option<Marked>,
    judge: Fingerprint,
    /// The answers that people failed on a critical criterion, with its position.
    condemned: Vec<(String, usize)>,
    confidence: f64,
    pub warnings: Vec<String>,
}

struct Marked {
    path: PathBuf,
    marks: Marks,
    samples: Samples,
    calibration: Calibration,
    /// How many moderated marks are no longer in the file.
    gone: usize,
}

impl Auditor {
    pub fn open(
        asked: Asked,
        root: &Path,
        plan: &Plan,
        gate: &Gate,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let mut auditor = Self {
            asked,
            judge: plan.judge_fingerprint(),
            condemned: Vec::new(),
            marked: None,
            confidence: gate.confidence(),
            warnings: Vec::new(),
        };
        let Some(path) = auditor.asked.marks.as_ref().map(|path| root.join(path)) else {
            auditor.warnings.extend(
                settings.mark.map(|_| "nothing was drawn, since this study has no `marks` file".to_owned()),
            );
            return Ok(auditor);
        };
        let test = test_command(&plan.study);
        if !path.exists() && settings.mark.is_none() && !settings.dry_run {
            let message = format!(
                "there is no such file; run `GRADUS_MARK=30 {test}` to draw the answers to 30 cases for people to mark"
            );
            return Err(Error::in_file(ErrorKind::Data, &path, message));
        }
        let samples = Samples::open(&path)?;
        let mut marks = Marks::read(&path, &plan.rubrics, &samples)?;
        let calibration = Calibration::open(&path, &plan.rubrics)?;
        // By the marks as they stand now, so that correcting a slip lifts the hold.
        for answer in &marks.answers {
            for (position, (criterion, marks)) in plan.criteria.iter().zip(&answer.marks).enumerate() {
                let fails = marks
                    .iter()
                    .flatten()
                    .map(|mark| criterion.passes(mark) == Some(false))
                    .reduce(|all, one| all && one);
                auditor.condemned.extend(
                    (criterion.critical && fails == Some(true)).then(|| (answer.item.clone(), position)),
                );
            }
        }
        let (revised, gone) = calibration.restore(&mut marks);
        let counted = [
            (revised, "marks were changed after moderation; the blind ones are used"),
            (marks.waiting.len(), "drawn answers have no mark yet"),
        ];
        let counted = counted.into_iter().filter(|(count, _)| *count > 0);
        auditor.warnings.extend(counted.map(|(count, what)| format!("{}: {count} {what}", path.display())));
        auditor.warnings.append(&mut marks.warnings);
        if !marks.unread.is_empty() {
            let columns = gradus_core::listed(&marks.unread, "and");
            auditor.warnings.push(format!("{}: {columns} not read; besides inputs and criteria, the columns are `case`, `rater` and `tuning`", path.display()));
        }
        let refuse =
            |message: String| Err(Error::in_file(ErrorKind::Calibration, &calibration.path(), message));
        if settings.calibrate && !gate.claims_agreement() {
            return refuse("nothing says how well the judge must agree; add a claim such as `kappa(…) >= 0.6` before calibrating".to_owned());
        }
        // Drawing a sample and calibrating are how a suspension ends, so those runs go ahead.
        let rule = auditor.asked.calibration.filter(|_| !settings.calibrate && settings.mark.is_none());
        if let Some(lapse) = rule.and_then(|rule| calibration.lapse(&auditor.judge, rule)) {
            return refuse(format!("the judge is suspended: {lapse}. Run `GRADUS_CALIBRATE=1 {test}`"));
        }
        auditor.marked = Some(Marked { path, marks, samples, calibration, gone });
        Ok(auditor)
    }

    pub async fn run(
        &mut self,
        run: &Run,
        mut judging: Judging<'_>,
        settings: &Settings,
    ) -> Result<Audit, Error> {
        let mut audit = Audit::default();
        if let Some(Marked { path, marks, samples, calibration, gone }) = &mut self.marked {
            if let Some(size) = settings.mark {
                let Sampled { added, page, .. } = draw(samples, run, &judging.plan.rubrics, size, path)?;
                self.warnings.push(format!(
                    "{added} answers were added to {}; have people mark them without seeing this report",
                    path.display()
                ));
                self.warnings
                    .extend(page.map(|page| format!("to mark them in a browser, send {}", page.display())));
            }
            if run.partial.is_some() {
                // A filter is meant to keep a run small, so marks on other cases are not paid for.
                marks.answers.retain(|answer| run.cases.iter().any(|case| case.id == answer.case));
            }
            let spent = calibration.tuned();
            let gaps =
                (0..run.judged().len()).map(|criterion| samples.gaps(marks, criterion, &spent)).collect();
            let mut marking =
                Marking::new(std::mem::take(marks), samples.of(run), run, &mut judging, self.confidence)
                    .await?;
            marking.gaps = gaps;
            marking.refusal = (*gone > 0).then(|| {
                format!("{gone} marks were withdrawn after moderation; restore them, or delete {} to start afresh", calibration.path().display())
            });
            audit.marking = Some(marking);
        }
        if let Some(times) = self.asked.stability {
            audit.stability = stability(times, run, &mut judging).await?;
        }
        for (name, asked) in &self.asked.probes {
            audit.probes.push(probe(name, asked, run, &mut judging, self.confidence).await?);
        }
        audit.spent = judging.spent;
        Ok(audit)
    }

    /// Writes the calibration if that was asked for, and suspends a judge that lacks a current one.
    pub fn conclude(mut self, results: &mut Results, gate: &Gate, settings: &Settings) -> Result<(), Error> {
        results.warnings.append(&mut self.warnings);
        gate.hold_marked(results, &self.condemned);
        let (Some(Marked { calibration, .. }), Some(marking)) = (&mut self.marked, &results.audit.marking)
        else {
            return Ok(());
        };
        if settings.calibrate {
            let refusal = marking.refusal.clone().or_else(|| {
                (marking.answers + marking.tuning == 0).then(|| "there are no marks yet".to_owned())
            });
            if let Some(refusal) = refusal {
                return Err(Error::in_file(
                    ErrorKind::Calibration,
                    &calibration.path(),
                    format!("not written: {refusal}"),
                ));
            }
            let passed = gate.agreement_is_shown(results);
            results.warnings.push(calibration.renew(
                marking,
                &results.run,
                &self.judge,
                passed,
                self.asked.calibration,
            )?);
        }
        let fingerprint = &self.judge;
        results.audit.suspension = self.asked.calibration.and_then(|rule| {
            (calibration.lapse(fingerprint, rule).or_else(|| marking.refusal.clone()))
                .or_else(|| calibration.drift(marking, rule))
        });
        if results.audit.suspension.is_some() && !matches!(results.outcome, Outcome::Hold | Outcome::Partial)
        {
            results.outcome = Outcome::Suspended;
        }
        Ok(())
    }
}

/// What drawing a sample came to.
pub(crate) struct Sampled {
    /// How many answers were new to the marks file.
    pub added: usize,
    /// The marking page, if any answer waits for a mark.
    pub page: Option<PathBuf>,
}

fn draw(
    samples: &mut Samples,
    run: &Run,
    rubrics: &[Rubric],
    size: usize,
    path: &Path,
) -> Result<Sampled, Error> {
    let refuse = |cause: &str| {
        Err(Error::in_file(ErrorKind::Calibration, path, format!("no sample was drawn, because {cause}")))
    };
    if let Some(reason) = &run.partial {
        return refuse(&format!("{reason}; run the whole study"));
    }
    if run.outlines().any(|trial| trial.is_unknown()) {
        return refuse("calls failed and a rerun would have other answers; run the study again");
    }
    let added = samples.draw(run, rubrics, size, path)?;
    let waiting = Marks::read(path, rubrics, samples)?.waiting;
    let page = (!waiting.is_empty()).then(|| marking_page(path, rubrics, &waiting)).transpose()?;
    Ok(Sampled { added, page })
}

/// Draws a sample from a saved run of the crate at `root`, into the marks file that its study declared.
#[cfg(feature = "cli")]
pub(crate) fn mark(root: &Path, run: &Run, size: usize) -> Result<Sampled, Error> {
    let Some(path) = run.declared.marks.as_ref().map(|path| root.join(path)) else {
        let message = format!(
            "study `{}` has no marks file; add `marks: \"evals/marks.csv\"`, and run it with GRADUS_MARK={size}",
            run.study
        );
        return Err(Error::new(ErrorKind::Setting, message));
    };
    draw(&mut Samples::open(&path)?, run, &run.rubrics()?, size, &path)
}
