//! Each criterion's grades, for each configuration.

use std::fmt::{self, Write};

use super::text::{safe, table};
use crate::rubric::{Criterion, Grade, Scale};
use crate::run::{PlainScore, Run};

const MOST_NUMBERS: usize = 11;
const BANDS: usize = 5;

/// The columns that a scale's grades fall into.
enum Columns {
    Grades(Vec<Grade>),
    /// Equal bands of a range, for a scale with too many grades to list.
    Bands(f64, f64),
}

impl Columns {
    fn of(scale: &Scale) -> Self {
        let most = if matches!(scale, Scale::Integer(_)) { MOST_NUMBERS } else { usize::MAX };
        let (low, high) = scale.range().map_or((0.0, 1.0), |range| range.into_inner());
        scale.grades(most).map_or(Self::Bands(low, high), Self::Grades)
    }

    fn headings(&self, scale: &Scale) -> Vec<String> {
        match self {
            Self::Grades(grades) => grades.iter().map(|grade| scale.name(grade)).collect(),
            Self::Bands(low, high) => {
                let start = |band| low + (high - low) * band as f64 / BANDS as f64;
                (0..BANDS).map(|band| format!("{}+", (start(band) * 1e6).round() / 1e6)).collect()
            }
        }
    }

    fn position(&self, criterion: &Criterion, grade: &Grade) -> Option<usize> {
        match self {
            Self::Grades(grades) => grades.iter().position(|known| known == grade),
            Self::Bands(..) => {
                Some(((criterion.merit(grade)? * BANDS as f64 + 1e-9) as usize).min(BANDS - 1))
            }
        }
    }
}

/// The names of a criterion's grades, and for each configuration how many trials got each. Three more counts
/// follow those: not applicable, unscored, and system failures.
pub(super) fn tallies(run: &Run, index: usize) -> (Vec<String>, Vec<Vec<usize>>) {
    let criterion = &run.criteria[index];
    let columns = Columns::of(&criterion.scale);
    let headings = columns.headings(&criterion.scale);
    let on_scale = headings.len();
    let mut tallies = vec![vec![0_usize; on_scale + 3]; run.configurations.len()];
    for trial in run.outlines() {
        let column = match trial.score(index) {
            PlainScore::Graded(grade) => columns.position(criterion, grade).unwrap_or(on_scale),
            PlainScore::Unscored(_) => on_scale + 1,
            PlainScore::SystemFailed => on_scale + 2,
        };
        tallies[trial.configuration][column] += 1;
    }
    (headings, tallies)
}

/// Whether each of the grades that [`tallies`] names passes. A band has no one answer.
pub(super) fn passing(criterion: &Criterion) -> Vec<Option<bool>> {
    match Columns::of(&criterion.scale) {
        Columns::Grades(grades) => grades.iter().map(|grade| criterion.passes(grade)).collect(),
        Columns::Bands(..) => vec![None; BANDS],
    }
}

pub(super) fn write(out: &mut impl Write, run: &Run) -> fmt::Result {
    for (index, criterion) in run.criteria.iter().enumerate() {
        let (mut headings, tallies) = tallies(run, index);
        let on_scale = headings.len();
        headings.extend(["n/a", "unscored", "system error"].map(str::to_owned));
        let shown: Vec<usize> = (0..headings.len())
            .filter(|&column| column < on_scale || tallies.iter().any(|row| row[column] > 0))
            .collect();
        let row = |first: String, cell: &dyn Fn(usize) -> String| -> Vec<String> {
            std::iter::once(first).chain(shown.iter().map(|&column| cell(column))).collect()
        };
        let title = if criterion.critical {
            format!("{} (critical)", criterion.name)
        } else {
            criterion.name.clone()
        };
        let mut rows = vec![row(title, &|column| headings[column].clone())];
        for (configuration, tally) in run.configurations.iter().zip(&tallies) {
            let name = if run.factors.is_empty() {
                "all cases".to_owned()
            } else {
                safe(&configuration.to_string())
            };
            rows.push(row(format!("  {name}"), &|column| tally[column].to_string()));
        }
        writeln!(out)?;
        table(out, &rows)?;
    }
    Ok(())
}
