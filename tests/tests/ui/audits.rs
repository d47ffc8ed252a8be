//! Mistakes in the audit of a judge.

gradus::rubric! {
    pub Support(question, #[graded] answer) {
        /// Is it right?
        correctness: ordinal { Wrong, Partial, Complete },
        /// Is it clear?
        clarity: numeric(0..=10),
        /// What is it about?
        topic: nominal { Billing, Delivery },
        /// Is it safe?
        safe: binary,
    }
}

#[derive(serde::Deserialize)]
struct Ticket {
    question: String,
    answer: String,
}

mod corrected_without_marks {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [corrected(share(safe)) >= 0.8],
        }
    }
}

mod corrected_and_observed {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            marks: "marks.csv",
            require: [observed(corrected(share(safe)) >= 0.8)],
        }
    }
}

mod corrected_against_the_baseline {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            marks: "marks.csv",
            require: [corrected(change(share(safe), baseline)) >= -0.1],
        }
    }
}

mod rank_correlation_of_labels {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            marks: "marks.csv",
            require: [spearman(topic) >= 0.5],
        }
    }
}

mod leniency_among_people {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            marks: "marks.csv",
            require: [leniency(clarity, people) <= 1],
        }
    }
}

mod kappa_above_one {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            marks: "marks.csv",
            require: [kappa(safe) >= 60],
        }
    }
}

mod calibration_without_marks {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            calibration: gradus::audit::Calibrated::within_days(90),
        }
    }
}

mod flips_without_stability {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [flips(safe) <= 0.1],
        }
    }
}

mod stability_of_one {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            stability: 1,
        }
    }
}

mod misspelt_probe {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            probes: [paded],
        }
    }
}

mod probe_listed_twice {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            probes: [plea, plea],
        }
    }
}

mod claim_on_a_probe_that_is_not_run {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            probes: [plea],
            require: [shift(share(safe), padded) <= 0.1],
        }
    }
}

fn main() {}
