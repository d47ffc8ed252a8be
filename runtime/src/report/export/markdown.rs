//! A summary for a pull request. Text that is not ours stands in code spans, where nothing is a link or a mention.

use crate::report::Summary;
use crate::report::claims::word;
use crate::report::text::{printable, safe};

const MOST_LISTED: usize = 10;
/// GitHub takes 65,536 characters in a comment. This leaves room for the fence and the cut.
const MOST_BYTES: usize = 60_000;

pub(super) fn text(summary: &Summary) -> String {
    let mut lines = vec![format!("### {} {}", code(&summary.study), prose(&summary.sentence)), String::new()];
    for claim in &summary.claims {
        lines.push(format!("- **{}** {}", word(claim.outcome), code(&claim.claim)));
        for found in claim.findings.iter().take(MOST_LISTED) {
            let own = if found.outcome == claim.outcome {
                String::new()
            } else {
                format!(" ({})", word(found.outcome))
            };
            let remarks: String = found.remarks().map(|remark| format!("; {}", prose(remark))).collect();
            lines.push(format!("  - {}{own}{remarks}", prose(&found.sentence)));
        }
        lines.extend(more(claim.findings.len()).map(|more| format!("  {more}")));
    }
    let holds = summary.holds.iter().map(|hold| prose(&hold.sentence));
    list(&mut lines, "**Critical failures**", holds, summary.counts.holds);
    for compared in &summary.comparisons {
        let worse = compared.moves.iter().filter(|moved| moved.fell()).map(|moved| {
            let [before, after] = [&moved.before, &moved.after].map(|grades| code(&grades.join(", ")));
            let place = code(&format!("{} {}", moved.case, moved.configuration));
            format!("{place}: {} fell from {before} to {after}", code(&moved.criterion))
        });
        lines.extend([String::new(), format!("{}.", prose(&compared.sentence))]);
        list(&mut lines, "", worse, compared.down);
    }
    let warnings = summary.warnings.iter().map(|warning| prose(warning));
    list(&mut lines, "**Warnings**", warnings, summary.warnings.len());
    let head = fitted(lines.iter().map(String::as_str), MOST_BYTES / 2);
    let report = fitted(printable(&summary.text).lines(), MOST_BYTES - head.len());
    let fence = "`".repeat(longest_ticks(&report).max(2) + 1);
    format!(
        "{head}\n<details><summary>The whole report</summary>\n\n{fence}text\n{report}{fence}\n\n</details>\n\n"
    )
}

fn list(lines: &mut Vec<String>, title: &str, items: impl Iterator<Item = String>, count: usize) {
    if count > 0 {
        lines.extend((!title.is_empty()).then(|| format!("\n{title}")));
        lines.push(String::new());
        lines.extend(items.take(MOST_LISTED).map(|item| format!("- {item}")).chain(more(count)));
    }
}

fn more(count: usize) -> Option<String> {
    (count > MOST_LISTED).then(|| format!("- and {} more", count - MOST_LISTED))
}

/// As many whole lines as fit.
fn fitted<'a>(lines: impl Iterator<Item = &'a str>, most_bytes: usize) -> String {
    let mut text = String::new();
    for line in lines {
        if text.len() + line.len() > most_bytes {
            return text + "\n(cut short; the HTML report has the rest)\n";
        }
        text.extend([line, "\n"]);
    }
    text
}

fn longest_ticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

fn code(text: &str) -> String {
    let text = safe(text);
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let space = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// One of our sentences, which may quote a user. Its own code spans stay, and doubtful words get one.
fn prose(sentence: &str) -> String {
    let sentence = safe(sentence);
    let parts: Vec<&str> = sentence.split('`').collect();
    let parts = if parts.len() % 2 == 1 { parts } else { vec![sentence.as_str()] };
    let mut text = String::new();
    for (index, part) in parts.into_iter().enumerate() {
        let words: Vec<&str> = if index % 2 == 1 { vec![part] } else { part.split(' ').collect() };
        for (position, run) in words.chunk_by(|one, other| !is_plain(one) && !is_plain(other)).enumerate() {
            let opens_a_list = text.trim().is_empty() && run[0].ends_with(['.', ')']);
            let is_code = index % 2 == 1 || opens_a_list || !is_plain(run[0]);
            let run = if is_code { code(&run.join(" ")) } else { run.join(" ") };
            let touches = text.ends_with('`') && is_code;
            text.extend([if position > 0 || touches { " " } else { "" }, &run]);
        }
    }
    text
}

/// A word or a number, with the punctuation of a sentence around it.
fn is_plain(word: &str) -> bool {
    let core = word.trim_start_matches('(').trim_end_matches([',', '.', ':', ';', ')', '%']);
    let is_word = |core: &str| {
        core.starts_with(char::is_alphanumeric)
            && core.chars().all(|character| character.is_alphanumeric() || "-'".contains(character))
    };
    core.is_empty() || core.parse::<f64>().is_ok() || is_word(core)
}
