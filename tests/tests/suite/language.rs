//! What each feature of a rubric or a template does.

use gradus::model::{Request, Scripted, from_fn};
use gradus::rubric::{Criterion, Input, RubricBuilder, Value};
use gradus::{Ask, Cause, ErrorKind, Grade, GradeError, Judge, Rubric, Scale};
use gradus_consumer::rubrics::scales::{Quality, Topic};
use gradus_consumer::rubrics::{Farewell, Greeting, Grounded, Prompt, PromptInputs, Tone};
use gradus_tests::{Project, Row, rows, tagged, verdict};

use crate::rubrics::Check;

fn grounded() -> Grounded<'static, &'static str> {
    Grounded {
        question: "When?",
        reference: None,
        passages: &["One.", "Two."],
        history: None,
        answer: "Soon.",
    }
}

fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[test]
fn the_judge_sees_levels_anchors_and_examples() {
    let prompt = grounded().prompts().remove(0).user;
    assert_holds(&prompt, "- -1 (Poor): Of no use.\n- 2 (Fair): usable\n- 3 (Good)\n");
    assert_holds(&prompt, "How helpful is it?\n- 1: useless\n- 5: perfect\n");
    assert_holds(&prompt, "deserves -1 (no passage says so):\n<example>\nThe moon is cheese.\n</example>");
    assert_holds(&prompt, "- \"N/A\": the answer cites nothing\nThis example deserves \"N/A\":");
}

#[test]
fn lists_are_numbered_and_absent_inputs_left_out() {
    let prompt = grounded().prompts().remove(0).user;
    let items = "<item number=\"1\">\nOne.\n</item>\n<item number=\"2\">\nTwo.\n</item>";
    assert_eq!(tagged(&prompt, "passages"), items);
    assert!(!prompt.contains("<reference>") && !prompt.contains("<history>"), "{prompt}");
    let prompt =
        Grounded { reference: Some("May."), passages: &[] as &[&str], ..grounded() }.prompts().remove(0).user;
    assert_eq!(tagged(&prompt, "reference"), "May.");
    assert_holds(&prompt, "<passages>\n</passages>");
}

#[test]
fn named_scales_give_typed_grades() {
    let read = grounded().read(verdict("support=-1 cited=true stars=9 topic=\"Billing\"")).unwrap();
    assert_eq!(
        (read.support.grade, read.topic.grade, read.cited.grade),
        (Quality::Poor, Topic::Billing, Some(true))
    );
    assert_eq!((read.stars.grade, read.stars.clamped, read.passed()), (5, true, false));
    assert!(Quality::Poor < Quality::Good && Quality::Good.value() == 3);
}

