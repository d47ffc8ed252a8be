//! How often the default model finds an effect that is not there. The one argument is the runs in each cell.

use std::process::ExitCode;

use gradus::analysis::{Basis, Family};
use gradus_tests::Factorial;

const TARGET: f64 = 0.07;

fn main() -> ExitCode {
    let runs = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(4000_u32);
    let mut worst = 0.0_f64;
    println!("family   design  repeats   case sd  by configuration  significant  on case means");
    for family in [Family::Ordinal, Family::Binary, Family::Numeric] {
        let cell = |levels, repeats, copied, (case_sd, configuration_sd)| Factorial {
            levels,
            repeats,
            copied,
            case_sd,
            configuration_sd,
            ..Factorial::null(family)
        };
        let fresh = [(1.0, 1.0), (2.0, 2.0), (3.0, 3.0), (1.0, 3.0), (3.0, 1.0)]
            .map(|sds| cell((2, 1), 3, false, sds));
        let copied = [(1.0, 1.0), (2.0, 2.0), (3.0, 3.0)].map(|sds| cell((2, 1), 3, true, sds));
        let others = [
            cell((2, 2), 3, false, (2.0, 2.0)),
            cell((2, 2), 3, true, (2.0, 2.0)),
            cell((2, 1), 1, false, (3.0, 1.0)),
            cell((2, 2), 1, false, (3.0, 1.0)),
        ];
        for (seed, simulation) in (1..).zip(fresh.into_iter().chain(copied).chain(others)) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut significant, mut on_means) = (0, 0);
            for _ in 0..runs {
                let fit =
                    simulation.ratings(&mut random).fit_default(&simulation.columns(), family).unwrap().fit;
                significant += u32::from(fit.test("a").expect("a test").p_value < 0.05);
                on_means += u32::from(fit.basis == Basis::CaseMeans);
            }
            let share = |count| f64::from(count) / f64::from(runs);
            worst = worst.max(share(significant));
            let Factorial { levels: (a, b), repeats, copied, case_sd, configuration_sd, .. } = simulation;
            println!(
                "{:8} {a} x {b}   {repeats} {:7} {case_sd:7} {configuration_sd:17} {:11.1}% {:13.1}%",
                format!("{family:?}"),
                if copied { "copied" } else { "" },
                100.0 * share(significant),
                100.0 * share(on_means),
            );
        }
    }
    println!("worst: {:.1}% of {runs} runs; the target is at most {:.0}%", 100.0 * worst, 100.0 * TARGET);
    if worst <= TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
