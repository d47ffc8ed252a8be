//! Ratings from a file.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use super::Ratings;
use crate::names::{composed, folded, same_name};
use crate::{Error, table};

/// Columns of people's names. Elsewhere, case can tell two ids apart.
const RATERS: [&str; 6] = ["rater", "annotator", "grader", "judge", "marker", "reviewer"];

impl Ratings {
    /// Reads a CSV, TSV, JSON Lines, JSON or (with their features) Excel, YAML or Parquet file, as its extension says.
    ///
    /// Spaces around a cell are dropped. In a column named `rater`, `annotator`, `grader`, `judge`, `marker` or
    /// `reviewer`, names that differ only in case or spacing are one name. A doubt about the file, such as a legacy
    /// encoding, is a warning on standard error.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut ratings = Self::of_file(path.to_owned());
        let (mut header, mut spellings) = (Header::default(), HashMap::new());
        let warnings = table::read_text(path, |line, fields| {
            header.follow(fields);
            let cells = || header.columns.iter().zip(fields.iter().map(|(_, text)| text.trim()));
            // `NA` is no one, but `Na` is.
            let key = |column: &Column, text: &str| {
                if column.has_raters && text != "NA" {
                    Some(Key::Rater(composed(text).to_lowercase().replace(char::is_whitespace, "")))
                } else if text.is_ascii() {
                    None
                } else {
                    Some(Key::Accented(composed(text).into_owned()))
                }
            };
            for (key, text) in cells().filter_map(|(column, text)| Some((key(column, text)?, text))) {
                spellings.entry(key).or_insert_with(|| text.to_owned());
            }
            let spelt = |column, text| key(column, text).map_or(text, |key| spellings[&key].as_str());
            ratings.push_row(line, cells().map(|(column, text)| (column.name.as_str(), spelt(column, text))));
        })?;
        for warning in warnings {
            // Past the capture of `cargo test`, which hides what a passing test prints.
            _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
        Ok(ratings)
    }
}

/// Cells with one key are one name, spelt as the first of them is.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Rater(String),
    Accented(String),
}

/// The columns of the current record. In JSON, each record can spell them its own way.
#[derive(Default)]
struct Header {
    columns: Vec<Column>,
    /// The first spelling of each name, by its folded form.
    spellings: HashMap<String, String>,
}

struct Column {
    written: String,
    name: String,
    has_raters: bool,
}

impl Header {
    fn follow(&mut self, fields: &[(&str, String)]) {
        let names = || fields.iter().map(|(name, _)| *name);
        if self.columns.iter().map(|column| column.written.as_str()).eq(names()) {
            return;
        }
        let column = |written: &str| {
            let first = self.spellings.entry(folded(written)).or_insert_with(|| written.to_owned());
            // Two columns of one record are never merged.
            let is_alone = first == written || names().filter(|name| same_name(name, written)).count() == 1;
            let name = if is_alone { first.clone() } else { written.to_owned() };
            let has_raters = RATERS.iter().any(|raters| same_name(raters, written));
            Column { written: written.to_owned(), name, has_raters }
        };
        self.columns = names().map(column).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Family;

    fn read(extension: &str, content: &str) -> Result<Ratings, Error> {
        Ratings::read(table::saved(extension, content).1)
    }

    fn count(ratings: &Ratings, column: &str, cell: &str) -> usize {
        ratings.clone().filter(column, |found| found == cell).unwrap().len()
    }

    #[test]
    fn a_rater_is_one_whatever_the_case_and_spacing_but_an_id_is_not() {
        let ratings = read("csv", "Rater,item\nAnn Lee,aB\n ann  lee ,Ab\nANNLEE, aB\nNa,007\nNA,7").unwrap();
        assert_eq!([count(&ratings, "rater", "Ann Lee"), count(&ratings, "rater", "Na")], [3, 1]);
        assert_eq!(["aB", "Ab", "007", "7"].map(|item| count(&ratings, "item", item)), [2, 1, 1, 1]);
    }

    #[test]
    fn a_name_is_one_however_its_accents_are_stored() {
        let ratings = read("csv", "rater,item\nZoë,é\nzoe\u{308},e\u{301}").unwrap();
        assert_eq!([count(&ratings, "rater", "Zoë"), count(&ratings, "item", "é")], [2, 2]);
    }

    #[test]
    fn a_saved_file_gives_the_same_fit_as_a_clean_one() {
        let fitted = |extension, content| {
            let ratings = read(extension, content).unwrap().order("system_name", ["old", "new"]).unwrap();
            format!("{:?}", ratings.fit("score ~ system_name", Family::Numeric).unwrap())
        };
        let clean = fitted("csv", "system_name,score\nold,1.5\nold,2\nnew,3.5\nnew,5");
        let saved =
            "\u{feff}March;\r\n\r\nSystem Name;SCORE\r\nOld;1,5\r\nold ;2\r\n;\r\nNEW;3,5\r\nnew;5\r\n";
        assert_eq!(fitted("csv", saved), clean);
        let json = r#"[{"system_name":"old","score":1.5}, {"System Name":"old","Score":2},
            {"score":3.5,"system_name":"new"}, {"system_name":"new","SCORE":"5"}]"#;
        assert_eq!(fitted("json", json), clean);
    }

    #[test]
    fn columns_that_differ_only_in_case_stay_apart() {
        let ratings = read("csv", "Score,SCORE\n1,2").unwrap();
        assert_eq!([count(&ratings, "Score", "1"), count(&ratings, "SCORE", "2")], [1, 1]);
        assert!(ratings.filter("score", |_| true).is_err());
    }
}
