//! Pairwise judgments: pairing the orders, position bias and ranks.

use gradus::audit::{Tournament, Unranked};
use gradus::rubric::Pick::{ShownFirst, ShownSecond, Tie};
use gradus::rubric::Preference;

use crate::agreement::assert_estimate;

/// For each case, the first's result in a against b, a against c, and b against c. `-` is incomplete.
fn played(cases: &[&str]) -> Tournament {
    let mut tournament = Tournament::new();
    for (case, results) in cases.iter().enumerate() {
        for ((first, second), result) in [("a", "b"), ("a", "c"), ("b", "c")].into_iter().zip(results.chars())
        {
            // Added the other way round, so that the order of the names is shown not to matter.
            let preference = match result {
                'W' => Some(Preference::Second),
                'L' => Some(Preference::First),
                'T' => Some(Preference::Tie),
                'I' => Some(Preference::Inconsistent),
                _ => None,
            };
            tournament.add_preference(&case.to_string(), second, first, preference).unwrap();
        }
    }
    tournament
}

#[test]
fn the_two_orders_are_paired_and_every_outcome_stays_distinct() {
    let mut tournament = Tournament::new();
    for (case, in_order, swapped) in [
        ("won", ShownFirst, Some(ShownSecond)),
        ("won", ShownFirst, Some(ShownSecond)),
        ("lost", ShownSecond, Some(ShownFirst)),
        ("tied", Tie, Some(Tie)),
        ("flipped", ShownFirst, Some(ShownFirst)),
        ("wavered", ShownFirst, Some(Tie)),
        ("unscored", ShownFirst, None),
    ] {
        tournament.add(case, "old", "new", Some(in_order)).unwrap();
        tournament.add(case, "new", "old", swapped).unwrap();
    }
    tournament.add("one order", "old", "new", Some(ShownFirst)).unwrap();

    let old = tournament.tally("old", Some("new"));
    assert_eq!([old.wins, old.losses, old.ties, old.inconsistent, old.incomplete], [2, 1, 1, 2, 2]);
    assert_eq!(tournament.tally("new", None).losses, 2);
    assert_estimate(tournament.win_share("old", None, 0.95), 1.0 / 7.0, 3.0 / 7.0, 1e-12);
    assert_estimate(tournament.position_bias(0.95), 1.5 / 7.0, 3.5 / 7.0, 1e-12);
    assert_eq!(tournament.win_share("old", Some("other"), 0.95), None);
    assert!(tournament.add("x", "old", "old", None).unwrap_err().to_string().contains("with itself"));
}

// A binomial GLM with cov_type="cluster", its covariance scaled by cases / (cases - 1).
#[test]
fn strengths_match_statsmodels() {
    let cases = ["WWW", "WLW", "LWW", "TWL", "WWI", "LLL", "WWT", "IWW", "WTL", "LWW", "WWW", "WLL"];
    let expected =
        [("a", 0.52832596, 0.27591154), ("b", -0.11760389, 0.271601), ("c", -0.41072207, 0.33684479)];
    let standings = played(&cases).ranking(0.95).unwrap();
    assert_eq!(standings.len(), 3);
    for (standing, (name, strength, error)) in standings.iter().zip(expected) {
        assert_eq!((standing.contestant.as_str(), standing.ranks.clone()), (name, 1..=3));
        assert!(
            (standing.strength - strength).abs() + (standing.standard_error.unwrap() - error).abs() < 1e-6
        );
    }
    let ranks = |cases: Vec<&str>| {
        Vec::from_iter(played(&cases).ranking(0.95).unwrap().into_iter().map(|one| one.ranks))
    };
    assert_eq!(ranks(cases.repeat(4)), [1..=1, 2..=3, 2..=3]);
    assert_eq!(ranks([cases.repeat(4), vec!["--T"; 40]].concat())[0], 1..=3);
}

#[test]
fn ties_alone_share_a_rank_and_keep_a_margin() {
    for standing in played(&["TTT"; 10]).ranking(0.95).unwrap() {
        assert_eq!((standing.rank, standing.ranks), (1, 1..=3));
        assert!(standing.interval.unwrap().upper > 0.3);
    }
    assert_eq!(played(&["TTT"]).ranking(0.95).unwrap()[0].interval, None);
}

#[test]
fn a_tournament_without_finite_strengths_says_why() {
    assert_eq!(played(&["WWL", "WWW"]).ranking(0.95), Err(Unranked::Separated(vec!["a".to_owned()])));
    assert_eq!(played(&["W--", "L--"]).ranking(0.95), Err(Unranked::Disconnected(vec!["c".to_owned()])));
    assert_eq!(Tournament::new().ranking(0.95), Ok(Vec::new()));
}
