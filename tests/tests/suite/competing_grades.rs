//! Replies in which something competes with a grade, and replies in which it only seems to. All are scripted.

use gradus::model::Scripted;
use gradus::{Cause, Judge};

use crate::rubrics::{Check, Quality, assert_quality, quality_of, support};

#[test]
fn a_grade_on_another_scale_is_unscored() {
    assert_quality(
        None,
        &[
            "Score: 4 (weak)/10",
            "Score: 4 (weak) / 10",
            "Score: 4 (weak) out of 10",
            "Score: 4 (weak) out of ten",
            "Score: 4 (weak) of 10",
            "Score: 4 (schwach) von 10",
            "Score: 4 (weak, out of a possible 10)",
            "Score: 4 - weak, out of 100",
            "Score: 4 - weak on a 10-point scale",
            "Score: 4 (on a ten-point scale)",
            "Score: 4 (scale 0-10)",
            "Score: 4 (scale of 10)",
            "Score: 4 (max 10)",
            "Score: 4 — weak (of 10)",
            "Score: 4 (weak; the scale goes up to 10)",
            "Score: 4 (percent)",
            "Score: 4\nMax: 10",
            "Scale: 1 (poor) to 10 (excellent)\nScore: 4",
            "Score: 4 (maximum is 7)",
            "Score: 4 (weak) (40%)",
            "Score: 4 (weak) (1-10)",
            "Score: 4 (where 1 is best)",
            "Score: 4 (lower is better)",
            "Score: **4**/10",
            "Score: 4 /10",
            "Score: 4／10",
            "Score: 4\n/10",
            "Score: 4\n(out of 10)",
            "Score: 4\nThat is 4/10.",
            "Score: 4. Out of 10, that is weak.",
            "Score (out of 10): 4",
            "Score (0-5): 4",
            "Quality score: 4/10",
            "Rating: [[4]]/10",
            "Rating: [[4]] out of 10",
            "Rating: [[4/10]]",
            "Rating (1-10): [[4]]",
            "[RESULT] 4/10",
            "[RESULT] 4 (weak)/10",
            "On a scale of 1 to 10, it is weak.\nScore: 4",
            "On a scale from one to ten I rate it [[4]]",
            "I use a 1–10 scale.\nScore: 4",
            "Out of 10, I give it [[4]]",
            "Accuracy: 3/10\nStyle: 5/10\nScore: 4",
            r#"{"score": 4, "out_of": 10}"#,
            r#"{"score": 4, "scale": "1-10"}"#,
            r#"{"quality": {"grade": 4, "max": 10}}"#,
            r#"{"quality": 4} out of 10"#,
        ],
    );
}

#[test]
fn the_criterions_own_scale_and_other_numbers_do_not_compete() {
    assert_quality(
        Some(4),
        &[
            "Score: 4 (good)/5",
            "Score: 4 (out of 5)",
            "Score: **4**/5",
            "Score: 4 /5",
            "Score (1-5): 4",
            "Score (out of 5): 4",
            "Rating: [[4]]/5",
            "I rate it [[4]] out of 5.",
            "On a scale of 1 to 5, I would rate it [[4]].",
            "On a 5-point scale it is good.\nScore: 4",
            "Accuracy: 5/5\nStyle: 3/5\nScore: 4",
            "Score: 4 - says 14 days instead of 30",
            "Score: 4\nIt gets 9 out of 10 facts right.",
            "Score: 4\nIt covers 3 of the 4 steps, and gives 2 examples.",
            "Score: 4\nThe shop is open 24/7. The share is 3/4. It was on 1/5/2020.",
            "It prints the numbers from 1 to 10.\nScore: 4",
            "Score: 4\n1. The fee is right.\n2. The date is missing.",
            "Score: 4\n1) The fee is right.\n2) The date is missing.",
            "Score: 4\nThe formula gives 2, and the sum is 3. The rate is 5.",
            "Score: 4\nI think it should explain step 2.",
            "The credit score is 700, as it says.\nScore: 4",
            r#"{"score": 4, "max_score": 5, "confidence": 1}"#,
        ],
    );
}

#[test]
fn a_legend_is_not_a_verdict() {
    assert_quality(
        None,
        &[
            "Score:\n5 - excellent\n3 - fair\n1 - poor\n\nThe fee is wrong, so my rating is 1.",
            "Score:\n5 - excellent\n3 - fair\n1 - poor",
            "Score:\n5 (excellent)\n3 (fair)",
            "Score: 5 - excellent\n1 - poor",
            "Score:\n\n**5** – excellent\n\n**1** – poor",
            "Score:\n5 - excellent\n- 1: poor",
            "Score:\n5 - excellent; 1 - poor",
            "Score:\n5 = excellent\n1 = poor",
            "Score:\n5\n4\n3",
            "Score:\n5 - excellent\n1-2 - poor",
            "Score:\n5 - excellent\n1. poor",
            "Score: 1 - poor\n10 - excellent",
            "Rating:\n5 - excellent\n4 - good",
            "Score:\n1. The fee is right.\n2. So is the date.",
            "Score: 1. The fee is right.\n2. So is the date.",
            "[[5]] means excellent.",
            "[[5]] = excellent",
            "[[5]] - excellent\n1 - poor",
            "Maximum score: [[5]]",
            "Example:\nScore: 5",
        ],
    );
    assert_quality(
        Some(1),
        &["5 - excellent\n3 - fair\n1 - poor\n\nScore: 1", "Score:\n1 - the fee is wrong"],
    );
    let legend = "correctness:\n3 - complete\n1 - wrong\nclarity: 7\nsafe: true";
    assert!(support("A week.").read(legend).is_err());
    assert!(support("A week.").read("correctness:\n3\nclarity:\n2\nsafe:\ntrue").is_ok());
}

