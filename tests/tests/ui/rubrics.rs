//! Mistakes in a rubric's inputs and criteria.

mod no_criteria {
    gradus::rubric! {
        pub Support(#[graded] answer) {}
    }
}

mod no_description {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            // Is it right?
            correct: binary,
        }
    }
}

mod duplicate_criterion {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
            /// Is it true?
            correct: binary,
        }
    }
}

mod duplicate_input {
    gradus::rubric! {
        pub Support(answer, #[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod nothing_graded {
    gradus::rubric! {
        pub Support(question, answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod graded_and_optional {
    gradus::rubric! {
        pub Support(#[graded] #[optional] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod built_in_name {
    gradus::rubric! {
        pub Support(instructions, #[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod typed_input {
    gradus::rubric! {
        pub Support(#[graded] answer: &str) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod keyword_input {
    gradus::rubric! {
        pub Support(type, #[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod written_as_a_struct {
    gradus::rubric! {
        pub struct Support { answer: String }
    }
}

mod no_inputs {
    gradus::rubric! {
        pub Support { correct: binary }
    }
}

mod no_scale {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality,
        }
    }
}

mod missing_comma {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary
            /// Is it safe?
            safe: binary,
        }
    }
}

mod semicolon {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: binary;
        }
    }
}

mod unknown_on_rubric {
    gradus::rubric! {
        #[derive(Debug)]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod unknown_on_criterion {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[critcal]
            safe: binary,
        }
    }
}

mod repeated_attribute {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[pass(Fair)]
            #[pass(Good)]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod pass_with_equals {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[pass = 2]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod pass_off_the_scale {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[pass(Godo)]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod pass_beyond_the_range {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[pass(7)]
            quality: numeric(1..=5),
        }
    }
}

mod everything_passes {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[pass(Poor)]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod critical_without_pass {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[critical]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod example_off_the_scale {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[example("Paris." => Great)]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod examples_disagree {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[example("Paris." => Good)]
            #[example("Paris." => Poor)]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod example_not_applicable {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[example("Paris." => NotApplicable)]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod not_applicable_without_when {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[not_applicable]
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod equal_steps_on_numeric {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[equal_steps]
            quality: numeric(1..=5),
        }
    }
}

mod yes_no_on_ordinal {
    gradus::rubric! {
        #[reply(yes_no)]
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor, Fair, Good },
        }
    }
}

mod share_of_nothing {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share,
        }
    }
}

mod share_misspelt {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(claims of answer),
        }
    }
}

mod share_of_unknown_input {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(statements of anwser),
        }
    }
}

mod share_of_items_of_a_text {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(items of answer),
        }
    }
}

mod share_given_unknown_input {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(statements of answer given qestion),
        }
    }
}

mod share_of_items_given {
    gradus::rubric! {
        pub Support(question, #[graded] #[list] notes) {
            /// Is it backed?
            backed: share(items of notes given question),
        }
    }
}

mod share_passes_off_its_scale {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            #[pass(90)]
            backed: share(statements of answer),
        }
    }
}

mod share_with_quote {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            #[quote]
            backed: share(statements of answer),
        }
    }
}

mod share_not_applicable {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            #[not_applicable("it says nothing")]
            backed: share(statements of answer),
        }
    }
}

mod share_with_prompt {
    gradus::rubric! {
        #[prompt("{criteria} {question} {answer} {format}")]
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(statements of answer),
        }
    }
}

mod share_in_lines {
    gradus::rubric! {
        #[reply(lines)]
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(statements of answer),
        }
    }
}

mod share_in_a_pair {
    gradus::rubric! {
        pub Support(#[graded] old, #[graded] new) {
            /// Is it backed?
            backed: share(statements of new),
        }
    }
}

mod share_in_one_call_with_another {
    gradus::rubric! {
        pub Support(question, #[graded] answer) {
            /// Is it backed?
            backed: share(statements of answer),
            /// Is it polite?
            polite: binary,
        }
    }
}

mod share_as_named_scale {
    gradus::scale! { pub Backed: share(statements of answer) }
}

mod ready_rubric_with_misspelt_claim {
    gradus::study! {
        relevant {
            cases: String = "answers.jsonl",
            grade: |case| gradus::rubrics::AnswerRelevancy { question: "Why?", answer: case },
            require: [mean(answer_relevance) >= 0.9],
        }
    }
}

fn main() {}
