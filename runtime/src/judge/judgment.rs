//! Asks the judge, reads its reply, and asks once more if that cannot be read.

use futures_util::future::{join, join_all};
use gradus_core::rubric::{Call, format_text};
use serde::{Deserialize, Serialize};

use super::{Judge, Votes};
use crate::error::Error;
use crate::model::{CallError, Finish, Fork, Message, Request, Schema};
use crate::rubric::{
    Cause, Criterion, Graded, ReplyForm, Rubric, Submission, Unscored, Unweighted, Value, Verdict, locate,
    overturned, read_call, render, weigh,
};

/// The most that OpenAI and vLLM give.
const ALTERNATIVES: u8 = 20;

/// What a judge was shown under one rubric, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgment {
    /// The rubric's inputs, in declared order.
    pub inputs: Vec<Value>,
    /// A grade for each criterion, or the reason that it has none.
    pub grades: Vec<Result<Graded, Unscored>>,
    /// The last reply to each call.
    pub replies: Vec<String>,
    /// How many calls were made again because the first reply could not be read.
    pub repairs: u32,
    /// For a pair, what the judge wrote (`A`, `B` or `Tie`) with the texts in their declared order, and swapped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub orders: Option<[Vec<Result<Graded, Unscored>>; 2]>,
    /// For a panel, its rule and its members' grades.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub panel: Option<Votes>,
}

impl Judgment {
    /// Grades that no judge was asked for.
    pub(crate) fn of_code(inputs: Vec<Value>, grades: Vec<Result<Graded, Unscored>>) -> Self {
        Self { inputs, grades, replies: Vec::new(), repairs: 0, orders: None, panel: None }
    }

    pub(super) fn into_verdict(self, rubric: Rubric) -> Result<Verdict, Unscored> {
        let grades = self.grades.into_iter().collect::<Result<_, _>>()?;
        Ok(Verdict::new(rubric, grades, self.replies.join("\n"), self.repairs))
    }
}

/// The grades that one call gave, with the reply that they were read from.
type Reading = Result<(Vec<Graded>, String), Unscored>;

impl Judge {
    pub(crate) async fn judge(&self, submission: Submission) -> Result<Judgment, Error> {
        self.client.note_grading();
        if let Some(panel) = &self.fit_for([&submission.rubric])?.panel {
            return panel.judge(submission).await;
        }
        let Some([forward, backward]) = submission.orders() else {
            return self.judge_as_shown(submission).await;
        };
        let (forward, backward) = join(self.judge_as_shown(forward), self.judge_as_shown(backward)).await;
        let (forward, backward) = (forward?, backward?);
        let both = forward.grades.iter().zip(&backward.grades);
        Ok(Judgment {
            grades: both
                .map(|(forward, backward)| submission.combined([forward.clone(), backward.clone()]))
                .collect(),
            inputs: submission.values,
            replies: [forward.replies, backward.replies].concat(),
            repairs: forward.repairs + backward.repairs,
            orders: Some([forward.grades, backward.grades]),
            panel: None,
        })
    }

    async fn judge_as_shown(&self, submission: Submission) -> Result<Judgment, Error> {
        let calls = submission.rubric.calls();
        let readings = join_all(calls.iter().map(|call| self.call(&submission, call))).await;
        let (mut grades, mut replies, mut repairs) = (Vec::new(), Vec::new(), 0);
        for (call, reading) in calls.iter().zip(readings) {
            let (reading, repaired) = reading?;
            repairs += u32::from(repaired);
            match reading {
                Ok((read, reply)) => {
                    grades.extend(read.into_iter().map(Ok));
                    replies.push(reply);
                }
                Err(unscored) => {
                    replies.push(unscored.raw().to_owned());
                    grades.extend(std::iter::repeat_n(Err(unscored), call.criteria.len()));
                }
            }
        }
        Ok(Judgment { inputs: submission.values, grades, replies, repairs, orders: None, panel: None })
    }

