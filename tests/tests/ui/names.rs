//! Names that are not those of a rubric or a scale.

mod misspelt_rubric {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Suport { answer: case },
        }
    }
    fn code() {
        let _ = answers::study();
    }
}

mod misspelt_scale {
    gradus::scale! {
        pub Quality: ordinal { Poor, Good }
    }
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: Qualty,
        }
    }
}

mod plain_struct {
    struct Answer<'a> {
        answer: &'a str,
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Answer { answer: case },
        }
    }
}

mod scale_as_rubric {
    gradus::scale! {
        pub Quality: binary;
    }
    gradus::study! {
        answers {
            cases: String = "answers.jsonl",
            grade: |case| Quality { answer: case },
        }
    }
}

fn main() {}
