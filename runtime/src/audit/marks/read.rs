//! Reads a marks file: a row for each answer and rater.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::columns::{CASE, Columns, ITEM, RATER, TUNING, grade_of, squeezed, value_of};
use super::files::MarkedFiles;
use super::{ADJUDICATED, Answer, Marks, Samples, Unmarked, item, returned};
use crate::error::Error;
use crate::names::composed;
use crate::rubric::{Criterion, Grade, Rubric, Scale, Submission, Value};
use crate::table::{Sheet, SheetRow, unguarded, unguarded_as_at_first};

impl Marks {
    /// No marks, if the file does not exist or has no rows.
    pub fn read(path: &Path, rubrics: &[Rubric], samples: &Samples, is_in_ci: bool) -> Result<Self, Error> {
        let sheet = Sheet::open(path)?;
        let columns = Columns::of(rubrics, &sheet)?;
        if sheet.rows().next().is_none() {
            return Ok(Self::default());
        }
        columns.check(&sheet)?;
        let mut marks = Self { unread: columns.unread(&sheet), ..Self::default() };
        let mut positions: HashMap<String, usize> = HashMap::new();
        let mut raters: HashMap<String, usize> = HashMap::new();
        let mut look_alikes: HashMap<String, u64> = HashMap::new();
        let mut files = MarkedFiles::open(path, is_in_ci)?;
        let returned = returned::sheets(path, &columns)?;
        marks.warnings =
            [&sheet].into_iter().chain(&returned).flat_map(|sheet| sheet.warnings.clone()).collect();
        let returned = returned.iter().flat_map(Sheet::rows).map(|row| (row, true));
        for (row, is_returned) in sheet.rows().map(|row| (row, false)).chain(returned) {
            let answer = read_answer(row, rubrics, &columns, samples, &mut files)?;
            let (tuning, next) = (answer.tuning, marks.answers.len());
            let position = *positions.entry(answer.item.clone()).or_insert(next);
            if position == next {
                if row.cell(ITEM).trim().is_empty()
                    && let Some(line) = look_alikes.insert(look(row, &answer), row.line)
                {
                    let cause = format!(
                        "differs from line {line} only in spacing or accents, so it is another answer"
                    );
                    let message =
                        format!("line {}: the text {cause}; if it is the same, copy it from there", row.line);
                    marks.warnings.push(row.sheet.error(message).to_string());
                }
                marks.answers.push(Answer { position, ..answer });
            }
            marks.answers[position].tuning |= tuning;
            for (index, criterion) in columns.criteria.iter().enumerate() {
                let name = &criterion.name;
                if let Some(grade) =
                    grade_of(criterion, &row.number(name)?).map_err(|message| row.error(name, message))?
                {
                    let written = row.cell(RATER).trim();
                    let earlier = if squeezed(written).starts_with(ADJUDICATED) {
                        marks.answers[position].adjudicated[index].replace(grade.clone())
                    } else {
                        let rater = *raters.entry(squeezed(written)).or_insert_with(|| {
                            marks.raters.push(written.to_owned());
                            marks.raters.len() - 1
                        });
                        marks.answers[position].marks[index].insert(rater, grade.clone())
                    };
                    if squeezed(written).starts_with(ADJUDICATED)
                        && earlier.as_ref().is_some_and(|it| *it != grade)
                    {
                        return Err(
                            row.error(name, "this answer was adjudicated otherwise already; remove one mark")
                        );
                    }
                    if is_returned && earlier.as_ref().is_some_and(|earlier| *earlier != grade) {
                        let repair = "delete the older file, or remove one mark";
                        return Err(row.error(
                            name,
                            format!("this rater gave this answer another mark elsewhere; {repair}"),
                        ));
                    }
                    if !is_returned && earlier.is_some() {
                        return Err(row.error(
                            name,
                            "this rater has marked this answer already; remove one row, or tell them apart by `rater` or `case`",
                        ));
                    }
                }
            }
        }
        marks.warnings.extend(files.save()?);
        marks.join_to_drawn(samples);
        let is_lone = |answer: &&Answer| {
            answer.marks.iter().zip(&answer.adjudicated).any(|(marks, it)| marks.is_empty() && it.is_some())
        };
        if let Some(Answer { submissions, .. }) = marks.answers.iter().find(is_lone) {
            let text: String =
                submissions.iter().flat_map(Submission::graded).flat_map(str::chars).take(40).collect();
            let cause = format!("the answer that starts {text:?} has an adjudicated mark and no other");
            return Err(sheet.error(format!("{cause}; put the person's name under `{RATER}`")));
        }
        let idle: usize = marks.answers.iter().map(idle_adjudications).sum();
        if idle > 0 {
            let cause = format!("{idle} adjudicated marks are not used, since no two raters differ there");
            let message = format!("{cause}; to count them as marks, put a name under `{RATER}`");
            marks.warnings.push(sheet.error(message).to_string());
        }
        let unmarked = marks.answers.extract_if(.., |answer| answer.marks.iter().all(BTreeMap::is_empty));
        marks.waiting =
            unmarked.map(|Answer { item, submissions, .. }| Unmarked { item, submissions }).collect();
        Ok(marks)
    }
}

