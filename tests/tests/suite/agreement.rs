//! Agreement: its estimates, its unknown grades and its bounds.

use gradus::ErrorKind;
use gradus::audit::{Agreement, Marked, Measured, Metric};
use gradus::rubric::{Criterion, Grade, Scale};
use gradus::stats::clopper_pearson;
use gradus_tests::marking::{Fault, Grading};

const JUDGE: &str = "12345543215544332145";
const PEOPLE: [&str; 3] = ["12245453115434331255", "2134-54-2254-4232144", "1-3354432-5543-31145"];

fn binary() -> Criterion {
    Criterion::new("right", "", Scale::Binary)
}

fn points() -> Criterion {
    Criterion::new("stars", "", Scale::Integer(1..=5)).pass(3)
}

fn ordinal() -> Criterion {
    Criterion::new(
        "level",
        "",
        Scale::ordinal((1..=5).map(|value| (format!("L{value}"), value, String::new()))),
    )
    .pass(3)
}

fn nominal() -> Criterion {
    Criterion::new("kind", "", Scale::nominal(["1", "2", "3", "4", "5"].map(|label| (label, ""))))
}

/// An answer for each column: a digit is a grade, `-` is none and `n` is "not applicable".
fn rated(criterion: &Criterion, judge: &str, people: &[&str]) -> Vec<Marked> {
    let grade = |row: &str, at: usize| match (&row[at..=at], &criterion.scale) {
        ("-", _) => None,
        ("n", _) => Some(Grade::NotApplicable),
        (digit, Scale::Binary) => Some((digit == "1").into()),
        (digit, Scale::Nominal(_)) => Some(digit.into()),
        (digit, _) => Some(digit.parse::<i32>().unwrap().into()),
    };
    let answer =
        |at: usize| Marked::new(at.to_string(), grade(judge, at), people.iter().map(|row| grade(row, at)));
    (0..judge.len()).map(answer).collect()
}

fn judged(criterion: &Criterion, judge: &str, people: &[&str]) -> Agreement {
    Agreement::with_judge(criterion, &rated(criterion, judge, people), 0.95).unwrap()
}

#[track_caller]
pub fn assert_estimate(measured: Option<Measured>, least: f64, most: f64, tolerance: f64) {
    let estimate = measured.unwrap().estimate;
    let error = (estimate.start() - least).abs().max((estimate.end() - most).abs());
    assert!(error <= tolerance, "{estimate:?} is not {least} to {most}");
}

#[test]
fn estimates_match_scikit_learn_scipy_and_krippendorff() {
    for (criterion, metric, expected) in [
        (ordinal(), Metric::Exact, 0.55),
        (ordinal(), Metric::WithinOne, 1.0),
        (nominal(), Metric::Kappa, 0.433962264),
        (ordinal(), Metric::WeightedKappa, 0.889162562),
        (nominal(), Metric::Alpha, 0.447244094),
        (ordinal(), Metric::Alpha, 0.883573529),
        (points(), Metric::Alpha, 0.891633220),
        (ordinal().equal_steps(), Metric::Icc, 0.894117647),
        (ordinal(), Metric::Spearman, 0.888148661),
        (points(), Metric::Kendall, 0.794956637),
        (points(), Metric::Leniency, 0.15),
        (points(), Metric::FalseAccept, 1.0 / 7.0),
        (points(), Metric::FalseReject, 0.0),
    ] {
        assert_estimate(judged(&criterion, JUDGE, &PEOPLE[..1]).measure(metric), expected, expected, 1e-8);
    }
    let agreement = judged(&points(), JUDGE, &PEOPLE[..1]);
    assert_estimate(agreement.pearson(), 0.895417830, 0.895417830, 1e-8);
    assert_estimate(agreement.rmse(), 0.670820393, 0.670820393, 1e-8);
}

#[test]
fn three_people_match_krippendorff_statsmodels_and_scipy() {
    for (criterion, alpha) in [(nominal(), 0.267702936), (ordinal(), 0.848593773), (points(), 0.845283707)] {
        let people = Agreement::among_people(&criterion, &rated(&criterion, JUDGE, &PEOPLE), 0.95).unwrap();
        assert_estimate(people.measure(Metric::Alpha), alpha, alpha, 1e-8);
        assert_eq!(people.measure(Metric::Leniency), None);
    }
    let mut complete = rated(&points(), JUDGE, &PEOPLE);
    complete.retain(|answer| answer.people.iter().all(Option::is_some));
    let people = Agreement::among_people(&points(), &complete, 0.95).unwrap();
    assert_estimate(people.measure(Metric::Kappa), 0.269565217, 0.269565217, 1e-8);
    assert_estimate(people.measure(Metric::Icc), 0.859922179, 0.859922179, 1e-8);
}

