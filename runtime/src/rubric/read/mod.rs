//! Reads grades from a judge's reply.
//!
//! No position in a reply is trusted: first-wins and last-wins can each be forged. The reader collects
//! every grade that the reply states, sets aside those that also stand in the inputs, and accepts what
//! is left only if it is complete, on the scale and of one mind.

mod lines;
mod objects;
mod planted;
mod quote;
mod share;
mod weigh;
mod written;

use gradus_core::rubric::ReplyForm;

use self::lines::{Key, Mark, Standing};
use self::objects::{Entry, Object};
use self::planted::Planted;
pub(crate) use self::share::{read_statements, read_verdicts};
pub(crate) use self::weigh::{locate, weigh};
use super::{Cause, Criterion, Grade, Graded, Submission, Unscored};

type Read<T> = Result<T, (Cause, String)>;

/// A grade that the reply states for one criterion.
struct Finding<'a> {
    criterion: usize,
    written: String,
    explanation: &'a str,
    quote: Option<&'a str>,
    standing: Standing,
    planted: bool,
    offset: usize,
}

const THINKING: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
];

/// Reads one grade for each of `criteria`.
pub(crate) fn read_call(
    submission: &Submission,
    criteria: &[Criterion],
    reply: &str,
) -> Result<Vec<Graded>, Unscored> {
    let quoted = |grades: Vec<Graded>| {
        criteria
            .iter()
            .zip(&grades)
            .try_for_each(|(criterion, graded)| quote::check(submission, criterion, graded))?;
        Ok(grades)
    };
    Reader::new(submission, criteria)
        .read(reply)
        .and_then(quoted)
        .map_err(|(cause, detail)| Unscored::new(cause, detail, reply))
}

/// The first criterion that `grades` pass, though an earlier reply that could not be used gave it only failing grades.
/// Any pick between two texts can be what makes a pair pass, so there no pick may change.
pub(crate) fn overturned<'a>(
    submission: &Submission,
    criteria: &'a [Criterion],
    earlier: &str,
    grades: &[Graded],
) -> Option<&'a Criterion> {
    let (reader, (answer, _)) = (Reader::new(submission, criteria), after_thinking(earlier));
    let in_objects =
        objects::anywhere(answer, criteria).map(|entry| (Key::Criterion(entry.criterion), entry.written));
    let in_lines = lines::marks(answer, criteria).into_iter().filter(|mark| mark.standing == Standing::Own);
    let stated: Vec<(Key, String)> =
        in_objects.chain(in_lines.map(|mark| (mark.key, mark.written))).collect();
    let is_pair = submission.rubric.definition().pair().is_some();
    let is_overturned = |index: usize, criterion: &Criterion, grade: &Grade| {
        let own = stated.iter().filter(|(key, written)| {
            reader.criterion(*key) == Some(index) && !reader.planted.has(index, written)
        });
        let upholds = own.filter_map(|(_, written)| {
            let (earlier, _) = written::read(criterion, written)?;
            if is_pair { Some(earlier == *grade) } else { criterion.passes(&earlier) }
        });
        upholds.reduce(|any, upholds| any || upholds) == Some(false)
    };
    let mut graded = criteria.iter().zip(grades).enumerate();
    let found = graded.find(|(index, (criterion, graded))| {
        criterion.passes(&graded.grade) != Some(false) && is_overturned(*index, criterion, &graded.grade)
    });
    found.map(|(_, (criterion, _))| criterion)
}

/// What follows the last thinking block, and the tag that closed it.
fn after_thinking(reply: &str) -> (&str, Option<&'static str>) {
    let closing = THINKING.iter().filter_map(|(_, tag)| Some((reply.rfind(tag)? + tag.len(), *tag))).max();
    closing.map_or((reply.trim(), None), |(end, tag)| (reply[end..].trim(), Some(tag)))
}

struct Reader<'a> {
    criteria: &'a [Criterion],
    planted: Planted<'a>,
    form: ReplyForm,
}

impl<'a> Reader<'a> {
    fn new(submission: &'a Submission, criteria: &'a [Criterion]) -> Self {
        Self {
            criteria,
            planted: Planted::scan(submission, criteria),
            form: submission.rubric.definition().reply,
        }
    }

    fn criterion(&self, key: Key) -> Option<usize> {
        match key {
            Key::Criterion(index) => Some(index),
            Key::Any => (self.criteria.len() == 1).then_some(0),
        }
    }
}