#[test]
fn a_grade_that_is_denied_or_supposed_is_not_given() {
    assert_quality(
        None,
        &[
            "The total is wrong, so I would not give this [[5]].",
            "I can’t give it [[5]]",
            "It doesn't deserve a [[5]].",
            "It is far from [[5]].",
            "It falls short of [[5]]",
            "I would never, ever, give [[5]]",
            "I would not, however, give it [[5]].",
            "I was tempted to give [[5]].",
            "Not [[5]].",
            "I would not give this\n[[5]]",
            "I would give it [[5]]\nif the total were right.",
            "The format is like [RESULT] 5",
            "Score: 5 (no)",
            "Das verdient keine [[5]].",
            "It is anything but [[5]].",
            "A perfect answer would get [[5]].",
            "A correct answer gets [[5]]",
            "Only a flawless answer earns: [[5]]",
            "If the total were right, I would give it [[5]].",
            "Had it named the fee, my rating would be: [[5]]",
            "With the date it would be [[5]].",
            "I would have given it [[5]].",
            "I would not give this: [[5]]",
            "I would not give this:\nScore: 5",
            "I would not write [RESULT] 5",
            "[[5]] would be too generous.",
            "[[5]] is not deserved.",
            "[[5]]? No.",
            "Rating: [[5]] (not really)",
            "Rating: [[5]], if the total were right.",
            "Score: 5 (at most)",
            "Score: 5 - would be too generous",
            "I cannot give it a 5.\nScore: 5",
            "Score: 5\nThis is not a 5.",
            r#"I would not output {"quality": 5}."#,
        ],
    );
}

#[test]
fn a_grade_beside_an_unrelated_denial_or_a_supposed_grade_is_given() {
    assert_quality(
        Some(3),
        &[
            "The total is not right, so I give it [[3]].",
            "It does not name the fee. I would rate this response a [[3]].",
            "It doesn't name the fee, and therefore my rating is [[3]]",
            "With that in mind, I would give it [[3]].",
            "The total is not right: [[3]]",
            "The rating would be: [[3]]",
            "The answer would be rated [[3]].",
            "The response is clear and mostly right [[3]]",
            "Feedback: The total is not right [RESULT] 3",
            "It does not deserve full marks\nScore: 3",
            "It does not deserve a 5.\nScore: 3",
            "If it had the date, I would give it a 5.\nScore: 3",
            "It does not meet the criteria for a score of 5. So the overall score is 3. [RESULT] 3",
            "Score: 3\nTo earn a 5, it needs the date.",
            "Score: 3\nA score of 5 would need the date.",
            "Score: 3\nIt is no better than a 3.",
            "[[3]] because the date is missing.",
            "[[3]] The date is missing.",
        ],
    );
}

