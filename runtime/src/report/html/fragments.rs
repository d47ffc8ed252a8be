//! What many sections use. Each is a template of its own, since a macro is compiled again wherever it is called.

use askama::Template;

#[derive(Template)]
#[template(path = "report/sentence.html")]
pub(super) struct Sentence<'a> {
    text: &'a str,
}

#[derive(Template)]
#[template(path = "report/figures.html")]
pub(super) struct FigureTable<'a> {
    rows: &'a [Vec<String>],
}

pub(super) fn sentence(text: &str) -> Sentence<'_> {
    Sentence { text }
}

pub(super) fn figures(rows: &[Vec<String>]) -> FigureTable<'_> {
    FigureTable { rows }
}

/// The parts of a sentence, and whether each stands between backticks.
fn code_spans(text: &str) -> Vec<(bool, &str)> {
    if text.matches('`').count() % 2 == 1 {
        return vec![(false, text)];
    }
    [false, true].into_iter().cycle().zip(text.split('`')).collect()
}
