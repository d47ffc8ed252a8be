//! Prints the figures on `always`, `ever`, `no_worse` and `stop: early` in docs/measured.md, and fails if a target is missed.
//!
//! Name `habits`, `repeats`, `small`, `early`, `slow` or `evouna` to run only that part. The last needs `GRADUS_TEST_DATA`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use gradus::Study;
use gradus_tests::simulation::{
    Habit, MOST_FALSE_PASSES, RepeatsCell, StoppingCell, StoppingRates, StoppingTest,
};
use gradus_tests::{Project, rows};

const RUNS: usize = 10_000;
const MOST_FALSE_ALARMS: f64 = 0.055;
const LEAST_SAME_VERDICTS: f64 = 0.97;
const SIZES: [usize; 3] = [200, 1000, 5000];
type Part = fn(&mut Targets);
const PARTS: [(&str, Part); 6] = [
    ("habits", habits),
    ("repeats", repeats),
    ("small", small),
    ("early", early),
    ("slow", slow),
    ("evouna", evouna),
];

#[derive(Default)]
struct Targets {
    is_missed: bool,
}

impl Targets {
    fn report(&mut self, what: &str, share: f64, meets: impl Fn(f64) -> bool) {
        self.is_missed |= !meets(share);
        println!(
            "{what}: {:.1}%{}",
            100.0 * share,
            if meets(share) { "" } else { ", which misses its target" }
        );
    }

    fn worst(&mut self, what: &str, shares: &[f64], most: f64) {
        let worst = shares.iter().copied().fold(0.0, f64::max);
        self.report(&format!("{what}, worst of {} cells", shares.len()), worst, |worst| worst <= most);
    }
}

