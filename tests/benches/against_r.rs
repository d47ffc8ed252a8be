//! CPU time beside R's, on the public sets in `GRADUS_TEST_DATA`. Neither side's time includes reading the file.

use std::process::{Command, ExitCode};

use cpu_time::ProcessTime;
use gradus::analysis::Family;
use gradus_tests::{PublicFit, public_fits, public_folder};

const RUNS: u32 = 10;

fn seconds_in_r(model: &PublicFit) -> f64 {
    let mut command = Command::new("Rscript");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/against_r.R"));
    // Idle BLAS threads spin, which would count against R.
    command.arg(public_folder()).args([model.name, model.formula]).env("OPENBLAS_NUM_THREADS", "1");
    let output = command.output().expect("Rscript is installed");
    let seconds = String::from_utf8_lossy(&output.stdout).trim().parse();
    seconds.unwrap_or_else(|_| panic!("R failed:\n{}", String::from_utf8_lossy(&output.stderr)))
}

fn main() -> ExitCode {
    let mut met = true;
    println!("fit                      R, s  gradus, ms  ratio  target");
    for model in public_fits() {
        let fit = || model.ratings.fit(model.formula, model.options.clone()).expect("a fit");
        let target = match fit().family {
            Family::Ordinal => 100.0,
            Family::Binary => 20.0,
            _ => 5.0,
        };
        let start = ProcessTime::now();
        (0..RUNS).for_each(|_| assert!(fit().log_likelihood.is_some()));
        let (own, r) = ((start.elapsed() / RUNS).as_secs_f64(), seconds_in_r(&model));
        println!("{:20} {r:8.2} {:11.1} {:6.0} {target:7}", model.name, 1e3 * own, r / own);
        met &= r / own >= target;
    }
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
