//! The property test over whole studies, on many more seeds than the tests take: `-- FIRST COUNT`.

use std::process::ExitCode;

use gradus_tests::whole_studies::{Coverage, check};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<u64>().ok());
    let (first, count) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(100_000));
    let (mut coverage, mut failures) = (Coverage::default(), 0);
    for seed in first..first + count {
        match check(seed).await {
            Ok(own) => coverage += own,
            Err(failure) => {
                failures += 1;
                println!("{failure}");
            }
        }
    }
    println!("{failures} of {count} studies broke a property; {coverage:?}");
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