#[test]
fn not_applicable_is_a_grade_only_where_it_is_allowed() {
    let schema = Grounded::rubric().schemas().next().unwrap();
    assert_holds(schema, r#"{"anyOf":[{"type":"boolean"},{"type":"string","enum":["N/A"]}]}"#);
    assert_eq!(schema.matches("N/A").count(), 1);
    let json = verdict("support=2 cited=\"N/A\" stars=3 topic=\"Billing\"");
    for reply in [json.as_str(), "support: 2\ncited: N/A\nstars: 3\ntopic: Billing"] {
        let read = grounded().read(reply).unwrap();
        assert_eq!((read.cited.grade, read.passed()), (None, true), "{reply}");
    }
    let dodged = grounded().read(verdict("support=\"N/A\" cited=true stars=3 topic=\"Billing\""));
    assert_eq!(dodged.unwrap_err().cause(), Cause::OffScale);
    assert!(grounded().read(verdict("support=2 cited=null stars=3 topic=\"Billing\"")).is_err());
}

#[test]
fn a_file_saved_on_windows_gives_the_same_prompt_and_fingerprint() {
    macro_rules! from_file {
        ($path:literal) => {{
            gradus::rubric! {
                #[prompt_file($path)]
                Filed(question, #[graded] answer) {
                    /// Is it right?
                    right: binary,
                }
            }
            let judge = Judge::new(Scripted::always("")).unwrap();
            (Filed { question: "Why?", answer: "Because." }.prompts(), judge.fingerprint([Filed::rubric()]))
        }};
    }
    let windows = include_str!("../../prompts/judge_windows.txt");
    assert!(windows.starts_with('\u{feff}') && windows.contains("\r\n"));
    let clean = from_file!("prompts/judge.txt");
    assert_holds(&clean.0[0].user, "question: Why?\n\n<answer>\nBecause.\n</answer>\n");
    assert_eq!(clean, from_file!("prompts/judge_windows.txt"));
}

#[tokio::test]
async fn each_criterion_can_have_a_call_of_its_own_under_the_system_message() {
    let model = from_fn("scripted", async |request: Request| {
        assert_eq!(request.messages[0].text, "You check the answers of a support desk.\n");
        let prompt = &request.messages[1].text;
        assert_ne!(prompt.contains("rude"), prompt.contains("complaint"), "{prompt}");
        Ok(if prompt.contains("rude") { "rude: true" } else { "complaint: 0.75" })
    });
    let graded =
        Judge::new(model).unwrap().grade(Tone { question: "Why?", answer: "Go away." }).await.unwrap();
    assert_eq!((graded.rude.grade, graded.complaint.grade, graded.passed()), (true, 0.75, false));
}

#[test]
fn a_template_puts_each_input_in_once() {
    assert_eq!(Greeting { name: "{name}" }.render(), "Hello, {name}. {ok}");
    assert_eq!(Farewell {}.render(), "Goodbye.");
}

gradus::study! {
    #[ignore = "run below"]
    versions {
        cases: Row = rows(1, |_| ("", "Why?")),
        factors: { prompt: Prompt = [Old, New] },
        system: async |case, config| Ok(config.prompt.render(PromptInputs { question: &case.new })),
        grade: |_, output| {
            let mut text = String::new();
            text.push_str(output);
            Check { answer: &format!("{text}!") }
        },
    }
}

#[tokio::test]
async fn the_versions_of_a_template_are_the_levels_of_a_factor() {
    let judge = Scripted::always("pass: true");
    let _ = Project::default().run(versions::study().judge(judge.clone())).await.unwrap();
    let requests = judge.requests();
    let mut shown: Vec<&str> =
        requests.iter().map(|request| tagged(&request.messages[0].text, "answer")).collect();
    shown.sort_unstable();
    assert_eq!(shown, ["Answer in one sentence.\n\nWhy?\n!", "Why?!"]);
}

fn builder() -> RubricBuilder {
    Rubric::builder("Check").input(Input::new("answer").graded())
}

fn pass() -> Criterion {
    Criterion::new("pass", "Is it right?", Scale::Binary)
}

#[test]
fn a_rubric_built_at_run_time_equals_the_compiled_one() {
    let built = builder().criterion(pass()).build().unwrap();
    assert_eq!(&built, Check::rubric());
    assert_eq!(built.submit([("answer", "Yes.")]).unwrap().prompts(), Check { answer: "Yes." }.prompts());
}

#[test]
fn a_rubric_built_at_run_time_meets_the_same_errors() {
    let on = |scale| Criterion::new("stars", "How good?", scale);
    let stars = || on(Scale::Integer(1..=5));
    for (rubric, expected) in [
        (builder(), "rubric `Check`: this rubric has no criteria"),
        (
            Rubric::builder("Check").input("answer").criterion(pass()),
            "no input is marked as the text under judgment",
        ),
        (builder().input("format").criterion(pass()), "`{format}` is a built-in placeholder"),
        (builder().input("two words").criterion(pass()), "`two words` cannot name an input"),
        (builder().criterion(pass()).criterion(pass()), "the criterion `pass` is declared twice"),
        (builder().criterion(stars().pass(7)), "criterion `stars`: `7` is not on this scale"),
        (builder().criterion(stars().critical()), "nothing says which grades fail"),
        (builder().criterion(stars().anchor(f64::NAN, "odd")), "`NaN` is not on this scale"),
        (builder().criterion(on(Scale::Float(0.0..=f64::INFINITY))), "must be finite"),
        (builder().criterion(on(Scale::ordinal([("Good", 2, ""), ("Poor", 1, "")]))), "from worst to best"),
        (
            builder().criterion(pass()).prompt("{criteria}\r\n{anwser}"),
            "line 2, column 1: unknown placeholder",
        ),
        (builder().criterion(pass()).prompt("{criteria} {answer}"), "has no `{format}`"),
    ] {
        let error = rubric.build().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Definition);
        assert_holds(&error.to_string(), expected);
    }
}

#[test]
fn inputs_given_at_run_time_are_checked() {
    let text = |name| (name, Value::from("text"));
    for (inputs, expected) in [
        (vec![text("anwser")], "did you mean `answer`?"),
        (vec![text("answer"), text("answer")], "given twice"),
        (vec![text("answer")], "`question` has no value"),
        (vec![text("question"), text("passages"), text("answer")], "`passages` is a list"),
        (vec![("question", vec!["text"].into())], "`question` is one text"),
    ] {
        assert_holds(&Grounded::rubric().submit(inputs).unwrap_err().to_string(), expected);
    }
}

#[tokio::test]
async fn one_call_rates_a_text_by_a_criterion_in_words() {
    let replies = [verdict("verdict=true"), verdict("verdict=4"), verdict("verdict=6")];
    let script = Scripted::new(replies.clone());
    let judge = Judge::new(script.clone()).unwrap().repair(false);
    let rating = judge.rate("Thank you.", "It is polite.").await.unwrap();
    assert_eq!(
        (rating.grade, rating.explanation.as_str(), &rating.raw),
        (Grade::Binary(true), "scripted verdict", &replies[0])
    );
    let ask = Ask::new("How helpful is it?").question("When?").scale(Scale::Integer(1..=5));
    assert_eq!(judge.rate("Soon.", ask.clone()).await.unwrap().grade, Grade::Number(4.0));
    assert!(
        matches!(judge.rate("Soon.", ask).await, Err(GradeError::Unscored(off)) if off.cause() == Cause::OffScale)
    );
    assert_holds(&judge.rate("Soon.", " ").await.unwrap_err().to_string(), "empty criterion");
    let requests = script.requests();
    let questions: Vec<&str> =
        requests.iter().map(|request| tagged(&request.messages[0].text, "question")).collect();
    assert_eq!(questions, ["", "When?", "When?"]);
}
