//! Many raters, many contestants and many levels.

use fastrand::Rng;
use gradus::analysis::{Family, Ratings};
use gradus::audit::{Agreement, Marked, Metric, Tournament};
use gradus::rubric::{Criterion, Preference, Scale};

use crate::agreement::assert_estimate;

/// Each answer's marks: about its own worth from 0 to 10, and rounded to `step`.
fn crowd(answers: usize, raters: usize, step: f64) -> Vec<Vec<f64>> {
    let mut random = Rng::with_seed(1);
    let answer = |_| {
        let worth = 4.0 * random.f64();
        (0..raters).map(|_| ((worth + 6.0 * random.f64()) / step).round() * step).collect()
    };
    (0..answers).map(answer).collect()
}

fn among(scale: Scale, marks: &[Vec<f64>]) -> Agreement {
    let marked = |(case, marks): (usize, &Vec<f64>)| {
        Marked::new(case.to_string(), None, marks.iter().map(|&mark| Some(mark.into())))
    };
    let marked: Vec<Marked> = marks.iter().enumerate().map(marked).collect();
    Agreement::among_people(&Criterion::new("points", "", scale), &marked, 0.95).unwrap()
}

/// The mean of `of` over every two of `marks`, one pair at a time.
fn over_pairs(marks: &[f64], of: impl Fn(f64, f64) -> f64) -> f64 {
    let mut total = 0.0;
    for (position, &left) in marks.iter().enumerate() {
        total += marks[position + 1..].iter().map(|&right| of(left, right)).sum::<f64>();
    }
    2.0 * total / (marks.len() * (marks.len() - 1)) as f64
}

fn within_answers(marks: &[Vec<f64>], of: fn(f64, f64) -> f64) -> f64 {
    marks.iter().map(|marks| over_pairs(marks, of)).sum::<f64>() / marks.len() as f64
}

fn squared(left: f64, right: f64) -> f64 {
    (left - right).powi(2)
}

#[test]
fn two_thousand_raters_of_each_answer_get_fleisss_kappa() {
    let marks = crowd(20, 2000, 1.0);
    let shares = |marks: &[f64]| -> Vec<f64> {
        let count = |grade: i32| marks.iter().filter(|mark| **mark == f64::from(grade)).count();
        (0..=10).map(|grade| count(grade) as f64 / marks.len() as f64).collect()
    };
    let squares = |marks: &[f64]| shares(marks).iter().map(|share| share * share).sum::<f64>();
    // Fleiss (1971), from each answer's count of each grade.
    let seen = marks.iter().map(|marks| (2000.0 * squares(marks) - 1.0) / 1999.0).sum::<f64>() / 20.0;
    let kappa = (seen - squares(&marks.concat())) / (1.0 - squares(&marks.concat()));
    let agreement = among(Scale::Integer(0..=10), &marks);
    assert_estimate(agreement.measure(Metric::Kappa), kappa, kappa, 1e-9);
    assert_eq!(agreement.confusion().counts.concat().iter().sum::<usize>(), 20 * 2000 * 1999 / 2);
}

#[test]
fn marks_on_a_fine_scale_give_what_every_pair_would() {
    let marks = crowd(8, 120, 1e-3);
    let agreement = among(Scale::Float(0.0..=10.0), &marks);
    let near = within_answers(&marks, |left, right| f64::from((left - right).abs() <= 1.0 + 1e-9));
    assert_estimate(agreement.measure(Metric::WithinOne), near, near, 1e-9);
    let alpha = 1.0 - within_answers(&marks, squared) / over_pairs(&marks.concat(), squared);
    assert_estimate(agreement.measure(Metric::Alpha), alpha, alpha, 1e-9);

    let all = marks.concat();
    let rank =
        |mark: &f64| all.iter().map(|other| f64::from(other < mark) + f64::from(other <= mark)).sum::<f64>();
    let ranks: Vec<Vec<f64>> = marks.iter().map(|marks| marks.iter().map(rank).collect()).collect();
    let spearman =
        1.0 - within_answers(&ranks, squared) / (over_pairs(&ranks.concat(), squared) * 959.0 / 960.0);
    assert_estimate(agreement.measure(Metric::Spearman), spearman, spearman, 0.005);

    let whole: Vec<Vec<f64>> =
        marks.iter().map(|it| it.iter().map(|mark| (10.0 * mark).round()).collect()).collect();
    let equal = within_answers(&whole, |left, right| f64::from(left == right));
    assert_estimate(among(Scale::Integer(0..=100), &whole).measure(Metric::Exact), equal, equal, 1e-9);
}

/// Each contestant meets only the next, and wins 59 of 60, so that is the odds of each rung.
#[test]
fn a_ladder_is_ranked_to_its_far_ends() {
    let mut tournament = Tournament::new();
    for (rung, case) in (0..99).flat_map(|rung| (0..60).map(move |case| (rung, case))) {
        let result = if case == 0 { Preference::Second } else { Preference::First };
        tournament
            .add_preference(&case.to_string(), &rung.to_string(), &(rung + 1).to_string(), Some(result))
            .unwrap();
    }
    let ranking = tournament.ranking(0.95).unwrap();
    assert!((ranking[0].strength - 49.5 * 59_f64.ln()).abs() < 1e-4, "{:?}", ranking[0]);
}

#[test]
fn among_many_contestants_incomplete_pairs_still_count_against_each_bound() {
    let played = |missing: Option<Preference>| {
        let (mut random, mut tournament) = (Rng::with_seed(1), Tournament::new());
        for (first, second, case) in
            (0..45 * 45 * 3).map(|it| (it / 135, it / 3 % 45, it % 3)).filter(|it| it.0 < it.1)
        {
            let drawn = if random.bool() { Preference::First } else { Preference::Second };
            let result = if first == 0 && second % 3 == 0 { missing } else { Some(drawn) };
            let [case, first, second] = [3 * second + case, first, second].map(|it| it.to_string());
            tournament.add_preference(&case, &first, &second, result).unwrap();
        }
        let mut ranking = tournament.ranking(0.95).unwrap().into_iter();
        ranking.find(|it| it.contestant == "0").unwrap().interval.unwrap()
    };
    let (unknown, lost, won) =
        (played(None), played(Some(Preference::Second)), played(Some(Preference::First)));
    assert!((unknown.lower - lost.lower).abs() < 0.15 && (unknown.upper - won.upper).abs() < 0.15);
}

#[test]
fn a_factor_with_too_many_levels_is_refused_with_the_limit() {
    let table = Ratings::new().column("grade", (0..3000).map(|row| row % 7)).unwrap();
    let table = table.column("system", (0..3000).map(|row| row / 3)).unwrap();
    let message = table.fit("grade ~ system", Family::Numeric).unwrap_err().to_string();
    assert!(message.contains("at most 512") && message.contains("random term"), "{message}");
    assert!(table.fit("grade ~ 1 + (1|system)", Family::Numeric).is_ok());
}
