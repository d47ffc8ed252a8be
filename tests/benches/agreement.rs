//! Prints the simulated figures on agreement in docs/measured.md, and fails if a bound errs too often.
//!
//! Name `kappa`, `metrics`, `correction` or `ranking` to run only that part.

use std::process::ExitCode;

use gradus::audit::Metric;
use gradus_tests::marking::{Fault, Grading, Misses, Population, strength_misses};

const RUNS: usize = 10_000;
const MOST_MISSES: f64 = 0.065;

/// Prints a table, and gives the worst figures in it.
type Part = fn() -> Misses;

fn main() -> ExitCode {
    let given = |word: &str| std::env::args().any(|argument| argument == word);
    let parts: [(&str, Part); 4] =
        [("kappa", kappa), ("metrics", metrics), ("correction", correction), ("ranking", ranking)];
    let all = !parts.iter().any(|(name, _)| given(name));
    // `cargo test --all-targets` also starts this program, unoptimised.
    let wanted = parts.iter().filter(|(name, _)| given("--bench") && (all || given(name)));
    let worst = worst(wanted.map(|(_, part)| part()));
    println!("worst: {} shown, {} refuted", percent(worst.shown), percent(worst.refuted));
    if worst.shown.max(worst.refuted) > MOST_MISSES { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn worst(misses: impl Iterator<Item = Misses>) -> Misses {
    misses.fold(Misses::default(), Misses::worst)
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn kappa() -> Misses {
    println!(
        "| Marks | Claim | Falsely shown | By Wald | Falsely refuted | Power, 50% pass | Power, 90% pass |"
    );
    let rows = [30, 100].into_iter().flat_map(|marks| [0.4, 0.6, 0.8].map(|threshold| (marks, threshold)));
    worst(rows.map(|(marks, threshold)| {
        let settings = Grading::all(threshold, &[Fault::Guesses, Fault::Flatters]).into_iter();
        let results = Vec::from_iter(
            settings
                .filter(|setting| setting.marks == marks)
                .map(|setting| setting.claim_kappa(threshold, RUNS)),
        );
        let (gradus, wald) =
            (worst(results.iter().map(|both| both.0)), worst(results.iter().map(|both| both.1)));
        let power = |passing| {
            let kappa = f64::min(threshold + 0.2, 0.95);
            let setting =
                Grading { marks, ordinal: false, passing, clustered: false, fault: Fault::Guesses, kappa };
            let (gradus, wald) = setting.claim_kappa(threshold, RUNS);
            format!("{:.0}% ({:.0}%)", 100.0 * gradus.shown, 100.0 * wald.shown)
        };
        let [shown, by_wald, refuted] = [gradus.shown, wald.shown, gradus.refuted].map(percent);
        println!(
            "| {marks} | {threshold} | {shown} | {by_wald} | {refuted} | {} | {} |",
            power(0.5),
            power(0.9)
        );
        gradus
    }))
}

fn metrics() -> Misses {
    println!("| Metric | Lower bound too high | Upper bound too low |");
    let all = Grading::all(0.6, &[Fault::Guesses, Fault::Flatters, Fault::Slips]);
    // Clusters go with the larger sample, so that both have about 30 cases.
    let settings = Vec::from_iter(
        all.iter().filter(|setting| setting.ordinal && setting.clustered == (setting.marks == 100)),
    );
    worst(Metric::ALL.iter().copied().filter(|metric| *metric != Metric::Kappa).map(|metric| {
        let misses = worst(settings.iter().map(|setting| setting.bound(metric, RUNS / 4)));
        println!("| `{metric}` | {} | {} |", percent(misses.shown), percent(misses.refuted));
        misses
    }))
}

fn correction() -> Misses {
    println!(
        "| Population | Marks | Lower bound too high | Upper bound too low | Width, against the marks alone |"
    );
    let rows =
        Population::all().into_iter().flat_map(|population| [(population.clone(), 30), (population, 100)]);
    worst(rows.map(|(population, marks)| {
        let (corrected, alone) = population.correct(marks, 0.95, RUNS);
        let (shown, refuted) = (percent(corrected.shown), percent(corrected.refuted));
        println!(
            "| {} | {marks} | {shown} | {refuted} | {:.2} |",
            population.name,
            corrected.width / alone.width
        );
        corrected
    }))
}

fn ranking() -> Misses {
    println!("| Cases | Lower bound too high | Upper bound too low | True rank outside |");
    worst([10, 30, 100].into_iter().map(|cases| {
        let (misses, ranks) = strength_misses(cases, RUNS);
        println!(
            "| {cases} | {} | {} | {} |",
            percent(misses.shown),
            percent(misses.refuted),
            percent(ranks)
        );
        misses
    }))
}
