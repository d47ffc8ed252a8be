//! The committed record that a judge was checked against people, and the rule that it be current.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::marks::{ADJUDICATED, Marks, beside};
use super::moderation::{self, Fault, Filing};
use super::{Marking, Metric};
use crate::error::Error;
use crate::judge::Fingerprint;
use crate::model::{Role, Versions};
use crate::rubric::{Criterion, Grade, Rubric};
use crate::run::Run;
use crate::sorting::Sorting;
use crate::store::Format;

const FORMAT: Format = Format {
    name: "gradus-calibration",
    version: 1,
    noun: "calibration",
    repair: "restore the calibration from version control, or delete it and run with GRADUS_CALIBRATE=1",
};
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A study's demand that its judge has a current calibration. Without one, the judge is suspended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibrated {
    days: u32,
    most_disagreement: f64,
}

impl Calibrated {
    /// The calibration must be of this very judge, and no older than this.
    pub fn within_days(days: u32) -> Self {
        Self { days, most_disagreement: 0.2 }
    }

    /// The share of the marks made since the calibration that the judge may disagree with. The default is 0.2.
    #[must_use]
    pub fn most_disagreement(self, share: f64) -> Self {
        Self { most_disagreement: share, ..self }
    }

    pub(crate) fn is_possible(&self) -> bool {
        (0.0..=1.0).contains(&self.most_disagreement)
    }
}

/// The calibration and the moderation sheet of one marks file.
pub(crate) struct Calibration {
    marks: PathBuf,
    record: Option<(Head, Vec<Blind>)>,
    /// The record's filings, overlaid with the sheet's.
    filings: Vec<Filing>,
    /// A hash of today's rubrics.
    rubric: String,
    criteria: Vec<Criterion>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    judge: Fingerprint,
    /// What answered to the judge's name.
    #[serde(default, skip_serializing_if = "Versions::is_empty")]
    versions: Versions,
    rubric: String,
    /// An HTTP date.
    made: String,
    /// Whether the study's claims on agreement were shown.
    passed: bool,
    /// For the reader: each criterion's agreement and kappa.
    figures: BTreeMap<String, BTreeMap<String, f64>>,
    filings: Vec<Filing>,
    /// The answers that an earlier rubric was tuned on.
    tuned: BTreeSet<String>,
    /// The answers of a fresh sample that the judge disagreed with too often. They stay fresh until it does better.
    doubted: BTreeSet<String>,
    marks: usize,
}

/// A mark as it stood before its rater could see the judge's grade.
#[derive(PartialEq, Serialize, Deserialize)]
struct Blind {
    item: String,
    criterion: String,
    rater: String,
    mark: Grade,
}

impl Calibration {
    pub fn open(marks: &Path, rubrics: &[Rubric]) -> Result<Self, Error> {
        let path = beside(marks, "calibration.jsonl");
        let record = FORMAT.read_typed::<Head, Blind>(&path)?;
        if record.as_ref().is_some_and(|(head, blind)| head.marks != blind.len()) {
            return Err(FORMAT.unsound(&path, "lines are missing or were added"));
        }
        let mut filings = moderation::read(marks)?;
        for kept in record.iter().flat_map(|(head, _)| &head.filings) {
            if !filings.iter().any(|filing| filing.is_about(&kept.item, &kept.criterion, &kept.rater)) {
                filings.push(kept.clone());
            }
        }
        let texts = rubrics.iter().map(|rubric| {
            let definition = rubric.definition();
            let text =
                (&definition.instructions, &definition.criteria, &definition.prompt, &definition.system);
            serde_json::to_string(&text).unwrap_or_default()
                + definition.guidance.as_deref().unwrap_or_default()
        });
        let rubric = crate::hash::short(blake3::hash(texts.collect::<String>().as_bytes()));
        Ok(Self {
            marks: marks.to_owned(),
            record,
            filings,
            rubric,
            criteria: rubrics.iter().flat_map(Rubric::criteria).cloned().collect(),
        })
    }

    pub fn path(&self) -> PathBuf {
        beside(&self.marks, "calibration.jsonl")
    }

    /// A hash of today's rubrics.
    pub fn rubric(&self) -> &str {
        &self.rubric
    }

    /// What people noted in moderation about this answer and criterion.
    pub fn notes(&self, item: &str, criterion: &str) -> Vec<&str> {
        let about = self.filings.iter().filter(|filing| filing.item == item && filing.criterion == criterion);
        about.map(|filing| filing.note.as_str()).filter(|note| !note.is_empty()).collect()
    }

    /// When it was made, as an HTTP date.
    pub fn date(&self) -> Option<String> {
        self.record.as_ref().map(|(head, _)| head.made.clone())
    }

    pub fn versions(&self) -> Option<&Versions> {
        self.record.as_ref().map(|(head, _)| &head.versions)
    }

