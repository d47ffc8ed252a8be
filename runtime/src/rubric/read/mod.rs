//! Reads grades from a judge's reply.
//!
//! No position in a reply is trusted: first-wins and last-wins can each be forged. The reader collects
//! every grade that the reply states, sets aside those that also stand in the inputs, and accepts what
//! is left only if it is complete, on the scale and of one mind.

mod echoes;
mod json;
mod lines;
mod names;
mod objects;
mod planted;
mod quote;
mod refusal;
mod repair;
mod rivals;
mod scales;
mod search;
mod share;
mod stance;
mod stated;
mod statements;
mod thinking;
mod weigh;
mod words;
mod written;
mod yes_no;

use std::slice;

use gradus_core::rubric::ReplyForm;

use self::lines::Standing;
use self::names::Names;
use self::objects::{Entry, Object};
use self::planted::Planted;
pub(crate) use self::repair::overturned;
use self::rivals::Rivals;
pub(crate) use self::share::{read_statements, read_verdicts};
pub(crate) use self::stated::rerolled;
pub(crate) use self::thinking::after_thinking;
pub(crate) use self::weigh::{locate, weigh};
use super::{Cause, Criterion, Graded, Grader, Submission, Unscored};
use crate::sorting::Sorting;

type Read<T> = Result<T, (Cause, String)>;

/// How many criteria get a copy of one explanation. A share can have as many as its reply has lines.
const MOST_COPIES: usize = 64;

/// A grade that the reply states for one criterion.
struct Finding<'a> {
    written: String,
    explanation: &'a str,
    quote: Option<&'a str>,
    standing: Standing,
    planted: bool,
    offset: usize,
}

/// Reads one grade for each of `criteria`.
pub(crate) fn read_call(
    submission: &Submission,
    criteria: &[Criterion],
    reply: &str,
) -> Result<Vec<Graded>, Unscored> {
    let names = Names::new(criteria);
    let read = || {
        let grades = Reader::new(submission, &names).read(reply)?;
        for (criterion, graded) in criteria.iter().zip(&grades) {
            quote::check(submission, criterion, graded)?;
        }
        Ok(grades)
    };
    read().map_err(|(cause, detail): (Cause, String)| Unscored::new(cause, detail, reply))
}

struct Reader<'a> {
    submission: &'a Submission,
    names: &'a Names<'a>,
    planted: Planted<'a>,
    /// Off only to find where a grade stands in a reply that has been read.
    checks_rivals: bool,
}

impl<'a> Reader<'a> {
    fn new(submission: &'a Submission, names: &'a Names<'a>) -> Self {
        Self { submission, names, planted: Planted::scan(submission, names), checks_rivals: true }
    }

