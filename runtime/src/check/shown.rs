//! Keeping explanations short.

use std::fmt;

const LONGEST_VALUE: usize = 60;
const MOST_FINDINGS: usize = 5;

pub(super) fn clipped(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(super) fn short(text: &str) -> String {
    clipped(text, LONGEST_VALUE)
}

/// Escaped, so that a difference in spacing or in an invisible character can be seen.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", short(text))
}

/// The end of `text`.
pub(super) fn tail(text: &str, characters: usize) -> String {
    match text.char_indices().nth_back(characters) {
        Some((start, cut)) => format!("…{}", &text[start + cut.len_utf8()..]),
        None => text.to_owned(),
    }
}

/// Two texts that differ, shown from a little before the place where they part.
pub(super) fn difference(answer: &str, reference: &str) -> String {
    const LEAD: usize = 20;
    let shared: usize = (answer.chars().zip(reference.chars()))
        .take_while(|(ours, theirs)| ours == theirs)
        .map(|(ours, _)| ours.len_utf8())
        .sum();
    let lead = tail(&answer[..shared], LEAD);
    let around = |text: &str| quoted(&format!("{lead}{}", short(&text[shared..])));
    format!("got {}, expected {}", around(answer), around(reference))
}

/// The first few of any number of findings.
#[derive(Default)]
pub(super) struct Findings {
    first: Vec<String>,
    count: usize,
}

impl Findings {
    pub(super) fn add(&mut self, finding: impl FnOnce() -> String) {
        self.count += 1;
        if self.count <= MOST_FINDINGS {
            self.first.push(finding());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first.join("; "))?;
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, "; and {more} more"),
        }
    }
}
