//! Prints the tables on claims in docs/measured.md, and fails if a target is missed.
//!
//! Name `errors`, `power` or `beyond` to run only that part, and add `--cells` to list every cell.

use std::process::ExitCode;

use gradus_tests::simulation::{
    Cell, ErrorRate, LEAST_POWER_RATIO, MOST_FALSE_PASSES, Power, PowerCell, Rates, Scale, Scenario,
};

const RUNS: usize = 10_000;
const PARTS: [&str; 3] = ["errors", "power", "beyond"];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let given = |word: &str| arguments.iter().any(|argument| argument == word);
    // `cargo test --all-targets` also starts this program, unoptimised.
    if !given("--bench") {
        return ExitCode::SUCCESS;
    }
    let wanted = |part| given(part) || !PARTS.into_iter().any(given);
    let simulate = |cells: Vec<Cell>| -> Vec<ErrorRate> {
        let rates: Vec<_> = cells.into_iter().flat_map(|cell| cell.run(RUNS)).collect();
        rates.iter().filter(|_| given("--cells")).for_each(|rate| println!("{rate:?}"));
        rates
    };

    let mut misses = Vec::new();
    if wanted("errors") {
        let rates = simulate(Cell::targeted());
        print_errors(&rates);
        let missed = rates.iter().filter(|rate| rate.shown.gradus > MOST_FALSE_PASSES);
        misses.extend(missed.map(|rate| format!("{rate:?}")));
    }
    if wanted("power") {
        let powers: Vec<_> = PowerCell::targeted().into_iter().map(|cell| cell.run(RUNS)).collect();
        powers.iter().filter(|_| given("--cells")).for_each(|power| println!("{power:?}"));
        print_power(&powers);
        let missed = powers.iter().filter(|power| power.ratio() < LEAST_POWER_RATIO);
        misses.extend(missed.map(|power| format!("{power:?}")));
    }
    if wanted("beyond") {
        let groups = [("Tiny", Cell::tiny()), ("Skewed", Cell::skewed()), ("Clustered", Cell::clustered())];
        let groups = groups.map(|(name, cells)| (name, simulate(cells)));
        print_header();
        groups.iter().for_each(|(name, rates)| print_worst(name, rates, |_| true));
    }
    misses.iter().for_each(|miss| println!("missed: {miss}"));
    if misses.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn print_errors(rates: &[ErrorRate]) {
    print_header();
    for (kind, change) in [("Level", false), ("Change", true)] {
        for units in [20, 60, 200] {
            print_worst(&format!("{kind}, {units} cases"), rates, |rate| {
                !rate.cell.unscored && rate.claim.is_change() == change && rate.cell.units == units
            });
        }
    }
    let scenario = |name, member: fn(Scenario) -> bool| {
        print_worst(name, rates, |rate| !rate.cell.unscored && member(rate.cell.scenario));
    };
    scenario("Mid-scale", |scenario| scenario == Scenario::MidScale);
    scenario("Shares of 0.8 to 0.95", |scenario| matches!(scenario, Scenario::Passing(_)));
    scenario("Collapses", |scenario| matches!(scenario, Scenario::Collapse(_) | Scenario::NoisyCollapse(_)));
    print_worst("Worst 10% unscored", rates, |rate| rate.cell.unscored);
}

fn print_header() {
    println!("\n| Group | Cells | gradus | Comparing means | t interval |\n|---|--:|--:|--:|--:|");
}

fn print_worst(name: &str, rates: &[ErrorRate], member: impl Fn(&ErrorRate) -> bool) {
    let group: Vec<Rates> = rates.iter().filter(|rate| member(rate)).map(|rate| rate.shown).collect();
    let worst = |method: fn(&Rates) -> f64| 100.0 * group.iter().map(method).fold(0.0, f64::max);
    let (gradus, means, t) = (worst(|r| r.gradus), worst(|r| r.means), worst(|r| r.t));
    println!("| {name} | {} | {gradus:.1}% | {means:.0}% | {t:.1}% |", group.len());
}

fn print_power(powers: &[Power]) {
    let mut deviations: Vec<f64> = powers.iter().map(|power| power.cell.deviation).collect();
    deviations.sort_by(f64::total_cmp);
    deviations.dedup();
    let header: Vec<String> = deviations.iter().map(f64::to_string).collect();
    println!("\n| Standard deviation | {} |\n|---|{}", header.join(" | "), "--:|".repeat(header.len()));
    for scale in Scale::ALL {
        for (place, level) in [("mid-scale", 0.5), ("near the ceiling", 0.9)] {
            let least = |&deviation: &f64| {
                let group = powers.iter().filter(|Power { cell, .. }| {
                    (cell.scale, cell.level, cell.deviation) == (scale, level, deviation)
                });
                let least = group.map(Power::ratio).reduce(f64::min);
                least.map_or_else(String::new, |ratio| format!("{:.1}%", 100.0 * ratio))
            };
            println!(
                "| {scale:?}, {place} | {} |",
                deviations.iter().map(least).collect::<Vec<_>>().join(" | ")
            );
        }
    }
}
