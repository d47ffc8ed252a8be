//! How a panel's grades become one.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::rubric::{Cause, Checklist, Criterion, Grade, Graded, Grader, Scale, Unscored, Unweighted};

/// How a [panel](super::Judge::panel) combines its members' grades.
///
/// An unscored member is never dropped: the panel has a grade only if that member could not have changed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rule {
    /// The grade that more than half of the members give. Without one, the judgment is unscored.
    Majority,
    /// The middle grade of an ordered scale, or the worse of the two in the middle.
    Median,
    /// The worst grade, so that a pass needs every member. A failing grade stands even beside an unscored member.
    Veto,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Majority => "majority",
            Self::Median => "median",
            Self::Veto => "veto",
        })
    }
}

type Vote<'a> = (&'a str, &'a Result<Graded, Unscored>);

impl Rule {
    /// Why this rule cannot serve `criterion`, and the fix.
    pub(super) fn misfit(self, criterion: &Criterion) -> Option<String> {
        let name = &criterion.name;
        match (self, &criterion.scale) {
            _ if criterion.checklist().is_some() => None,
            (Self::Majority, Scale::Float(_)) => Some(format!(
                "`{name}` is any number in a range, so a panel would seldom find a majority; use `Rule::Median`"
            )),
            (Self::Median, Scale::Nominal(_)) => {
                Some(format!("the grades of `{name}` have no order, and so no median; use `Rule::Majority`"))
            }
            (Self::Veto, _) if !criterion.can_fail() => Some(format!(
                "nothing says which grades of `{name}` fail, so no member could veto; add `#[pass(…)]`, or use another rule"
            )),
            _ => None,
        }
    }

    /// The panel's grade, with the explanation of the first member that gave it.
    pub(super) fn decide(self, criterion: &Criterion, votes: &[Vote<'_>]) -> Result<Graded, Unscored> {
        let given: Vec<&Graded> = votes.iter().filter_map(|(_, vote)| vote.as_ref().ok()).collect();
        let decided = match self {
            Self::Majority => majority(&given, votes.len()),
            Self::Median => majority(&given, votes.len()).or_else(|| median(criterion, &given, votes.len())),
            Self::Veto => veto(criterion, &given, votes.len()),
        };
        let graded = decided.ok_or_else(|| self.undecided(criterion, votes))?;
        let weights = given.iter().any(|graded| graded.weights.is_some()).then_some(Err(Unweighted::Panel));
        Ok(Graded { weights, picks: None, ..graded.clone() })
    }

    /// The score of the panel's verdict on each item. No member's own score could speak for a critical item.
    pub(super) fn decide_each_item(
        self,
        checklist: &Checklist,
        votes: &[Vote<'_>],
    ) -> Result<Graded, Unscored> {
        let names =
            (1..=checklist.items().len()).map(|number| Criterion::from(format!("item_{number}").as_str()));
        let mut verdicts = Vec::new();
        for (index, criterion) in checklist.signed(names.collect()).iter().enumerate() {
            let on_item = |(_, vote): &Vote<'_>| {
                let verdict = &vote.as_ref().map_err(Clone::clone)?.items[index];
                Ok(Graded::new(verdict.met.into(), verdict.explanation.clone(), Grader::Judge))
            };
            let own: Vec<_> = votes.iter().map(on_item).collect();
            let own: Vec<Vote<'_>> = votes.iter().map(|(name, _)| *name).zip(&own).collect();
            verdicts.push(self.decide(criterion, &own)?);
        }
        let is_weighted = votes.iter().flat_map(|(_, vote)| vote.as_ref()).any(|it| it.weights.is_some());
        Ok(Graded { weights: is_weighted.then_some(Err(Unweighted::Panel)), ..checklist.score(verdicts) })
    }

    fn undecided(self, criterion: &Criterion, votes: &[Vote<'_>]) -> Unscored {
        let said = |(_, vote): &Vote<'_>| {
            vote.as_ref().map_or("unscored".to_owned(), |graded| criterion.scale.name(&graded.grade))
        };
        let said = votes.iter().map(said).collect::<Vec<_>>().join(", ");
        let summary =
            format!("the panel's {self} rule gives no grade for \"{}\" from {said}", criterion.name);
        let unscored = votes.iter().filter_map(|(name, vote)| Some((name, vote.as_ref().err()?)));
        // A failed call comes first, since running again may cure it.
        match unscored.min_by_key(|(_, unscored)| unscored.cause() != Cause::Failed) {
            Some((name, unscored)) => unscored.within(&format!("{summary}; `{name}`")),
            None => Unscored::new(Cause::NoMajority, summary, ""),
        }
    }
}

fn count(given: &[&Graded], grade: &Grade) -> usize {
    given.iter().filter(|graded| graded.grade == *grade).count()
}

fn majority<'a>(given: &[&'a Graded], members: usize) -> Option<&'a Graded> {
    given.iter().copied().find(|graded| 2 * count(given, &graded.grade) > members)
}

/// A member that is unscored, or says "not applicable", might lie anywhere on the scale.
fn median<'a>(criterion: &Criterion, given: &[&'a Graded], members: usize) -> Option<&'a Graded> {
    let merit = |graded: &Graded| criterion.merit(&graded.grade);
    let middle = |unknown: f64| {
        let mut merits: Vec<f64> = given.iter().filter_map(|graded| merit(graded)).collect();
        merits.resize(members, unknown);
        merits.sort_unstable_by(f64::total_cmp);
        merits[(members - 1) / 2]
    };
    let (least, most) = (middle(0.0), middle(1.0));
    given.iter().copied().find(|graded| least == most && merit(graded) == Some(least))
}

fn veto<'a>(criterion: &Criterion, given: &[&'a Graded], members: usize) -> Option<&'a Graded> {
    let merit = |graded: &Graded| criterion.merit(&graded.grade).unwrap_or(0.0);
    // Labels that fail are equally bad, so the commonest stands.
    let worse = |left: &&Graded, right: &&Graded| {
        merit(left).total_cmp(&merit(right)).then(count(given, &right.grade).cmp(&count(given, &left.grade)))
    };
    let with = |passes| given.iter().copied().filter(move |graded| criterion.passes(&graded.grade) == passes);
    let failing = with(Some(false)).min_by(worse);
    if failing.is_some() || given.len() < members {
        return failing;
    }
    with(None).next().or_else(|| match criterion.scale {
        Scale::Nominal(_) => majority(given, members),
        _ => with(Some(true)).min_by(worse),
    })
}
