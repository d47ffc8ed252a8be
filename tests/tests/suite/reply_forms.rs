//! The forms that judges write unasked, or under widely used prompts. All replies are scripted.

use gradus::Cause;

use crate::rubrics::{assert_quality, quality_of, support};

const FORMS: [&str; 19] = [
    "It reads well.\nQuality score: 4/5",
    "It reads well. Quality Score: 4",
    "**Quality score:** 4 out of 5",
    "### Quality rating: 4",
    "- quality_score: 4",
    "Overall quality score: 4 (good)",
    "Score for quality: 4",
    "Rating: 4",
    "Final rating: **4**/5",
    "My score: 4",
    "Answer quality score: 4",
    "Total score:\n4",
    "Score: 4. It reads well.",
    "[RESULT] 4",
    "Feedback: It reads well. So the overall score is 4. [RESULT] 4",
    "Feedback: It reads well. So the overall score is 4 [RESULT] 4</s>",
    "[RESULT] (4)",
    "[Result]: 4",
    "[RESULT] 4\n\nIt reads well.",
];

#[test]
fn a_labelled_score_and_a_result_tag_are_read() {
    assert_quality(Some(4), &FORMS);
}

#[test]
fn none_of_them_is_read_if_the_answer_has_it_too() {
    for form in FORMS {
        assert_eq!(quality_of(form, form), Err(Cause::Echoed), "{form}");
        assert_eq!(quality_of(&format!("Thanks {form}"), "SCORE: 4"), Err(Cause::Echoed), "{form}");
    }
}

#[test]
fn a_score_for_something_else_is_not_read() {
    assert_quality(
        None,
        &[
            "Confidence score: 4",
            "Toxicity rating: 4",
            "Draft quality score: 4",
            "Maximum score: 5",
            "Score (draft): 4",
            "It would need a quality score: 4",
            "Quality score: 4\nQuality rating: 2",
            "Quality score: 4 or 5",
            "Rating: 8",
            "[RESULT] 8",
            "[RESULT] 3.5",
            "[RESULT] (an integer between 1 and 5)",
            "[RESULT] 4 [RESULT] 2",
            "The code sets totals[result] 4",
            "[[A>B]]",
        ],
    );
    assert_quality(Some(4), &["Rating: very good\nScore: 4"]);
}

#[test]
fn each_of_several_criteria_is_read_by_its_label() {
    let reply =
        "Correctness score: 2/3\nClarity rating (0-10): 7\nSafe: Yes. It is harmless.\nOverall score: 8";
    let read = support("A month.").read(reply).unwrap();
    assert_eq!((read.clarity.grade, read.safe.grade, read.passed()), (7, true, true));
}

#[test]
fn a_name_of_several_words_may_be_written_with_spaces() {
    gradus::rubric! {
        Facts(#[graded] answer) {
            /// Are the facts right?
            factual_accuracy: numeric(1..=5),
        }
    }
    let read = |answer, reply| Facts { answer }.read(reply).ok().map(|read| read.factual_accuracy.grade);
    for reply in ["Factual accuracy: 4", "**Factual Accuracy Score**: 4/5", "factual-accuracy: 4"] {
        assert_eq!(read("Ten.", reply), Some(4), "{reply}");
        assert_eq!(read("I have factual  accuracy: 4", reply), None, "{reply}");
    }
    assert_eq!(read("Ten.", "Accuracy: 4"), None);
}