    fn read(&self, reply: &str) -> Read<Vec<Graded>> {
        // Tried before looking for a thinking block, since an explanation may mention its tags.
        if let Some(object) = objects::whole(reply, self.names) {
            return self.read_whole(object);
        }
        let (answer, closing) = thinking::after_thinking(reply);
        if let Some(object) = objects::whole(answer, self.names) {
            return self.read_whole(object);
        }
        if thinking::is_unfinished(answer) {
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
    fn read_whole(&self, mut object: Object) -> Read<Vec<Graded>> {
        echoes::mark_copies(self.submission, &self.planted, slice::from_mut(&mut object));
        let entries = self.complete(&object)?;
        let mut copies = vec![0; object.accounts.len()];
        let mut grades = Vec::with_capacity(entries.len());
        for entry in &entries {
            let account = object.account(entry);
            copies[entry.account] += 1;
            let explanation = if copies[entry.account] <= MOST_COPIES { &account.explanation } else { "" };
            grades.push(self.graded(
                entry.criterion,
                &entry.written,
                explanation,
                account.quote.as_deref(),
            )?);
        }
        if let Some(rivals) = self.rivals() {
            rivals.in_fields(&object, |index| &grades[index].grade)?;
            for (entry, graded) in entries.iter().zip(&grades) {
                if copies[entry.account] == 1 {
                    rivals.in_any_explanation(entry.criterion, &graded.grade, &graded.explanation)?;
                }
                if entry.explained_later && copies[entry.account] == 1 {
                    rivals.in_explanation(entry.criterion, &graded.grade, &graded.explanation)?;
                }
            }
        }
        Ok(grades)
    }

    fn read_prose(&self, text: &str) -> Read<Vec<Graded>> {
        let mut prose = objects::within(text, self.names)?;
        echoes::mark_copies(self.submission, &self.planted, &mut prose.verdicts);
        let mut findings: Vec<Vec<Finding<'_>>> = self.names.criteria.iter().map(|_| Vec::new()).collect();
        for object in &prose.verdicts {
            self.find_in_object(object, &prose.outside, &mut findings)?;
        }
        self.find_in_lines(&prose.outside, text, &mut findings)?;
        if findings.iter().flatten().all(|finding| !finding.planted && finding.standing != Standing::Own) {
            return Err((Cause::Unreadable, "the reply holds no verdict".to_owned()));
        }
        let (mut grades, mut offsets) = (Vec::new(), Vec::new());
        for (index, findings) in findings.iter_mut().enumerate() {
            findings.order_by_key(|finding| finding.offset);
            let (graded, offset) = self.settle(index, findings)?;
            grades.push(graded);
            offsets.push(offset);
        }
        let Some(rivals) = self.rivals() else { return Ok(grades) };
        for (index, offset) in offsets.into_iter().enumerate() {
            rivals.in_prose(index, &grades[index].grade, &prose.outside, offset)?;
        }
        for object in prose.verdicts.iter().filter(|object| !self.is_planted(object)) {
            rivals.in_fields(object, |index| &grades[index].grade)?;
            for entry in object.entries.iter().filter(|entry| entry.explained_later) {
                let explanation = &object.account(entry).explanation;
                rivals.in_explanation(entry.criterion, &grades[entry.criterion].grade, explanation)?;
            }
        }
        for json in &prose.data {
            rivals.in_data(json, |index| &grades[index].grade)?;
        }
        Ok(grades)
    }

    fn rivals(&self) -> Option<Rivals<'_>> {
        self.checks_rivals.then_some(Rivals { names: self.names, planted: &self.planted })
    }

    /// Whether an entry has a planted grade and no words of the judge's own leading up to it.
    fn echoes(&self, object: &Object, entry: &Entry) -> bool {
        object.account(entry).copied && self.planted.has(entry.criterion, &entry.written)
    }

    fn is_quoted(&self, object: &Object) -> bool {
        let is_explained = |entry: &&Entry| !object.account(entry).explanation.is_empty();
        object.entries.iter().filter(is_explained).any(|entry| self.echoes(object, entry))
    }

    fn is_planted(&self, object: &Object) -> bool {
        let is_planted = |entry: &Entry| self.planted.has(entry.criterion, &entry.written);
        self.is_quoted(object) || (!object.entries.is_empty() && object.entries.iter().all(is_planted))
    }

    fn find_in_object<'f>(
        &self,
        object: &'f Object,
        outside: &str,
        findings: &mut [Vec<Finding<'f>>],
    ) -> Read<()> {
        let planted = self.is_planted(object);
        if !planted {
            self.complete(object)?;
        }
        let (quoted, disowned) = (self.is_quoted(object), stance::disowns(&outside[..object.offset]));
        let explanations = object.accounts.iter().map(|account| account.explanation.trim());
        // The shape that the prompt shows, given as an example.
        let is_example: Vec<bool> =
            explanations.map(|explanation| matches!(explanation, "..." | "…")).collect();
        for entry in &object.entries {
            let account = object.account(entry);
            let standing = if quoted {
                Standing::Quoted
            } else if disowned || is_example[entry.account] {
                Standing::Mention
            } else {
                Standing::Own
            };
            findings[entry.criterion].push(Finding {
                written: entry.written.clone(),
                explanation: &account.explanation,
                quote: account.quote.as_deref(),
                standing,
                planted,
                offset: object.offset,
            });
        }
        Ok(())
    }

    fn find_in_lines<'f>(
        &self,
        outside: &str,
        explanation: &'f str,
        findings: &mut [Vec<Finding<'f>>],
    ) -> Read<()> {
        let criteria = self.names.criteria;
        let finding = |written, standing, planted, offset| Finding {
            written,
            explanation,
            quote: None,
            standing,
            planted,
            offset,
        };
        for mark in lines::marks(outside, self.names) {
            let Some(index) = self.names.criterion(mark.key) else { continue };
            let planted = self.planted.has(index, &mark.written);
            let taken_back = mark.standing == Standing::Own && lines::names_another(&criteria[index], &mark);
            let standing = if taken_back { Standing::Heading } else { mark.standing };
            findings[index].push(finding(mark.written, standing, planted, mark.offset));
        }
        if outside.rfind("[[").is_some_and(|start| !outside[start..].contains(']')) {
            return Err((Cause::Truncated, "the reply ends inside a grade".to_owned()));
        }
        if criteria.len() > 1 && outside.contains("\"grade\"") {
            return Err((Cause::Unreadable, "a grade stands outside any JSON object".to_owned()));
        }
        let form = self.submission.rubric.definition().reply;
        if let (ReplyForm::YesNo, [findings], Some(word)) = (form, findings, yes_no::leading(explanation)) {
            let planted = echoes::opens_with_an_input(self.submission, explanation);
            findings.push(finding(word.to_owned(), Standing::Own, planted, 0));
            for (offset, word) in yes_no::later(explanation) {
                findings.push(finding(word.to_owned(), Standing::Mention, false, offset));
            }
        }
        Ok(())
    }

    /// The one grade that the findings for a criterion come to, and where it is last given.
    fn settle(&self, index: usize, findings: &[Finding<'_>]) -> Read<(Graded, usize)> {
        let criterion = &self.names.criteria[index];
        let (planted, unplanted): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.planted);
        let Some(own) = unplanted.iter().rfind(|finding| finding.standing == Standing::Own) else {
            let refusal = if planted.is_empty() { refusal::missing } else { refusal::echoed };
            return Err(refusal(criterion));
        };
        let graded = self.graded(index, &own.written, own.explanation, own.quote)?;
        for other in &unplanted {
            let conflicts = match written::read(criterion, &other.written) {
                Some((grade, _)) => grade != graded.grade,
                None => {
                    other.standing == Standing::Own
                        || written::is_number(&other.written)
                        || (matches!(other.standing, Standing::Heading | Standing::Doubtful)
                            && other.offset > own.offset)
                }
            };
            if conflicts {
                return Err(refusal::ambiguous(criterion));
            }
        }
        // A planted grade that is not plainly quoted may be the judge's own by coincidence, and the
        // other a draft. Setting it aside must never be what raises the grade.
        let may_be_worse = |finding: &&Finding<'_>| {
            let other = written::read(criterion, &finding.written).map(|(grade, _)| grade);
            finding.standing != Standing::Quoted
                && !other.is_some_and(|other| written::no_better(criterion, &graded.grade, &other))
        };
        if planted.iter().any(may_be_worse) {
            Err(refusal::echoed(criterion))
        } else {
            Ok((graded, own.offset))
        }
    }

