//! The part of a table that a formula uses, as numbers.

use gradus_core::rubric::NOT_APPLICABLE;

use super::formula::Formula;
use super::partition::Partition;
use super::ratings::{Column, Ratings};
use super::{Diagnosis, Family};
use crate::Error;
use crate::sorting::Sorting;

const MOST_ORDINAL_GRADES: usize = 101;
/// Squares of grades, and sums of those, must stay finite.
const LARGEST_GRADE: f64 = 1e100;

#[derive(Clone)]
pub(super) struct Frame {
    /// Each rating's grade, from the lowest that occurs.
    pub grades: Partition,
    /// The value and the label of each of those grades.
    pub values: Vec<f64>,
    pub labels: Vec<String>,
    pub factors: Vec<Factor>,
    pub terms: Vec<Vec<usize>>,
    /// The combinations of the factors' levels that occur.
    pub cells: Partition,
    /// The level of each factor in each cell. The cells are in ascending order of these.
    pub cell_levels: Vec<Vec<usize>>,
    /// The random terms that can be estimated.
    pub groups: Vec<Group>,
    /// Ratings that the model cannot tell apart but by their grade.
    pub sites: Partition,
    /// The independent units of evidence.
    pub units: Partition,
    pub missing: usize,
    pub diagnoses: Vec<Diagnosis>,
}

#[derive(Clone)]
pub(super) struct Factor {
    pub name: String,
    pub levels: Vec<String>,
    pub members: Partition,
}

#[derive(Clone)]
pub(super) struct Group {
    pub name: String,
    pub members: Partition,
}

impl Frame {
    pub fn new(table: &Ratings, formula: &Formula, family: Family) -> Result<Self, Error> {
        let grade = table.get(&formula.grade)?;
        let values = grade_values(table, grade, family)?;
        let value = |row: usize| values[grade.codes[row]? as usize];
        let mut diagnoses = Vec::new();
        let mut rows: Vec<usize> = (0..table.len()).collect();
        let mut keep = |column: &str, present: &dyn Fn(usize) -> bool| {
            let before = rows.len();
            rows.retain(|&row| present(row));
            if rows.len() < before {
                diagnoses.push(Diagnosis::Missing { column: column.to_owned(), rows: before - rows.len() });
            }
        };
        keep(&grade.name, &|row| value(row).is_some());
        for name in formula.factors.iter().chain(formula.groups.iter().flatten()) {
            let column = table.get(name)?;
            keep(name, &|row| column.codes[row].is_some());
        }
        if rows.is_empty() {
            return Err(
                table.refuse("no row has a grade and every other column of the formula; fill them in")
            );
        }

        let mut distinct: Vec<f64> = values.iter().flatten().copied().collect();
        distinct.sort_unstable_by(f64::total_cmp);
        let rank = |value: &Option<f64>| distinct.partition_point(|other| Some(*other) < *value) as u64;
        let grades = classes(grade, &rows, &values.iter().map(rank).collect::<Vec<_>>());
        if family == Family::Ordinal && grades.count > MOST_ORDINAL_GRADES {
            let (name, count) = (&grade.name, grades.count);
            return Err(table.refuse(&format!("`{name}` has {count} different grades; fit it as numeric")));
        }
        if family == Family::Ordinal && grade.declared && grades.count > 1 {
            diagnoses.extend(unused_levels(grade, &rows, |code| values[code].is_some()));
        }

        let mut factors = Vec::new();
        for name in &formula.factors {
            let factor = Factor::new(table.get(name)?, &rows, &mut diagnoses);
            factors.push(Factor { name: name.clone(), ..factor });
        }
        let cells = Partition::cross_all(rows.len(), factors.iter().map(|factor| &factor.members));
        let levels_of = |rating: usize| factors.iter().map(|it| it.members.codes[rating] as usize).collect();
        let mut groups = Vec::new();
        for names in &formula.groups {
            let mut members = Partition::whole(rows.len());
            for name in names {
                let column = table.get(name)?;
                members =
                    members.cross(&classes(column, &rows, &Vec::from_iter(0..column.labels.len() as u64)));
            }
            groups.push(Group { name: names.join(":"), members });
        }
        let mut frame = Self {
            values: grades.examples().into_iter().filter_map(|rating| value(rows[rating])).collect(),
            labels: labels(grade, &rows, &grades),
            grades,
            terms: formula.terms.clone(),
            cell_levels: cells.examples().into_iter().map(levels_of).collect(),
            factors,
            sites: cells.clone(),
            cells,
            units: units(&groups).unwrap_or_else(|| Partition::discrete(rows.len())),
            groups: Vec::new(),
            missing: table.len() - rows.len(),
            diagnoses,
        };
        groups.into_iter().for_each(|group| frame.add(group));
        Ok(frame)
    }

    pub fn ratings(&self) -> usize {
        self.grades.codes.len()
    }

    /// The same ratings, graded only by whether they are at the grade in position `cut` or above it.
    pub fn split_at(&self, cut: usize) -> Self {
        let codes = self.grades.codes.iter().map(|&grade| u32::from(grade as usize >= cut)).collect();
        let labels = vec!["false".to_owned(), "true".to_owned()];
        Self { grades: Partition { codes, count: 2 }, values: vec![0.0, 1.0], labels, ..self.clone() }
    }

