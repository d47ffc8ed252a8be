//! Mistakes in a rubric's templates.

mod unknown_placeholder {
    gradus::rubric! {
        #[prompt("{criteria} {format} {anwser}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod unclosed_placeholder {
    gradus::rubric! {
        #[prompt("{criteria} {format} {answer")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod stray_brace {
    gradus::rubric! {
        #[prompt("{criteria} {format} {answer}}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod positional_placeholder {
    gradus::rubric! {
        #[prompt("{criteria} {format} {}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod format_specifier {
    gradus::rubric! {
        #[prompt("{criteria} {format} {answer:?}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod undoubled_json {
    gradus::rubric! {
        #[prompt("{criteria}\n{answer}\nReply as {\"grade\": 1}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod doubled_placeholder {
    gradus::rubric! {
        #[prompt("{criteria} {format} {{ answer }}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod unused_input {
    gradus::rubric! {
        #[prompt("{criteria} {format} {answer}")]
        pub Support(question, #[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod no_criteria {
    gradus::rubric! {
        #[prompt("{format} {answer}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod no_format {
    gradus::rubric! {
        #[prompt("{criteria} {answer}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod no_instructions {
    gradus::rubric! {
        /// Be strict.
        #[prompt("{criteria} {format} {answer}")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod without_but_no_prompt {
    gradus::rubric! {
        #[without(format)]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod unknown_in_system {
    gradus::rubric! {
        #[system("You grade {product} answers.")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod not_a_literal {
    gradus::rubric! {
        #[prompt(include_str!("judge.txt"))]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod two_prompts {
    gradus::rubric! {
        #[prompt("{criteria} {format} {answer}")]
        #[prompt_file("prompts/json.txt")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod missing_file {
    gradus::rubric! {
        #[prompt_file("prompts/absent.txt")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod placeholder_in_file {
    gradus::rubric! {
        #[prompt_file("prompts/misspelt.txt")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod json_in_file {
    gradus::rubric! {
        #[prompt_file("prompts/json.txt")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod latin1_file {
    gradus::rubric! {
        #[prompt_file("prompts/latin1.txt")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

mod utf16_file {
    gradus::rubric! {
        #[prompt_file("prompts/utf16.txt")]
        pub Support(#[graded] answer) {
            /// Is it right?
            correct: binary,
        }
    }
}

fn main() {}
