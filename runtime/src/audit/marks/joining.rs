//! A rater may copy a drawn answer's texts without its `item`. Those marks are on that answer all the same.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Answer, Marks, Samples, item};
use crate::run::Run;

/// An answer that was not drawn, and has the texts of a drawn one and another mark.
#[derive(Clone, Debug)]
pub(crate) struct Dispute {
    /// The drawn answer's item.
    drawn: String,
    /// The case that its row names.
    case: Option<String>,
}

impl Marks {
    /// Moves the marks of each answer that names no item and no case to the drawn answers with the same texts.
    pub(super) fn join_to_drawn(&mut self, samples: &Samples) {
        let texts = |answer: &Answer| item("", answer.submissions.iter().flat_map(|it| &it.values));
        let (drawn, undrawn): (Vec<usize>, Vec<usize>) =
            (0..self.answers.len()).partition(|it| samples.case_of(&self.answers[*it].item).is_some());
        let mut by_texts: HashMap<String, Vec<usize>> = HashMap::new();
        for position in drawn {
            by_texts.entry(texts(&self.answers[position])).or_default().push(position);
        }
        for position in undrawn {
            let own_texts = texts(&self.answers[position]);
            let Some(twins) = by_texts.get(&own_texts) else { continue };
            let own = self.answers[position].clone();
            let case = (own.item != own_texts).then(|| own.case.clone());
            if case.is_none() && !twins.iter().any(|twin| own.contradicts(&self.answers[*twin])) {
                twins.iter().for_each(|twin| self.answers[*twin].add_marks_of(&own));
                self.joined.insert(own.item, self.answers[twins[0]].item.clone());
            } else if let Some(twin) = twins.iter().map(|it| &self.answers[*it]).find(|it| own.differs(it)) {
                self.disputes.push(Dispute { drawn: twin.item.clone(), case });
            }
        }
        self.answers.retain(|answer| !self.joined.contains_key(&answer.item));
    }

    /// The items of the drawn answers that another row marks otherwise, unless that row is of another case of the run.
    pub fn disputed(&self, run: &Run) -> BTreeSet<&str> {
        let cases: HashSet<&String> = run.cases.iter().map(|case| &case.id).collect();
        let is_of_another_case = |case: &String| run.partial.is_some() || cases.contains(case);
        let open = self.disputes.iter().filter(|it| !it.case.as_ref().is_some_and(is_of_another_case));
        open.map(|dispute| dispute.drawn.as_str()).collect()
    }
}

impl Answer {
    /// Whether the two have different marks, by any raters.
    fn differs(&self, other: &Self) -> bool {
        (0..self.marks.len()).any(|criterion| {
            let theirs = other.standing(criterion);
            self.standing(criterion).iter().any(|own| theirs.iter().any(|it| it != own))
        }) || self.contradicts(other)
    }

    /// Whether one rater gave the two different marks.
    fn contradicts(&self, other: &Self) -> bool {
        let mut by_criterion = self.marks.iter().zip(&other.marks);
        let mut adjudicated = self.adjudicated.iter().zip(&other.adjudicated);
        by_criterion.any(|(own, theirs)| {
            own.iter().any(|(rater, mark)| theirs.get(rater).is_some_and(|it| it != mark))
        }) || adjudicated.any(|(own, theirs)| own.is_some() && theirs.is_some() && own != theirs)
    }

    fn add_marks_of(&mut self, other: &Self) {
        self.tuning |= other.tuning;
        for (own, theirs) in self.marks.iter_mut().zip(&other.marks) {
            own.extend(theirs.clone());
        }
        for (own, theirs) in self.adjudicated.iter_mut().zip(&other.adjudicated) {
            *own = own.take().or_else(|| theirs.clone());
        }
    }
}
