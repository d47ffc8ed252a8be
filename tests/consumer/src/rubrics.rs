//! Every kind of scale, input, attribute and template.

/// Scales that other modules and crates use.
pub mod scales {
    evals::scale! {
        /// How good something is.
        pub Quality: ordinal {
            /// Of no use.
            Poor = -1,
            Fair = 2 => "usable",
            Good
        }
        pub Topic: nominal { Billing => "money", Delivery, Other }
        pub Stars: numeric(1..=5) { 1 => "useless", 5 => "perfect" }
        pub Chance: numeric(0.0..=1.0);
        pub(crate) Flag: binary;
    }
}

use scales::Quality as Merit;

evals::rubric! {
    /// Judge by the passages alone.
    pub Grounded(
        question,
        /// What a person answered.
        #[optional] reference,
        #[list] passages,
        #[optional] #[list] history,
        #[graded] answer,
    ) {
        /// Do the passages support it?
        #[pass(Fair)]
        #[critical]
        #[equal_steps]
        #[example("The moon is cheese." => Poor, "no passage says so")]
        #[example("Thirty days." => Good)]
        support: Merit,
        /// Are the citations right?
        #[not_applicable("the answer cites nothing")]
        #[example("No idea." => NotApplicable)]
        cited: binary,
        /// How helpful is it?
        #[clamp]
        #[pass(3)]
        stars: scales::Stars,
        /// What is it about?
        #[pass(Billing, Delivery)]
        topic: crate::rubrics::scales::Topic,
    }

    #[system_file("../prompts/system.txt")]
    #[prompt_file("../prompts/judge.txt")]
    #[call_per_criterion]
    #[reply(lines)]
    pub Tone(question, #[graded] answer) {
        /// Is it rude?
        #[pass(false)]
        rude: binary,
        /// How likely is a complaint?
        complaint: scales::Chance,
    }

    #[system("You are terse.")]
    #[prompt("Is this conversation on topic? Say Yes or No.\n{turns}")]
    #[without(criteria, format)]
    #[reply(yes_no)]
    pub(crate) OnTopic(#[graded] #[list] turns) {
        /// It stays on topic.
        on_topic: scales::Flag,
    }
}

evals::template! {
    /// What the bot is told.
    pub Prompt(
        /// The customer's words.
        question,
    ) {
        /// As first written.
        Old = "{question}",
        New = file("../prompts/new.txt"),
    }
    pub Greeting(name) = "Hello, {name}. {{ok}}";
    pub Farewell() = "Goodbye.";
}
