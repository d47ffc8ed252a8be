//! Comparing texts and labels.

use std::borrow::Cow;
use std::collections::HashMap;

use gradus_core::listed;
use unicase::UniCase;

use super::Checked;
use super::shown::{difference, quoted};

const BLANK_REFERENCE: &str = "the reference is blank; fill it in, or check `is_empty()` on the answer";

/// Passes if the answer is the reference, character for character. A blank reference is broken.
pub fn exact(answer: impl AsRef<str>, reference: impl AsRef<str>) -> Checked {
    text().compare(answer, reference)
}

/// Compares texts, exactly unless told what to ignore.
pub fn text() -> Text {
    Text { ignore_case: false, ignore_spacing: false }
}

/// How texts are compared. See [`text`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Text {
    ignore_case: bool,
    ignore_spacing: bool,
}

impl Text {
    /// Compares both by Unicode's case folding, under which `STRASSE` is `Straße`.
    pub fn ignore_case(self) -> Self {
        Self { ignore_case: true, ..self }
    }

    /// Drops white space at both ends, and reads each run of it inside as one space. `1 2` is still not `12`.
    pub fn ignore_spacing(self) -> Self {
        Self { ignore_spacing: true, ..self }
    }

    /// Passes if the two are the same. A blank reference is broken, since it is usually a cell left unfilled.
    pub fn compare(&self, answer: impl AsRef<str>, reference: impl AsRef<str>) -> Checked {
        if reference.as_ref().trim().is_empty() {
            return Checked::broken(BLANK_REFERENCE);
        }
        self.compare_any(answer.as_ref(), reference.as_ref())
    }

    /// Passes if the reference is a part of the answer, even inside a word. A blank one is broken, since every text has it.
    pub fn contains(&self, answer: impl AsRef<str>, reference: impl AsRef<str>) -> Checked {
        let (answer, reference) = (self.normalise(answer.as_ref()), self.normalise(reference.as_ref()));
        if reference.trim().is_empty() {
            Checked::broken(BLANK_REFERENCE)
        } else if answer.contains(&*reference) {
            Checked::pass(format!("the text has {}", quoted(&reference)))
        } else {
            Checked::fail(format!("the text lacks {}", quoted(&reference)))
        }
    }

    pub(super) fn compare_any(&self, answer: &str, reference: &str) -> Checked {
        let (answer, reference) = (self.normalise(answer), self.normalise(reference));
        if answer == reference {
            Checked::pass(format!("the answer is {}", quoted(&answer)))
        } else {
            Checked::fail(difference(&answer, &reference))
        }
    }

    pub(super) fn normalise<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        if self.ignore_spacing {
            text = text.split_whitespace().collect::<Vec<_>>().join(" ").into();
        }
        if self.ignore_case {
            text = UniCase::new(&text).to_folded_case().into();
        }
        text
    }
}

/// Compares labels from a closed set. The whole answer must be the label.
pub fn label(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Label {
    let labels = labels.into_iter().map(|label| label.as_ref().to_owned()).collect();
    Label { labels, aliases: Vec::new(), text: text() }
}

/// A closed set of labels. See [`label`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Label {
    labels: Vec<String>,
    /// Each with its label.
    aliases: Vec<(String, String)>,
    text: Text,
}

impl Label {
    /// As [`Text::ignore_case`].
    pub fn ignore_case(self) -> Self {
        Self { text: self.text.ignore_case(), ..self }
    }

    /// As [`Text::ignore_spacing`].
    pub fn ignore_spacing(self) -> Self {
        Self { text: self.text.ignore_spacing(), ..self }
    }

    /// Takes each of these words for `label`, in the answer and in the reference.
    pub fn alias(mut self, label: &str, aliases: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.aliases.extend(aliases.into_iter().map(|alias| (alias.as_ref().to_owned(), label.to_owned())));
        self
    }

    /// Passes if both are the same label. An answer outside the set fails, and a reference outside it is broken.
    pub fn compare(&self, answer: impl AsRef<str>, reference: impl AsRef<str>) -> Checked {
        let (answer, reference) = (answer.as_ref(), reference.as_ref());
        let meanings = match self.meanings() {
            Ok(meanings) => meanings,
            Err(fault) => return Checked::broken(fault),
        };
        match [answer, reference].map(|text| meanings.get(&self.text.normalise(text))) {
            [_, None] => Checked::broken(format!("the reference {}", self.outside(reference))),
            [None, _] => {
                Checked::malfunction(format!("expected {}, but {}", quoted(reference), self.outside(answer)))
            }
            [Some(answer), Some(reference)] => self.text.compare_any(answer, reference),
        }
    }

    /// The label that each word stands for.
    fn meanings(&self) -> Result<HashMap<Cow<'_, str>, &str>, String> {
        let mut meanings = HashMap::new();
        for label in &self.labels {
            if meanings.insert(self.text.normalise(label), label.as_str()).is_some() {
                return Err(format!("the label {} cannot be told from an earlier one", quoted(label)));
            }
        }
        for (alias, label) in &self.aliases {
            if !self.labels.contains(label) {
                return Err(format!("{} is an alias, but {}", quoted(alias), self.outside(label)));
            }
            if let Some(other) =
                meanings.insert(self.text.normalise(alias), label).filter(|other| other != label)
            {
                let (alias, label, other) = (quoted(alias), quoted(label), quoted(other));
                return Err(format!("{alias} stands for both {other} and {label}; keep one"));
            }
        }
        Ok(meanings)
    }

    fn outside(&self, text: &str) -> String {
        format!("{} is not a label; use {}", quoted(text), listed(&self.labels, "or"))
    }
}
