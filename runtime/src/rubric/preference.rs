//! Which of two texts a judge prefers, once it has seen them in both orders.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Grade;

/// What a judge said of two texts in one order. It names a position, and not a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    /// The text that was shown first, as A.
    ShownFirst,
    /// The text that was shown second, as B.
    ShownSecond,
    /// Neither.
    Tie,
}

/// Which of two texts is better, by a judge that saw them in both orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Preference {
    /// The first declared input won in both orders.
    First,
    /// The second declared input won in both orders.
    Second,
    /// It was a tie in both orders.
    Tie,
    /// The judge's answer changed with the order. This is not a tie.
    Inconsistent,
}

impl Preference {
    /// Combines the pick with the texts in their declared order, and the pick with them swapped.
    ///
    /// ```
    /// use gradus::rubric::{Pick, Preference};
    ///
    /// assert_eq!(Preference::of(Pick::ShownFirst, Pick::ShownSecond), Preference::First);
    /// assert_eq!(Preference::of(Pick::ShownFirst, Pick::ShownFirst), Preference::Inconsistent);
    /// ```
    pub fn of(in_order: Pick, swapped: Pick) -> Self {
        match (in_order, swapped) {
            (Pick::ShownFirst, Pick::ShownSecond) => Self::First,
            (Pick::ShownSecond, Pick::ShownFirst) => Self::Second,
            (Pick::Tie, Pick::Tie) => Self::Tie,
            _ => Self::Inconsistent,
        }
    }

    /// The preference that an untyped grade stands for.
    pub fn from_grade(grade: &Grade) -> Option<Self> {
        let all = [Self::First, Self::Second, Self::Tie, Self::Inconsistent];
        all.into_iter().find(|preference| Grade::from(*preference) == *grade)
    }
}

impl fmt::Display for Preference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::First => "First",
            Self::Second => "Second",
            Self::Tie => "Tie",
            Self::Inconsistent => "Inconsistent",
        })
    }
}

impl From<Preference> for Grade {
    fn from(preference: Preference) -> Self {
        Self::Label(preference.to_string())
    }
}
