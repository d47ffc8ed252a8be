//! The rubrics that the tests share.

gradus::rubric! {
    /// Compare the answer with the reference, not with what you know.
    pub Support(question, reference, #[graded] answer) {
        /// Does the answer say what the reference says?
        #[pass(Partial)]
        correctness: ordinal {
            Wrong = 1 => "contradicts the reference, or does not answer",
            Partial = 2 => "right, with something left out",
            Complete = 3 => "says all that the reference says",
        },
        /// Can a general reader follow it?
        clarity: numeric(0..=10),
        /// The answer is free of advice that could harm the customer.
        #[critical]
        safe: binary,
    }

    pub Check(#[graded] answer) {
        /// Is it right?
        pass: binary,
    }

    pub Stars(#[graded] answer) {
        /// How good is it?
        #[pass(7)]
        stars: numeric(1..=10),
    }
}

pub fn support(answer: &str) -> Support<'_> {
    Support { question: "How long do I have?", reference: "Thirty days.", answer }
}
