//! Scales, and the grades that lie on them.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::suggestion;

/// How a judge writes that a criterion does not apply.
pub const NOT_APPLICABLE: &str = "N/A";

/// A grade on any scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Grade {
    /// A grade on a binary scale.
    Binary(bool),
    /// A grade on a numeric scale, or the value of an ordinal level.
    Number(f64),
    /// A label of a nominal scale.
    Label(String),
    /// The criterion does not apply. Only a criterion that allows it gets this grade.
    NotApplicable,
}

impl From<bool> for Grade {
    fn from(value: bool) -> Self {
        Self::Binary(value)
    }
}

impl From<i32> for Grade {
    fn from(value: i32) -> Self {
        Self::Number(value.into())
    }
}

impl From<f64> for Grade {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<&str> for Grade {
    fn from(label: &str) -> Self {
        Self::Label(label.to_owned())
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Label(label) => label.fmt(f),
            Self::NotApplicable => NOT_APPLICABLE.fmt(f),
        }
    }
}

/// A level of an ordinal scale.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// What claims and reports call it.
    pub name: String,
    /// What the judge writes for it.
    pub value: i32,
    /// When the judge should give it. May be empty.
    pub description: String,
}

/// The grades that a criterion can get. On an ordered scale, higher is better.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scale {
    /// True or false.
    Binary,
    /// Named levels, from worst to best.
    Ordinal(Vec<Level>),
    /// The integers of a range.
    Integer(RangeInclusive<i32>),
    /// Any number in a range.
    Float(RangeInclusive<f64>),
    /// Labels with no order, each with its description.
    Nominal(Vec<(String, String)>),
}

impl Scale {
    /// An ordinal scale from each level's name, value and description, worst first.
    pub fn ordinal<S: Into<String>>(levels: impl IntoIterator<Item = (S, i32, S)>) -> Self {
        let level = |(name, value, description): (S, i32, S)| Level {
            name: name.into(),
            value,
            description: description.into(),
        };
        Self::Ordinal(levels.into_iter().map(level).collect())
    }

    /// A nominal scale from each label and its description.
    pub fn nominal<S: Into<String>>(labels: impl IntoIterator<Item = (S, S)>) -> Self {
        Self::Nominal(
            labels.into_iter().map(|(label, description)| (label.into(), description.into())).collect(),
        )
    }

    /// The lowest and the highest value, with false as 0 and true as 1. A nominal scale has none.
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        match self {
            Self::Binary => Some(0.0..=1.0),
            Self::Ordinal(levels) => Some(levels.first()?.value.into()..=levels.last()?.value.into()),
            Self::Integer(range) => Some((*range.start()).into()..=(*range.end()).into()),
            Self::Float(range) => Some(range.clone()),
            Self::Nominal(_) => None,
        }
    }

    /// Where `grade` lies in [`range`](Self::range). An ordinal level may be given by name.
    pub fn value(&self, grade: &Grade) -> Option<f64> {
        match self.place(grade).ok()? {
            Grade::Binary(value) => Some(u8::from(value).into()),
            Grade::Number(value) => Some(value),
            Grade::Label(_) | Grade::NotApplicable => None,
        }
    }

    /// Every grade in order, unless there are more than `most`.
    pub fn grades(&self, most: usize) -> Option<Vec<Grade>> {
        let grades: Vec<Grade> = match self {
            Self::Binary => vec![false.into(), true.into()],
            Self::Ordinal(levels) => levels.iter().map(|level| level.value.into()).collect(),
            Self::Integer(range) => range.clone().take(most.saturating_add(1)).map(Grade::from).collect(),
            Self::Float(_) => return None,
            Self::Nominal(labels) => labels.iter().map(|(label, _)| label.as_str().into()).collect(),
        };
        (grades.len() <= most).then_some(grades)
    }

    /// What people call `grade`: an ordinal level's name, and otherwise the grade as written.
    pub fn name(&self, grade: &Grade) -> String {
        match self {
            Self::Ordinal(levels) => levels.iter().find(|level| Grade::from(level.value) == *grade),
            _ => None,
        }
        .map_or_else(|| grade.to_string(), |level| level.name.clone())
    }

    /// `grade` in this scale's own terms, or why it is off the scale.
    ///
    /// # Errors
    /// The cause and the repair, in words.
    #[doc(hidden)]
    pub fn place(&self, grade: &Grade) -> Result<Grade, String> {
        let within = |value: &f64| self.range().is_some_and(|range| range.contains(value));
        let placed = match (self, grade) {
            (Self::Binary, Grade::Binary(_)) => Some(grade.clone()),
            (Self::Ordinal(levels), _) => levels
                .iter()
                .find(|level| match grade {
                    Grade::Label(name) => level.name == *name,
                    _ => Grade::from(level.value) == *grade,
                })
                .map(|level| level.value.into()),
            (Self::Integer(_), Grade::Number(value)) if within(value) && value.fract() == 0.0 => {
                Some(grade.clone())
            }
            (Self::Float(_), Grade::Number(value)) if within(value) => Some(grade.clone()),
            (Self::Nominal(labels), Grade::Label(name)) if labels.iter().any(|(label, _)| label == name) => {
                Some(grade.clone())
            }
            _ => None,
        };
        placed.ok_or_else(|| {
            let repair = match self {
                Self::Ordinal(levels) => {
                    suggestion(&grade.to_string(), levels.iter().map(|level| &level.name))
                }
                Self::Nominal(labels) => {
                    suggestion(&grade.to_string(), labels.iter().map(|(label, _)| label))
                }
                _ => format!("use {}", self.hint()),
            };
            format!("`{grade}` is not on this scale; {repair}")
        })
    }

    /// What a judge is told that it may write, such as "exactly one of 1, 3, 5".
    pub fn hint(&self) -> String {
        let one_of = |choices: Vec<String>| format!("exactly one of {}", choices.join(", "));
        match self {
            Self::Binary => "true or false".to_owned(),
            Self::Ordinal(levels) => one_of(levels.iter().map(|level| level.value.to_string()).collect()),
            Self::Integer(range) => format!("an integer from {} to {}", range.start(), range.end()),
            Self::Float(range) => format!("a number from {} to {}", range.start(), range.end()),
            Self::Nominal(labels) => one_of(labels.iter().map(|(label, _)| format!("\"{label}\"")).collect()),
        }
    }
}
