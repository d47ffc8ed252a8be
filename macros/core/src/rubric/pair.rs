//! Pairwise rubrics: their scale, their rules, and the blind rubric that the judge is shown.
//!
//! Every word here is a stored format, as in the default prompt.

use super::valid::{Part, Place, ensure};
use super::{Criterion, Definition, Scale};

/// What the judge writes for the text shown first, for the one shown second, and for neither.
pub const PICKS: [&str; 3] = ["A", "B", "Tie"];
const TAGS: [&str; 2] = ["text_a", "text_b"];

const PREFERENCES: [(&str, &str); 4] = [
    ("First", "the first graded input wins in both orders"),
    ("Second", "the second graded input wins in both orders"),
    ("Tie", "a tie in both orders"),
    ("Inconsistent", "the judge's answer changes with the order"),
];

impl Scale {
    /// The scale of a pairwise rubric: the nominal labels `First`, `Second`, `Tie` and `Inconsistent`.
    /// The judge writes none of them; they come from its picks in the two orders.
    pub fn preference() -> Self {
        Self::nominal(PREFERENCES)
    }

    /// Whether this is [`Scale::preference`].
    pub fn is_preference(&self) -> bool {
        let Self::Nominal(labels) = self else { return false };
        labels.iter().map(|(label, description)| (label.as_str(), description.as_str())).eq(PREFERENCES)
    }
}

impl Definition {
    /// The positions of the graded inputs, if there are two.
    pub fn pair(&self) -> Option<[usize; 2]> {
        let graded: Vec<usize> = (0..self.inputs.len()).filter(|&index| self.inputs[index].graded).collect();
        graded.try_into().ok()
    }

    /// A pairwise rubric as the judge sees it, in either order: nothing tells the two texts apart but their place.
    pub fn blind(&self) -> Option<Self> {
        let (pair, mut blind) = (self.pair()?, self.clone());
        for (index, tag) in pair.into_iter().zip(TAGS) {
            (blind.inputs[index].name, blind.inputs[index].description) = (tag.to_owned(), String::new());
        }
        let [first, second] = TAGS.map(|tag| format!("\"{tag}\" is better"));
        let meanings = [first.as_str(), second.as_str(), "neither is better"];
        for criterion in &mut blind.criteria {
            (criterion.scale, criterion.pass) = (Scale::nominal(PICKS.into_iter().zip(meanings)), Vec::new());
        }
        Some(blind)
    }
}

pub(super) fn check(rubric: &Definition) -> Result<(), (Place, String)> {
    let Some([first, second]) = rubric.pair() else {
        let found = rubric.criteria.iter().position(|criterion| criterion.scale.is_preference());
        return found.map_or(Ok(()), |index| {
            let name = &rubric.criteria[index].name;
            let message =
                format!("`{name}` is a preference between two texts; mark a second input `#[graded]`");
            Err((Place::Criterion(index, Part::Scale), message))
        });
    };
    let names = [&rubric.inputs[first].name, &rubric.inputs[second].name];
    let [first_name, second_name] = names;
    let told = |text: &str, place: Place| {
        let named = names.iter().find(|name| text.contains(&format!("`{name}`")));
        named.map_or(Ok(()), |name| {
            let message = format!(
                "the judge sees the two texts only as A and B, in both orders, and must not be told of `{name}`; \
                 ask which text is better"
            );
            Err((place, message))
        })
    };
    for (index, Criterion { name, description, scale, not_applicable, examples, .. }) in
        rubric.criteria.iter().enumerate()
    {
        let place = |part| Place::Criterion(index, part);
        ensure(scale.is_preference(), place(Part::Scale), || {
            format!(
                "with two `#[graded]` inputs, every criterion compares them; write `{name}: preference`, \
                 or remove `#[graded]` from `{first_name}` or `{second_name}`"
            )
        })?;
        ensure(not_applicable.is_none(), place(Part::NotApplicable), || {
            "a preference always applies, since the judge can call a tie; remove `#[not_applicable]`"
                .to_owned()
        })?;
        ensure(examples.is_empty(), place(Part::Example(0)), || {
            "an example is one text, and a preference is between two; remove it".to_owned()
        })?;
        told(description, place(Part::Name))?;
    }
    told(&rubric.instructions, Place::Rubric)?;
    for (index, input) in rubric.inputs.iter().enumerate().filter(|(_, input)| !input.graded) {
        ensure(!TAGS.contains(&input.name.as_str()), Place::Input(index), || {
            format!("the judge sees a graded text as `{}`; rename this input", input.name)
        })?;
        told(&input.description, Place::Input(index))?;
    }
    ensure(rubric.inputs[first].list == rubric.inputs[second].list, Place::Input(second), || {
        format!("`{first_name}` and `{second_name}` change places, so both or neither must be a `#[list]`")
    })
}
