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

    pub Quality(#[graded] answer) {
        /// How good is it?
        #[pass(4)]
        quality: numeric(1..=5),
    }
}

pub fn support(answer: &str) -> Support<'_> {
    Support { question: "How long do I have?", reference: "Thirty days.", answer }
}

/// What is read from a reply about `answer`.
pub fn quality_of(answer: &str, reply: &str) -> Result<i32, gradus::Cause> {
    Quality { answer }.read(reply).map(|verdict| verdict.quality.grade).map_err(|unscored| unscored.cause())
}

/// Lists every reply that is not read as `wanted`, where `None` is unscored.
#[track_caller]
pub fn assert_quality(wanted: Option<i32>, replies: &[&str]) {
    let readings = replies.iter().map(|reply| (reply, quality_of("The fee is ten euros.", reply)));
    let misread: Vec<_> = readings.filter(|(_, read)| read.ok() != wanted).collect();
    assert!(misread.is_empty(), "{misread:#?}");
}
