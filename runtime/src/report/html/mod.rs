//! The self-contained report. All but the table of cases is plain markup, and needs no script.

mod cases;
mod changes;
mod chart;
mod claims;
mod effects;
mod grades;
mod judge;
mod prompts;

use std::io::{self, Write};

use super::export::Escaping;
use super::page::Page;
use super::text::{Markup, timestamp};
use super::{Summary, summary};
use crate::gate::Outcome;
use crate::model::Role;
use crate::run::Run;
use cases::Cases;

type Section = fn(&mut Vec<u8>, &Summary, &Run) -> io::Result<()>;

/// Each one's anchor, its title and its content. One with nothing to say is left out.
const SECTIONS: [(&str, &str, Section); 8] = [
    ("critical", "Critical failures", claims::holds),
    ("claims", "Claims", claims::write),
    ("grades", "Grades", grades::write),
    ("effects", "Effects", effects::write),
    ("cost", "Quality and cost", effects::against_cost),
    ("judge", "The judge", judge::write),
    ("changes", "Changes", changes::write),
    ("cases", "Cases", |out, _, _| out.write_all(include_bytes!("cases.html"))),
];

pub(super) fn write(summary: &Summary, run: &Run, out: &mut impl Write) -> io::Result<()> {
    let mut sections = Vec::new();
    for (anchor, title, section) in SECTIONS.into_iter().chain([("run", "What was run", facts as Section)]) {
        let mut content = Vec::new();
        section(&mut content, summary, run)?;
        sections.extend((!content.is_empty()).then_some((anchor, title, content)));
    }
    let worst = cases::worst_first(summary, run);
    let cases = Cases::of(run, &worst).map_err(io::Error::other)?;
    let mut nonce = blake3::Hasher::new();
    for text in cases.texts().chain([&summary.text]) {
        nonce.update(text.as_bytes());
    }
    let (word, _) = summary.sentence.split_once(':').unwrap_or_default();
    let page = Page {
        title: &format!("{word}: {}", summary.study),
        style: include_str!("report.css"),
        script: include_str!("report.js"),
        nonce: nonce.finalize(),
    };
    page.write(out, &cases, |out| {
        heading(out, summary, run)?;
        write!(out, "<nav>")?;
        for (anchor, title, _) in &sections {
            write!(out, r##"<a href="#{anchor}">{title}</a>"##)?;
        }
        writeln!(out, "</nav>\n<main>")?;
        for (anchor, title, content) in &sections {
            writeln!(out, r#"<section id="{anchor}"><h2>{title}</h2>"#)?;
            out.write_all(content)?;
            writeln!(out, "</section>")?;
        }
        writeln!(out, "</main>")
    })
}

fn heading(out: &mut impl Write, summary: &Summary, run: &Run) -> io::Result<()> {
    let tone = match summary.outcome {
        Outcome::Pass if !summary.regraded => "good",
        Outcome::Fail | Outcome::Hold | Outcome::Suspended => "bad",
        Outcome::Accepted => "plain",
        _ => "doubt",
    };
    let (word, rest) = summary.sentence.split_once(':').unwrap_or(("", &summary.sentence));
    writeln!(
        out,
        r#"<header class="{tone}"><p class="study">{}</p><h1><b>{}:</b>{}</h1><p class="quiet">{}. Calls: {}.</p>"#,
        Markup(&summary.study),
        Markup(word),
        Prose(rest),
        summary::size(run).replace(" x ", " × "),
        summary::sources(run)
    )?;
    for warning in &summary.warnings {
        writeln!(out, r#"<p class="notice doubt">{}</p>"#, Prose(warning))?;
    }
    writeln!(out, "</header>")
}

fn facts(out: &mut Vec<u8>, summary: &Summary, run: &Run) -> io::Result<()> {
    let models = |role, spent| {
        let names: Vec<&str> = run.models.iter().filter(|it| it.0 == role).map(|it| it.1.as_str()).collect();
        if names.is_empty() { String::new() } else { names.join(", ") + &summary::tokens(spent) }
    };
    let (mut design, mut judge, total) = (String::new(), summary.spent.judge, summary.spent.total());
    _ = summary::design(&mut design, run);
    judge += summary.spent.audit;
    let cost = match total.unpriced {
        0 => format!("{:.4}, when the calls were first made", total.cost),
        unpriced => format!("unknown: {unpriced} of {} calls have no price", total.calls),
    };
    let factors = run.factors.iter().map(|factor| format!("{}: {}", factor.name, factor.levels.join(", ")));
    let design: Vec<&str> = design.trim().trim_start_matches("design").lines().map(str::trim).collect();
    let facts = [
        ("Started", format!("{} UTC", timestamp(summary.started).replace('T', " "))),
        ("Commit", summary.commit.clone().unwrap_or_default()),
        ("Fingerprint", summary.fingerprint.clone()),
        ("Factors", factors.collect::<Vec<_>>().join("\n")),
        ("Design", design.join("\n")),
        ("System", models(Role::System, summary.spent.system)),
        ("Judge", models(Role::Judge, judge)),
        ("Calls", summary::sources(run)),
        ("Trials", summary::counts(run)),
        ("Cost", cost),
    ];
    write!(out, r#"<dl class="facts">"#)?;
    for (name, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        write!(out, r#"<dt>{name}</dt><dd class="text">{}</dd>"#, Markup(value))?;
    }
    writeln!(out, "</dl>")
}

/// Shows one of our sentences, with what it has between backticks as code.
struct Prose<'a>(&'a str);

impl std::fmt::Display for Prose<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0.matches('`').count() % 2 == 1 {
            return write!(f, "{}", Markup(self.0));
        }
        self.0.split('`').map(Markup).enumerate().try_for_each(|(index, part)| match index % 2 {
            0 => write!(f, "{part}"),
            _ => write!(f, "<code>{part}</code>"),
        })
    }
}

fn list<'a>(out: &mut impl Write, sentences: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
    let items: String = sentences.into_iter().map(|line| format!("<li>{}</li>", Prose(line))).collect();
    if items.is_empty() { Ok(()) } else { writeln!(out, r#"<ul class="sentences">{items}</ul>"#) }
}

/// Says how many of `count` things are not shown.
fn more(out: &mut impl Write, count: usize, shown: usize) -> io::Result<()> {
    if count > shown { writeln!(out, r#"<p class="quiet">And {} more.</p>"#, count - shown) } else { Ok(()) }
}

/// A link that finds a case in the table. The id travels as JSON, which keeps every character.
fn case_link(id: &str) -> String {
    let mut json = Vec::new();
    _ = Escaping::write(&id, &mut json);
    format!(
        r##"<a href="#cases" data-case="{}">{}</a>"##,
        Markup(&String::from_utf8_lossy(&json)),
        Markup(id)
    )
}
