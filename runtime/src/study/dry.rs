//! A dry run: what a real one would pay for, and a prompt as the judge would get it.

use std::fmt::Write;
use std::sync::Arc;

use futures_util::FutureExt;

use super::conclude::Assessor;
use super::media::blank_output;
use super::obtain::Work;
use super::subject::{Output, Subject};
use crate::error::{Error, ErrorKind};
use crate::media::{Media, Part, shown_size};
use crate::model::Message;
use crate::printable::printable;
use crate::report::text::counted;
use crate::rubric::{Input, Item, Rubric, Submission, Value};
use crate::run::{Engine, Material, Produce, Produced, tried};

const OUTPUT: &str = "(the system's output)";

impl<C: Send + Sync + 'static, O: Output> Subject<C, O> {
    /// The system may pay for calls that cannot be seen, so a dry run never starts it.
    pub fn into_stand_ins(self: Arc<Self>) -> Produce {
        Box::new(move |case, sharing, _| {
            let case = self.cases.lend(case).ok();
            let produced = |_| {
                let output = serde_json::from_value::<O>(OUTPUT.into()).ok();
                let has_media = self.submitters.iter().any(|it| it.rubric.definition().has_media());
                let output = output.or_else(|| has_media.then(blank_output).flatten());
                let filled = output
                    .zip(case.as_deref())
                    .and_then(|(output, case)| tried(|| self.submissions(case, &output))?.ok());
                let submissions = filled.unwrap_or_else(|| {
                    self.submitters
                        .iter()
                        .map(|submitter| Material::Whole(blank(&submitter.rubric)))
                        .collect()
                });
                Produced::new(None, submissions)
            };
            std::future::ready(Ok(Ok(sharing.map(produced).collect()))).boxed()
        })
    }
}

fn blank(rubric: &Rubric) -> Submission {
    let value = |input: &Input| {
        let text = format!("(the {})", input.name);
        match input {
            Input { checklist: true, .. } => Vec::from_iter(Item::new(text, 1)).into(),
            Input { media: true, list: true, .. } => vec![Media::stand_in()].into(),
            Input { media: true, .. } => Media::stand_in().into(),
            Input { list: true, .. } => Value::List(vec![text]),
            _ => text.into(),
        }
    };
    Submission { rubric: rubric.clone(), values: rubric.inputs().iter().map(value).collect() }
}

/// Goes through the trials without a call. It always ends in an error, since nothing was tested.
pub(super) async fn rehearse(work: Work, assessor: &Assessor) -> Error {
    let Work { plan, grading, recorder, stopping_rule, .. } = work;
    let fewest_cases = stopping_rule.map(|rule| rule.fewest_cases(&plan.run, assessor));
    let quiet = &mut |_| {};
    let mut engine = Engine::new(plan, &grading, &recorder, quiet);
    if let Err(error) = engine.run_all().await {
        return error;
    }
    let run = engine.into_run();
    let mut text =
        format!("this was a dry run of `{}`, which tests nothing; unset GRADUS_DRY_RUN to run it", run.study);
    let Some(rehearsal) = recorder.rehearsal() else { return Error::new(ErrorKind::DryRun, text) };
    _ = write!(text, "\n  trials  {}", run.trial_count());
    if rehearsal.stand_ins {
        let runs = run.cases.len() * run.system_configurations().len() * run.repeats as usize;
        _ = write!(text, "\n  system  {runs} runs, whose calls cannot be counted without making them");
        _ = write!(
            text,
            "\n  judge   {} calls, less any that are recorded, cached or settled by a cascade",
            rehearsal.calls
        );
    } else {
        let at_hand = recorder.sources().replayed + recorder.sources().cached;
        _ = write!(
            text,
            "\n  judge   {} calls to pay for, with {} characters of prompt; {at_hand} more are recorded or cached",
            rehearsal.calls, rehearsal.characters
        );
    }
    text += "\n          Not counted: calls that depend on a reply, such as repairs, and those of an audit.";
    if grading.rubrics.iter().any(|rubric| rubric.steps().any(|calls| calls.len() > 1)) {
        text +=
            "\n          A share of statements is counted once, and makes a second call for its verdicts.";
    }
    if assessor.task.sorts_failures {
        text += "\n          GRADUS_EXPLAIN adds one call, and one for each failure up to 200.";
    }
    if rehearsal.files > 0 {
        let (files, size) = (counted(rehearsal.files, "file"), shown_size(rehearsal.file_bytes));
        _ = write!(
            text,
            "\n  media   {files} in those calls: {size}, and roughly {} tokens",
            rehearsal.file_tokens
        );
        if rehearsal.stand_ins {
            text += "; any that the system makes counts as one image";
        }
    }
    if let others @ 1.. = assessor.auditor.other_judges() {
        _ = write!(
            text,
            "\n  judges  each of the other {others} grades every trial too, less what it has graded before"
        );
    }
    if let Some([fewest, fewest_to_pass]) = fewest_cases {
        let (cases, calls) = (run.cases.len(), rehearsal.calls);
        let least_calls = (calls * fewest as u64).div_ceil(cases as u64);
        _ = write!(
            text,
            "\n  stop    early: expect from {least_calls} to {calls} of the judge's calls, on {fewest} to {cases} cases"
        );
        if fewest_to_pass == cases {
            text += "; a pass takes them all";
        }
    }
    if run.fingerprint.has_turns() && rehearsal.stand_ins {
        text += "\n          A rubric of `grade_turns` is counted once, and makes its calls for each turn.";
    }
    if let Some((model, request)) = &rehearsal.first {
        _ = write!(text, "\n\nThe first request to `{model}`:");
        for message in &request.messages {
            _ = write!(text, "\n--- {:?}\n{}", message.speaker, printable(&with_labels(message)));
        }
    }
    Error::new(ErrorKind::DryRun, text)
}

fn with_labels(message: &Message) -> String {
    let shown = |part| match part {
        Part::Text(text) => text.to_owned(),
        Part::Media(media) => media.label(),
    };
    message.parts().into_iter().map(shown).collect()
}
