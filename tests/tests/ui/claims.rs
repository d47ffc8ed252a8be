//! Mistakes in claims.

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

mod unknown_criterion {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(corectness >= Partial) >= 0.8],
        }
    }
}

mod unknown_level {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(correctness >= Partail) >= 0.8],
        }
    }
}

mod unknown_factor {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: usize = [2, 8] },
            require: [share(safe) >= 0.8 where topk == 8],
        }
    }
}

mod unknown_level_of_factor {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: usize = [2, 8] },
            require: [change(share(safe), top_k: 2 -> 4) >= 0],
        }
    }
}

mod unknown_measure {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [average(clarity) >= 7],
        }
    }
}

mod no_measure {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [clarity >= 7],
        }
    }
}

mod no_threshold {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(safe)],
        }
    }
}

mod threshold_off_the_scale {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [mean(clarity) >= 11],
        }
    }
}

mod grade_off_the_scale {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(clarity >= 11) >= 0.8],
        }
    }
}

mod share_in_percent {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(safe) >= 80],
        }
    }
}

mod negative_share {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(safe) >= -0.1],
        }
    }
}

mod mean_of_ordinal {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [mean(correctness) >= 2.5],
        }
    }
}

mod order_on_nominal {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(topic >= Billing) >= 0.5],
        }
    }
}

mod kappa_without_marks {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [kappa(correctness) >= 0.6],
        }
    }
}

mod no_pass_level {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(correctness) >= 0.8],
        }
    }
}

mod always_true {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(correctness >= Wrong) >= 0.8],
        }
    }
}

mod equality {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(safe) == 1],
        }
    }
}

mod joined_claims {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [share(safe) >= 0.9 && mean(clarity) >= 7],
        }
    }
}

mod no_brackets {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: share(safe) >= 0.9,
        }
    }
}

mod no_claims {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            require: [],
        }
    }
}

fn main() {}
