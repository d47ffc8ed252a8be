//! Mistakes in `template!`.

mod unknown_placeholder {
    gradus::template! {
        pub Prompt(question) { Old = "{question}", New = "Briefly: {qeustion}" }
    }
}

mod unused_input {
    gradus::template! {
        pub Prompt(question, policy) = "Answer: {question}";
    }
}

mod undoubled_json {
    gradus::template! {
        pub Prompt(question) = "{question} Reply as {\"answer\": 1}";
    }
}

mod duplicate_version {
    gradus::template! {
        pub Prompt(question) { Old = "{question}", Old = "{question}?" }
    }
}

mod no_versions {
    gradus::template! {
        pub Prompt(question) {}
    }
}

mod no_inputs {
    gradus::template! {
        pub Prompt = "Answer: {question}";
    }
}

mod typed_input {
    gradus::template! {
        pub Prompt(question: &str) = "{question}";
    }
}

mod included_text {
    gradus::template! {
        pub Prompt(question) = include_str!("prompt.txt");
    }
}

mod missing_file {
    gradus::template! {
        pub Prompt(question) = file("prompts/absent.txt");
    }
}

fn main() {}
