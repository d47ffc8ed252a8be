//! What `gradus rank` answers.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::{Call, Pairing};
use crate::audit::{Scoresheet, Strength, Tally, Tournament};
use crate::cli::output::{Answer, write_notes};
use crate::cli::ratings::figure::{Confidence, Figure, decimal, ends, span};
use crate::report::text::{brief, counted, table};

#[derive(Serialize)]
pub(super) struct Ranked {
    cases: usize,
    judgments: usize,
    unscored: usize,
    pairing: Pairing,
    confidence: Confidence,
    position_bias: Option<Figure>,
    contestants: Vec<Contestant>,
    pairs: Vec<Pair>,
    notes: Vec<String>,
}

/// The parts of its standing are `None` where no finite strengths exist.
#[derive(Serialize)]
struct Contestant {
    name: String,
    rank: Option<usize>,
    ranks: Option<[usize; 2]>,
    strength: Option<f64>,
    standard_error: Option<f64>,
    interval: Option<[f64; 2]>,
    #[serde(flatten)]
    record: Record,
}

#[derive(Serialize)]
struct Pair {
    contestant: String,
    rival: String,
    #[serde(flatten)]
    record: Record,
}

#[derive(Serialize)]
struct Record {
    wins: usize,
    losses: usize,
    ties: usize,
    inconsistent: usize,
    incomplete: usize,
    win_share: Option<Figure>,
}

impl Record {
    fn of(sheet: &Scoresheet, confidence: Confidence) -> Self {
        let Tally { wins, losses, ties, inconsistent, incomplete } = sheet.tally();
        let win_share = sheet.win_share(confidence.one_sided()).map(Figure::from);
        Self { wins, losses, ties, inconsistent, incomplete, win_share }
    }
}

impl Ranked {
    pub fn new(
        calls: &[Call],
        all: &Tournament,
        pairing: Pairing,
        confidence: Confidence,
        mut notes: Vec<String>,
    ) -> Self {
        let sheets = all.scoresheets();
        let contestant = |name: &str, standing: Option<&Strength>| Contestant {
            name: name.to_owned(),
            rank: standing.map(|it| it.rank),
            ranks: standing.map(|it| [*it.ranks.start(), *it.ranks.end()]),
            strength: standing.map(|it| it.strength),
            standard_error: standing.and_then(|it| it.standard_error),
            interval: standing.and_then(|it| ends(it.interval)),
            record: Record::of(&sheets[&(name, None)], confidence),
        };
        let contestants = match all.ranking(confidence.one_sided()) {
            Ok(standings) => standings.iter().map(|it| contestant(&it.contestant, Some(it))).collect(),
            Err(unranked) => {
                notes.push(format!("There are no ranks, because {unranked}."));
                all.contestants().into_iter().map(|name| contestant(name, None)).collect()
            }
        };
        let mut pairs = Vec::new();
        for (&(name, rival), sheet) in &sheets {
            if let Some(rival) = rival {
                let record = Record::of(sheet, confidence);
                pairs.push(Pair { contestant: name.to_owned(), rival: rival.to_owned(), record });
            }
        }
        Self {
            cases: calls.iter().map(|call| call.case).collect::<BTreeSet<_>>().len(),
            judgments: calls.len(),
            unscored: calls.iter().filter(|call| call.pick.is_none()).count(),
            position_bias: all.position_bias(confidence.one_sided()).map(Figure::from),
            pairs,
            pairing,
            confidence,
            contestants,
            notes,
        }
    }
}

impl Answer for Ranked {}

impl fmt::Display for Ranked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (judgments, cases) = (counted(self.judgments, "judgment"), counted(self.cases, "case"));
        writeln!(f, "{} contestants, from {judgments} of {cases}", self.contestants.len())?;
        let interval = self.confidence.heading();
        let headings = |names: &[&str]| vec![Vec::from_iter(names.iter().map(|name| (*name).to_owned()))];
        let mut standings = headings(&["contestant", "rank", "could be", "strength", &interval]);
        let mut records = headings(&[
            "contestant",
            "won",
            "lost",
            "tied",
            "inconsistent",
            "incomplete",
            "win share",
            &interval,
        ]);
        for Contestant { name, rank, ranks, strength, interval, record, .. } in &self.contestants {
            if let (Some(rank), Some([best, worst]), Some(strength)) = (rank, ranks, strength) {
                let ranks = if best == worst { best.to_string() } else { format!("{best} to {worst}") };
                standings.push(vec![
                    brief(name),
                    rank.to_string(),
                    ranks,
                    decimal(*strength),
                    span(*interval),
                ]);
            }
            let counts = [record.wins, record.losses, record.ties, record.inconsistent, record.incomplete];
            let cells =
                counts.iter().map(usize::to_string).chain(record.win_share.iter().flat_map(Figure::cells));
            records.push([brief(name)].into_iter().chain(cells).collect());
        }
        for rows in [standings, records].iter().filter(|rows| rows.len() > 1) {
            writeln!(f)?;
            table(f, rows)?;
        }
        if let Some([estimate, bounds]) = self.position_bias.as_ref().map(Figure::cells) {
            writeln!(f, "\nPosition bias, towards the one shown first: {estimate} ({interval} {bounds})")?;
        }
        write_notes(f, &self.notes)
    }
}