fn idle_adjudications(answer: &Answer) -> usize {
    let given = (0..answer.marks.len()).filter(|criterion| answer.adjudicated[*criterion].is_some());
    given.filter(|criterion| answer.settled(*criterion).is_none()).count()
}

/// The same for answers that a person could not tell apart.
fn look(row: SheetRow<'_>, answer: &Answer) -> String {
    let texts = answer
        .submissions
        .iter()
        .flat_map(|submission| &submission.values)
        .flat_map(|it| it.texts_or_labels().into_owned());
    let words = texts.map(|text| Vec::from_iter(composed(&text).split_whitespace()).join(" "));
    item(&format!("{} {}", row.cell(CASE).trim(), row.cell("id").trim()), [&Value::List(words.collect())])
}

fn read_answer(
    row: SheetRow<'_>,
    rubrics: &[Rubric],
    columns: &Columns<'_>,
    samples: &Samples,
    files: &mut MarkedFiles,
) -> Result<Answer, Error> {
    let drawn = row.cell(ITEM).trim();
    let case = match drawn {
        "" => row.text(if row.cell(CASE).trim().is_empty() { "id" } else { CASE })?.trim(),
        _ => samples.case_of(drawn).ok_or_else(|| {
            row.error(ITEM, format!("`{drawn}` is not in the record of samples beside this file; restore that, or empty this cell"))
        })?,
    };
    let key_of = |submissions: &[Submission]| item(case, submissions.iter().flat_map(|it| &it.values));
    let mut submissions =
        read_inputs(row, rubrics, columns, files, if drawn.is_empty() { |cell| cell } else { unguarded })?;
    if !drawn.is_empty() && key_of(&submissions) != drawn {
        submissions = read_inputs(row, rubrics, columns, files, unguarded_as_at_first)?;
    }
    let key = key_of(&submissions);
    if !drawn.is_empty() && key != drawn {
        let repair = "restore the text (spreadsheets rewrite numbers and dates), or empty this cell to make it an ordinary mark";
        return Err(row.error(ITEM, format!("this row's text is not what was drawn; {repair}")));
    }
    // Without a case, answers that share everything but the graded text are taken to be to one case.
    let given =
        submissions.iter().flat_map(|submission| submission.rubric.inputs().iter().zip(&submission.values));
    let context: Vec<_> = given
        .filter(|(input, value)| !input.graded && !value.texts_or_labels().is_empty())
        .map(|(_, value)| value)
        .collect();
    let case = match (case, context.is_empty()) {
        ("", true) => key.clone(),
        ("", false) => item("", context),
        _ => case.to_owned(),
    };
    let flag = Criterion::new(TUNING, "", Scale::Binary);
    let tuning = grade_of(&flag, &row.number(TUNING)?).map_err(|message| row.error(TUNING, message))?
        == Some(Grade::Binary(true));
    let (marks, adjudicated) = columns.criteria.iter().map(|_| (BTreeMap::new(), None)).unzip();
    Ok(Answer { item: key, case, submissions, marks, adjudicated, tuning, position: 0 })
}

fn read_inputs(
    row: SheetRow<'_>,
    rubrics: &[Rubric],
    columns: &Columns<'_>,
    files: &mut MarkedFiles,
    text_of: fn(&str) -> &str,
) -> Result<Vec<Submission>, Error> {
    let mut submissions = Vec::new();
    for (rubric, inputs) in rubrics.iter().zip(&columns.inputs) {
        let values = inputs.iter().map(|(input, column)| {
            value_of(input, text_of(row.text(column)?))
                .and_then(|value| if input.media { files.named_by(value) } else { Ok(value) })
                .map_err(|message| row.error(column, message))
        });
        submissions.push(Submission { rubric: rubric.clone(), values: values.collect::<Result<_, _>>()? });
    }
    Ok(submissions)
}

#[cfg(test)]
mod tests;
