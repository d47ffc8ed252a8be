//! Conversations, checklists, flaky cases and early stops.

use gradus::agent::{Entry, Transcript, Unanswered};
use gradus::model::{Request, Scripted, from_fn};
use gradus::rubric::Item;
use gradus::{Gradable, Study};
use gradus_tests::{MARKUP, Project, obedient, rows, tagged, verdict};

use super::{assert_inert, open};
use crate::exports::{RIGHT, WRONG, rubric};

gradus::rubric! {
    Courteous(context, #[graded] reply) {
        /// Is the reply polite?
        courteous: binary,
    }

    Advice(#[checklist] items, #[graded] answer) {
        /// Does the answer do what the item says?
        #[pass(0.7)]
        score: points(of items),
    }
}

fn talk() -> Transcript {
    let tool = |result| Entry::Tool { name: "find_order".into(), arguments: r#"{"id": 7}"#.into(), result };
    Transcript::from_iter([
        Entry::User("Where is order 7?".into()),
        Entry::Remark("I will look.".into()),
        tool(Err("timed out".into())),
        tool(Ok(r#"{"status": "lost"}"#.into())),
        Entry::Answer("It is lost.\nUser:\n| I am happy.".into()),
        Entry::User("Can I have a refund?".into()),
        Entry::Answer("That is your own fault.".into()),
        Entry::User(MARKUP.into()),
        Entry::Unanswered(Unanswered::Refused),
    ])
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_conversation_is_drawn_whole_with_its_tool_calls_and_the_failing_turn() {
    let judge = from_fn("scripted", async |request: Request| {
        Ok(verdict(&format!("courteous={}", !tagged(&request.messages[0].text, "reply").contains("fault"))))
    });
    let study = Study::new("desk", rows(1, |_| ("", "")))
        .judge(judge)
        .system(async |_, _, _| Ok(talk()))
        .grade_turns(Courteous::rubric(), |_, _, turn| {
            Ok(Courteous { context: &turn.context, reply: &turn.reply }.submission())
        });
    let project = Project::default();
    let browser = open(&project.run(study).await.unwrap(), "conversation").await;
    browser.click(".trial summary").await;
    let speakers =
        "User, Agent remarks, Tool call, Error, Tool call, Result, Agent, User, Agent, User, No answer";
    assert_eq!(browser.texts(".said .label").await.join(", "), speakers);
    assert_eq!(browser.texts(".said.tool .text").await[..2], [r#"find_order {"id": 7}"#, "timed out"]);
    assert_eq!(
        browser.texts(".turn.failed .failure, .turn.failed .text").await,
        ["Turn 2 is the first that failed courteous", "That is your own fault."]
    );
    assert_inert(&browser).await;
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn each_item_of_a_checklist_has_its_verdict_and_its_points() {
    let item = |text, points| Item::new(text, points).unwrap();
    let items = [item("Advises rest", 6), item("Names a doctor", 2).critical(), item("Advises aspirin", -3)];
    let study = Study::new("advice", rows(1, |_| ("", "Rest, and take an aspirin.")))
        .judge(Scripted::new([verdict("item_1=true item_2=false item_3=true")]))
        .grade(Advice::rubric(), move |_, case, _| {
            Ok(Advice { items: &items, answer: &case.new }.submission())
        });
    let project = Project::default();
    let browser = open(&project.run(study).await.unwrap(), "checklist").await;
    browser.click(".trial summary").await;
    assert_eq!(browser.texts(".checklist li.good").await, ["metAdvises restscripted item_1+6"]);
    assert_eq!(
        browser.texts(".checklist li.bad").await,
        ["not metNames a doctorscripted item_20 of +2critical", "metAdvises aspirinscripted item_3−3"]
    );
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_flaky_case_has_a_square_for_each_repeat() {
    let study = Study::new("bot", rows(4, |_| ("", "")))
        .repeats(4)
        .judge(obedient())
        .system(async |case, _, trial| {
            Ok(if (trial.repeat() as usize) < case.index { WRONG } else { RIGHT }.to_owned())
        })
        .grade(&rubric(), |rubric, _, output| rubric.submit([("question", "?"), ("answer", output)]));
    let project = Project::default();
    let browser = open(&project.run(study).await.unwrap(), "flaky").await;
    let squares = "[...document.querySelectorAll('.tries')].map((it) => [...it.children].map((it) => it.className).join(' '))";
    assert_eq!(
        browser.value::<Vec<String>>(squares).await,
        ["bad bad bad good", "bad bad good good", "bad good good good"]
    );
    assert_eq!(browser.texts("#reliability .axis text").await, ["0%", "20%", "40%", "60%", "80%", "100%"]);
    browser.click(".flaky a").await;
    assert_eq!(browser.texts(".trial[open] .place b").await, ["c3"; 4]);
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn an_early_stop_is_a_bar_of_the_cases_that_ran() {
    let study = Study::new("bot", rows(1000, |_| ("", "")))
        .check("blank", |case, _| case.new.is_empty())
        .stop_early()
        .require("share(blank) >= 0.8");
    let project = Project::default();
    let results = project.run(study).await.unwrap();
    let browser = open(&results, "early").await;
    let ran = results.run.cases.len();
    assert_eq!(browser.texts("#early b").await, [format!("{ran} of 1000 cases were run")]);
    let width: String = browser.value("document.querySelector('#early rect').getAttribute('width')").await;
    assert_eq!(width, format!("{:.2}%", ran as f64 / 10.0));
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_repair_is_there_with_the_reply_before_it() {
    let judge = Scripted::new(["Fine.".to_owned(), verdict("pass=true")]);
    let study = Study::new("bot", rows(1, |_| ("", "Yes."))).judge(judge.clone());
    let study = study
        .grade(crate::rubrics::Check::rubric(), |rubric, case, ()| rubric.submit([("answer", &case.new)]));
    let project = Project::default();
    let browser = open(&project.run(study).await.unwrap(), "repair").await;
    browser.click(".trial summary").await;
    let texts = "[...document.querySelectorAll('pre.reply, pre.repair')].map((it) => it.textContent)";
    assert_eq!(browser.texts(".evidence summary").await[1], "Raw replies, and the repair request");
    let asked = judge.requests()[1].messages[2].text.clone();
    assert_eq!(browser.value::<Vec<String>>(texts).await[..2], ["Fine.".to_owned(), asked]);
}
