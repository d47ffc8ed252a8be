//! Mistakes in pairwise rubrics, and in criteria that quote.

mod preference_for_one_text {
    gradus::rubric! {
        pub Duel(old, #[graded] new) {
            /// Which is better?
            better: preference,
        }
    }
}

mod two_texts_without_a_preference {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new) {
            /// Which is better?
            better: binary,
        }
    }
}

mod three_texts {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new, #[graded] newer) {
            /// Which is better?
            better: preference,
        }
    }
}

mod labels_on_a_preference {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new) {
            /// Which is better?
            better: preference { Old, New },
        }
    }
}

mod pass_names_a_position {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new) {
            /// Which is better?
            #[pass(A)]
            better: preference,
        }
    }
}

mod judge_is_told_a_name {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new) {
            /// Is `new` better?
            better: preference,
        }
    }
}

mod example_of_a_pair {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new) {
            /// Which is better?
            #[example("Paris." => First)]
            better: preference,
        }
    }
}

mod pair_that_may_not_apply {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] new) {
            /// Which is better?
            #[not_applicable("both are empty")]
            better: preference,
        }
    }
}

mod list_against_a_text {
    gradus::rubric! {
        pub Duel(#[graded] old, #[graded] #[list] new) {
            /// Which is better?
            better: preference,
        }
    }
}

mod input_with_a_blind_name {
    gradus::rubric! {
        pub Duel(text_a, #[graded] old, #[graded] new) {
            /// Which is better?
            better: preference,
        }
    }
}

mod second_text_shown_first {
    gradus::rubric! {
        #[prompt("{criteria} {new} {old} {format}")]
        pub Duel(#[graded] old, #[graded] new) {
            /// Which is better?
            better: preference,
        }
    }
}

mod quote_in_the_line_form {
    gradus::rubric! {
        #[reply(lines)]
        pub Duel(#[graded] answer) {
            /// Is it right?
            #[quote]
            right: binary,
        }
    }
}

fn main() {}
