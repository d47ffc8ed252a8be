//! The paths that a comparison declares.

use std::fmt;

use crate::check::tree::Tree;

/// A step into a field by its name, or into every item of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Field(String),
    Items,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Path(pub(super) Vec<Step>);

impl Path {
    pub(super) fn new(written: &str) -> Self {
        let mut steps = Vec::new();
        for (index, part) in written.split('.').enumerate() {
            let name = part.trim_end_matches("[]");
            if index > 0 || !name.is_empty() {
                steps.push(Step::Field(name.to_owned()));
            }
            steps.extend(std::iter::repeat_n(Step::Items, (part.len() - name.len()) / 2));
        }
        Self(steps)
    }

    pub(super) fn is_in(&self, tree: &Tree) -> bool {
        reach(&self.0, tree) != Reach::Absent
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// Null or an empty list is in the way, so this value cannot tell whether the path is right.
    Unknown,
    Absent,
    Present,
}

fn reach(steps: &[Step], tree: &Tree) -> Reach {
    match (steps, tree) {
        ([], _) => Reach::Present,
        (_, Tree::Null) => Reach::Unknown,
        ([Step::Field(name), rest @ ..], Tree::Object(fields)) => {
            fields.get(name).map_or(Reach::Absent, |value| reach(rest, value))
        }
        ([Step::Items, rest @ ..], Tree::List(items)) => {
            items.iter().map(|item| reach(rest, item)).max().unwrap_or(Reach::Unknown)
        }
        _ => Reach::Absent,
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`")?;
        for (index, step) in self.0.iter().enumerate() {
            match step {
                Step::Field(name) if index == 0 => f.write_str(name)?,
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Items => f.write_str("[]")?,
            }
        }
        f.write_str("`")
    }
}
