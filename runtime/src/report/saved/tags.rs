//! The results by tag.

use serde::{Deserialize, Serialize};

use super::audit::Measurement;
use crate::gate::{TagCell, TagTable};
use crate::report::text::counted;
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct TagsSummary {
    /// It completes "A trial passes here if". `None` if the trial must pass every criterion.
    pub rule: Option<String>,
    /// The criterion's name, if the rule is to pass just that.
    pub criterion: Option<String>,
    /// By tag, the worst first, and then by configuration.
    pub rows: Vec<TagRow>,
    pub tags_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct TagRow {
    pub tag: String,
    pub configuration: String,
    pub cases: usize,
    /// These three count trials.
    pub passed: usize,
    pub failed: usize,
    pub unknown: usize,
    pub share: Measurement,
    pub change: Option<Measurement>,
    /// What the change is from.
    pub against: Option<String>,
    pub below_the_rest: bool,
    pub fell: bool,
}

impl TagsSummary {
    pub fn of(table: &TagTable, run: &Run) -> Self {
        let mut rows = Vec::new();
        for (tag, cells) in &table.tags {
            for ((cell, configuration), against) in
                cells.iter().zip(&run.configurations).zip(&table.references)
            {
                let TagCell { cases, counts: [passed, failed, unknown], is_below_the_rest, fell, .. } = *cell;
                rows.push(TagRow {
                    tag: tag.clone(),
                    configuration: configuration.to_string(),
                    cases,
                    passed,
                    failed,
                    unknown,
                    share: (&cell.share).into(),
                    change: cell.change.as_ref().map(Measurement::from),
                    against: against.clone(),
                    below_the_rest: is_below_the_rest,
                    fell,
                });
            }
        }
        let criterion = table.criterion.map(|position| run.criteria[position].name.clone());
        Self { rule: table.rule.clone(), criterion, rows, tags_left_out: table.left_out }
    }

    /// What the table has, and what a flag means.
    pub fn legend(&self) -> String {
        let mut legend = match &self.rule {
            Some(rule) => format!("A trial passes here if {rule}."),
            None => "The share is that of the trials that passed every criterion.".to_owned(),
        };
        let mut against: Vec<&str> = self.rows.iter().filter_map(|row| row.against.as_deref()).collect();
        against.sort_unstable();
        against.dedup();
        legend += &match against.as_slice() {
            [] => String::new(),
            [only] => format!(" The change is from {only}."),
            _ => " A change is from the counterpart that the claims compare with.".to_owned(),
        };
        legend += " The flags allow for the number of tags, and the intervals do not.";
        if self.tags_left_out > 0 {
            legend += &format!(" It leaves out {} with fewer cases.", counted(self.tags_left_out, "tag"));
        }
        legend
    }

    /// A heading and the first rows, without the columns that would be empty. `name` writes what users named.
    pub fn table(&self, most: usize, name: fn(&str) -> String) -> Vec<Vec<String>> {
        let heading =
            ["tag", "configuration", "cases", "passed", "failed", "unknown", "share", "change", "flag"];
        let rows: Vec<[String; 9]> = self.rows.iter().take(most).map(|row| row.cells(name)).collect();
        let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
        let columns: Vec<usize> = (0..heading.len()).filter(is_used).collect();
        let kept = |row: &[String; 9]| columns.iter().map(|column| row[*column].clone()).collect();
        [heading.map(str::to_owned)].iter().chain(&rows).map(kept).collect()
    }
}

impl TagRow {
    pub fn flag(&self) -> &'static str {
        match (self.fell, self.below_the_rest) {
            (true, true) => "fell, below the rest",
            (true, false) => "fell",
            (false, true) => "below the rest",
            (false, false) => "",
        }
    }

    fn cells(&self, name: fn(&str) -> String) -> [String; 9] {
        [
            name(&self.tag),
            if self.configuration.is_empty() { String::new() } else { name(&self.configuration) },
            self.cases.to_string(),
            self.passed.to_string(),
            self.failed.to_string(),
            if self.unknown == 0 { String::new() } else { self.unknown.to_string() },
            self.share.to_string(),
            self.change.map(|change| change.to_string()).unwrap_or_default(),
            self.flag().to_owned(),
        ]
    }
}
