//! Comparing dates in declared formats.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};
use gradus_core::listed;

use super::Checked;
use super::shown::quoted;

/// Compares dates that are written in any of these [`strftime` formats](chrono::format::strftime), such as
/// `%Y-%m-%d` or `%d %B %Y`. Each must give a day, a month and a year, and no time.
pub fn date(formats: impl IntoIterator<Item = impl AsRef<str>>) -> Date {
    Date { formats: formats.into_iter().map(|format| format.as_ref().to_owned()).collect() }
}

/// How dates are read. See [`date`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Date {
    formats: Vec<String>,
}

impl Date {
    /// Passes if both are the same day. White space around them is ignored.
    ///
    /// A text that fits no format, or that two formats read as different days, fails as the answer and is broken as
    /// the reference.
    pub fn compare(&self, answer: impl AsRef<str>, reference: impl AsRef<str>) -> Checked {
        match self.validate() {
            Ok(()) => self.compare_valid(answer.as_ref(), reference.as_ref()),
            Err(fault) => Checked::broken(fault),
        }
    }

    pub(super) fn compare_valid(&self, answer: &str, reference: &str) -> Checked {
        match (self.read(answer), self.read(reference)) {
            (_, Err(fault)) => Checked::broken(format!("the reference {fault}")),
            (Err(fault), Ok(reference)) => Checked::fail(format!("expected {reference}, but {fault}")),
            (Ok(answer), Ok(reference)) if answer == reference => {
                Checked::pass(format!("the date is {answer}"))
            }
            (Ok(answer), Ok(reference)) => Checked::fail(format!("got {answer}, expected {reference}")),
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        const SAMPLE: NaiveDate = NaiveDate::from_ymd_opt(2024, 11, 23).expect("a real day");
        let gives_a_day =
            |format| written(SAMPLE, format).and_then(|text| read_as(&text, format)) == Some(SAMPLE);
        match self.formats.iter().map(String::as_str).find(|format| !gives_a_day(*format)) {
            Some(format) => Err(format!(
                "the format `{format}` must give a day, a month and a year and no time, as `%Y-%m-%d` does"
            )),
            None if self.formats.is_empty() => {
                Err("no date format is declared; give one such as `%Y-%m-%d`".into())
            }
            None => Ok(()),
        }
    }

    pub(super) fn read(&self, text: &str) -> Result<NaiveDate, String> {
        let mut readings = self.formats.iter().filter_map(|format| read_as(text.trim(), format));
        let Some(first) = readings.next() else {
            return Err(format!("{} is not a date written as {}", quoted(text), listed(&self.formats, "or")));
        };
        match readings.find(|other| *other != first) {
            Some(other) => Err(format!("{} could be {first} or {other}", quoted(text))),
            None => Ok(first),
        }
    }
}

/// Stricter than chrono, which takes `24` for the year 24, and decides by itself where `2024111` divides.
fn read_as(text: &str, format: &str) -> Option<NaiveDate> {
    let date = NaiveDate::parse_from_str(text, format).ok()?;
    let divides_alike = numbers(text).eq(numbers(&written(date, format)?));
    (divides_alike && (1000..=9999).contains(&date.year())).then_some(date)
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|character: char| !character.is_ascii_digit()).filter(|run| !run.is_empty());
    runs.map(|run| run.trim_start_matches('0'))
}

fn written(date: NaiveDate, format: &str) -> Option<String> {
    let mut text = String::new();
    write!(text, "{}", date.format(format)).ok().map(|()| text)
}
