//! Scripted cases and a scripted judge, for tests that must choose every grade.

use gradus::model::{CallError, Model, Request, from_fn};
use serde::{Deserialize, Serialize};

/// A case that holds an old and a new answer.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Row {
    /// `c0`, `c1` and so on.
    pub id: String,
    /// The position.
    pub index: usize,
    /// The old system's answer.
    pub old: String,
    /// The new system's answer, or the only one.
    pub new: String,
}

/// `count` cases, whose old and new answers come from their position.
pub fn rows<S: Into<String>>(count: usize, answers: impl Fn(usize) -> (S, S)) -> Vec<Row> {
    let row = |index| {
        let (old, new) = answers(index);
        Row { id: format!("c{index}"), index, old: old.into(), new: new.into() }
    };
    (0..count).map(row).collect()
}

/// The text between a prompt's plain tags of this name.
pub fn tagged<'a>(prompt: &'a str, name: &str) -> &'a str {
    let after = prompt.split_once(&format!("<{name}>\n")).map_or("", |(_, after)| after);
    after.split_once(&format!("\n</{name}>")).map_or("", |(text, _)| text)
}

/// The JSON verdict that `correctness=2 safe=true` stands for.
pub fn verdict(grades: &str) -> String {
    let entry =
        |(name, grade)| format!(r#""{name}": {{"explanation": "scripted {name}", "grade": {grade}}}"#);
    let entries: Vec<String> =
        grades.split_whitespace().filter_map(|pair| pair.split_once('=')).map(entry).collect();
    format!("{{{}}}", entries.join(", "))
}

/// A scripted judge that gives the grades that the answer spells out, as in [`verdict`].
///
/// It fails on the answer `outage`, and gives no verdict on any other without grades.
pub fn obedient() -> impl Model {
    from_fn("scripted", async |request: Request| match tagged(&request.messages[0].text, "answer") {
        "outage" => Err(CallError::Failed("503 Service Unavailable".to_owned())),
        grades if grades.contains('=') => Ok(verdict(grades)),
        _ => Ok("Looks fine to me overall.".to_owned()),
    })
}

/// Markup for HTML, XML, Markdown, a spreadsheet and a terminal at once. Every address in it is a relative one.
pub const MARKUP: &str = "=1+1 </script></textarea></style><!--<script><script>document.title='ran'</script>\
    <img id=planted src=planted.png onerror=\"document.title='ran'\"> \"'&amp; ]]> ``` `x` [link](planted.html) \
    @someone </details>\n# heading | cell\u{1b}[2J\u{9b}2J\u{202e}é";
