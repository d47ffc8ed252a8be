//! A judge's estimate, corrected by marks.

use gradus::stats::{corrected_bounds, mean_bounds};
use gradus_tests::marking::Population;

fn first(marks: &[f64]) -> Vec<(usize, f64)> {
    marks.iter().copied().enumerate().collect()
}

// The expected figures come from the documented method, written in Python with scipy's slope and quantile.
#[test]
fn a_share_matches_scipy() {
    let predicted =
        Vec::from_iter((0..300).map(|unit| f64::from(unit % 5 != 0 && !(100..130).contains(&unit))));
    let marks = Vec::from_iter((0..100).map(|unit| f64::from((unit % 5 != 0) != (unit % 7 == 0))));
    let found = corrected_bounds(&predicted, &first(&marks), 0.0..=1.0, 0.975).unwrap();
    assert!((found.estimate - 0.654).abs() < 1e-9 && (found.effective_size - 145.815465).abs() < 1e-5);
    assert!(
        (found.interval.lower - 0.570856).abs() + (found.interval.upper - 0.736153).abs() < 2e-6,
        "{found:?}"
    );
}

#[test]
fn a_biased_judge_is_corrected_and_still_narrows_the_bounds() {
    let people = Vec::from_iter((0..2000).map(|unit| f64::from(unit * 7 % 9)));
    let predicted = Vec::from_iter(people.iter().map(|mark| mark + 2.0));
    let found = corrected_bounds(&predicted, &first(&people[..200]), 0.0..=10.0, 0.95).unwrap();
    let alone = mean_bounds(&people[..200], 0.0..=10.0, 0.95).unwrap();
    assert!((found.estimate - 4.0).abs() < 0.01 && found.effective_size > 1500.0, "{found:?}");
    assert!(alone.lower < found.interval.lower && found.interval.upper < alone.upper, "{found:?}");
}

#[test]
fn marks_that_are_all_equal_or_complete_get_their_own_bounds() {
    let predicted = Vec::from_iter((0..90).map(|unit| f64::from(unit % 3) - 1.0));
    for marks in [&[0.0; 30][..], &[0.1; 30], &predicted] {
        let found = corrected_bounds(&predicted, &first(marks), -1.0..=1.0, 0.95).unwrap();
        let alone = mean_bounds(marks, -1.0..=1.0, 0.95).unwrap();
        assert!(
            (found.interval.lower - alone.lower).abs() + (found.interval.upper - alone.upper).abs() < 1e-12
        );
        assert_eq!(found.effective_size, marks.len() as f64);
    }
}

#[test]
fn few_marks_that_match_the_judge_do_not_vouch_for_it() {
    let (corrected, _) = Population::share("", [60.0, 6.0, 0.0, 34.0]).correct(30, 0.95, 500);
    assert!(corrected.shown <= 0.065, "{corrected:?}");
}

#[test]
fn bad_arguments_give_none() {
    let bounds =
        |predicted: &[f64], marked: &[(usize, f64)]| corrected_bounds(predicted, marked, 0.0..=1.0, 0.95);
    for marked in [&[][..], &[(0, 1.0)], &[(0, 1.0), (0, 1.0)], &[(0, 1.0), (3, 1.0)], &[(0, 1.0), (1, 2.0)]]
    {
        assert_eq!(bounds(&[1.0, 0.0, 1.0], marked), None);
    }
    assert_eq!(bounds(&[1.0, 0.0, f64::NAN], &first(&[1.0, 0.0])), None);
    assert!(bounds(&[1.0, 0.0, 1.0], &first(&[1.0, 0.0])).is_some());
}
