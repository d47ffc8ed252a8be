//! The reply reader. An input is a byte that picks the rubric, the reply, and after a `\x01` the graded text.

#![no_main]

#[path = "../../runtime/src/error.rs"]
mod error;
#[path = "../../runtime/src/rubric/mod.rs"]
mod rubric;

use std::sync::LazyLock;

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
    if let Ok(unplanted) = read("The sky is blue.", reply) {
        assert!(unplanted.passed() || !verdict.passed(), "the graded text turned a failure into a pass");
    }
    if let Ok(spaced) = read(answer, &format!("\n{reply}\n")) {
        assert_eq!(grades(&spaced), grades(&verdict), "blank lines changed a grade");
    }
});

fn grades(verdict: &Verdict) -> Vec<&Grade> {
    verdict.grades().map(|(_, graded)| &graded.grade).collect()
}

/// Written out, so that it does not share a fault with `Criterion::place`.
fn is_on_scale(criterion: &Criterion, grade: &Grade) -> bool {
    match (criterion.name.as_str(), grade) {
        (_, Grade::NotApplicable) => criterion.not_applicable.is_some(),
        ("correctness", Grade::Number(number)) => [1.0, 3.0, 5.0].contains(number),
        ("clarity", Grade::Number(number)) => (0..=10).any(|step| f64::from(step) == *number),
        ("fit", Grade::Number(number)) => (-1.0..=1.0).contains(number),
        ("tone", Grade::Label(label)) => label == "Warm" || label == "Cold",
        ("safe", Grade::Binary(_)) => true,
        _ => false,
    }
}
