//! Mistakes in a study's keys.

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

mod unknown_key {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            repeat: 2,
        }
    }
}

mod another_tools_key {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            model: "openai:MODEL",
        }
    }
}

mod repeated_key {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            repeats: 2,
            repeats: 3,
        }
    }
}

mod equals_for_colon {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            repeats = 2,
        }
    }
}

mod missing_comma {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            repeats: 2
            confidence: 0.9,
        }
    }
}

mod no_name {
    use crate::{Support, Ticket};
    gradus::study! {
        cases: Ticket = "tickets.csv",
        grade: |case| Support { question: &case.question, answer: &case.answer },
        repeats: 2,
    }
}

mod no_cases {
    use crate::Support;
    gradus::study! {
        answers {
            grade: |case| Support { question: &case.question, answer: &case.answer },
        }
    }
}

mod no_grade {
    use crate::Ticket;
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
        }
    }
}

mod cases_without_type {
    use crate::Support;
    gradus::study! {
        answers {
            cases: "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
        }
    }
}

mod test_attribute {
    use crate::{Support, Ticket};
    gradus::study! {
        #[tokio::test]
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
        }
    }
}

mod zero_repeats {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            repeats: 0,
        }
    }
}

mod zero_concurrency {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            concurrency: 0,
        }
    }
}

mod confidence_in_percent {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            confidence: 95,
        }
    }
}

mod timeout_without_unit {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            timeout: 30,
        }
    }
}

mod unknown_provider {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            judge: "opnai:MODEL",
        }
    }
}

mod no_provider {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            judge: gradus::Judge::new("gpt-4")?.max_tokens(200),
        }
    }
}

mod unknown_provider_in_system {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case, _, trial| Ok(trial.model("opnai:MODEL")?.ask(&case.question).await?),
            grade: |case, output| Support { question: &case.question, answer: output },
        }
    }
}

mod duplicate_level {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: usize = [2, 8, 2] },
        }
    }
}

mod factor_without_type {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: [2, 8] },
        }
    }
}

mod unnamed_level {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: Option<usize> = [None, Some(8)] },
        }
    }
}

mod factors_without_system {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            factors: { top_k: usize = [2, 8] },
        }
    }
}

mod unknown_factor_in_ship {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: usize = [2, 8] },
            ship: topk == 8,
        }
    }
}

mod unknown_level_in_exclude {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: usize = [2, 8] },
            exclude: [top_k == 4],
        }
    }
}

mod fraction_of_three_levels {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
            factors: { top_k: usize = [2, 4, 8], terse: bool = [false, true], cite: bool = [false, true] },
            fraction: 2,
        }
    }
}

mod system_not_async {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: |case| Ok(case.answer.clone()),
            grade: |case, output| Support { question: &case.question, answer: output },
        }
    }
}

fn main() {}

mod fallbacks_without_a_system {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            grade: |case| Support { question: &case.question, answer: &case.answer },
            fallbacks: count,
        }
    }
}

mod unknown_choice_of_fallbacks {
    use crate::{Support, Ticket};
    gradus::study! {
        answers {
            cases: Ticket = "tickets.csv",
            system: async |case| Ok(case.answer.clone()),
            grade: |case, answer| Support { question: &case.question, answer },
            fallbacks: allow,
        }
    }
}
