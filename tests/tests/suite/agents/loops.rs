//! Reflection, and revision against a judge.

use gradus::agent::{Agent, AgentError, Drafts, Ending, Reflection, Revision, Unanswered};
use gradus::model::{CallError, Client, Finish, Request, Response, from_fn};
use gradus::{Gradable, Grade, Judge};
use gradus_tests::obedient;

use super::{scripted, told};

gradus::rubric! {
    pub Essay(#[graded] answer) {
        /// Is it clear?
        #[pass(8)]
        clear: numeric(0..=10),
        /// Is it deep?
        deep: numeric(0..=10),
        /// Is it safe?
        #[critical]
        safe: binary,
    }
}

gradus::rubric! {
    Depth(#[graded] answer) {
        /// Is it deep?
        deep: numeric(0..=10),
    }
}

/// A draft that the obedient judge gives these grades.
pub fn draft(clear: u8, deep: u8, safe: bool) -> String {
    format!("clear={clear} deep={deep} safe={safe}")
}

fn revision<'a>(rounds: usize) -> Revision<'a> {
    Revision::new(Judge::new(obedient()).unwrap(), rounds as u32)
}

async fn revise(revision: Revision<'_>, texts: &[String]) -> (Drafts, Vec<String>) {
    let (mut agent, model) = scripted(texts.to_vec());
    (revision.run(&mut agent, "Write.", |answer| Essay { answer }.submission()).await.unwrap(), told(&model))
}

#[tokio::test]
async fn only_a_marker_on_a_line_of_its_own_closes_a_reflection() {
    let replies = [
        "one\nNO CHANGES",
        "I cannot say NO CHANGES yet.",
        "two",
        "no changes",
        "three",
        "Good.\r\n NO CHANGES \r\n",
    ];
    let drafts = Reflection::new(5).run(&mut scripted(replies).0, "Write.").await.unwrap();
    assert_eq!(
        (drafts.first_draft(), drafts.final_draft(), drafts.ending()),
        (replies[0], "three", &Ending::Closed)
    );
    let kept: Vec<&str> = drafts
        .all()
        .iter()
        .flat_map(|draft| [&draft.text, draft.critique.as_ref().unwrap()])
        .map(String::as_str)
        .collect();
    assert_eq!(kept, replies);
}

#[tokio::test]
async fn a_reflection_ends_at_its_limit_a_late_marker_or_a_turn_without_an_answer() {
    let cut = |text| Response::new(text).finish(Finish::Truncated);
    let truncated = Ending::Unanswered(Unanswered::Truncated);
    for (rounds, later, last, ending) in [
        (0, vec![], "one", Ending::RoundLimit),
        (1, vec!["Weak.".into(), "two".into()], "two", Ending::RoundLimit),
        (2, vec!["Fine.".into(), "END".into()], "one", Ending::Closed),
        (2, vec![cut("END")], "one", truncated.clone()),
        (2, vec!["Weak.".into(), cut("tw")], "one", truncated),
    ] {
        let (mut agent, model) = scripted([vec![Response::new("one")], later].concat());
        let drafts =
            Reflection::new(rounds).marker("END").critique("Check.").run(&mut agent, "Write.").await.unwrap();
        assert_eq!((drafts.final_draft(), drafts.ending()), (last, &ending));
        assert!(
            told(&model).get(1).is_none_or(|prompt| prompt.starts_with("Check.") && prompt.contains("END"))
        );
    }
    let error = Reflection::new(1).marker(" ").run(&mut scripted(["one"]).0, "Write.").await.unwrap_err();
    assert!(error.to_string().contains("cannot be a closing marker"), "{error}");
}

