//! A table's rows, gathered by what they rate.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use gradus_core::suggestion;

use crate::cli::ratings::column::Column;
use crate::cli::ratings::grades::{Grades, position};
use crate::error::Error;
use crate::report::text::{brief, counted};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Duplicates {
    /// The one nearest the top
    First,
    /// The one nearest the bottom
    Last,
}

pub(super) struct Items {
    /// In byte order, so that the order of the rows changes nothing.
    raters: Vec<String>,
    pub items: Vec<Item>,
    pub notes: Vec<String>,
}

pub(super) struct Item {
    pub cluster: String,
    /// By the rater's position.
    pub ratings: BTreeMap<usize, Rating>,
}

pub(super) struct Rating {
    row: usize,
    pub value: f64,
}

impl Items {
    pub fn gather(
        rater: &Column,
        keys: &[Column],
        cluster: Option<&Column>,
        grades: &Grades,
        duplicates: Option<Duplicates>,
    ) -> Result<Self, Error> {
        let raters: BTreeSet<&str> = rater.filled().map(|(_, name)| name).collect();
        let raters: Vec<String> = raters.into_iter().map(str::to_owned).collect();
        let (mut items, mut dropped) = (BTreeMap::<Vec<&str>, Item>::new(), 0);
        for (row, value) in grades.values.iter().enumerate() {
            let Some(value) = *value else { continue };
            let key: Vec<&str> = keys.iter().map(|column| column.required(row)).collect::<Result<_, _>>()?;
            let (name, label) = (rater.required(row)?, brief(&key.join(", ")));
            let unit =
                cluster.map_or_else(|| Ok(format!("{key:?}")), |it| it.required(row).map(str::to_owned))?;
            let item =
                items.entry(key).or_insert_with(|| Item { cluster: unit.clone(), ratings: BTreeMap::new() });
            if let Some(cluster) = cluster.filter(|_| item.cluster != unit) {
                let cause = format!(
                    "`{label}` is in `{}` here and in `{}` above",
                    brief(&unit),
                    brief(&item.cluster)
                );
                return Err(cluster
                    .error(row, format!("{cause}; if they are two items, add `--item {}`", cluster.name)));
            }
            let place = raters.partition_point(|other| other.as_str() < name);
            let earlier = item.ratings.get(&place);
            dropped += usize::from(earlier.is_some());
            match (earlier, duplicates) {
                (Some(earlier), None) => {
                    let (name, line) = (brief(name), rater.lines[earlier.row]);
                    let fix = "add another `--item` or a `--where` if these rate different things, or choose \
                               with `--duplicates first` or `--duplicates last`";
                    return Err(
                        rater.error(row, format!("`{name}` already rated `{label}` at line {line}; {fix}"))
                    );
                }
                (Some(_), Some(Duplicates::First)) => {}
                _ => _ = item.ratings.insert(place, Rating { row, value }),
            }
        }
        let note =
            (dropped > 0).then(|| format!("Left out by `--duplicates`: {}.", counted(dropped, "rating")));
        Ok(Self { raters, items: items.into_values().collect(), notes: note.into_iter().collect() })
    }

    /// The position of the rater with this name.
    pub fn rater(&self, name: &str, column: &Column) -> Result<usize, Error> {
        position(name, &self.raters).ok_or_else(|| {
            let repair = suggestion(name, &self.raters);
            column.source.error(format!("column `{}` has no rater `{name}`; {repair}", column.name))
        })
    }

    /// Who rated these items, with the judge first.
    pub fn raters_of(&self, items: &[&Item], judge: Option<usize>) -> Vec<String> {
        let others: BTreeSet<usize> = items.iter().flat_map(|item| item.ratings.keys().copied()).collect();
        let others = others.into_iter().filter(|rater| Some(*rater) != judge);
        judge.into_iter().chain(others).map(|rater| self.raters[rater].clone()).collect()
    }
}
