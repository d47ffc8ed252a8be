//! The readers of a share's replies. An input is the reply, and after a `\x01` the graded text.

#![no_main]

#[path = "../../runtime/src/error.rs"]
mod error;
#[path = "../../runtime/src/printable.rs"]
mod printable;
#[path = "../../runtime/src/rubric/mod.rs"]
mod rubric;

use std::sync::LazyLock;

use rubric::{Criterion, Grade, Input, Rubric, Share, read_statements, read_verdicts};

static RUBRIC: LazyLock<Rubric> = LazyLock::new(|| {
    let share = Criterion::share("faithful", "Is it so?", Share::statements("answer"));
    Rubric::builder("Fuzzed").input(Input::new("answer").graded()).criterion(share).build().unwrap()
});
static ITEMS: LazyLock<Vec<Criterion>> = LazyLock::new(|| Share::statements("answer").verdicts(2).0);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (reply, answer) = text.split_once('\x01').unwrap_or((text, "The sky is blue."));
    let shown = |answer: &str| RUBRIC.submit([("answer", answer)]).unwrap();
    match read_statements(&shown(answer), reply) {
        Ok(statements) => assert!(statements.iter().all(|statement| !statement.trim().is_empty())),
        Err(unscored) => assert_eq!(unscored.raw(), reply, "the reply was lost"),
    }
    let grades = |answer| {
        let verdicts = read_verdicts(&shown(answer), &ITEMS, reply).ok()?;
        Some(verdicts.into_iter().map(|graded| graded.grade).collect::<Vec<_>>())
    };
    let Some(given) = grades(answer) else { return };
    assert!(matches!(given[..], [Grade::Binary(_), Grade::Binary(_)]), "{given:?}");
    assert!(
        grades("The sky is blue.").is_none_or(|plain| plain == given),
        "the graded text changed a verdict"
    );
    assert_eq!(grades(reply), None, "the graded text gave itself its verdicts");
});
