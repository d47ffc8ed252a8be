//! Four contestants of known strength.

use gradus::audit::Tournament;
use gradus::rubric::Preference;

use super::Misses;

const STRENGTHS: [(&str, f64); 4] = [("a", 0.9), ("b", 0.0), ("c", 0.0), ("d", -0.9)];

/// How the bounds on strength fare for the worst-served contestant, and how often its ranks miss the truth.
///
/// Each contestant answers each case once, with its strength plus Gumbel noise, and the better answer wins.
/// So the Bradley-Terry model holds, and the pairs on one case are far from independent.
pub fn strength_misses(cases: usize, runs: usize) -> (Misses, f64) {
    let mut random = fastrand::Rng::with_seed(6);
    let (mut misses, mut wrong_ranks) = ([Misses::default(); 4], [0.0; 4]);
    for _ in 0..runs {
        let mut tournament = Tournament::new();
        for case in (0..cases).map(|case| case.to_string()) {
            let answers = STRENGTHS.map(|(name, strength)| (name, strength - (-random.f64().ln()).ln()));
            for (position, (first, quality)) in answers.iter().enumerate() {
                for (second, other) in &answers[position + 1..] {
                    let preference = if quality > other { Preference::First } else { Preference::Second };
                    tournament
                        .add_preference(&case, first, second, Some(preference))
                        .expect("the names differ");
                }
            }
        }
        for standing in tournament.ranking(0.95).unwrap_or_default() {
            let own =
                STRENGTHS.iter().position(|(name, _)| *name == standing.contestant).expect("a contestant");
            misses[own].count(standing.interval, STRENGTHS[own].1, runs);
            wrong_ranks[own] += f64::from(!standing.ranks.contains(&(own + 1))) / runs as f64;
        }
    }
    (misses.into_iter().fold(Misses::default(), Misses::worst), wrong_ranks.into_iter().fold(0.0, f64::max))
}
