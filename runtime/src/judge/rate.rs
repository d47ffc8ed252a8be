//! Grading one text by one criterion in words, without declaring a rubric.

use super::{GradeError, Judge};
use crate::error::{Error, ErrorKind};
use crate::rubric::{Cause, Criterion, Grade, Input, Rubric, Scale, Unscored, Value};

/// A criterion in words, for [`Judge::rate`]. A plain string makes a true-or-false one.
#[derive(Clone, Debug)]
pub struct Ask {
    criterion: String,
    question: Option<String>,
    scale: Scale,
}

impl Ask {
    /// A true-or-false criterion.
    pub fn new(criterion: impl Into<String>) -> Self {
        Self { criterion: criterion.into(), question: None, scale: Scale::Binary }
    }

    /// Shows the judge the question that the text answers.
    #[must_use]
    pub fn question(self, question: impl Into<String>) -> Self {
        Self { question: Some(question.into()), ..self }
    }

    /// Grades on this scale.
    #[must_use]
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }
}

impl From<&str> for Ask {
    fn from(criterion: &str) -> Self {
        Self::new(criterion)
    }
}

impl From<&String> for Ask {
    fn from(criterion: &String) -> Self {
        Self::new(criterion)
    }
}

impl From<String> for Ask {
    fn from(criterion: String) -> Self {
        Self::new(criterion)
    }
}

/// What [`Judge::rate`] gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rated {
    /// The grade.
    pub grade: Grade,
    /// The judge's reason for it.
    pub explanation: String,
    /// The reply that it was read from.
    pub raw: String,
}

const CRITERION: &str = "verdict";

impl Judge {
    /// Grades one text by one criterion in words.
    pub async fn rate(&self, text: &str, ask: impl Into<Ask>) -> Result<Rated, GradeError> {
        let Ask { criterion, question, scale } = ask.into();
        if criterion.trim().is_empty() {
            let message = "`rate` was given an empty criterion; say in words what the judge should grade";
            return Err(Error::new(ErrorKind::Definition, message).into());
        }
        let rubric = Rubric::builder("rate")
            .input(Input::new("question").optional())
            .input(Input::new("text").graded())
            .criterion(Criterion::new(CRITERION, criterion, scale))
            .build()?;
        let verdict =
            self.grade(rubric.submit([("question", Value::from(question)), ("text", text.into())])?).await?;
        let graded = verdict.get(CRITERION).cloned();
        let graded = graded
            .ok_or_else(|| Unscored::new(Cause::Incomplete, "the reply has no grade", verdict.raw()))?;
        Ok(Rated { grade: graded.grade, explanation: graded.explanation, raw: verdict.raw().to_owned() })
    }
}
