//! A broken item gives no further errors where it is used.

mod breaks_a_rule {
    gradus::rubric! {
        pub Support(#[optional] notes, #[graded] answer) {
            quality: ordinal { Poor, Fair, Good },
        }
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Support { answer: case, notes: None },
            require: [share(quality >= Good) >= 0.8],
        }
    }
    fn code(inputs: Support<'_>) -> bool {
        let verdict: SupportVerdict = Support { notes: Some(""), ..inputs }.read("").unwrap();
        let _ = (answers::study(), Support::rubric());
        verdict.passed() && verdict.quality.grade == SupportQuality::Good
    }
}

mod cannot_be_parsed {
    gradus::rubric! {
        pub Support(#[optional] notes, #[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor Good },
        }
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Support { answer: case, notes: None },
            require: [share(quality >= Good) >= 0.8],
        }
    }
    fn code(inputs: Support<'_>) -> bool {
        let verdict: SupportVerdict = Support { notes: Some(""), ..inputs }.read("").unwrap();
        let _ = (answers::study(), Support::rubric());
        verdict.passed() && verdict.quality.grade == SupportQuality::Good
    }
}

mod misspelt_attribute {
    gradus::rubric! {
        pub Support(#[optinal] notes, #[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor, Fair, Good },
        }
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Support { answer: case, notes: None },
            require: [share(quality >= Good) >= 0.8],
        }
    }
    fn code(inputs: Support<'_>) -> bool {
        let verdict: SupportVerdict = Support { notes: Some(""), ..inputs }.read("").unwrap();
        let _ = (answers::study(), Support::rubric());
        verdict.passed() && verdict.quality.grade == SupportQuality::Good
    }
}

mod scale_breaks_a_rule {
    gradus::scale! {
        pub Quality: ordinal { Good }
    }
    gradus::rubric! {
        pub Support(#[optional] notes, #[graded] answer) {
            /// How good is it?
            quality: Quality,
        }
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Support { answer: case, notes: None },
            require: [share(quality >= Good) >= 0.8],
        }
    }
    fn code(inputs: Support<'_>) -> bool {
        let verdict: SupportVerdict = Support { notes: Some(""), ..inputs }.read("").unwrap();
        let _ = (answers::study(), Support::rubric());
        verdict.passed() && verdict.quality.grade == Quality::Good
    }
}

mod scale_cannot_be_parsed {
    gradus::scale! {
        pub Quality: ordinal { Poor Good }
    }
    gradus::rubric! {
        pub Support(#[optional] notes, #[graded] answer) {
            /// How good is it?
            quality: Quality,
        }
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Support { answer: case, notes: None },
            require: [share(quality >= Good) >= 0.8],
        }
    }
    fn code(inputs: Support<'_>) -> bool {
        let verdict: SupportVerdict = Support { notes: Some(""), ..inputs }.read("").unwrap();
        let _ = (answers::study(), Support::rubric());
        verdict.passed() && verdict.quality.grade == Quality::Good
    }
}

mod template_cannot_be_parsed {
    gradus::template! {
        pub Prompt(question) { Old = "{question}" New = "{question}?" }
        pub Greeting(name) = "Hello, {name}.";
    }
    fn code() -> String {
        Prompt::New.render(PromptInputs { question: &Greeting { name: "Ada" }.render() })
    }
}

fn main() {}
