//! Time and memory to read and fit ever more ordinal ratings with nested terms. Memory is measured on Linux only.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use cpu_time::ProcessTime;
use gradus::analysis::{Basis, Family, Ratings};
use gradus_tests::Factorial;

const MOST_SECONDS: f64 = 60.0;
const MOST_MEBIBYTES: f64 = 1024.0;
/// How much more a rating may cost in the largest table than in the smallest.
const MOST_GROWTH: f64 = 2.0;

fn peak_mebibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}

fn main() -> std::io::Result<ExitCode> {
    let path = std::env::temp_dir().join(format!("gradus-scaling-{}.csv", std::process::id()));
    let (mut met, mut first) = (true, None);
    println!("  ratings  CPU, s  µs a rating  peak MiB");
    // With twenty ratings in a case, hardly any two cases are alike, so none is computed for another.
    for cases in [3_125, 12_500, 50_000] {
        let simulation =
            Factorial { cases, levels: (5, 1), repeats: 4, effect: 0.2, ..Factorial::null(Family::Ordinal) };
        let mut file = BufWriter::new(std::fs::File::create(&path)?);
        writeln!(file, "case,a,grade")?;
        for ([case, a, ..], grade) in simulation.rows(&mut fastrand::Rng::with_seed(1)) {
            writeln!(file, "{case},{a},{grade}")?;
        }
        file.flush()?;
        let start = ProcessTime::now();
        let fit =
            Ratings::read(&path).and_then(|it| it.fit("grade ~ a + (1|case) + (1|case:a)", Family::Ordinal));
        let (fit, seconds, peak) = (fit.expect("a fit"), start.elapsed().as_secs_f64(), peak_mebibytes());
        assert_eq!(fit.basis, Basis::Model);
        let each = 1e6 * seconds / fit.ratings as f64;
        println!("{:9} {seconds:7.2} {each:12.1} {:9.0}", fit.ratings, peak.unwrap_or(f64::NAN));
        met &= seconds < MOST_SECONDS
            && peak < Some(MOST_MEBIBYTES)
            && each <= MOST_GROWTH * *first.get_or_insert(each);
    }
    std::fs::remove_file(path)?;
    Ok(if met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
