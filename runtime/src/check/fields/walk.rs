//! Going through an answer beside its reference.

use std::collections::BTreeMap;

use super::Rule;
use super::path::{Path, Step};
use crate::check::normalisation::EXACT;
use crate::check::shown::{Findings, short, tail};
use crate::check::tree::Tree;

pub(super) struct Walk<'a> {
    rules: &'a [(Path, Rule)],
    steps: Vec<Step>,
    /// As `steps`, but naming each item by its position or key.
    place: String,
    pub(super) differences: Findings,
    pub(super) compared: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn over(rules: &'a [(Path, Rule)], answer: &Tree, reference: &Tree) -> Self {
        let mut walk = Self {
            rules,
            steps: Vec::new(),
            place: String::new(),
            differences: Findings::default(),
            compared: 0,
        };
        walk.visit(Some(answer), Some(reference));
        walk
    }

    fn rule_at(&self, steps: &[Step]) -> Option<&'a Rule> {
        self.rules.iter().find(|(path, _)| path.0 == steps).map(|(_, rule)| rule)
    }

    fn differ(&mut self, how: &str) {
        let place = self.place.strip_prefix('.').unwrap_or(&self.place);
        self.differences
            .add(|| if place.is_empty() { how.to_owned() } else { format!("{}: {how}", tail(place, 120)) });
    }

    fn enter(&mut self, step: Step, name: &str, answer: Option<&Tree>, reference: Option<&Tree>) {
        let outer = self.place.len();
        self.place +=
            &if step == Step::Items { format!("[{}]", short(name)) } else { format!(".{}", short(name)) };
        self.steps.push(step);
        self.visit(answer, reference);
        self.steps.pop();
        self.place.truncate(outer);
    }

    fn visit(&mut self, answer: Option<&Tree>, reference: Option<&Tree>) {
        let rule = self.rule_at(&self.steps);
        let (answer, reference) = match (rule, answer, reference) {
            (Some(Rule::Ignored), ..) => return,
            (_, None, _) => return self.differ("missing"),
            (_, _, None) => return self.differ("not expected"),
            (_, Some(answer), Some(reference)) => (answer, reference),
        };
        match (rule, answer, reference) {
            (None, Tree::Object(answer), Tree::Object(reference)) => {
                self.compared += usize::from(reference.is_empty() && !self.steps.is_empty());
                for name in names(answer, reference) {
                    self.enter(Step::Field(name.clone()), name, answer.get(name), reference.get(name));
                }
            }
            (None, Tree::List(answer), Tree::List(reference)) => {
                self.compared += usize::from(reference.is_empty());
                for index in 0..answer.len().max(reference.len()) {
                    self.enter(Step::Items, &index.to_string(), answer.get(index), reference.get(index));
                }
            }
            (Some(Rule::Keyed(key)), Tree::List(answer), Tree::List(reference)) => {
                self.compared += usize::from(reference.is_empty());
                let answer = self.by_key(answer, key.as_deref());
                // Faults in the reference's keys are met, and reported once, when it stands as the answer.
                let differences = std::mem::take(&mut self.differences);
                let reference = self.by_key(reference, key.as_deref());
                self.differences = differences;
                for name in names(&answer, &reference) {
                    self.enter(Step::Items, name, answer.get(name).copied(), reference.get(name).copied());
                }
            }
            (Some(Rule::Keyed(_)), ..) if !matches!(reference, Tree::List(_) | Tree::Null) => {
                self.differ(&format!("{reference} is not a list"));
            }
            _ => {
                let normalisation = if let Some(Rule::Value(declared)) = rule { declared } else { &EXACT };
                let checked = normalisation.compare(answer, reference);
                self.compared += 1;
                if !checked.passed() {
                    self.differ(checked.explanation());
                }
            }
        }
    }

    fn by_key<'t>(&mut self, items: &'t [Tree], field: Option<&str>) -> BTreeMap<String, &'t Tree> {
        let mut steps = [&self.steps[..], &[Step::Items]].concat();
        steps.extend(field.map(|field| Step::Field(field.to_owned())));
        let normalisation =
            if let Some(Rule::Value(declared)) = self.rule_at(&steps) { declared } else { &EXACT };
        let mut keyed = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            let value = match (field, item) {
                (None, _) => Some(item),
                (Some(field), Tree::Object(fields)) => fields.get(field),
                (Some(_), _) => None,
            };
            match value.and_then(|value| normalisation.key(value)) {
                None => self.differ(&format!("item {index} has no usable `{}`", field.unwrap_or("value"))),
                Some(key) if keyed.contains_key(&key) => {
                    self.differ(&format!("{} is given twice", short(&key)))
                }
                Some(key) => drop(keyed.insert(key, item)),
            }
        }
        keyed
    }
}

/// The reference's names, then those that only the answer has.
fn names<'m, T>(
    answer: &'m BTreeMap<String, T>,
    reference: &'m BTreeMap<String, T>,
) -> impl Iterator<Item = &'m String> {
    reference.keys().chain(answer.keys().filter(|name| !reference.contains_key(*name)))
}
