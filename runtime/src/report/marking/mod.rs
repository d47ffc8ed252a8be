//! The page on which people mark answers. It is given the texts and the rubrics, and nothing else of the run.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use askama::Template;
use serde::Serialize;

use super::json;
use super::page::{FileView, Gallery, Page};
use super::publish::unwritten;
use crate::audit::{Form, Unmarked};
use crate::error::Error;
use crate::files;
use crate::rubric::{Criterion, Example, Grade, Preference, Rubric, Scale, Submission};
use crate::sorting::Sorting;

/// The keys of a scale's choices, in order. `x` is for "not applicable".
const KEYS: &str = "123456789abcdefghijklmnopqrstuvw";
/// Of the page's bytes. Nobody can mark what they cannot see, so an answer whose files do not fit waits for the next page.
const MOST_MEDIA_BYTES: usize = 40_000_000;

#[derive(Template)]
#[template(path = "marking.html")]
struct MarkingBody;

#[derive(Serialize)]
struct MarkingSample<'a> {
    /// Tells this sample's saved state and its export from any other's.
    id: String,
    prefix: &'a str,
    columns: &'a [String],
    instructions: Vec<&'a str>,
    questions: Vec<MarkingQuestion<'a>>,
    answers: Vec<BlindAnswer<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<FileView>,
    /// How many answers there was no room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<usize>,
}

#[derive(Serialize)]
struct MarkingQuestion<'a> {
    name: &'a str,
    description: &'a str,
    choices: Vec<MarkChoice<'a>>,
    /// For a scale whose number is typed.
    number: Option<NumberField<'a>>,
    /// Whether its first two choices change places with the texts.
    pairwise: bool,
    examples: Vec<(&'a str, String, &'a str)>,
}

#[derive(Serialize)]
struct MarkChoice<'a> {
    key: Option<char>,
    label: String,
    description: &'a str,
    /// What is written in the marks file.
    mark: String,
}

#[derive(Serialize)]
struct NumberField<'a> {
    least: f64,
    most: f64,
    whole: bool,
    /// How to reach it, if it is a share.
    method: Option<String>,
    anchors: &'a [(f64, String)],
}

#[derive(Serialize)]
struct BlindAnswer<'a> {
    cells: &'a [String],
    passages: Vec<Passage<'a>>,
    /// Whether a pair's second text is shown as A.
    swapped: bool,
}

#[derive(Serialize, PartialEq)]
struct Passage<'a> {
    label: &'a str,
    description: &'a str,
    texts: Cow<'a, [String]>,
    list: bool,
    graded: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    media: bool,
}

/// Writes the page for a file of marks, and gives its path.
pub(crate) fn marking_page(marks: &Path, rubrics: &[Rubric], waiting: &[Unmarked]) -> Result<PathBuf, Error> {
    let mut form = Form::new(marks, rubrics, waiting)?;
    let (mut gallery, mut files, listed) = (Gallery::new(MOST_MEDIA_BYTES), Vec::new(), form.rows.len());
    form.rows.retain(|(unmarked, _)| {
        let media = || unmarked.submissions.iter().flat_map(Submission::media);
        let fits = gallery.has_room_for(media());
        if fits {
            files.extend(gallery.add(media()));
        }
        fits
    });
    let mut sample = MarkingSample {
        id: String::new(),
        prefix: &form.prefix,
        columns: &form.columns,
        instructions: rubrics.iter().map(|rubric| rubric.definition().instructions.as_str()).collect(),
        questions: rubrics.iter().flat_map(Rubric::criteria).map(question).collect(),
        answers: form.rows.iter().map(|(unmarked, cells)| answer(unmarked, cells)).collect(),
        files,
        left_out: Some(listed - form.rows.len()).filter(|count| *count > 0),
    };
    let hash = blake3::hash(&serde_json::to_vec(&sample).unwrap_or_default());
    sample.id = hash.to_hex()[48..].to_owned();
    let (style, script) =
        (include_str!("marking.css"), concat!(include_str!("keys.js"), include_str!("marking.js")));
    let page = Page { title: "Mark these answers", style, script };
    let path = marks.with_extension("html");
    files::replace(&path, |out| {
        let mut data = Vec::new();
        json::write_line(&sample, &mut data)?;
        page.write(&MarkingBody, &data, out)
    })
    .map_err(unwritten(&path))?;
    Ok(path)
}