    /// Once a gap in the rubric has been filed and the rubric edited, every mark that was on the table is spent.
    /// Leaving out only the filed ones would drop disagreements alone, and flatter the judge.
    pub fn tuned(&self) -> BTreeSet<String> {
        let Some((head, blind)) = &self.record else { return BTreeSet::new() };
        // A filing about the tuning part, which the record leaves out, spends no held-out mark.
        let on_record: BTreeSet<&String> = blind.iter().map(|blind| &blind.item).collect();
        let gap = self.filings.iter().any(|filing| {
            filing.filed == Some(Fault::Rubric)
                && on_record.contains(&filing.item)
                && !head.tuned.contains(&filing.item)
        });
        // Under a renamed criterion or a new scale, a mark revised in moderation could not be told from a blind one.
        let is_new = |criterion: &Criterion| !blind.iter().any(|blind| blind.criterion == criterion.name);
        let is_lost = |blind: &Blind| match self.criteria.iter().find(|known| known.name == blind.criterion) {
            Some(known) => known.place(&blind.mark).is_err(),
            None => self.criteria.iter().any(is_new),
        };
        let edited = head.rubric != self.rubric && (gap || blind.iter().any(is_lost));
        let spent = blind.iter().filter(|_| edited).map(|blind| &blind.item);
        head.tuned.iter().chain(spent).cloned().collect()
    }

    /// Puts back the blind marks, and flags the spent ones. Gives how many had been revised, and how many are gone.
    pub fn restore(&self, marks: &mut Marks) -> (usize, usize) {
        let tuned = self.tuned();
        marks.answers.iter_mut().for_each(|answer| answer.tuning |= tuned.contains(&answer.item));
        let positions: HashMap<String, usize> =
            marks.answers.iter().enumerate().map(|(index, answer)| (answer.item.clone(), index)).collect();
        let (mut revised, mut gone) = (self.withdraw_late_adjudications(marks), 0);
        for Blind { item, criterion, rater, mark } in
            self.record.iter().flat_map(|(_, blind)| blind).filter(|blind| !tuned.contains(&blind.item))
        {
            let Some(index) = self.criteria.iter().position(|known| known.name == *criterion) else {
                continue;
            };
            // Flagging a moderated answer as `tuning` would take it out as surely as deleting it.
            let answer = positions
                .get(marks.joined.get(item).unwrap_or(item))
                .map(|&position| &mut marks.answers[position])
                .filter(|answer| !answer.tuning);
            match (answer, marks.raters.iter().position(|known| known == rater)) {
                (Some(answer), None) if rater == ADJUDICATED => {
                    revised +=
                        usize::from(answer.adjudicated[index].replace(mark.clone()).as_ref() != Some(mark))
                }
                (Some(answer), Some(rater)) => {
                    revised +=
                        usize::from(answer.marks[index].insert(rater, mark.clone()).as_ref() != Some(mark))
                }
                _ => gone += 1,
            }
        }
        (revised, gone)
    }

    /// Whoever adjudicates after moderation has seen the judge's grade. Gives how many did.
    fn withdraw_late_adjudications(&self, marks: &mut Marks) -> usize {
        let mut was_adjudicated: HashMap<(&str, &str), bool> = HashMap::new();
        for Blind { item, criterion, rater, .. } in self.record.iter().flat_map(|(_, blind)| blind) {
            *was_adjudicated.entry((item, criterion)).or_default() |= rater == ADJUDICATED;
        }
        let mut late = 0;
        for answer in marks.answers.iter_mut().filter(|answer| !answer.tuning) {
            for (criterion, mark) in self.criteria.iter().zip(&mut answer.adjudicated) {
                if was_adjudicated.get(&(answer.item.as_str(), criterion.name.as_str())) == Some(&false) {
                    late += usize::from(mark.take().is_some());
                }
            }
        }
        late
    }

    /// Why the judge is suspended, as far as can be told before a run.
    pub fn lapse(&self, judge: &Fingerprint, rule: Calibrated) -> Option<String> {
        let Some((head, _)) = &self.record else {
            return Some("it has no calibration".to_owned());
        };
        let changes = judge.changes_since(&head.judge);
        // A day's grace, for clocks that differ.
        let age = httpdate::parse_http_date(&head.made)
            .ok()
            .and_then(|made| (SystemTime::now() + DAY).duration_since(made).ok());
        match age.map(|age| age.saturating_sub(DAY)) {
            _ if !changes.is_empty() => Some(format!("since its calibration {}", changes.join(", and "))),
            _ if !head.passed => {
                Some("its calibration did not show the study's claims on agreement".to_owned())
            }
            None => Some(format!("its calibration has the impossible date `{}`", head.made)),
            Some(age) if age > DAY * rule.days => Some(format!(
                "its calibration is {} days old, and the study allows {}; mark a fresh sample",
                age.as_secs() / DAY.as_secs(),
                rule.days
            )),
            Some(_) => None,
        }
    }

