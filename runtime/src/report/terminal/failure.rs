//! A failing test's message: what failed, then the evidence, then one next step.

use std::cmp::Reverse;

use super::evidence;
use super::excerpt::Excerpt;
use crate::gate::{ClaimOutcome, Results};
use crate::printable::for_log;
use crate::report::saved::{ComparisonSummary, FailureKindsSummary, MarkingSummary, TagRow, TagsSummary};
use crate::report::text::{brief, safe};
use crate::report::{Summary, advice, facts};
use crate::run::Run;
use crate::sorting::Sorting;

/// The test harness adds two of its own.
const MOST_LINES: usize = 48;
const LINES_FOR_HOLDS: usize = 13;
const LINES_FOR_CLAIMS: usize = 12;
const LINES_FOR_WARNINGS: usize = 4;
const LINES_FOR_A_SECTION: usize = 10;
/// Enough for any one entry, and the count of the rest.
const FEWEST_LINES_FOR_A_SECTION: usize = 7;
/// More than this could not fit.
const MOST_ENTRIES: usize = 6;

/// A kind of evidence.
struct Section {
    heading: String,
    excerpt: Excerpt,
}

pub(super) fn text(summary: &Summary, results: &Results) -> String {
    let run = &results.run;
    let mut lines = vec![format!("{} {}", summary.study, summary.sentence)];
    lines.extend(holds(summary, run).lines(LINES_FOR_HOLDS));
    lines.extend(open_findings(summary).lines(LINES_FOR_CLAIMS));
    lines.push(format!("  trials: {}; calls: {}", summary.counts, facts::calls(&summary.sources)));

    let mut ending = super::warnings::excerpt(summary).lines(LINES_FOR_WARNINGS);
    ending.extend(results.report.as_deref().map(super::path_line));
    ending.push(format!("next: {}", advice::next_step(results)));

    for Section { heading, excerpt } in sections(summary, run) {
        // A section has an empty line before its heading, and so has the ending.
        let room = MOST_LINES.saturating_sub(lines.len() + 2 + 1 + ending.len());
        let section = excerpt.lines(room.clamp(FEWEST_LINES_FOR_A_SECTION, LINES_FOR_A_SECTION));
        if !section.is_empty() && section.len() <= room {
            lines.extend([String::new(), heading]);
            lines.extend(section);
        }
    }
    for_log(&format!("{}\n\n{}", lines.join("\n"), ending.join("\n")))
}

fn holds(summary: &Summary, run: &Run) -> Excerpt {
    let entries = summary.holds.iter().take(MOST_ENTRIES).map(|hold| evidence::hold(run, hold));
    Excerpt { entries: entries.collect(), total: summary.counts.holds, noun: "critical failure" }
}

/// The refuted come first.
fn open_findings(summary: &Summary) -> Excerpt {
    let mut entries = Vec::new();
    for claim in &summary.claims {
        let text = safe(&claim.claim);
        if claim.findings.is_empty() {
            entries.push((ClaimOutcome::Inconclusive, format!("  not judged: {text}")));
        }
        for finding in &claim.findings {
            if finding.outcome != ClaimOutcome::Shown && !finding.saw_no_drop() {
                let mut entry = format!("  {}: {text}\n    {}", finding.word(), finding.sentence);
                for remark in finding.remedy.iter().chain(&finding.notes) {
                    entry += &format!("\n    {}", safe(remark));
                }
                entries.push((finding.outcome, entry));
            }
        }
    }
    entries.order_by_key(|(outcome, _)| Reverse(*outcome));
    Excerpt::of_all("refuted or inconclusive result", entries.into_iter().map(|(_, entry)| entry).collect())
}

/// In the order in which they get room.
fn sections(summary: &Summary, run: &Run) -> Vec<Section> {
    let mut sections = Vec::new();
    sections.extend(summary.by_tag.as_ref().map(flagged_tags));
    sections.extend(summary.failure_kinds.as_ref().map(kinds));
    let most_fallen = summary.comparisons.iter().max_by_key(|comparison| comparison.down);
    sections.extend(most_fallen.map(falls));
    sections.push(worst_cases(summary, run));
    sections.extend(summary.audit.marks.as_ref().map(disagreements));
    sections
}

fn flagged_tags(tags: &TagsSummary) -> Section {
    let entry = |row: &TagRow| {
        let place =
            if row.configuration.is_empty() { String::new() } else { format!(" [{}]", row.configuration) };
        let trials = row.passed + row.failed + row.unknown;
        format!(
            "  {}: {} of {trials} passed; {}",
            safe(&format!("{}{place}", row.tag)),
            row.passed,
            row.flag()
        )
    };
    let entries = tags.rows.iter().filter(|row| !row.flag().is_empty()).map(entry).collect();
    let rule =
        tags.rule.as_ref().map(|rule| format!(" (a trial passes if {})", safe(rule))).unwrap_or_default();
    Section {
        heading: format!("Tags that stand out{rule}"),
        excerpt: Excerpt::of_all("flagged tag", entries),
    }
}

fn kinds(kinds: &FailureKindsSummary) -> Section {
    let entries =
        kinds.kinds.iter().map(|kind| format!("  {}: {}", safe(&kind.name), kind.trials.len())).collect();
    Section {
        heading: "Kinds of failure, in a model's reading".to_owned(),
        excerpt: Excerpt::of_all("kind", entries),
    }
}

fn falls(comparison: &ComparisonSummary) -> Section {
    let mut entries = Vec::new();
    for moved in comparison.moves.iter().filter(|moved| moved.fell()).take(MOST_ENTRIES) {
        let mut entry = super::move_line(moved);
        if let Some(new) = &moved.new {
            entry += &format!("\n    text: {}", brief(&new.text));
            if !new.explanation.is_empty() {
                entry += &format!("\n    why: {}", brief(&new.explanation));
            }
        }
        entries.push(entry);
    }
    let excerpt = Excerpt { entries, total: comparison.down, noun: "lower grade" };
    Section { heading: comparison.sentence.clone(), excerpt }
}

fn worst_cases(summary: &Summary, run: &Run) -> Section {
    let positions = evidence::worst_trials(summary, run, 1);
    let entries: Vec<String> = positions.into_iter().map(|position| evidence::trial(run, position)).collect();
    let not_passed = run.outlines().filter(|trial| trial.card.passed(&run.criteria) != Some(true)).count();
    let total = not_passed.saturating_sub(evidence::held_trials(summary).len()).max(entries.len());
    Section { heading: "Worst cases".to_owned(), excerpt: Excerpt { entries, total, noun: "trial" } }
}

fn disagreements(marks: &MarkingSummary) -> Section {
    let entries = marks.disagreements.iter().take(MOST_ENTRIES).map(|found| {
        let (case, judged, why) = (safe(&found.case), found.judges_grade(), brief(&found.explanation));
        format!("  {case}: {} marked {}, judged {judged}: {why}", found.criterion, found.mark)
    });
    let excerpt = Excerpt { entries: entries.collect(), total: marks.disagreed, noun: "disagreement" };
    Section { heading: "Where the judge and people disagree".to_owned(), excerpt }
}
