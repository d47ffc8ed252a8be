//! Drawing a run's answers into the marks file, for people to mark.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::marks_file::MarksFile;
use crate::audit::{Marks, Samples};
use crate::error::{Error, ErrorKind};
use crate::report::marking_page;
use crate::rubric::Rubric;
use crate::run::{Case, Run};

/// What drawing a sample came to.
pub(crate) struct Drawing {
    /// How many answers were new to the marks file.
    pub added: usize,
    /// The marking page, if any answer waits for a mark.
    pub page: Option<PathBuf>,
}

impl MarksFile {
    /// Draws the sample that was `asked` for, or else the one that the study draws from each run.
    pub fn draw(&mut self, run: &Run, asked: Option<usize>, warnings: &mut Vec<String>) -> Result<(), Error> {
        let standing = self.declared.standing_rate.filter(|_| objection(run).is_none()).map(|rate| {
            let units: HashSet<String> = run.cases.iter().map(Case::unit).collect();
            // Less the rounding of the product, or 7% of 100 would be 8.
            (rate * units.len() as f64 - 1e-9).ceil() as usize
        });
        let Some(size) = asked.max(standing) else { return Ok(()) };
        let path = self.path.display();
        if self.is_in_ci {
            if self.samples.of(run).is_err() {
                warnings.push(format!("none of this run's answers were drawn for marking; run the study outside CI, and commit {path}"));
            }
            return Ok(());
        }
        let Drawing { added, page } = draw(&mut self.samples, run, &self.rubrics, size, &self.path)?;
        self.unmarked += added;
        if asked.is_some() || added > 0 {
            warnings.push(match added {
                0 => format!("no answer was added to {path}, since it has this sample already"),
                _ => format!(
                    "{added} answers were added to {path}; have people mark them without seeing this report"
                ),
            });
            warnings.extend(page.map(|page| format!("to mark them in a browser, send {}", page.display())));
        }
        Ok(())
    }
}

/// Why this run's answers are not the ones to mark.
fn objection(run: &Run) -> Option<String> {
    if let Some(reason) = &run.partial {
        return Some(format!("{reason}; run the whole study"));
    }
    let has_outage = run.outlines().any(|trial| trial.is_unknown());
    has_outage.then(|| "calls failed and a rerun would have other answers; run the study again".to_owned())
}

fn draw(
    samples: &mut Samples,
    run: &Run,
    rubrics: &[Rubric],
    size: usize,
    path: &Path,
) -> Result<Drawing, Error> {
    if let Some(cause) = objection(run) {
        return Err(Error::in_file(
            ErrorKind::Calibration,
            path,
            format!("no sample was drawn, because {cause}"),
        ));
    }
    let added = samples.draw(run, rubrics, size, path)?;
    let waiting = Marks::read(path, rubrics, samples, false)?.waiting;
    let page = (!waiting.is_empty()).then(|| marking_page(path, rubrics, &waiting)).transpose()?;
    Ok(Drawing { added, page })
}

/// Draws a sample from a saved run of the crate at `root`, into the marks file that its study declared.
#[cfg(feature = "cli")]
pub(crate) fn mark(root: &Path, run: &Run, size: usize) -> Result<Drawing, Error> {
    let Some(path) = run.declared.marks.as_ref().map(|path| root.join(path)) else {
        let message = format!(
            "study `{}` has no marks file; add `marks: \"evals/marks.csv\"`, and run it with GRADUS_MARK={size}",
            run.study
        );
        return Err(Error::new(ErrorKind::Setting, message));
    };
    draw(&mut Samples::open(&path)?, run, &run.rubrics_for_people(&run.rubrics()?), size, &path)
}
