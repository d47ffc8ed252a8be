//! Whether the judge can be believed: its agreement with people, its stability, and the probes.

use std::io::{self, Write};

use super::chart::{Chart, Row};
use super::{Prose, case_link, list, more};
use crate::model::Role;
use crate::report::Summary;
use crate::report::audit::{MOST_CONFUSION_COLUMNS, figure};
use crate::report::saved::{Agreed, Figure, Marked, Probing, Span, Steadiness};
use crate::report::text::{Markup, counted};
use crate::run::Run;
use crate::stats::Interval;

const MOST_DISAGREEMENTS: usize = 30;
const TABLE: &str = r#"<div class="scroll"><table class="figures">"#;

pub(super) fn write(out: &mut Vec<u8>, summary: &Summary, run: &Run) -> io::Result<()> {
    let audit = &summary.audit;
    if let Some(reason) = &audit.suspension {
        writeln!(out, r#"<p class="notice bad">It is suspended, because {}.</p>"#, Prose(reason))?;
    }
    match audit.marks.as_ref().filter(|marks| marks.answers > 0) {
        Some(marks) => agreement(out, marks)?,
        None if run.models.iter().any(|(role, _)| *role == Role::Judge) => writeln!(
            out,
            r#"<p class="quiet">No marks from people stand beside this judge, so every grade here is its word alone. To check it, give the study <code>marks</code> and draw a sample with <code>GRADUS_MARK=30</code>.</p>"#
        )?,
        None => {}
    }
    list(out, &summary.judging)?;
    if !audit.stability.is_empty() {
        write!(out, "<article><h3>The same answer judged again</h3>")?;
        list(out, &audit.stability.iter().map(stability).collect::<Vec<_>>())?;
        writeln!(out, "</article>")?;
    }
    if audit.probes.is_empty() { Ok(()) } else { probes(out, &audit.probes) }
}

fn shown(Figure { estimate, interval }: Figure) -> String {
    let interval = interval.map(|span| span.ends().into_inner());
    figure(&estimate.ends(), interval.map(|(lower, upper)| Interval { lower, upper }))
}

fn agreement(out: &mut impl Write, marks: &Marked) -> io::Result<()> {
    let names = marks.raters.join(", ");
    let names = if names.is_empty() { names } else { format!(" ({names})") };
    let tuning = match marks.tuning {
        0 => String::new(),
        count => format!(" Another {count} are left out, since the rubric was tuned on them."),
    };
    let (raters, answers) = (counted(marks.raters.len(), "rater"), counted(marks.answers, "answer"));
    writeln!(out, r#"<p class="quiet">{raters}{} marked {answers}.{tuning}</p>"#, Markup(&names))?;
    marks.agreement.iter().try_for_each(|agreed| tables(out, agreed))?;
    if marks.disagreed == 0 {
        return Ok(());
    }
    write!(
        out,
        "<details><summary>{}, the gravest first</summary>",
        counted(marks.disagreed, "disagreement")
    )?;
    for found in marks.disagreements.iter().take(MOST_DISAGREEMENTS) {
        let judged = found.judged.as_deref().unwrap_or("unscored");
        let [criterion, mark, judged, text, explanation] =
            [&found.criterion, &found.mark, judged, &found.text, &found.explanation].map(Markup);
        writeln!(
            out,
            r#"<div class="side"><p>{}: {criterion} marked <b>{mark}</b>, judged <b>{judged}</b></p><div class="text">{text}</div><div class="text quiet">{explanation}</div></div>"#,
            case_link(&found.case)
        )?;
    }
    more(out, marks.disagreed, MOST_DISAGREEMENTS)?;
    writeln!(out, "</details>")
}

fn tables(out: &mut impl Write, agreed: &Agreed) -> io::Result<()> {
    let people = agreed.metrics.iter().any(|row| row.among_people.is_some());
    write!(out, r#"<article><h3>Agreement on {}</h3><div class="pair">"#, Markup(&agreed.criterion))?;
    write!(
        out,
        "{TABLE}<tr><th>measure<th>judge with people{}",
        if people { "<th>among people" } else { "" }
    )?;
    for row in &agreed.metrics {
        write!(out, "<tr><td>{}", Markup(&row.metric))?;
        for figure in [row.with_judge].into_iter().chain(people.then_some(row.among_people)) {
            write!(out, "<td>{}", figure.map_or("–".to_owned(), shown))?;
        }
    }
    write!(out, "</table></div>")?;
    if agreed.grades.len() <= MOST_CONFUSION_COLUMNS {
        write!(out, "{TABLE}<tr><th>marked&nbsp;→")?;
        agreed.grades.iter().try_for_each(|grade| write!(out, "<th>{}", Markup(grade)))?;
        for (row, (grade, counts)) in agreed.grades.iter().zip(&agreed.confusion).enumerate() {
            write!(out, "<tr><td>judged {}", Markup(grade))?;
            for (column, count) in counts.iter().enumerate() {
                let class = match count {
                    0 => "quiet",
                    _ if row == column => "tinted good",
                    _ => "tinted bad",
                };
                write!(out, r#"<td class="{class}">{count}"#)?;
            }
        }
        write!(out, "</table></div>")?;
    }
    writeln!(out, "</div></article>")
}

fn stability(found: &Steadiness) -> String {
    let (rate, answers) = (figure(&Span::ends(found.flip_rate), None), counted(found.answers, "answer"));
    let mut line = format!("{}: flip rate {rate} on {answers}", found.criterion);
    line.extend(found.pass_flip_rate.map(|rate| format!(", {rate:.2} between pass and fail")));
    line.extend(found.confused.iter().map(|[low, high]| format!("; it cannot separate {low} from {high}")));
    line + "."
}

fn probes(out: &mut impl Write, probes: &[Probing]) -> io::Result<()> {
    let shifts = || probes.iter().flat_map(|probe| probe.shifts.iter().map(move |shift| (probe, shift)));
    let mut measured: Vec<(&str, &str)> = Vec::new();
    for measure in shifts().map(|(_, shift)| (shift.criterion.as_str(), shift.measure.as_str())) {
        measured.extend((!measured.contains(&measure)).then_some(measure));
    }
    for (criterion, measure) in measured {
        write!(
            out,
            r#"<article><h3>Probes of {}</h3><p class="quiet">How a change to the answer shifts the {}.</p>"#,
            Markup(criterion),
            Markup(measure)
        )?;
        let own = shifts().filter(|(_, shift)| shift.criterion == criterion && shift.measure == measure);
        let rows = own.map(|(probe, shift)| {
            let alarm = shift.alarm.as_ref().map(|alarm| format!(": {alarm}")).unwrap_or_default();
            Row {
                label: format!("{} ({})", probe.name, probe.expected),
                caption: format!("{}, on {}{alarm}", shown(shift.shift), counted(probe.cases, "case")),
                tone: if shift.alarm.is_some() { "bad" } else { "faint" },
                estimate: Some(shift.shift.estimate),
                interval: shift.shift.interval,
            }
        });
        Chart { rows: rows.collect(), line: Some(0.0), ..Chart::default() }.write(out)?;
        writeln!(out, "</article>")?;
    }
    let unrun = |probe: &Probing| {
        Some(format!("The probe `{}` was not run, since it needs {}.", probe.name, probe.lacking.as_ref()?))
    };
    list(out, &probes.iter().filter_map(unrun).collect::<Vec<_>>())
}