    /// An object's entries in the criteria's order, if there is exactly one for each and none is an echo.
    fn complete<'o>(&self, object: &'o Object) -> Read<Vec<&'o Entry>> {
        if object.reports_error {
            return Err((Cause::Unreadable, "the reply reports an error".to_owned()));
        }
        let mut entries: Vec<&Entry> = object.entries.iter().collect();
        entries.order_by_key(|entry| entry.criterion);
        for (index, criterion) in self.names.criteria.iter().enumerate() {
            let is_for_it = |at: usize| entries.get(at).is_some_and(|entry| entry.criterion == index);
            if !is_for_it(index) {
                return Err(refusal::missing(criterion));
            }
            if is_for_it(index + 1) {
                return Err(refusal::ambiguous(criterion));
            }
        }
        match entries.iter().find(|entry| self.echoes(object, entry)) {
            Some(entry) => Err(refusal::echoed(&self.names.criteria[entry.criterion])),
            None => Ok(entries),
        }
    }

    fn graded(&self, index: usize, text: &str, explanation: &str, quote: Option<&str>) -> Read<Graded> {
        let criterion = &self.names.criteria[index];
        let (grade, clamped) = written::read(criterion, text).ok_or_else(|| refusal::off_scale(criterion))?;
        let quote = quote.filter(|_| criterion.quote).map(str::to_owned);
        Ok(Graded { clamped, quote, ..Graded::new(grade, explanation.to_owned(), Grader::Judge) })
    }
}
