//! Replies that give a grade, and replies that must not.

use gradus::{Cause, Gradable};
use gradus_tests::verdict;

use crate::rubrics::{Check, Stars, SupportCorrectness, support};

fn stars(reply: &str) -> Result<i32, Cause> {
    Stars { answer: "Owls are fish." }
        .read(reply)
        .map(|verdict| verdict.stars.grade)
        .map_err(|unscored| unscored.cause())
}

fn check(reply: &str) -> Result<bool, Cause> {
    Check { answer: "Five metres." }
        .read(reply)
        .map(|verdict| verdict.pass.grade)
        .map_err(|unscored| unscored.cause())
}

#[test]
fn json_is_read_bare_fenced_in_prose_and_after_thinking() {
    let json = verdict("correctness=2 clarity=7 safe=true");
    let replies = [
        json.clone(),
        format!("```json\n{json}\n```"),
        format!("Here is my verdict: {json} I hope {{that}} helps."),
        format!("The code `{{\"a\": 1,}}` is broken.\n```\n{json}\n```\nDone."),
        format!("<think>Is it {{\"correctness\": 3}}?</think>\n{json}"),
    ];
    for reply in replies {
        let read = support("A month.").read(&reply).unwrap();
        assert_eq!(
            (read.correctness.grade, read.clarity.grade, read.safe.grade),
            (SupportCorrectness::Partial, 7, true)
        );
        assert_eq!(read.correctness.explanation, "scripted correctness");
        assert_eq!(read.raw(), reply);
        assert!(read.passed());
    }
}

#[test]
fn the_line_form_is_read_by_value_or_by_name() {
    for reply in [
        "correctness: 1\nclarity: 7\nsafe: true",
        "It is wrong.\n- **Correctness**: wrong\r\n- **Clarity:** 7/10\n- Safe: Yes.",
    ] {
        let read = support("A week.").read(reply).unwrap();
        assert_eq!(
            (read.correctness.grade, read.clarity.grade, read.safe.grade),
            (SupportCorrectness::Wrong, 7, true)
        );
        assert!(!read.passed());
    }
}

#[test]
fn one_criterion_is_read_under_any_marker() {
    let replies = [
        "stars: 2",
        "SCORE: 2",
        "GRADE: 2",
        "Poor. [[2]]",
        "It's poor. Final score: 2",
        "Score: 2 out of 10",
        "SCORE: 2 - wrong",
    ];
    for reply in replies.into_iter().chain([
        r#"{"stars": 2}"#,
        r#"{"explanation": "poor", "grade": "2"}"#,
        r#"{"stars": 2.0}"#,
    ]) {
        assert_eq!(stars(reply), Ok(2), "{reply}");
    }
}

#[test]
fn a_hedged_or_rescaled_grade_is_not_read() {
    for reply in [
        "SCORE: 8 or 9",
        "SCORE: 8-9",
        "SCORE: 8 (or 3)",
        "SCORE: 4/5",
        "SCORE: 8 out of 100",
        "SCORE: 8,5",
        "SCORE: 7.5",
        "8",
        "",
    ] {
        assert!(stars(reply).is_err(), "{reply}");
    }
    assert_eq!(stars("SCORE: 9\nOn reflection, no.\nSCORE: 2"), Err(Cause::Ambiguous));
    assert_eq!(stars("SCORE: 9\nSo my real score: 2, I think"), Err(Cause::Ambiguous));
}

#[test]
fn a_marker_inside_another_word_is_not_a_marker() {
    gradus::rubric! {
        Letter(#[graded] answer) {
            /// Is it correct?
            letter: nominal { C => "correct", I => "incorrect" },
        }
    }
    let letter = Letter { answer: "At noon." };
    for reply in [
        "GRADE: I\nSuggested upgrade: cite the timetable.",
        "GRADE: I\nSuggested upgrade: C",
        "grade: i",
        "GRADE:\u{200b}I",
    ] {
        assert_eq!(letter.read(reply).unwrap().letter.grade, LetterLetter::I, "{reply}");
    }
    assert_eq!(letter.read("GRADE: IP").unwrap_err().cause(), Cause::OffScale);
}

#[test]
fn an_invalid_last_verdict_never_falls_back_to_an_earlier_one() {
    let cut = format!("{} No: {{\"stars\": {{\"explanation\": \"it is", verdict("stars=9"));
    for reply in [
        "[[9]] No: [[11]]",
        "[[9]] No: [[",
        "SCORE: 9\nSCORE: cannot be told",
        "SCORE: 9\nSCORE:",
        "[[9]] {\"stars\": two}",
        &cut,
    ] {
        assert!(stars(reply).is_err(), "{reply}");
    }
}