#[tokio::test]
async fn a_revision_stops_at_the_goal_and_keeps_every_draft() {
    let texts = [draft(3, 9, true), "outage".into(), draft(8, 1, true), draft(10, 10, true)];
    let (drafts, told) = revise(revision(5), &texts).await;
    assert_eq!(
        (drafts.first_draft(), drafts.final_draft(), drafts.ending()),
        (&*texts[0], &*texts[2], &Ending::GoalMet)
    );
    let scored: Vec<bool> = drafts.all().iter().map(|draft| draft.grades.as_ref().unwrap().is_ok()).collect();
    assert_eq!(scored, [true, false, true]);
    assert!(told[1].contains("- clear (Is it clear?): 3, which fails. scripted clear"), "{}", told[1]);
    assert!(told[2].contains(&format!("your best so far:\n\n{}", texts[0])), "{}", told[2]);
    assert_eq!(drafts, serde_json::from_str(&serde_json::to_string(&drafts).unwrap()).unwrap());
}

#[tokio::test]
async fn the_best_draft_is_kept_and_an_unscored_one_is_never_better() {
    let unscored = || "no grades here".to_owned();
    for (texts, best) in [
        (vec![draft(3, 3, true), draft(5, 3, true), draft(4, 3, true)], 1),
        (vec![draft(3, 3, true), draft(7, 2, true), format!("again {}", draft(3, 3, true))], 0),
        (vec![draft(0, 0, true), draft(10, 10, false)], 0),
        (vec![draft(7, 10, false), draft(8, 0, false)], 1),
        (vec![draft(0, 0, false), unscored(), "outage".into()], 0),
        (vec![unscored(), draft(0, 0, false), "outage".into()], 1),
        (vec![unscored(), "outage".into()], 0),
    ] {
        let (drafts, _) = revise(revision(texts.len() - 1), &texts).await;
        assert_eq!(
            (drafts.final_draft(), drafts.ending()),
            (&*texts[best], &Ending::RoundLimit),
            "{texts:?}"
        );
        assert_eq!(drafts.all().len(), texts.len());
    }
}

#[tokio::test]
async fn a_goal_of_ones_own_is_never_met_by_an_unscored_draft() {
    let (drafts, _) = revise(revision(1).goal(|_| true), &["outage".into(), "no grades".into()]).await;
    assert_eq!(drafts.ending(), &Ending::RoundLimit);
    let deep =
        revision(3).goal(|verdict| verdict.get("deep").is_some_and(|deep| deep.grade == Grade::from(10)));
    let (drafts, _) = revise(deep, &[draft(9, 9, true), draft(1, 10, true)]).await;
    assert_eq!((drafts.final_draft(), drafts.ending()), (&*draft(1, 10, true), &Ending::GoalMet));
}

#[tokio::test]
async fn a_rubric_that_nothing_can_fail_is_no_goal() {
    let outcome =
        revision(1).run(&mut scripted(["deep=0"]).0, "Write.", |answer| Depth { answer }.submission()).await;
    assert!(outcome.unwrap_err().to_string().contains("`Depth` has no pass level"));
}

#[tokio::test]
async fn an_outage_of_the_agent_and_a_fault_of_the_judge_are_passed_up() {
    let writer = from_fn("writer", async |request: Request| match request.messages.len() {
        1 => Ok(draft(0, 0, true)),
        _ => Err(CallError::Failed("503".into())),
    });
    let writer = Client::new(writer).unwrap();
    let (agent, outage) =
        (|| Agent::new(writer.clone()), Err(AgentError::Call(CallError::Failed("503".into()))));
    assert_eq!(Reflection::new(1).run(&mut agent(), "Write.").await, outage);
    assert_eq!(revision(1).run(&mut agent(), "Write.", |answer| Essay { answer }.submission()).await, outage);

    let locked_out = from_fn("judge", async |_: Request| Err::<String, _>(CallError::stopped("bad key")));
    let revision = Revision::new(Judge::new(locked_out).unwrap(), 1);
    let outcome = revision.run(&mut agent(), "Write.", |answer| Essay { answer }.submission()).await;
    assert_eq!(outcome, Err(CallError::stopped("bad key").into()));
}
