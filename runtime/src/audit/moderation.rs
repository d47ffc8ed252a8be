//! The sheet on which each disagreement is filed.

use std::path::Path;

use gradus_core::suggestion;
use serde::{Deserialize, Serialize};

use super::Disagreement;
use super::marks::beside;
use crate::error::Error;
use crate::rubric::Criterion;
use crate::table::{Sheet, guarded, unguarded};

/// Whose fault a disagreement is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fault {
    /// The rubric does not say how to grade this.
    Rubric,
    /// The person slipped.
    Marking,
    /// The judge did.
    Judge,
}

const FAULTS: [(&str, Fault); 3] =
    [("rubric", Fault::Rubric), ("marking", Fault::Marking), ("judge", Fault::Judge)];

/// What was decided about one disagreement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Filing {
    pub item: String,
    pub criterion: String,
    pub rater: String,
    /// `None` for a row that has a note and nothing else yet.
    pub filed: Option<Fault>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Filing {
    pub fn is_about(&self, item: &str, criterion: &str, rater: &str) -> bool {
        (self.item.as_str(), self.criterion.as_str(), self.rater.as_str()) == (item, criterion, rater)
    }
}

pub(super) fn path(marks: &Path) -> std::path::PathBuf {
    beside(marks, "moderation.csv")
}

pub(super) fn read(marks: &Path) -> Result<Vec<Filing>, Error> {
    let sheet = Sheet::open(&path(marks))?;
    let mut filings = Vec::new();
    for row in sheet.rows() {
        let [item, criterion, rater, written, note] = ["item", "criterion", "rater", "filed", "note"]
            .map(|column| unguarded(row.cell(column)).trim().to_owned());
        let filed =
            FAULTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&written)).map(|(_, fault)| *fault);
        if filed.is_none() && !written.is_empty() {
            return Err(row.error(
                "filed",
                format!(
                    "`{written}` is not a filing; {}",
                    suggestion(&written, FAULTS.map(|(name, _)| name))
                ),
            ));
        }
        filings.extend((filed.is_some() || !note.is_empty()).then_some(Filing {
            item,
            criterion,
            rater,
            filed,
            note,
        }));
    }
    Ok(filings)
}

/// Writes a row for each disagreement, with what has been filed about it so far.
pub(super) fn write(
    marks: &Path,
    disagreements: &[Disagreement],
    criteria: &[Criterion],
    filings: &[Filing],
) -> Result<(), Error> {
    let mut sheet = Sheet::empty(&path(marks));
    sheet.columns = ["filed", "note", "criterion", "mark", "judge", "text", "reply", "case", "rater", "item"]
        .map(str::to_owned)
        .into();
    for Disagreement { item, case, text, criterion, rater, mark, judge, reply, .. } in disagreements {
        let Criterion { name, scale, .. } = &criteria[*criterion];
        let filing = filings.iter().find(|filing| filing.is_about(item, name, rater));
        let filed = FAULTS
            .iter()
            .find(|(_, fault)| filing.and_then(|filing| filing.filed) == Some(*fault))
            .map_or("", |(name, _)| name);
        let cells = [
            filed.to_owned(),
            filing.map(|filing| guarded(&filing.note)).unwrap_or_default(),
            name.clone(),
            scale.name(mark),
            judge.as_ref().map_or_else(ToString::to_string, |graded| scale.name(&graded.grade)),
            guarded(text),
            guarded(reply),
            guarded(case),
            guarded(rater),
            item.clone(),
        ];
        sheet.push(sheet.columns.iter().cloned().zip(cells).collect());
    }
    sheet.write()
}