    /// The answers whose marks the calibration already accounts for.
    fn settled(&self) -> BTreeSet<&String> {
        let items = self.record.iter().flat_map(|(head, blind)| {
            blind.iter().map(|blind| &blind.item).filter(|item| !head.doubted.contains(*item))
        });
        items.collect()
    }

    /// Why the marks made since the calibration suspend the judge.
    pub fn drift(&self, marking: &Marking, rule: Calibrated) -> Option<String> {
        let known = self.settled();
        self.criteria.iter().enumerate().filter(|(_, it)| !it.check).find_map(|(index, criterion)| {
            let fresh = marking.judged.iter().map(|judged| &judged.answer).filter(|answer| !known.contains(&answer.item));
            let marks = fresh.map(|answer| answer.standing(index).len()).sum::<usize>();
            let differing = marking.claimed_disagreements().iter().filter(|found| found.criterion == index && found.grave && !known.contains(&found.item)).count();
            (differing as f64 > rule.most_disagreement * marks as f64 + 1e-9).then(|| {
                let (name, most) = (&criterion.name, 100.0 * rule.most_disagreement);
                format!("it disagrees with {differing} of {marks} fresh marks on `{name}`, and the study allows {most:.0}%")
            })
        })
    }

    /// Writes the moderation sheet and the record, and says what is left to do.
    pub fn renew(
        &mut self,
        marking: &Marking,
        run: &Run,
        judge: &Fingerprint,
        passed: bool,
        rule: Option<Calibrated>,
    ) -> Result<String, Error> {
        moderation::write(&self.marks, &marking.disagreements, &run.criteria, &self.filings)?;
        let mut blind = Vec::new();
        for answer in marking.judged.iter().map(|judged| &judged.answer) {
            for (index, (criterion, marks)) in run.criteria.iter().zip(&answer.marks).enumerate() {
                let marks = marks.iter().map(|(rater, mark)| (marking.raters[*rater].as_str(), mark));
                let marks = marks.chain(answer.settled(index).map(|mark| (ADJUDICATED, mark)));
                blind.extend(marks.map(|(rater, mark)| Blind {
                    item: answer.item.clone(),
                    criterion: criterion.name.clone(),
                    rater: rater.to_owned(),
                    mark: mark.clone(),
                }));
            }
        }
        blind.order_by(|left, right| left.item.cmp(&right.item));
        // Calibrating again on the same marks is no new evidence, so it does not make the record younger.
        let unchanged = self
            .record
            .as_ref()
            .filter(|(_, old)| blind.iter().all(|mark| old.iter().any(|old| old.item == mark.item)));
        let figures = run.criteria.iter().zip(&marking.with_judge).filter_map(|(criterion, agreement)| {
            let figure = |metric: Metric| {
                Some((metric.name().to_owned(), *agreement.as_ref()?.measure(metric)?.estimate.start()))
            };
            agreement.as_ref().map(|_| {
                (
                    criterion.name.clone(),
                    [Metric::Exact, Metric::Kappa].into_iter().filter_map(figure).collect(),
                )
            })
        });
        // Pooled with many older marks, a bad fresh sample would be lost from sight.
        let (settled, in_force) = (
            self.settled(),
            self.record.as_ref().is_some_and(|(head, _)| head.passed || !head.doubted.is_empty()),
        );
        let drifted = in_force && self.drift(marking, rule.unwrap_or(Calibrated::within_days(0))).is_some();
        let doubted = blind
            .iter()
            .map(|blind| &blind.item)
            .filter(|item| drifted && !settled.contains(item))
            .cloned()
            .collect();
        let head = Head {
            judge: judge.clone(),
            versions: run.versions.only(&|model| run.models.contains(&(Role::Judge, model.to_owned()))),
            rubric: self.rubric.clone(),
            made: unchanged
                .map_or_else(|| httpdate::fmt_http_date(SystemTime::now()), |(old, _)| old.made.clone()),
            passed,
            figures: figures.collect(),
            filings: self.filings.clone(),
            tuned: self.tuned(),
            doubted,
            marks: blind.len(),
        };
        FORMAT.write_typed(&self.path(), &head, &blind)?;
        self.record = Some((head, blind));
        let is_filed = |found: &&super::Disagreement| {
            let about = |filing: &Filing| {
                filing.filed.is_some()
                    && filing.is_about(&found.item, &run.criteria[found.criterion].name, &found.rater)
            };
            self.filings.iter().any(about)
        };
        let (all, filed) =
            (marking.disagreements.len(), marking.disagreements.iter().filter(is_filed).count());
        Ok(format!(
            "{} was written; commit it. {filed} of {all} disagreements are filed: in {}, put `rubric`, `marking` or `judge` \
             under `filed`, and calibrate again",
            self.path().display(),
            moderation::path(&self.marks).display()
        ))
    }
}