    async fn call(&self, submission: &Submission, call: &Call) -> Result<(Reading, bool), Error> {
        let (criteria, form) = (submission.rubric.criteria_of(call), submission.rubric.definition().reply);
        let first = match self.ask(self.request(submission, call, form)?, submission, criteria).await? {
            Err(unscored) if self.repair && is_repairable(unscored.cause()) => unscored,
            reading => return Ok((reading, false)),
        };
        // Only a JSON verdict, by its explanation, can be told from one that the inputs carry.
        let form = if first.cause() == Cause::Echoed { ReplyForm::Json } else { form };
        let mut request = self.request(submission, call, form)?;
        // Some providers reject an empty turn.
        request.messages.push(Message::assistant(if first.raw().trim().is_empty() {
            "(no reply)"
        } else {
            first.raw()
        }));
        let manner = match criteria.iter().any(|criterion| criterion.quote) {
            true => "Answer again, copying each quote exactly and explaining in your own words.",
            false => "Answer again in your own words, without quoting the texts.",
        };
        request.messages.push(Message::user(format!(
            "Your reply could not be used: {}. {manner}\n\n{}",
            first.detail(),
            format_text(criteria, form)
        )));
        let kept = |(grades, reply): (Vec<Graded>, String)| match overturned(
            submission,
            criteria,
            first.raw(),
            &grades,
        ) {
            Some(Criterion { name, .. }) if submission.rubric.definition().pair().is_some() => {
                Err(Unscored::new(
                    Cause::Ambiguous,
                    format!("the judge changed its pick for \"{name}\" when asked again"),
                    reply,
                ))
            }
            Some(Criterion { name, .. }) => Err(Unscored::new(
                Cause::Ambiguous,
                format!("the judge failed \"{name}\", and did not when asked again"),
                reply,
            )),
            None => Ok((grades, reply)),
        };
        let reading = self.ask(request, submission, criteria).await?.and_then(kept).map_err(|mut second| {
            second.before_repair = Some(first.raw().to_owned());
            second
        });
        Ok((reading, true))
    }

    fn request(&self, submission: &Submission, call: &Call, form: ReplyForm) -> Result<Request, Error> {
        let prompt = render(submission, call);
        let structured = self.structured_output && form == ReplyForm::Json;
        Ok(Request {
            messages: prompt
                .system
                .map(Message::system)
                .into_iter()
                .chain([Message::user(prompt.user)])
                .collect(),
            schema: structured.then(|| Schema::new("verdict", &call.schema)).transpose()?,
            temperature: self.temperature,
            default_temperature: self.temperature.is_none().then_some(0.0),
            max_tokens: self.max_tokens,
            seed: self.seed,
            logprobs: self.weighted.then_some(ALTERNATIVES),
            tools: Vec::new(),
        })
    }

    async fn ask(
        &self,
        request: Request,
        submission: &Submission,
        criteria: &[Criterion],
    ) -> Result<Reading, Error> {
        let response = match self.client.complete(request).await {
            Ok(response) => response,
            Err(CallError::Stopped(error)) => return Err(error),
            Err(failure) => return Ok(Err(Unscored::new(Cause::Failed, failure.to_string(), ""))),
        };
        let (cause, detail) = match response.finish {
            Finish::Complete => {
                return Ok(read_call(submission, criteria, &response.text).map(|mut grades| {
                    if self.weighted {
                        add_weights(
                            &mut grades,
                            submission,
                            criteria,
                            &response.text,
                            response.forks.as_deref(),
                        );
                    }
                    (grades, response.text)
                }));
            }
            Finish::Truncated => {
                let limit =
                    self.max_tokens.map_or("the server's limit".to_owned(), |cap| format!("{cap} tokens"));
                (
                    Cause::Truncated,
                    format!("the reply was cut off at {limit}; raise it with `Judge::max_tokens`"),
                )
            }
            Finish::Refused => (Cause::Refused, "the model or its provider refused".to_owned()),
            Finish::ToolCalls(_) => (Cause::Failed, "the model called a tool instead of grading".to_owned()),
            Finish::Other(reason) => {
                (Cause::Failed, format!("the reply ended for an unknown reason, `{reason}`"))
            }
        };
        Ok(Err(Unscored::new(cause, detail, response.text)))
    }
}

fn add_weights(
    grades: &mut [Graded],
    submission: &Submission,
    criteria: &[Criterion],
    reply: &str,
    forks: Option<&[Fork]>,
) {
    for (index, graded) in grades.iter_mut().enumerate() {
        let weights = forks.ok_or(Unweighted::NoLogprobs).and_then(|forks| {
            let starts = forks.iter().map(|fork| fork.at);
            let fork = &forks[locate(submission, criteria, index, reply, graded, starts)?];
            weigh(&criteria[index], &graded.grade, &fork.written, &fork.tokens().collect::<Vec<_>>())
        });
        graded.weights = Some(weights);
    }
}

/// Asking again would meet the same limit, refusal or outage.
fn is_repairable(cause: Cause) -> bool {
    !matches!(cause, Cause::Truncated | Cause::Refused | Cause::Failed)
}