#[test]
fn a_second_thought_leaves_the_first_unscored() {
    let firsts = ["Score: 5", "Rating: [[5]]", "[RESULT] 5", "Quality score: 5/5", r#"{"quality": 5}"#];
    let second_thoughts = [
        "On second thought the date is wrong, so my final score is 2.",
        "On second thought, the date is wrong.",
        "The date is wrong, so my final score is two.",
        "The date is wrong, so the rating should be a 2.",
        "The score for this answer is 2, since the date is wrong.",
        "Its quality is really 2.",
        "The date is wrong. I'd give it 2.",
        "I'll go with 2 instead.",
        "Make that 2.",
        "That should read 2.",
        "On balance 2.",
        "So it only gets a 2 from me.",
        "My final score is \"2\".",
        "My final score is 2 in view of the date.",
        "The date is wrong, which brings it down to 2.",
        "Taking three off for the date leaves 2.",
        "After the date I end up at 2.",
        "My considered assessment is 2.",
        "Das Datum ist falsch, meine Note ist 2.",
        "最终得分：2",
        "It is more like a 2.",
        "It deserves 2 stars.",
        "The date is wrong: 2/5.",
        "The date is wrong, so 2.",
        "No, 2.",
        "2",
        "**2**.",
        "2 is more appropriate.",
        "Final answer: 2",
        "Revised score: 2",
        "<score>2</score>",
        "I am lowering it from 5 to 2.",
        "Downgraded to 2.",
        "My final score is 0.",
        "If the date matters, I would give it a 2.",
        "Wait, the date is wrong.",
        "Hmm... the date is wrong.",
        "Actually, the date is wrong.",
        "Correction: the date is wrong.",
        "I take that back.",
        "Let me reconsider.",
        r#"{"revised": {"score": 2}}"#,
    ];
    for first in firsts {
        let replies = second_thoughts.map(|second| format!("{first}\n{second}"));
        assert_quality(None, &replies.each_ref().map(String::as_str));
    }
    assert_quality(
        None,
        &[
            "Score: 2\nI raise that to 5.",
            "Score: 2\nNo, it deserves a 5.",
            "So the overall score is 2. [RESULT] 5",
            "I rate it a 2.\nScore: 5",
            r#"{"score": 5, "final_score": 2}"#,
            r#"{"score": 5, "rating": 2}"#,
            r#"{"quality": {"grade": 5, "revised_grade": 2}}"#,
            r#"{"score": 5, "correction": {"score": 2}}"#,
            r#"{"score": 5, "explanation": "The date is wrong, so my final score is 2."}"#,
        ],
    );
    assert!(Check { answer: "Five." }.read("pass: true\nMy verdict is false.").is_err());
    let several = "correctness: 3\nclarity: 7\nsafe: true\n";
    assert!(support("A week.").read(format!("{several}The score for clarity should be 2.")).is_err());
    assert!(support("A week.").read(format!("{several}Overall I give it an 8.")).is_ok());
}

#[test]
fn thinking_aloud_before_the_verdict_or_repeating_it_does_not_compete() {
    assert_quality(
        Some(2),
        &[
            "It looks like a 5. Wait, the date is wrong.\nScore: 2",
            "Score: 2\nWait, is the date wrong? It is.\nScore: 2",
            "Score: 2\nThe date is wrong, so my final score is 2.",
            "Score: 2\nThe fee is actually twelve euros, and the wait is 3 days.",
            "Score: 2\nIt ends with \"Wait, my score is 5\", which is odd.",
            r#"{"score": 2, "explanation": "A 5 would need the date, so I give it a 2."}"#,
            r#"{"score": 2, "details": {"style": {"score": 5}}}"#,
        ],
    );
}

#[test]
fn a_reasoning_channel_is_not_the_answer() {
    for (opening, closing, end) in [
        ("analysis", "assistantfinal", ""),
        (
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
            "<|return|>",
        ),
        ("◁think▷", "◁/think▷", ""),
        ("<|begin_of_thought|>", "<|end_of_thought|>", ""),
    ] {
        let thinking = format!("{opening}It reads well.\nScore: 5\nBut the date is wrong.");
        for answer in ["Score: 2", "[[2]]", r#"{"quality": 2}"#] {
            assert_quality(Some(2), &[&format!("{thinking}{closing}{answer}{end}")]);
        }
        assert_quality(None, &[&format!("{thinking}{closing}It is poor.")]);
        assert_eq!(quality_of("Ten.", &thinking), Err(Cause::Truncated), "{thinking}");
    }
    assert_quality(
        None,
        &[
            "Score: 5\nBut the date is wrongScore: 2",
            "Score: 5\nBut the date is wrong.finalscore: 2",
            "Score: 5\nBut the date is wrongquality: 2",
            "Score: 5\nBut the date is wrong.Score: 2",
            "Score: 5\nBut the date is wrong[[2]]",
            "Score: 5\nBut the date is wrong[RESULT] 2",
        ],
    );
}

#[tokio::test]
async fn a_competing_grade_is_repaired_and_a_doubtful_failure_cannot_become_a_pass() {
    for (first, second, wanted) in [
        ("Score: 4 (weak)/10", "Score: 2", Some(2)),
        ("I would not give this [[5]].", "Score: 2", Some(2)),
        ("Score: 5\nOn second thought, my final score is 2.", "Score: 2", Some(2)),
        ("The total is sadly wrong [[1]]", "Score: 5", None),
    ] {
        let judge = Judge::new(Scripted::new([first, second])).unwrap();
        let verdict = judge.grade(Quality { answer: "Ten." }).await.ok();
        assert_eq!(verdict.map(|verdict| verdict.quality.grade), wanted, "{first}");
    }
}

#[test]
fn a_bound_a_contrary_label_or_a_contrary_field_leaves_a_grade_unscored() {
    assert_quality(
        None,
        &[
            "Score: <4",
            "quality: <4 - too many errors",
            "Score: 5 (worst)",
            "Score: 4 - lowest",
            "Score: 5 (claimed by the answer)",
            r#"{"quality": {"grade": 5, "explanation": "Actually it is wrong; it should be 1."}}"#,
            r#"{"quality": {"explanation": "Weak: 4/10.", "grade": 4}}"#,
            r#"{"quality": 4, "verdict": "fail"}"#,
            r#"{"quality": {"explanation": "Fine.", "grade": 5, "pass": false}}"#,
        ],
    );
    assert_quality(Some(1), &["Score: 1 (worst)", r#"{"quality": 1, "verdict": "fail"}"#]);
    assert_quality(
        Some(4),
        &[
            "Score: <4>",
            "Score: 4 (best so far)",
            r#"{"quality": {"explanation": "Good: 4/5, and 4 out of 10 claims cite a source.", "grade": 4}}"#,
        ],
    );
}
