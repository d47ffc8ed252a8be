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

fn main() {}