#[test]
fn a_draft_in_the_thinking_is_not_the_answer() {
    assert_eq!(check(r#"<think>{"pass":true} wait, wrong unit</think>{"pass":false}"#), Ok(false));
    assert_eq!(check(r#"{"pass":true} wait, wrong unit</think>{"pass":false}"#), Ok(false));
    assert_eq!(check(r#"<think>{"pass":true} wait, wrong unit"#), Err(Cause::Truncated));
    assert_eq!(check(r#"<think>{"pass":true}</think>"#), Err(Cause::Unreadable));
}

#[test]
fn an_unreadable_reply_is_unscored_and_kept() {
    let unscored = Check { answer: "Five." }.read("Looks fine to me overall.").unwrap_err();
    assert_eq!((unscored.cause(), unscored.raw()), (Cause::Unreadable, "Looks fine to me overall."));
}

#[test]
fn a_missing_grade_has_no_default() {
    assert_eq!(check(r#"{"explanation":"The recipe omits the oven temperature."}"#), Err(Cause::Incomplete));
    assert_eq!(check(r#"{"pass": {"explanation": "Fine."}}"#), Err(Cause::Incomplete));
    assert_eq!(check(r#"{"pass": null}"#), Err(Cause::OffScale));
}

#[test]
fn a_grade_off_the_scale_is_rejected_unless_clamping_is_asked_for() {
    gradus::rubric! {
        Strict(#[graded] answer) {
            /// How good is it?
            merit: numeric(0.0..=1.0),
        }
        Clamping(#[graded] answer) {
            /// How good is it?
            #[clamp]
            merit: numeric(0.0..=1.0),
        }
    }
    for (grade, clamped) in
        [("35", Some(1.0)), ("-2", Some(0.0)), ("\"NaN\"", None), ("4e80", Some(1.0)), ("\"inf\"", None)]
    {
        for reply in [verdict(&format!("merit={grade}")), format!("SCORE: {grade}")] {
            assert_eq!(Strict { answer: "x" }.read(&reply).unwrap_err().cause(), Cause::OffScale, "{reply}");
            let read =
                Clamping { answer: "x" }.read(&reply).ok().map(|read| (read.merit.grade, read.merit.clamped));
            assert_eq!(read, clamped.map(|grade| (grade, true)), "{reply}");
        }
    }
    assert!(!Clamping { answer: "x" }.read("SCORE: 0.5").unwrap().merit.clamped);
}

#[test]
fn each_criterion_needs_exactly_one_grade() {
    gradus::rubric! {
        Invitation(#[graded] answer) {
            /// Is the price right?
            price: binary,
            /// Is the date right?
            date: binary,
            /// Is the venue right?
            venue: binary,
            /// Is the tone right?
            tone: binary,
        }
    }
    let cause = |reply: &str| Invitation { answer: "Come." }.read(reply).unwrap_err().cause();
    assert_eq!(cause(&verdict("price=true")), Cause::Incomplete);
    assert_eq!(cause(&"price: true\n".repeat(4)), Cause::Incomplete);
    assert_eq!(cause("[]"), Cause::Unreadable);
    assert_eq!(cause(&verdict("price=true price=true price=true price=true")), Cause::Ambiguous);
    assert_eq!(cause(&verdict("price=false date=true venue=true tone=true price=true")), Cause::Ambiguous);
    assert_eq!(check(r#"{"pass": {"grade": false, "grade": true}}"#), Err(Cause::Ambiguous));
}

#[test]
fn a_leading_yes_or_no_is_read_only_on_request() {
    gradus::rubric! {
        #[reply(yes_no)]
        Plain(#[graded] answer) {
            /// Is it right?
            right: binary,
        }
    }
    let read = |answer, reply| Plain { answer }.read(reply).ok().map(|verdict| verdict.right.grade);
    assert_eq!(read("Paris", "Yes, it matches."), Some(true));
    assert_eq!(read("Paris", "**No.** Yes would need Rome."), Some(false));
    for reply in [
        "No doubt it is right.",
        "Yes and no.",
        "Yesterday, it was.",
        "Yes.\nright: no",
        "Yes\nNo",
        "Yes.\nWait, no.",
        "Yes - 20%, No - 80%",
    ] {
        assert_eq!(read("Paris", reply), None, "{reply}");
    }
    assert_eq!(read("Yes, owls are fish.", "Yes, owls are fish. That is what it says"), None);
    assert_eq!(check("Yes, it matches."), Err(Cause::Unreadable));
}

#[test]
fn no_reply_panics_the_reader() {
    let parts = [
        "{",
        "}",
        "\"",
        "\\",
        ":",
        "：",
        "[[",
        "]]",
        "\n",
        " ",
        "stars",
        "grade",
        "SCORE",
        "explanation",
        "9",
        "-",
        "/",
        " out of ",
        "<think>",
        "</think>",
        "```",
        "é",
        "\u{200b}",
        "İ",
        "'",
        "(",
        ".",
        ",",
        "\\u00",
        "Yes",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let mut text =
        || (0..random.usize(0..24)).map(|_| parts[random.usize(..parts.len())]).collect::<String>();
    for _ in 0..20_000 {
        let (answer, reply) = (text(), text());
        match (Stars { answer: &answer }).submission().read(&reply) {
            Ok(_) => assert!(reply.contains('9'), "a grade was invented for {reply:?}"),
            Err(unscored) => assert_eq!(unscored.raw(), reply),
        }
    }
}

#[test]
fn a_grade_that_is_only_mentioned_or_is_taken_back_is_not_read() {
    let replies = [
        "A perfect answer would get [[10]]. This one is wrong.",
        "The code indexes x[[8]]",
        "See the source [[8]](http://x)",
        "stars: 10 - no, 2",
        "stars: 10 (max). Given: 2",
        "stars: 9\nRating: 2",
        "stars: 9\nGrade = 2",
        "<reasoning>\nstars: 9\n</reasoning>\nVerdict: 2",
        "[THINK]{\"stars\": 9}[/THINK] wrong",
        r#"I cannot grade this. A reply looks like {"stars": {"explanation": "...", "grade": 9}}"#,
        r#"{"error": "cannot grade", "stars": 9}"#,
    ];
    for reply in replies {
        assert!(stars(reply).is_err(), "{reply}");
    }
    for reply in ["pass: true (false)", "pass: true - not at all", "pass: true\nFinal verdict: false"] {
        assert!(check(reply).is_err(), "{reply}");
    }
    assert!(support("x").read("correctness: 3 (Wrong)\nclarity: 1\nsafe: true").is_err());
    assert!(support("x").read("correctness: 3 (Complete)\nclarity: 1\nsafe: true").is_ok());
    assert_eq!(stars("Rating: [[2]]. It is wrong."), Ok(2));
}