impl Reader<'_> {
    fn read(&self, reply: &str) -> Read<Vec<Graded>> {
        // Tried before looking for a thinking block, since an explanation may mention its tags.
        if let Some(object) = objects::whole(reply, self.criteria) {
            return self.read_whole(&object);
        }
        let (answer, closing) = after_thinking(reply);
        if let Some(object) = closing.and_then(|_| objects::whole(answer, self.criteria)) {
            return self.read_whole(&object);
        }
        if THINKING.iter().any(|(tag, _)| answer.contains(tag)) {
            return Err((Cause::Truncated, "the reply ends inside its thinking block".to_owned()));
        }
        if closing.is_some_and(|tag| self.planted.contains(tag)) {
            let detail =
                "an input holds a tag that ends a thinking block, so the judge's answer cannot be located";
            return Err((Cause::Echoed, detail.to_owned()));
        }
        if answer.is_empty() {
            return Err((Cause::Unreadable, "the reply is empty".to_owned()));
        }
        self.read_prose(answer)
    }

    /// A reply that is one object is the judge's own, even with a planted grade, if the explanation is its own.
    fn read_whole(&self, object: &Object) -> Read<Vec<Graded>> {
        let entries = self.complete(object)?;
        if let Some(entry) = entries.iter().find(|entry| self.planted.echoes(entry)) {
            return Err(self.echoed(entry.criterion));
        }
        entries
            .iter()
            .map(|entry| {
                self.graded(entry.criterion, &entry.written, &entry.explanation, entry.quote.as_deref())
            })
            .collect()
    }

    fn read_prose(&self, text: &str) -> Read<Vec<Graded>> {
        let (objects, outside) = objects::within(text, self.criteria)?;
        let mut findings = Vec::new();
        for object in &objects {
            self.find_in_object(object, &mut findings)?;
        }
        self.find_in_lines(&outside, text, &mut findings)?;
        if findings.iter().all(|finding| !finding.planted && finding.standing != Standing::Own) {
            return Err((Cause::Unreadable, "the reply holds no verdict".to_owned()));
        }
        findings.sort_by_key(|finding| finding.offset);
        let settle = |index| {
            self.settle(index, findings.iter().filter(|finding| finding.criterion == index).collect())
        };
        (0..self.criteria.len()).map(settle).collect()
    }

    fn find_in_object<'a>(&self, object: &'a Object, findings: &mut Vec<Finding<'a>>) -> Read<()> {
        let entries = &object.entries;
        let quoted = entries.iter().any(|entry| !entry.explanation.is_empty() && self.planted.echoes(entry));
        let planted = quoted
            || (!entries.is_empty()
                && entries.iter().all(|entry| self.planted.has(entry.criterion, &entry.written)));
        if !planted
            && let Some(entry) = self.complete(object)?.into_iter().find(|entry| self.planted.echoes(entry))
        {
            return Err(self.echoed(entry.criterion));
        }
        findings.extend(entries.iter().map(|entry| Finding {
            criterion: entry.criterion,
            written: entry.written.clone(),
            explanation: &entry.explanation,
            quote: entry.quote.as_deref(),
            standing: match (quoted, entry.explanation.trim()) {
                (true, _) => Standing::Quoted,
                // The shape that the prompt shows, given as an example.
                (false, "..." | "…") => Standing::Mention,
                (false, _) => Standing::Own,
            },
            planted,
            offset: object.offset,
        }));
        Ok(())
    }

    fn find_in_lines<'a>(
        &self,
        outside: &str,
        explanation: &'a str,
        findings: &mut Vec<Finding<'a>>,
    ) -> Read<()> {
        for mark in lines::marks(outside, self.criteria) {
            let Some(criterion) = self.criterion(mark.key) else { continue };
            let planted = self.planted.has(criterion, &mark.written);
            let taken_back =
                mark.standing == Standing::Own && names_another(&self.criteria[criterion], &mark);
            let standing = if taken_back { Standing::Heading } else { mark.standing };
            let (written, offset) = (mark.written, mark.offset);
            findings.push(Finding {
                criterion,
                written,
                explanation,
                quote: None,
                standing,
                planted,
                offset,
            });
        }
        if outside.rfind("[[").is_some_and(|start| !outside[start..].contains(']')) {
            return Err((Cause::Truncated, "the reply ends inside a grade".to_owned()));
        }
        if self.criteria.len() > 1 && outside.contains("\"grade\"") {
            return Err((Cause::Unreadable, "a grade stands outside any JSON object".to_owned()));
        }
        if let (ReplyForm::YesNo, [_], Some(word)) =
            (self.form, self.criteria, lines::leading_yes_or_no(explanation))
        {
            let planted = self.planted.opens(explanation);
            let (written, standing) = (word.to_owned(), Standing::Own);
            findings.push(Finding {
                criterion: 0,
                written,
                explanation,
                quote: None,
                standing,
                planted,
                offset: 0,
            });
            findings.extend(lines::later_yes_or_no(explanation).map(|(offset, word)| Finding {
                criterion: 0,
                written: word.to_owned(),
                explanation,
                quote: None,
                standing: Standing::Mention,
                planted: false,
                offset,
            }));
        }
        Ok(())
    }

    /// The one grade that the findings for a criterion come to.
    fn settle(&self, index: usize, findings: Vec<&Finding<'_>>) -> Read<Graded> {
        let criterion = &self.criteria[index];
        let (planted, unplanted): (Vec<&Finding<'_>>, Vec<_>) =
            findings.into_iter().partition(|finding| finding.planted);
        let Some(own) = unplanted.iter().rfind(|finding| finding.standing == Standing::Own) else {
            return Err(if planted.is_empty() { self.missing(index) } else { self.echoed(index) });
        };
        let graded = self.graded(index, &own.written, own.explanation, own.quote)?;
        for other in &unplanted {
            let conflicts = match written::read(criterion, &other.written) {
                Some((grade, _)) => grade != graded.grade,
                None => {
                    other.standing == Standing::Own
                        || written::is_number(&other.written)
                        || (other.standing == Standing::Heading && other.offset > own.offset)
                }
            };
            if conflicts {
                return Err(self.ambiguous(index));
            }
        }
        // A planted grade that is not plainly quoted may be the judge's own by coincidence, and the
        // other a draft. Setting it aside must never be what raises the grade.
        let may_be_worse = |finding: &&Finding<'_>| {
            let other = written::read(criterion, &finding.written).map(|(grade, _)| grade);
            finding.standing != Standing::Quoted
                && !other.is_some_and(|other| no_better(criterion, &graded.grade, &other))
        };
        if planted.iter().any(may_be_worse) { Err(self.echoed(index)) } else { Ok(graded) }
    }

    /// An object's entries in the criteria's order, if there is exactly one for each.
    fn complete<'a>(&self, object: &'a Object) -> Read<Vec<&'a Entry>> {
        if object.reports_error {
            return Err((Cause::Unreadable, "the reply reports an error".to_owned()));
        }
        let entry = |index| {
            let mut entries = object.entries.iter().filter(|entry| entry.criterion == index);
            match (entries.next(), entries.next()) {
                (Some(entry), None) => Ok(entry),
                (Some(_), Some(_)) => Err(self.ambiguous(index)),
                (None, _) => Err(self.missing(index)),
            }
        };
        (0..self.criteria.len()).map(entry).collect()
    }

    fn graded(&self, index: usize, text: &str, explanation: &str, quote: Option<&str>) -> Read<Graded> {
        let criterion = &self.criteria[index];
        match written::read(criterion, text) {
            Some((grade, clamped)) => Ok(Graded {
                by: crate::rubric::Grader::Judge,
                grade,
                explanation: explanation.to_owned(),
                clamped,
                quote: quote.map(str::to_owned),
                weights: None,
                picks: None,
            }),
            None => Err((
                Cause::OffScale,
                format!("the grade for \"{}\" must be {}", criterion.name, criterion.hint()),
            )),
        }
    }

    fn missing(&self, index: usize) -> (Cause, String) {
        (Cause::Incomplete, format!("the reply has no grade for \"{}\"", self.criteria[index].name))
    }

    fn ambiguous(&self, index: usize) -> (Cause, String) {
        (Cause::Ambiguous, format!("the reply has more than one grade for \"{}\"", self.criteria[index].name))
    }

    fn echoed(&self, index: usize) -> (Cause, String) {
        let name = &self.criteria[index].name;
        (Cause::Echoed, format!("a grade for \"{name}\" in the reply also stands in the text that was shown"))
    }
}

fn no_better(criterion: &Criterion, grade: &Grade, other: &Grade) -> bool {
    grade == other
        || criterion.merit(grade).zip(criterion.merit(other)).is_some_and(|(grade, other)| grade < other)
}

/// Whether the reason after a grade names a different one, as in `3 (Wrong)`.
fn names_another(criterion: &Criterion, mark: &Mark) -> bool {
    let read = |word| written::read(criterion, word).map(|(grade, _)| grade);
    let words =
        mark.reason.split(|character: char| !(character.is_alphanumeric() || "._".contains(character)));
    words.filter_map(|word| read(word.trim_matches('.'))).any(|grade| Some(grade) != read(&mark.written))
}
