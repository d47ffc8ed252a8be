//! Mistakes in scales.

mod unknown_kind {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordnial { Poor, Good },
        }
    }
}

mod rust_type {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: bool,
        }
    }
}

mod capital_kind {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: Binary,
        }
    }
}

mod binary_with_levels {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: binary { No, Yes },
        }
    }
}

mod one_level {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Good },
        }
    }
}

mod duplicate_level {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor, Good, Poor },
        }
    }
}

mod duplicate_value {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor = 1, Good = 1 },
        }
    }
}

mod out_of_order {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Good = 3, Poor = 1 },
        }
    }
}

mod unnamed_levels {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { 1 => "poor", 2 => "good" },
        }
    }
}

mod description_after_equals {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor = "wrong", Good = "right" },
        }
    }
}

mod description_after_colon {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { Poor: "wrong", Good: "right" },
        }
    }
}

mod not_applicable_as_level {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: ordinal { NotApplicable, Poor, Good },
        }
    }
}

mod nominal_with_values {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: nominal { Billing = 1, Delivery = 2 },
        }
    }
}

mod no_range {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric,
        }
    }
}

mod empty_range {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric(10..=0),
        }
    }
}

mod one_grade {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric(1..=1),
        }
    }
}

mod half_open_range {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric(0..10),
        }
    }
}

mod constant_in_range {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric(0..=MOST),
        }
    }
}

mod anchor_off_the_scale {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric(1..=5) { 0 => "useless" },
        }
    }
}

mod anchored_twice {
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            quality: numeric(1..=5) { 1 => "useless", 1 => "perfect" },
        }
    }
}

mod named_without_colon {
    gradus::scale! {
        pub Quality ordinal { Poor, Good }
    }
}

mod named_out_of_order {
    gradus::scale! {
        pub Quality: ordinal { Good = 2, Poor = 1 }
    }
}

mod pass_off_a_named_scale {
    gradus::scale! {
        pub Quality: ordinal { Poor, Good }
    }
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            #[pass(Fair)]
            quality: Quality,
        }
    }
}

mod rubric_as_scale {
    gradus::rubric! {
        pub Tone(#[graded] answer) {
            /// Is it polite?
            polite: binary,
        }
    }
    gradus::rubric! {
        pub Support(#[graded] answer) {
            /// How good is it?
            tone: Tone,
        }
    }
}

fn main() {}