fn main() -> ExitCode {
    let given = |word: &str| std::env::args().any(|argument| argument == word);
    // `cargo test --all-targets` also starts this program, unoptimised.
    if !given("--bench") {
        return ExitCode::SUCCESS;
    }
    let mut targets = Targets::default();
    for (name, part) in PARTS {
        if given(name) || !PARTS.iter().any(|(name, _)| given(name)) {
            part(&mut targets);
        }
    }
    if targets.is_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn habits(_: &mut Targets) {
    let picking = [1, 8, 20].map(Habit::PickingTheBest);
    for habit in [&picking[..], &[0, 10].map(Habit::Patching), &[1, 3].map(Habit::AddingCases)].concat() {
        println!("{habit:?}, false passes: {:.1}%", 100.0 * habit.false_passes(RUNS));
    }
}

fn repeats(targets: &mut Targets) {
    let mut rates = Vec::new();
    for shapes in RepeatsCell::SHAPES {
        for (repeats, tries) in [(4, 2), (4, 4), (10, 2), (10, 4)] {
            rates.extend(
                [20, 60, 200].map(|cases| RepeatsCell { shapes, cases, repeats }.false_passes(tries, RUNS)),
            );
        }
    }
    for (index, name) in ["always", "ever"].into_iter().enumerate() {
        let rates: Vec<f64> = rates.iter().map(|rates| rates[index]).collect();
        targets.worst(&format!("`{name}`, false passes"), &rates, MOST_FALSE_PASSES);
    }
}

fn small(targets: &mut Targets) {
    for cases in [10, 18, 50, 100, 200] {
        let cells = RepeatsCell::SHAPES
            .into_iter()
            .flat_map(|shapes| [1, 3].map(|repeats| RepeatsCell { shapes, cases, repeats }));
        let rates: Vec<f64> = cells.map(|cell| cell.false_alarms(RUNS)).collect();
        targets.worst(
            &format!("`no_worse` on {cases} cases, equal systems failed"),
            &rates,
            MOST_FALSE_ALARMS,
        );
    }
}

fn early(targets: &mut Targets) {
    type CellAtEffect = fn(f64) -> StoppingCell;
    let claims: [(&str, CellAtEffect); 5] = [
        ("Share", StoppingCell::share),
        ("Change, 5% discordant", |effect| StoppingCell::change(0.05, effect)),
        ("Change, 15% discordant", |effect| StoppingCell::change(0.15, effect)),
        ("Change, 30% discordant", |effect| StoppingCell::change(0.3, effect)),
        ("Mean", StoppingCell::mean),
    ];
    println!(
        "\n| Claim | No change | Better by 0.10 | Worse by 0.15 | At the threshold |\n|---|--:|--:|--:|--:|"
    );
    let (mut all, mut just_false, mut clear, mut unchanged) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (name, cell) in claims {
        let row = [0.0, 0.1, -0.15, -0.05].map(|effect| SIZES.map(|cases| cell(effect).run(cases, RUNS)));
        let used = row.map(|rates| rates.map(|rates| format!("{:.0}", 100.0 * rates.used)).join(" / "));
        println!("| {name} | {} |", used.join(" | "));
        all.extend(row.into_iter().flatten());
        just_false.extend(row[3].map(|rates| rates.passed));
        clear.extend([row[1][1].used, row[2][1].used]);
        unchanged.push(row[0]);
    }
    let rare = rare_events();
    targets.worst("\nFalse passes at the threshold", &just_false, MOST_FALSE_PASSES);
    targets.worst(
        "With collapses and leaps",
        &Vec::from_iter(rare.iter().map(|it| it.passed)),
        MOST_FALSE_PASSES,
    );
    for (name, cells) in [("the table", &all), ("collapses and leaps", &rare)] {
        let shares = || cells.iter().map(|rates| rates.same_verdict);
        let (mean, worst) = (shares().sum::<f64>() / cells.len() as f64, shares().fold(1.0, f64::min));
        let short = shares().filter(|same| *same < LEAST_SAME_VERDICTS).count();
        let meets = |same| same >= LEAST_SAME_VERDICTS;
        targets.report(&format!("The fixed test's verdict in {name}, over all runs"), mean, meets);
        targets.report(&format!("In the worst cell, with {short} of {} short", cells.len()), worst, meets);
    }
    targets.report("No change at 15% discordance, of 1,000", unchanged[2][1].used, |used| used <= 0.6);
    targets.report("No change at 15% discordance, of 5,000", unchanged[2][2].used, |used| used <= 0.17);
    targets.worst("Clear effects, of 1,000", &clear, 0.25);
}

fn rare_events() -> Vec<StoppingRates> {
    let mut rates = Vec::new();
    for share in [0.01, 0.02, 0.05, 0.1, 0.15] {
        for cell in [
            StoppingCell::rare_event(share, 0.0, &[1.0], 0.0..=1.0),
            StoppingCell::rare_event(share, 0.0, &[0.9, 1.0], 0.0..=1.0),
            StoppingCell::rare_event(share, -1.0, &[0.0], -1.0..=1.0),
            StoppingCell::rare_event(share, -1.0, &[-0.1, 0.0, 0.1], -1.0..=1.0),
            StoppingCell::rare_event(share, 1.0, &[0.0, 0.1], 0.0..=1.0),
        ] {
            rates.extend([60, 200, 1000, 5000].map(|cases| cell.run(cases, RUNS)));
        }
    }
    rates
}

/// Whole studies in which a case that fails takes five times as long as one that passes.
fn slow(targets: &mut Targets) {
    const STUDIES: u64 = 2000;
    let runtime = tokio::runtime::Runtime::new().expect("a runtime");
    let mut passed = 0;
    for seed in 0..STUDIES {
        let mut random = fastrand::Rng::with_seed(seed);
        let passes: Vec<bool> = (0..200).map(|_| random.f64() < 0.8).collect();
        let study = Study::new("slow", rows(200, |_| ("", "")))
            .system(async move |case, _, _| {
                tokio::time::sleep(Duration::from_millis(if passes[case.index] { 1 } else { 5 })).await;
                Ok(passes[case.index])
            })
            .check("right", |_, is_right| *is_right)
            .concurrency(64)
            .stop_early()
            .require("share(right) >= 0.8");
        passed += u32::from(runtime.block_on(Project::default().run(study)).expect("a run").passed());
    }
    let share = f64::from(passed) / STUDIES as f64;
    targets.report("False passes of whole studies with slow failures", share, |share| {
        share <= MOST_FALSE_PASSES
    });
}

fn evouna(targets: &mut Targets) {
    let Some(data) = std::env::var_os("GRADUS_TEST_DATA") else {
        return println!("EVOUNA was left out: set GRADUS_TEST_DATA");
    };
    let mut systems: BTreeMap<String, BTreeMap<String, f64>> = BTreeMap::new();
    let mut answers =
        csv::Reader::from_path(Path::new(&data).join("evouna/nq_answers.csv")).expect("the file");
    for row in answers.deserialize() {
        let (question, system, _, correct): (String, String, String, String) = row.expect("a row");
        systems.entry(system).or_default().insert(question, f64::from(correct == "1"));
    }
    let (mut random, mut rates) = (fastrand::Rng::with_seed(0), Vec::new());
    for (name, old) in &systems {
        for (_, new) in systems.iter().filter(|(other, _)| *other != name) {
            let mut changes: Vec<f64> = old.iter().map(|(question, was)| new[question] - was).collect();
            rates.push(StoppingTest::new(changes.len(), -1.0..=1.0, -0.05).run(1000, || {
                random.shuffle(&mut changes);
                changes.clone()
            }));
        }
    }
    let mean = |of: fn(&StoppingRates) -> f64| rates.iter().map(of).sum::<f64>() / rates.len() as f64;
    targets.report(&format!("EVOUNA's {} pairs, cases used", rates.len()), mean(|it| it.used), |used| {
        used <= 0.25
    });
    targets.report("EVOUNA, the fixed test's verdict", mean(|it| it.same_verdict), |it| {
        it >= LEAST_SAME_VERDICTS
    });
}