#[test]
fn people_who_agree_with_each_other_do_not_flatter_the_judge() {
    let agreement = judged(&binary(), "01010101", &["00110011"; 5]);
    for metric in [Metric::Kappa, Metric::Alpha] {
        assert!(*agreement.measure(metric).unwrap().estimate.end() < 0.07);
    }
}

#[test]
fn a_plain_share_is_bounded_nearly_as_clopper_and_pearson_would() {
    for (agreed, marks) in [(0, 30), (1, 30), (15, 30), (27, 30), (30, 30), (59, 59), (3, 200), (190, 200)] {
        let judge = "1".repeat(agreed) + &"0".repeat(marks - agreed);
        let found = judged(&binary(), &judge, &[&"1".repeat(marks)])
            .measure(Metric::Exact)
            .unwrap()
            .interval
            .unwrap();
        let exact = clopper_pearson(agreed as u64, marks as u64, 0.95).unwrap();
        let error = (found.lower - exact.lower).abs().max((found.upper - exact.upper).abs());
        assert!(error < 0.05 / marks as f64, "{found:?} against {exact:?}");
    }
}

#[test]
fn copies_of_a_case_add_no_evidence() {
    let once = rated(&points(), JUDGE, &PEOPLE[..1]);
    let [once, often] = [1, 9]
        .map(|copies| Agreement::with_judge(&points(), &vec![once.clone(); copies].concat(), 0.95).unwrap());
    assert_eq!((often.items(), often.units()), (180, 20));
    for metric in [Metric::Exact, Metric::Kappa, Metric::Kendall, Metric::FalseAccept] {
        let [once, often] =
            [&once, &often].map(|agreement| agreement.measure(metric).unwrap().interval.unwrap());
        assert!((once.lower - often.lower).abs() + (once.upper - often.upper).abs() < 1e-4, "{metric}");
    }
}

#[test]
fn unscored_judgments_widen_each_figure_to_cover_every_grade_they_could_be() {
    let mut random = fastrand::Rng::with_seed(6);
    for round in 0..12 {
        let criterion = if round % 2 == 0 { points() } else { ordinal() };
        let person: String = (0..14).map(|_| random.char('1'..='5')).collect();
        let copy = |mark| if random.u32(0..12) < round { random.char('1'..='5') } else { mark };
        let judge: String = person.chars().skip(2).map(copy).collect();
        let open = judged(&criterion, &format!("--{judge}"), &[&person]);
        assert_eq!((open.items(), open.unscored()), (14, 2));
        let filled = (0..25)
            .map(|fill| judged(&criterion, &format!("{}{}{judge}", fill / 5 + 1, fill % 5 + 1), &[&person]));
        let filled = Vec::from_iter(filled);
        for &metric in Metric::ALL {
            let Some(Measured { estimate, interval: Some(interval), .. }) = open.measure(metric) else {
                continue;
            };
            let each = Vec::from_iter(filled.iter().filter_map(|filled| filled.measure(metric)));
            let least = |of: fn(&Measured) -> f64| each.iter().map(of).fold(f64::INFINITY, f64::min);
            let shortfalls = [
                estimate.start() - least(|one| *one.estimate.start()),
                -estimate.end() - least(|one| -one.estimate.end()),
                interval.lower - least(|one| one.interval.unwrap().lower),
                -interval.upper - least(|one| -one.interval.unwrap().upper),
            ];
            let is_searched =
                matches!(metric, Metric::Alpha | Metric::Icc | Metric::Spearman | Metric::Kendall);
            let is_exact = shortfalls[..2].iter().all(|shortfall| shortfall.abs() < 1e-9);
            assert!(is_searched || is_exact, "{metric}, round {round}: {shortfalls:?}");
            assert!(
                shortfalls.iter().all(|shortfall| *shortfall < 0.002),
                "{metric}, round {round}: {shortfalls:?}"
            );
        }
    }
}

#[test]
fn a_judge_that_scored_nothing_shows_nothing() {
    let agreement = judged(&points(), &"-".repeat(20), &PEOPLE[..1]);
    assert_estimate(agreement.measure(Metric::Exact), 0.0, 1.0, 1e-9);
    for metric in
        [Metric::Kappa, Metric::WeightedKappa, Metric::Alpha, Metric::Icc, Metric::Spearman, Metric::Kendall]
    {
        let estimate = agreement.measure(metric).unwrap().estimate;
        assert!(*estimate.start() < 0.0 && *estimate.end() > 0.9, "{metric}: {estimate:?}");
    }
}

