//! How likely a judge was to write each grade.

use serde::{Deserialize, Serialize};

use super::Grade;

/// A probability for each grade that a judge might have written. They add up to 1.
///
/// ```
/// let weights = gradus::rubric::Weights::new([(2, 0.25), (3, 0.125), (2, 0.125)])?;
/// assert_eq!((weights.expected(), weights.most_probable()), (Some(2.25), &2.into()));
/// # Ok::<(), gradus::rubric::Unweighted>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(Grade, f64)>")]
pub struct Weights(Vec<(Grade, f64)>);

// `checked` lets no NaN in.
impl Eq for Weights {}

/// Why a grade has no [`Weights`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unweighted {
    /// The server sent no logprobs.
    #[error("the server sent no logprobs")]
    NoLogprobs,
    /// The tokens do not spell the reply, or no single place in it decides the grade.
    #[error("the grade's token was not found")]
    NotFound,
    /// One token does not tell the grades apart, as when 10 is written as `1` and `0`.
    #[error("a grade takes several tokens")]
    SeveralTokens,
    /// The grades have no probability, or too little to tell how it is shared among them.
    #[error("the grades have next to no probability")]
    NoMass,
    /// A probability is negative, or it or its grade is not finite.
    #[error("a probability is negative, or a number is not finite")]
    Invalid,
    /// The judge's number was off the scale, and `#[clamp]` moved it.
    #[error("the grade was clamped")]
    Clamped,
    /// The grade is a panel's. Its members' grades have their own weights.
    #[error("a panel's members are weighted apart")]
    Panel,
    /// The grade is a share, which is counted from several verdicts.
    #[error("a share is counted, not weighted")]
    Share,
}

impl Weights {
    /// Adds up the probabilities of equal grades, and scales them all to a sum of 1.
    pub fn new<G: Into<Grade>>(
        probabilities: impl IntoIterator<Item = (G, f64)>,
    ) -> Result<Self, Unweighted> {
        let given: Vec<_> = probabilities.into_iter().map(|(grade, weight)| (grade.into(), weight)).collect();
        let total = checked(&given)?;
        let mut weights: Vec<(Grade, f64)> = Vec::new();
        for (grade, weight) in given {
            match weights.iter_mut().find(|(known, _)| *known == grade) {
                Some((_, sum)) => *sum += weight,
                None => weights.push((grade, weight)),
            }
        }
        Ok(Self(weights.into_iter().map(|(grade, weight)| (grade, weight / total)).collect()))
    }

    /// The mean grade, given that the criterion applies. True counts as 1 and false as 0; labels have no mean.
    pub fn expected(&self) -> Option<f64> {
        let (mut sum, mut total) = (0.0, 0.0);
        for (grade, weight) in self.iter().filter(|(grade, _)| **grade != Grade::NotApplicable) {
            let value = match grade {
                Grade::Binary(value) => u8::from(*value).into(),
                Grade::Number(value) => *value,
                _ => return None,
            };
            (sum, total) = (sum + value * weight, total + weight);
        }
        (total > 0.0).then(|| sum / total)
    }

    /// The grade with the most probability. Among equals, the one that was given first.
    pub fn most_probable(&self) -> &Grade {
        let most = self.iter().reduce(|most, next| if next.1 > most.1 { next } else { most });
        most.map_or(&Grade::NotApplicable, |(grade, _)| grade)
    }

    /// Each grade with its probability.
    pub fn iter(&self) -> impl Iterator<Item = (&Grade, f64)> {
        self.0.iter().map(|(grade, weight)| (grade, *weight))
    }
}

/// Takes probabilities that already add up to 1, and keeps them exactly.
impl TryFrom<Vec<(Grade, f64)>> for Weights {
    type Error = Unweighted;

    fn try_from(weights: Vec<(Grade, f64)>) -> Result<Self, Unweighted> {
        if (checked(&weights)? - 1.0).abs() < 1e-9 { Ok(Self(weights)) } else { Self::new(weights) }
    }
}

/// The total probability.
fn checked(weights: &[(Grade, f64)]) -> Result<f64, Unweighted> {
    let invalid = |(grade, weight): &(Grade, f64)| {
        *weight < 0.0 || matches!(grade, Grade::Number(value) if !value.is_finite())
    };
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    if !total.is_finite() || weights.iter().any(invalid) {
        return Err(Unweighted::Invalid);
    }
    if total > 0.0 { Ok(total) } else { Err(Unweighted::NoMass) }
}
