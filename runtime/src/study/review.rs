//! The last step of a cascade: people grade what neither code nor the judge could.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::audit::{Answer, Audit, Marks, Samples};
use crate::error::Error;
use crate::report::marking_page;
use crate::rubric::{Cause, Criterion, Grade, Graded, Grader, Rubric, Unscored};
use crate::run::{Outline, PlainScore, Run};

pub(super) struct Review {
    path: PathBuf,
    samples: Samples,
    marks: Marks,
    rubrics: Vec<Rubric>,
    /// In CI no file is written.
    ci: bool,
}

impl Review {
    pub fn open(path: PathBuf, rubrics: &[Rubric], ci: bool) -> Result<Self, Error> {
        let mut samples = Samples::open(&path)?;
        let marks = Marks::read(&path, rubrics, &samples, ci)?;
        samples.check_asked(&marks, rubrics, !ci)?;
        Ok(Self { marks, samples, path, rubrics: rubrics.to_vec(), ci })
    }

    pub fn warnings(&self) -> &[String] {
        &self.marks.warnings
    }

    /// A critical failure that people found stands even once the judge has a grade for that answer.
    pub fn add_condemnations(&self, audit: &mut Audit) {
        audit.condemnations.add(&self.marks);
    }

    /// Gives each criterion that waits for people the mark that they gave that very answer, if they all gave the same.
    pub fn apply(&self, run: &mut Run) {
        let marked: HashMap<&String, &Answer> = self.marks.answers.iter().map(|it| (&it.item, it)).collect();
        let (criteria, disputed) = (run.judged().to_vec(), self.marks.disputed(run));
        let has_unconfirmed = criteria.iter().any(|criterion| criterion.needs_review);
        for position in 0..run.trial_count() {
            // A retry counts among the repairs.
            let outline = run.outline(position);
            if !has_unconfirmed && !outline.causes().any(awaits_people) && outline.card.repairs == 0 {
                continue;
            }
            let mut trial = run.record(position).into_owned();
            let answer = run.item(&trial).and_then(|item| marked.get(&item));
            let grades = trial.judgments.iter_mut().flatten().flat_map(|judgment| &mut judgment.grades);
            for (index, (grade, criterion)) in grades.zip(&criteria).enumerate() {
                withhold_pass(grade, criterion);
                let is_disputed = answer.is_some_and(|answer| disputed.contains(answer.item.as_str()));
                settle(grade, &answer.map(|answer| answer.standing(index)).unwrap_or_default(), is_disputed);
            }
            run.replace_record(position, trial);
        }
    }

    /// Lists the answers that still lack a grade, outside CI, and says where they wait.
    pub fn send(mut self, run: &Run) -> Result<Option<String>, Error> {
        let rubrics = &self.rubrics;
        let waits = |trial: &Outline<'_>| {
            (0..run.judged().len())
                .any(|criterion| matches!(trial.score(criterion), PlainScore::Unscored(cause) if awaits_people(cause)))
        };
        let (waiting, path) = (run.outlines().filter(waits).count(), self.path.display());
        if waiting == 0 {
            return Ok(None);
        }
        if self.ci {
            return Ok(Some(format!(
                "{waiting} answers wait for review; run the study outside CI to list them in {path}"
            )));
        }
        self.samples.list(
            run,
            rubrics,
            run.outlines().filter(waits).map(|trial| trial.position),
            false,
            &self.path,
        )?;
        let unmarked = Marks::read(&self.path, rubrics, &self.samples, self.ci)?.waiting;
        let page =
            (!unmarked.is_empty()).then(|| marking_page(&self.path, rubrics, &unmarked)).transpose()?;
        let page = page.map(|page| format!(", or on the page {}", page.display())).unwrap_or_default();
        Ok(Some(format!("{waiting} answers wait for review; have people mark them in {path}{page}")))
    }
}

/// "Not applicable" is withheld too, since it is another way not to fail.
fn withhold_pass(grade: &mut Result<Graded, Unscored>, criterion: &Criterion) {
    if let Ok(graded) = grade
        && criterion.needs_review
        && criterion.passes(&graded.grade) != Some(false)
    {
        let given = criterion.scale.name(&graded.grade);
        let detail = format!("a person must confirm the grade {given}: {}", graded.explanation);
        *grade = Err(Unscored::new(Cause::NeedsReview, detail, ""));
    }
}

fn settle(grade: &mut Result<Graded, Unscored>, marks: &[&Grade], is_disputed: bool) {
    let (state, reply) = match &*grade {
        Err(unscored) if awaits_people(unscored.cause()) => (unscored.to_string(), unscored.raw()),
        // Or retrying would be a second roll against the mark.
        Ok(graded) if graded.retried => ("unscored until a retry".to_owned(), ""),
        _ => return,
    };
    match marks.split_first() {
        Some(_) if is_disputed => {
            let detail = "a row with the same texts and no `item` marks it otherwise; remove one mark, or give that row the item";
            *grade = Err(Unscored::new(Cause::NoMajority, detail, reply));
        }
        Some((mark, others)) if others.iter().all(|other| other == mark) => {
            let explanation = format!("marked in review, since it was {state}");
            *grade = Ok(Graded::new((*mark).clone(), explanation, Grader::Person));
        }
        Some(_) => {
            let detail = "its marks in review differ; settle them in a row whose rater is `adjudicated`";
            *grade = Err(Unscored::new(Cause::NoMajority, detail, reply));
        }
        None => {}
    }
}

/// A call that failed is cured by running again, which is cheaper than a person.
fn awaits_people(cause: Cause) -> bool {
    !cause.is_a_failed_call()
}