#[test]
fn not_applicable_is_a_category_where_there_is_no_order_and_otherwise_unknown() {
    let agreement = judged(&points().not_applicable("never"), "nn15-", &["n1151"]);
    assert_estimate(agreement.measure(Metric::Exact), 0.6, 0.8, 1e-9);
    assert_estimate(agreement.measure(Metric::WithinOne), 0.6, 0.8, 1e-9);
    assert_estimate(agreement.measure(Metric::Leniency), -0.8, 2.4, 1e-9);
    assert_estimate(agreement.measure(Metric::FalseAccept), 0.0, 0.75, 1e-9);
    let confusion = agreement.confusion();
    assert_eq!(confusion.grades[4..], [5.into(), Grade::NotApplicable]);
    assert_eq!(
        (&confusion.counts[5], &confusion.unscored),
        (&vec![1, 0, 0, 0, 0, 1], &vec![1, 0, 0, 0, 0, 0])
    );
}

#[test]
fn perfect_and_constant_samples_keep_a_margin() {
    let constant = "4".repeat(20);
    for (judge, person) in [(JUDGE, JUDGE), (&constant, JUDGE), (&constant, &constant)] {
        for &metric in Metric::ALL {
            let measured = judged(&points(), judge, &[person]).measure(metric);
            let width =
                measured.and_then(|measured| measured.interval).map(|found| found.upper - found.lower);
            assert!(width.map_or(judge == constant, |width| width > 0.05), "{metric}: {width:?}");
        }
    }
    assert_eq!(judged(&points(), &constant, &[&constant]).measure(Metric::Kappa), None);
}

#[test]
fn any_sample_gives_ordered_figures_inside_the_range_or_none() {
    let mut random = fastrand::Rng::with_seed(6);
    let float = Criterion::new("score", "", Scale::Float(-2.5..=1e3)).pass(2);
    for round in 0..100 {
        let criterion =
            [binary(), points(), ordinal(), nominal(), float.clone()][round % 5].clone().not_applicable("x");
        let answers = random.usize(0..6);
        let rows: [String; 3] = std::array::from_fn(|_| {
            (0..answers).map(|_| random.choice(['1', '1', '1', '2', '5', '-', 'n']).unwrap()).collect()
        });
        let rated = rated(&criterion, &rows[0], &[&rows[1], &rows[2]]);
        let agreement =
            [Agreement::with_judge, Agreement::among_people][round % 2](&criterion, &rated, 0.95).unwrap();
        for &metric in Metric::ALL {
            let Some(Measured { estimate, interval, .. }) = agreement.measure(metric) else { continue };
            let (bottom, top) = metric.range(&criterion).into_inner();
            let (lower, upper) = interval.map_or((bottom, top), |interval| (interval.lower, interval.upper));
            assert!(
                [bottom, lower, *estimate.start(), *estimate.end(), upper, top].is_sorted(),
                "{metric}, {rows:?}"
            );
            assert_eq!(interval.is_some(), agreement.units() >= 2, "{metric}, {rows:?}");
        }
    }
}

#[test]
fn bad_input_is_refused_with_its_place_and_repair() {
    let off_scale = Agreement::with_judge(&points(), &rated(&points(), "12", &["19"]), 0.95).unwrap_err();
    assert_eq!(
        off_scale.to_string(),
        "`stars` of case `1`: `9` is not on this scale; use an integer from 1 to 5"
    );
    assert_eq!(Agreement::among_people(&points(), &[], 95.0).unwrap_err().kind(), ErrorKind::Setting);
    for (metric, criterion, repair) in [
        (Metric::Spearman, nominal(), "use `kappa(kind)`"),
        (Metric::WithinOne, binary(), "use `agreement(right)`"),
        (Metric::Icc, ordinal(), "add `#[equal_steps]`"),
        (Metric::FalseAccept, nominal(), "add `#[pass(…)]`"),
    ] {
        assert!(metric.check(&criterion).unwrap_err().contains(repair));
        assert_eq!(judged(&criterion, JUDGE, &PEOPLE).measure(metric), None);
    }
    for &metric in Metric::ALL {
        assert_eq!(serde_json::to_value(metric).unwrap(), metric.name());
    }
}

#[test]
fn a_kappa_at_its_threshold_is_seldom_shown() {
    let setting = Grading {
        marks: 30,
        ordinal: false,
        passing: 0.9,
        clustered: false,
        fault: Fault::Guesses,
        kappa: 0.6,
    };
    let (gradus, wald) = setting.claim_kappa(0.6, 500);
    assert!(gradus.shown <= 0.065 && wald.shown > 0.1, "{gradus:?}, {wald:?}");
}