fn answer<'a>(unmarked: &'a Unmarked, cells: &'a [String]) -> BlindAnswer<'a> {
    // People favour a position as judges do, so the item's hash decides each pair's order.
    let swapped = blake3::hash(unmarked.item.as_bytes()).as_bytes()[0] % 2 == 1;
    let mut shown = Vec::new();
    for passage in unmarked.submissions.iter().flat_map(|submission| passages(submission, swapped)) {
        if !shown.contains(&passage) {
            shown.push(passage);
        }
    }
    shown.order_by_key(|passage: &Passage<'_>| passage.graded);
    BlindAnswer { cells, passages: shown, swapped }
}

fn passages(Submission { rubric, values }: &Submission, swapped: bool) -> Vec<Passage<'_>> {
    let mut passages: Vec<Passage<'_>> = (rubric.inputs().iter().zip(values))
        .map(|(input, value)| Passage {
            label: &input.name,
            description: &input.description,
            texts: value.texts_with_stakes(),
            list: input.list,
            graded: input.graded,
            media: input.media,
        })
        .collect();
    if let Some([first, second]) = rubric.definition().pair() {
        if swapped {
            passages.swap(first, second);
        }
        for (index, label) in [(first, "A"), (second, "B")] {
            (passages[index].label, passages[index].description) = (label, "");
        }
    }
    passages.retain(|passage| passage.list || !passage.texts.is_empty());
    passages
}

fn question(criterion: &Criterion) -> MarkingQuestion<'_> {
    let mut choices = choices(criterion);
    let number = criterion.scale.range().filter(|_| choices.is_empty()).map(|range| NumberField {
        least: *range.start(),
        most: *range.end(),
        whole: matches!(criterion.scale, Scale::Integer(_)),
        method: criterion.share.as_ref().map(|share| {
            let grade = match share.points {
                true => "add up the points of those that get a yes. Divide by all the positive points, and give 0 if that is below 0",
                false => "give the share that get a yes",
            };
            format!("Ask this of each {} in “{}”, and {grade}.", share.noun(), share.input)
        }),
        anchors: &criterion.anchors,
    });
    if let Some(when) = &criterion.not_applicable {
        choices.push(MarkChoice::new(Some('x'), "Not applicable", when, Grade::NotApplicable));
    }
    let named = |Example { grade, .. }: &Example| match grade {
        Grade::Binary(yes) => if *yes { "Yes" } else { "No" }.to_owned(),
        grade => criterion.scale.name(grade),
    };
    MarkingQuestion {
        name: &criterion.name,
        description: &criterion.description,
        choices,
        number,
        pairwise: criterion.scale.is_preference(),
        examples: criterion
            .examples
            .iter()
            .map(|it| (it.text.as_str(), named(it), it.explanation.as_str()))
            .collect(),
    }
}

impl<'a> MarkChoice<'a> {
    fn new(key: Option<char>, label: impl ToString, description: &'a str, mark: impl ToString) -> Self {
        Self { key, label: label.to_string(), description, mark: mark.to_string() }
    }
}

/// None for a scale whose grades are not all single digits or names.
fn choices(criterion: &Criterion) -> Vec<MarkChoice<'_>> {
    let mut keys = KEYS.chars();
    let mut named = |name, description| MarkChoice::new(keys.next(), name, description, name);
    let digit = |value: i32| {
        let anchor = criterion.anchors.iter().find(|(at, _)| *at == f64::from(value));
        let key = char::from_digit(value.unsigned_abs(), 10);
        MarkChoice::new(key, value, anchor.map_or("", |(_, description)| description), value)
    };
    match &criterion.scale {
        scale if scale.is_preference() => vec![
            MarkChoice::new(Some('a'), "A is better", "", Preference::First),
            MarkChoice::new(Some('b'), "B is better", "", Preference::Second),
            MarkChoice::new(Some('t'), "Tie", "", Preference::Tie),
        ],
        Scale::Binary => {
            vec![MarkChoice::new(Some('y'), "Yes", "", true), MarkChoice::new(Some('n'), "No", "", false)]
        }
        Scale::Ordinal(levels) => levels.iter().map(|level| named(&level.name, &level.description)).collect(),
        Scale::Nominal(labels) => {
            labels.iter().map(|(label, description)| named(label, description)).collect()
        }
        Scale::Integer(range) if *range.start() >= 0 && *range.end() <= 9 => {
            range.clone().map(digit).collect()
        }
        _ => Vec::new(),
    }
}