    fn add(&mut self, group: Group) {
        let members = &group.members;
        let is_fixed = |term: &Vec<usize>| {
            let factors = term.iter().map(|&factor| &self.factors[factor].members);
            Partition::cross_all(self.ratings(), factors).is_within(members)
        };
        if members.count == 1
            || members.count == self.ratings()
            || self.groups.iter().any(|other| other.members.is_same_as(members))
            || (self.cells.is_within(members) && self.terms.iter().any(is_fixed))
        {
            self.diagnoses.push(Diagnosis::RedundantGroup { group: group.name });
        } else {
            self.sites = self.sites.cross(members);
            self.groups.push(group);
        }
    }

    pub fn term_name(&self, term: usize) -> String {
        self.terms[term]
            .iter()
            .map(|&factor| self.factors[factor].name.as_str())
            .collect::<Vec<_>>()
            .join(":")
    }

    /// Each factor's name, with the label of its level.
    pub fn labelled(&self, levels: &[usize]) -> Vec<(String, String)> {
        let pairs = self.factors.iter().zip(levels);
        pairs.map(|(factor, &level)| (factor.name.clone(), factor.levels[level].clone())).collect()
    }
}

impl Factor {
    fn new(column: &Column, rows: &[usize], diagnoses: &mut Vec<Diagnosis>) -> Self {
        let mut order: Vec<usize> = (0..column.labels.len()).collect();
        if !column.declared {
            order.order_by_key(|&code| &column.labels[code]);
        }
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, code)| ranks[code] = rank);
        let members = classes(column, rows, &ranks);
        let present = used(column, 0..column.codes.len());
        diagnoses.extend(unused_levels(column, rows, |code| column.declared || present[code]));
        if members.count == 1 {
            diagnoses.push(Diagnosis::SingleLevel { factor: column.name.clone() });
        }
        Self { name: column.name.clone(), levels: labels(column, rows, &members), members }
    }
}

/// Of the groupings that are nested in no other, the one with the most levels.
fn units(groups: &[Group]) -> Option<Partition> {
    let holds = |outer: &Group, inner: &Group| {
        // Everything lies within a single level, so there only the formula says what is nested.
        let could = outer.members.count > 1 || inner.name.split(':').any(|column| column == outer.name);
        could && outer.members.count < inner.members.count && inner.members.is_within(&outer.members)
    };
    let outermost = groups.iter().filter(|inner| !groups.iter().any(|outer| holds(outer, inner)));
    outermost.map(|group| &group.members).max_by_key(|members| members.count).cloned()
}

fn classes(column: &Column, rows: &[usize], ranks: &[u64]) -> Partition {
    let keys = rows.iter().filter_map(|&row| column.codes[row]).map(|code| ranks[code as usize]);
    Partition::by_key(&keys.collect::<Vec<_>>())
}

fn labels(column: &Column, rows: &[usize], classes: &Partition) -> Vec<String> {
    let codes = classes.examples().into_iter().filter_map(|rating| column.codes[rows[rating]]);
    codes.map(|code| column.labels[code as usize].clone()).collect()
}

fn used(column: &Column, rows: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut used = vec![false; column.labels.len()];
    rows.into_iter().filter_map(|row| column.codes[row]).for_each(|code| used[code as usize] = true);
    used
}

fn unused_levels(column: &Column, rows: &[usize], expected: impl Fn(usize) -> bool) -> Vec<Diagnosis> {
    let used = used(column, rows.iter().copied());
    let unused = (0..used.len()).filter(|&code| !used[code] && expected(code));
    unused
        .map(|code| Diagnosis::UnusedLevel {
            column: column.name.clone(),
            level: column.labels[code].clone(),
        })
        .collect()
}

/// The value of each label of the grade's column. "Not applicable" has none.
fn grade_values(table: &Ratings, column: &Column, family: Family) -> Result<Vec<Option<f64>>, Error> {
    let read = |code: usize, text: &str| {
        // Adding zero makes one grade of -0 and 0.
        let number =
            text.parse::<f64>().ok().filter(|number| number.abs() < LARGEST_GRADE).map(|it| it + 0.0);
        match family {
            Family::Ordinal if column.declared => Ok(code as f64),
            Family::Ordinal => {
                number.ok_or("write a number, or give the grades' order with `Ratings::order`")
            }
            Family::Numeric => number.ok_or("write a finite number"),
            Family::Binary => match (text.to_ascii_lowercase().as_str(), number) {
                ("true" | "yes", _) | (_, Some(1.0)) => Ok(1.0),
                ("false" | "no", _) | (_, Some(0.0)) => Ok(0.0),
                _ if column.declared && column.labels.len() == 2 => Ok(code as f64),
                _ => Err("write true, false, 1 or 0, or fit it on another scale"),
            },
        }
    };
    let values: Vec<Result<Option<f64>, &str>> = (column.labels.iter().map(|label| label.trim()).enumerate())
        .map(|(code, text)| (text != NOT_APPLICABLE).then(|| read(code, text)).transpose())
        .collect();
    for (row, code) in column.codes.iter().enumerate() {
        if let Some(code) = code.map(|code| code as usize)
            && let Err(repair) = values[code]
        {
            let text: String = column.labels[code].chars().take(60).flat_map(char::escape_debug).collect();
            return Err(table.refuse_cell(row, &column.name, &format!("`{text}` is not a grade; {repair}")));
        }
    }
    Ok(values.into_iter().map(|value| value.ok().flatten()).collect())
}
