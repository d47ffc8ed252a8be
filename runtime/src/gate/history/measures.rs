//! The level of each thing that a study's claims measure, without the threshold or the comparison.

use gradus_core::claim::{self, Claim, Filter, Statistic, covers};
use serde::{Deserialize, Serialize};

use crate::gate::baseline::Baseline;
use crate::gate::evidence::{Evidence, Unit};
use crate::gate::spending;
use crate::gate::values::{self, Span, Worth, selects};
use crate::run::Run;

/// For a study that claims nothing of its system.
const FALLBACK: &str = "share(passed) >= 0.5";
const WRAPPERS: [&str; 4] = ["observed", "corrected", "change", "no_worse"];

/// One measure in one configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    pub measure: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub configuration: String,
    /// The two differ where grades are missing.
    pub low: f64,
    pub high: f64,
}

pub(super) fn of_run(run: &Run) -> Vec<Reading> {
    readings(run, |claim, statistic, configuration| {
        let cases = (0..run.cases.len()).filter(|case| selects(&claim.filters, &run.cases[*case]));
        if let Statistic::Spent(aggregate, resource) = statistic {
            let trials = cases.flat_map(|case| run.records_of(case, configuration));
            return spending::figure(*aggregate, *resource, trials).0;
        }
        let mut evidence = Evidence::new(claim, values::range(statistic, &run.criteria));
        for case in cases {
            let trials = run.outlines_of(case, configuration);
            let worths: Vec<Worth> =
                trials.map(|trial| Worth::of(&trial, statistic, &run.criteria)).collect();
            evidence.add_level(Unit::of(&run.cases, case), &worths);
        }
        Span::mean(&evidence.unit_values())
    })
}

/// By the claims of `run`, whose judge it must have.
pub(super) fn of_baseline(baseline: &Baseline, run: &Run) -> Vec<Reading> {
    readings(run, |claim, statistic, configuration| {
        if matches!(statistic, Statistic::Spent(..)) {
            return None;
        }
        let label = run.configurations[configuration].to_string();
        let mut evidence = Evidence::new(claim, values::range(statistic, &run.criteria));
        for (number, line) in baseline.lines.iter().enumerate() {
            if line.configuration == label && selects(&claim.filters, &line.as_case()) {
                let repeats = line.plain_grades(&run.criteria);
                let worths: Vec<Worth> =
                    repeats.map(|grades| values::worth(statistic, &run.criteria, grades)).collect();
                evidence
                    .add_level(line.cluster.as_deref().map_or(Unit::Case(number), Unit::Cluster), &worths);
            }
        }
        Span::mean(&evidence.unit_values())
    })
}

fn readings(run: &Run, level: impl Fn(&Claim, &Statistic, usize) -> Option<Span>) -> Vec<Reading> {
    let mut readings: Vec<Reading> = Vec::new();
    for claim in claims_on_the_system(run) {
        let (Some(statistic), measure) = (claim.measure.statistic(), name(&claim)) else { continue };
        for (position, own) in run.configurations.iter().enumerate() {
            let configuration = own.to_string();
            let is_known =
                readings.iter().any(|known| known.measure == measure && known.configuration == configuration);
            if covers(&claim.filters, own.levels())
                && !is_known
                && let Some(Span { low, high }) =
                    level(&claim, statistic, position).filter(|span| span.high.is_finite())
            {
                readings.push(Reading { measure: measure.clone(), configuration, low, high });
            }
        }
    }
    readings
}

/// They are read from the run, since `gradus accept` has nothing else.
fn claims_on_the_system(run: &Run) -> Vec<Claim> {
    let context = run.claim_context();
    let mut claims: Vec<Claim> =
        run.declared.claims.iter().filter_map(|text| claim::parse(text, context).ok()).collect();
    claims.retain(|claim| !claim.measure.is_about_the_judge() && claim.measure.statistic().is_some());
    if claims.is_empty() {
        claims.extend(claim::parse(FALLBACK, context));
    }
    claims
}

/// The statistic as the claim spells it, with the conditions on its cases.
fn name(claim: &Claim) -> String {
    let mut text = claim.text.as_str();
    while let Some((_, inside)) = text.split_once('(').filter(|(word, _)| WRAPPERS.contains(&word.trim())) {
        text = inside;
    }
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ')' && depth == 0
    });
    let statistic = end.map_or(text, |end| &text[..=end]).trim();
    let condition = |filter: &Filter| match filter {
        Filter::Tag { tag, equal } => Some(format!("tag {} {tag}", if *equal { "==" } else { "!=" })),
        Filter::Applicable => Some("applicable".to_owned()),
        Filter::Level { .. } => None,
    };
    let conditions: Vec<String> = claim.filters.iter().filter_map(condition).collect();
    if conditions.is_empty() {
        statistic.to_owned()
    } else {
        format!("{statistic} where {}", conditions.join(" && "))
    }
}
