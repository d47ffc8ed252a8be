//! Mistakes in a study's `grade` and `system`.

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

mod misspelt_input {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, anwser: &case.answer },
        }
    }
}

mod unbound_input {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { answer: &case.answer },
        }
    }
}

mod not_a_closure {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: Support,
        }
    }
}

mod not_a_struct {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support::new(case),
        }
    }
}

mod output_without_system {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case, output| Support { question: &case.question, answer: output },
        }
    }
}

mod system_without_output {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case| Support { question: &case.question, answer: &case.answer },
        }
    }
}

mod output_unused {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, answer| Support { question: &case.question, answer: &case.answer },
        }
    }
}

mod output_in_another_input {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: output, answer: &case.answer },
        }
    }
}

mod output_shadowed {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| {
                let output = &case.answer;
                Support { question: &case.question, answer: output }
            },
        }
    }
}

mod misspelt_field_of_case {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.qeustion, answer: &case.answer },
        }
    }
}

mod misspelt_factor_in_system {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            factors: { top_k: usize = [2, 8] },
            system: async |case, config| Ok(case.answer.repeat(config.topk)),
            grade: |case, output| Support { question: &case.question, answer: output },
        }
    }
}

mod answer_without_ok {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case, _, trial| trial.model("openai:MODEL")?.ask(&case.question).await?,
            grade: |case, output| Support { question: &case.question, answer: output },
        }
    }
}

mod system_without_ok {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| case.answer.clone(),
            grade: |case, output| Support { question: &case.question, answer: output },
        }
    }
}

fn main() {}
