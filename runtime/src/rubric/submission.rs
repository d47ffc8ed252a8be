//! A rubric with its inputs filled in.

use std::borrow::Cow;

use gradus_core::rubric::Call;
use gradus_core::suggestion;
use serde::{Deserialize, Serialize};

use super::render::{Prompt, render};
use super::{Cause, Checklist, Criterion, Input, Item, Rubric, Share, Unscored, Verdict, read_call};
use crate::error::{Error, ErrorKind};
use crate::media::Media;

/// The value of one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A text.
    Text(String),
    /// A list of texts.
    List(Vec<String>),
    /// Nothing, for an optional input.
    Absent,
    /// Items with points.
    Checklist(Checklist),
    /// An image, a PDF or audio.
    Media(Media),
    /// A list of those.
    MediaList(Vec<Media>),
}

impl Value {
    /// The texts that it holds. [Media](Self::media) has none.
    pub fn texts(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(texts) => texts,
            Self::Absent | Self::Media(_) | Self::MediaList(_) => &[],
            Self::Checklist(checklist) => &checklist.texts,
        }
    }

    /// Its texts, or for each file a label with the hash of its bytes.
    pub(crate) fn texts_or_labels(&self) -> Cow<'_, [String]> {
        match self.media() {
            [] => self.texts().into(),
            media => media.iter().map(Media::label).collect(),
        }
    }

    /// Those texts, each with whatever else decides a grade. They are for people and for hashes, and never for a judge.
    pub(crate) fn texts_with_stakes(&self) -> Cow<'_, [String]> {
        let Self::Checklist(checklist) = self else { return self.texts_or_labels() };
        checklist.items().iter().map(|item| format!("{} {}", item.stakes(), item.text())).collect()
    }

    /// Whether it is a text of white space, or a list of nothing.
    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Self::Text(text) => text.trim().is_empty(),
            Self::Absent => false,
            _ => self.texts().is_empty() && self.media().is_empty(),
        }
    }

    pub(crate) fn has_critical_item(&self) -> bool {
        matches!(self, Self::Checklist(checklist) if checklist.items().iter().any(Item::is_critical))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl<T: ToString> From<&[T]> for Value {
    fn from(texts: &[T]) -> Self {
        Self::List(texts.iter().map(ToString::to_string).collect())
    }
}

impl<T: ToString> From<Vec<T>> for Value {
    fn from(texts: Vec<T>) -> Self {
        texts.as_slice().into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

/// A rubric with its inputs filled in, ready for a judge.
#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    pub(crate) rubric: Rubric,
    /// One for each input, in declared order.
    pub(crate) values: Vec<Value>,
}

impl Rubric {
    /// Fills in the inputs by name. An optional one may be left out.
    pub fn submit<'a, V: Into<Value>>(
        &self,
        named: impl IntoIterator<Item = (&'a str, V)>,
    ) -> Result<Submission, Error> {
        let refuse = |cause: String| {
            Err(Error::new(ErrorKind::Definition, format!("rubric `{}`: {cause}", self.name())))
        };
        let inputs = self.inputs();
        let mut values: Vec<Option<Value>> = vec![None; inputs.len()];
        for (name, value) in named {
            let Some(index) = inputs.iter().position(|input| input.name == name) else {
                return refuse(format!(
                    "unknown input `{name}`; {}",
                    suggestion(name, inputs.iter().map(|input| &input.name))
                ));
            };
            if values[index].replace(value.into()).is_some() {
                return refuse(format!("the input `{name}` is given twice; remove one"));
            }
        }
        let values: Vec<Value> = values.into_iter().map(|value| value.unwrap_or(Value::Absent)).collect();
        for (input, value) in inputs.iter().zip(&values) {
            let name = &input.name;
            if let Some(misfit) = value.media_misfit(input) {
                return refuse(misfit);
            }
            match value {
                Value::Absent if !input.optional => {
                    return refuse(format!(
                        "the input `{name}` has no value; give it one, or declare it optional"
                    ));
                }
                Value::Text(_) | Value::List(_) if input.checklist && !value.texts().is_empty() => {
                    return refuse(format!("`{name}` is a checklist; give it a list of `Item`"));
                }
                Value::Checklist(_) if !input.checklist => {
                    return refuse(format!(
                        "`{name}` has no points; declare it a checklist to give it items"
                    ));
                }
                Value::Text(_) if input.list => {
                    return refuse(format!("`{name}` is a list; give it a list of texts"));
                }
                Value::List(_) if !input.list => {
                    return refuse(format!("`{name}` is one text; declare it a list to give several"));
                }
                _ => {}
            }
        }
        Ok(Submission { rubric: self.clone(), values })
    }
}

impl Submission {
    /// The rubric.
    pub fn rubric(&self) -> &Rubric {
        &self.rubric
    }

    /// The value of the input with this name.
    pub fn value(&self, input: &str) -> Option<&Value> {
        self.rubric
            .inputs()
            .iter()
            .zip(&self.values)
            .find(|(known, _)| known.name == input)
            .map(|(_, value)| value)
    }

    /// The texts under judgment.
    pub fn graded(&self) -> impl Iterator<Item = &str> {
        let inputs = self.rubric.inputs().iter().zip(&self.values);
        inputs.filter(|(input, _)| input.graded).flat_map(|(_, value)| value.texts()).map(String::as_str)
    }

    /// What the judge is sent: one prompt, or one for each criterion.
    /// For a pair, those for the declared order come before those for the swapped one.
    /// A share of statements has two, and in the second a stand-in takes the place of the statements.
    pub fn prompts(&self) -> Vec<Prompt> {
        if let Some(orders) = self.orders() {
            return orders.iter().flat_map(Self::prompts).collect();
        }
        let prompts = |calls: &[Call]| match (calls, &self.rubric.criteria_of(&calls[0])[0].share) {
            ([extraction, verdicts], Some(share)) => {
                let stand_in = vec!["(the first statement that was extracted)".to_owned()];
                vec![render(self, extraction), render(&self.with_items(share, stand_in), verdicts)]
            }
            _ => vec![render(self, &calls[0])],
        };
        self.rubric.steps().flat_map(prompts).collect()
    }

    /// The checklist whose points are the grade of `criterion`.
    pub(crate) fn checklist(&self, criterion: &Criterion) -> Option<&Checklist> {
        match self.value(criterion.checklist()?)? {
            Value::Checklist(checklist) => Some(checklist),
            _ => None,
        }
    }

    /// A copy with `items` in place of the input that they came from. Media stays, since its items only label it.
    pub(crate) fn with_items(&self, share: &Share, items: Vec<String>) -> Self {
        let mut copy = self.clone();
        let is_source = |input: &Input| input.name == share.input && !input.media;
        if let Some(index) = self.rubric.inputs().iter().position(is_source) {
            copy.values[index] = Value::List(items);
        }
        copy
    }

    /// Reads a reply that was obtained elsewhere. It must grade every criterion.
    pub fn read(&self, reply: &str) -> Result<Verdict, Unscored> {
        if self.rubric.blind().is_some() {
            let detail = "a pair is judged in both orders, and this is one reply; give both to `read_both`";
            return Err(Unscored::new(Cause::Incomplete, detail, reply));
        }
        let mut criteria = self.rubric.criteria().iter();
        if let Some((name, kind)) = criteria.find_map(|it| Some((&it.name, it.share.as_ref()?.kind()))) {
            let detail = format!(
                "\"{name}\" is {kind}, which is counted from a judge's verdicts and never read; use `Judge::grade`"
            );
            return Err(Unscored::new(Cause::Incomplete, detail, reply));
        }
        let grades = read_call(self, self.rubric.criteria(), reply)?;
        Ok(Verdict::new(self.rubric.clone(), grades, reply.to_owned(), 0))
    }
}

/// Something that a judge can grade: a struct made by `rubric!`, or a [`Submission`]. Only gradus implements it.
#[diagnostic::on_unimplemented(
    message = "a judge cannot grade a `{Self}`",
    note = "pass a struct made by `gradus::rubric!`, or the result of `Rubric::submit`"
)]
pub trait Gradable {
    /// What grading it gives.
    type Verdict;

    /// The rubric and the inputs, owned.
    fn submission(&self) -> Submission;

    /// The typed form of a verdict on this rubric. `None` for a verdict on another.
    #[doc(hidden)]
    fn typed(verdict: &Verdict) -> Option<Self::Verdict>;
}

impl Gradable for Submission {
    type Verdict = Verdict;

    fn submission(&self) -> Submission {
        self.clone()
    }

    fn typed(verdict: &Verdict) -> Option<Verdict> {
        Some(verdict.clone())
    }
}
