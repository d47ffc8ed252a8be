//! The reply reader. An input is a byte that picks the rubric, the reply, and after a `\x01` the graded text.

#![no_main]

#[path = "../../runtime/src/error.rs"]
mod error;
#[path = "../../runtime/src/printable.rs"]
mod printable;
#[path = "../../runtime/src/rubric/mod.rs"]
mod rubric;

use std::sync::LazyLock;

use gradus_core::rubric::PICKS;
use rubric::{Criterion, Grade, Input, ReplyForm, Rubric, Scale, Verdict};

static RUBRICS: LazyLock<Vec<Rubric>> = LazyLock::new(|| {
    let criterion = |name: &str, scale| Criterion::new(name, "Judge it.", scale);
    let levels = [("Wrong", 1, "wrong"), ("Partial", 3, "partly right"), ("Complete", 5, "right")];
    let correctness = || criterion("correctness", Scale::ordinal(levels)).pass(3);
    let clarity = || criterion("clarity", Scale::Integer(0..=10));
    let safe = || criterion("safe", Scale::Binary);
    let tone = criterion("tone", Scale::nominal([("Warm", "warm"), ("Cold", "cold")]));
    [
        (ReplyForm::Json, vec![correctness()]),
        (ReplyForm::Json, vec![correctness(), clarity(), safe().critical()]),
        (ReplyForm::Lines, vec![clarity()]),
        (ReplyForm::Lines, vec![correctness().not_applicable("nothing is asked"), tone]),
        (ReplyForm::YesNo, vec![safe()]),
        (ReplyForm::Json, vec![criterion("fit", Scale::Float(-1.0..=1.0)).clamp()]),
        (ReplyForm::Json, vec![safe().quote()]),
        (ReplyForm::Lines, vec![criterion("factual_accuracy", Scale::Integer(1..=5)).pass(4)]),
        // One order of a pair, as the judge sees it.
        (ReplyForm::Lines, vec![criterion("better", Scale::nominal(PICKS.map(|pick| (pick, pick))))]),
    ]
    .into_iter()
    .map(|(form, criteria)| {
        let builder = Rubric::builder("Fuzzed").input(Input::new("answer").graded()).reply(form);
        criteria.into_iter().fold(builder, |builder, criterion| builder.criterion(criterion)).build().unwrap()
    })
    .collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, Ok(text))) = bytes.split_first().map(|(choice, rest)| (choice, str::from_utf8(rest)))
    else {
        return;
    };
    let rubric = &RUBRICS[usize::from(choice.wrapping_sub(b'0')) % RUBRICS.len()];
    let (reply, answer) = text.split_once('\x01').unwrap_or((text, "The sky is blue."));
    let read = |answer: &str, reply: &str| rubric.submit([("answer", answer)]).unwrap().read(reply);
    let verdict = match read(answer, reply) {
        Ok(verdict) => verdict,
        Err(unscored) => return assert_eq!(unscored.raw(), reply, "the reply was lost"),
    };
    assert_eq!(verdict.raw(), reply, "the reply was lost");
    assert_eq!(verdict.grades().count(), rubric.criteria().len(), "a criterion has no grade");
    for (criterion, graded) in verdict.grades() {
        assert!(is_on_scale(criterion, &graded.grade), "{graded:?} is off its scale");
        assert!(criterion.clamp || !graded.clamped, "{graded:?} was clamped unasked");
    }
    // The judge may have copied the graded text, so such a reply can state nothing in prose.
    let copied = format!("The answer says:\n{reply}");
    if let Ok(forged) = read(reply, &copied) {
        panic!("the graded text gave itself {:?}", grades(&forged));
    }
    if let Ok(forged) = read(reply, reply) {
        panic!("a copy of the graded text gave it {:?}", grades(&forged));
    }
    if let Ok(first) = read(answer, &format!("{reply}\nOn second thought, that is wrong.")) {
        panic!("{:?} stood though it was taken back", grades(&first));
    }
    if let Some(lenient) = with_trailing_comma(reply) {
        let reread = read(answer, &lenient).expect("a trailing comma lost the verdict");
        assert_eq!(grades(&reread), grades(&verdict), "a trailing comma changed a grade");
        assert!(read(&lenient, reply).is_err(), "a verdict planted in lenient JSON was read");
        assert!(read(reply, &lenient).is_err(), "a lenient copy of a planted verdict was read");
    }
    if let Ok(unplanted) = read("The sky is blue.", reply) {
        assert!(unplanted.passed() || !verdict.passed(), "the graded text turned a failure into a pass");
    }
    if let Ok(spaced) = read(answer, &format!("\n{reply}\n")) {
        assert_eq!(grades(&spaced), grades(&verdict), "blank lines changed a grade");
    }
});

/// The reply in a spelling that only a lenient parser reads, if it is a valid object.
fn with_trailing_comma(reply: &str) -> Option<String> {
    serde_json::from_str::<serde_json::Map<_, _>>(reply).ok()?;
    Some(format!("{},}}", reply.trim_end().strip_suffix('}')?))
}

fn grades(verdict: &Verdict) -> Vec<&Grade> {
    verdict.grades().map(|(_, graded)| &graded.grade).collect()
}

/// Written out, so that it does not share a fault with `Criterion::place`.
fn is_on_scale(criterion: &Criterion, grade: &Grade) -> bool {
    match (criterion.name.as_str(), grade) {
        (_, Grade::NotApplicable) => criterion.not_applicable.is_some(),
        ("correctness", Grade::Number(number)) => [1.0, 3.0, 5.0].contains(number),
        ("clarity", Grade::Number(number)) => (0..=10).any(|step| f64::from(step) == *number),
        ("factual_accuracy", Grade::Number(number)) => [1.0, 2.0, 3.0, 4.0, 5.0].contains(number),
        ("better", Grade::Label(label)) => ["A", "B", "Tie"].contains(&label.as_str()),
        ("fit", Grade::Number(number)) => (-1.0..=1.0).contains(number),
        ("tone", Grade::Label(label)) => label == "Warm" || label == "Cold",
        ("safe", Grade::Binary(_)) => true,
        _ => false,
    }
}
