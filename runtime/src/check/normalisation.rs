//! How one field of a structure is read and compared.

use super::tree::Tree;
use super::{Checked, Date, Number, Text, number, text};

/// What [`Fields::field`](super::Fields::field) takes: a [`Text`], a [`Date`] or a [`Number`].
#[derive(Clone, Debug)]
pub struct Normalisation(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Exact,
    Text(Text),
    Date(Date),
    Number(Number),
}

impl From<Text> for Normalisation {
    fn from(text: Text) -> Self {
        Self(Kind::Text(text))
    }
}

impl From<Date> for Normalisation {
    fn from(date: Date) -> Self {
        Self(Kind::Date(date))
    }
}

impl From<Number> for Normalisation {
    fn from(number: Number) -> Self {
        Self(Kind::Number(number))
    }
}

pub(super) static EXACT: Normalisation = Normalisation(Kind::Exact);

impl Normalisation {
    pub(super) fn validate(&self) -> Result<(), String> {
        match &self.0 {
            Kind::Exact | Kind::Text(_) => Ok(()),
            Kind::Date(date) => date.validate(),
            Kind::Number(number) => number.validate(),
        }
    }

    pub(super) fn compare(&self, answer: &Tree, reference: &Tree) -> Checked {
        match (&self.0, answer, reference) {
            (_, Tree::Null, Tree::Null) => true.into(),
            (Kind::Exact, Tree::Bool(answer), Tree::Bool(reference)) if answer == reference => true.into(),
            (Kind::Exact, Tree::Number(_), Tree::Number(_)) => number().compare_valid(answer, reference),
            (Kind::Exact, Tree::Text(answer), Tree::Text(reference)) => text().compare_any(answer, reference),
            (Kind::Text(text), Tree::Text(answer), Tree::Text(reference)) => {
                text.compare_any(answer, reference)
            }
            (Kind::Date(date), Tree::Text(answer), Tree::Text(reference)) => {
                date.compare_valid(answer, reference)
            }
            (Kind::Exact, ..) | (_, _, Tree::Null) | (Kind::Text(_) | Kind::Date(_), _, Tree::Text(_)) => {
                Checked::fail(format!("got {answer}, expected {reference}"))
            }
            (Kind::Number(number), ..) => number.compare_valid(answer, reference),
            _ => Checked::broken(format!("the reference has {reference} here, and not a text")),
        }
    }

    /// The one spelling of a value that identifies an item of a list. A tolerance has no part in it.
    pub(super) fn key(&self, value: &Tree) -> Option<String> {
        match (&self.0, value) {
            (Kind::Exact, Tree::Bool(value)) => Some(value.to_string()),
            (Kind::Exact, Tree::Text(value)) => Some(format!("{value:?}")),
            (Kind::Exact, Tree::Number(_)) => number().read(value).map(|value| value.to_string()),
            (Kind::Text(text), Tree::Text(value)) => Some(format!("{:?}", text.normalise(value))),
            (Kind::Date(date), Tree::Text(value)) => date.read(value).ok().map(|day| day.to_string()),
            (Kind::Number(number), _) => number.read(value).map(|value| value.to_string()),
            _ => None,
        }
    }
}
